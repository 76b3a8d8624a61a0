// SPDX-License-Identifier: GPL-2.0-only
/* Histograms of times: every bucket in JSON, and bars by powers of two in text. */

#include "model/units.h"
#include "output/distribution.h"

#define BAR_WIDTH 20
#define OCTAVES 64
#define SIDE_BY_SIDE_MAX 3

static void json_buckets(struct output *output, const struct distribution *distribution)
{
	const struct histogram *histogram = distribution->histogram;

	for (const struct bin *bin = histogram->bins;
	     bin && bin < histogram->bins + histogram->bin_count; bin++) {
		const struct field fields[] = {
			field_text("of", nullptr, distribution->name),
			field_ns("from_ns", nullptr, histogram_bucket_start(bin->bucket)),
			field_ns("to_ns", nullptr, histogram_bucket_start(bin->bucket + 1)),
			field_count("count", nullptr, bin->count),
		};

		output_row(output, "bucket", fields, G_N_ELEMENTS(fields));
	}
}

struct chart {
	const struct distribution *distributions[SIDE_BY_SIDE_MAX];
	size_t count;
	uint64_t octaves[SIDE_BY_SIDE_MAX][OCTAVES];
	uint64_t tallest[SIDE_BY_SIDE_MAX];
	unsigned int first, last;
};

static void chart_add(struct chart *chart, const struct distribution *distribution)
{
	const struct histogram *histogram = distribution->histogram;
	const size_t column = chart->count++;

	chart->distributions[column] = distribution;
	for (uint32_t i = 0; i < histogram->bin_count; i++) {
		const unsigned int octave =
			g_bit_storage(histogram_bucket_start(histogram->bins[i].bucket)) - 1;

		chart->octaves[column][octave] += histogram->bins[i].count;
		chart->tallest[column] =
			MAX(chart->tallest[column], chart->octaves[column][octave]);
		chart->first = MIN(chart->first, octave);
		chart->last = MAX(chart->last, octave);
	}
}

static void chart_row(struct output *output, const struct chart *chart, unsigned int octave)
{
	struct field fields[1 + 2 * SIDE_BY_SIDE_MAX] = { field_ns(nullptr, "FROM",
								   UINT64_C(1) << octave) };
	char bars[SIDE_BY_SIDE_MAX][BAR_WIDTH + 1] = {};

	for (size_t i = 0; i < chart->count; i++) {
		const uint64_t count = chart->octaves[i][octave];

		/* Rounded up, so that a lone slow send shows. */
		if (count)
			memset(bars[i], '#',
			       (count * BAR_WIDTH - 1) / MAX(chart->tallest[i], 1) + 1);
		fields[1 + 2 * i] = field_count(nullptr, "COUNT", count);
		fields[2 + 2 * i] = field_text(nullptr, chart->distributions[i]->title, bars[i]);
	}
	output_row(output, "bars", fields, 1 + 2 * chart->count);
}

void output_distributions(struct output *output, const struct distribution *distributions,
			  size_t count)
{
	struct chart chart = { .first = OCTAVES };

	for (size_t i = 0; i < count && chart.count < SIDE_BY_SIDE_MAX; i++) {
		if (output->format == OUTPUT_JSON)
			json_buckets(output, &distributions[i]);
		else if (distributions[i].histogram->count)
			chart_add(&chart, &distributions[i]);
	}
	for (unsigned int octave = chart.first; octave <= chart.last && octave < OCTAVES; octave++)
		chart_row(output, &chart, octave);
}
