// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>
#include <math.h>

#include "analysis/track.h"
#include "model/units.h"

/* Histograms hold whole numbers. */
#define PEAK_SCALE 1e6

/* What a full counter hides counts as nothing, which keeps the totals lower bounds. */
void track_take_saturated(struct track *track, uint64_t count, const struct span *before,
			  const struct span *now)
{
	if (!track->window.is_lower_bound)
		track->window.saturated_at_ns = track->window.total.seen_ns;
	track->window.is_lower_bound = true;
	if (track->detector.is_started)
		detector_break(&track->detector);
	if (!before->end_ns)
		return;
	track->window.count += count;
	track->window.bits += (double)count * track->unit_bits;
	track->window.total.busy_ns += (double)count * track->unit_ns;
	track->window.total.seen_ns += now->end_ns - before->end_ns;
}

void track_note_episode(struct track *track, const struct episode *episode, size_t first_column,
			size_t last_column)
{
	struct track_window *window = &track->window;

	histogram_add(&window->durations, episode->duration_ns);
	histogram_add(&window->peaks,
		      units_whole(round(fmin(episode->peak, PEAK_SCALE) * PEAK_SCALE)));
	for (size_t i = first_column; i <= last_column; i++)
		window->column_peaks[i] = fmax(window->column_peaks[i], episode->level);
}

/* NaN if the link was not seen between the two. */
static double share_between(const struct usage_total *before, const struct usage_total *after)
{
	if (after->seen_ns == before->seen_ns)
		return NAN;
	return (after->busy_ns - before->busy_ns) / (double)(after->seen_ns - before->seen_ns);
}

void track_end_second(struct track *track)
{
	struct track_window *window = &track->window;

	if (window->total.seen_ns - window->at_second.seen_ns >= NS_PER_S / 2)
		window->busiest_second = fmax(window->busiest_second,
					      share_between(&window->at_second, &window->total));
	window->at_second = window->total;
}

static struct usage_total column_start(const struct track_window *window, size_t column)
{
	return column ? window->columns[column - 1] : (struct usage_total){};
}

/* What has been added since column @first began is shared among @count columns. */
void track_end_columns(struct track *track, size_t first, size_t count)
{
	struct track_window *window = &track->window;
	const struct usage_total start = column_start(window, first);

	for (size_t i = 1; i <= count; i++)
		window->columns[first + i - 1] = (struct usage_total){
			start.busy_ns + (window->total.busy_ns - start.busy_ns) *
						((double)i / (double)count),
			start.seen_ns + (window->total.seen_ns - start.seen_ns) * i / count,
		};
	/* Rounding must not leave a trace for an idle column to show. */
	if (count)
		window->columns[first + count - 1] = window->total;
}

void track_halve_columns(struct track *track)
{
	struct track_window *window = &track->window;

	for (size_t i = 0; i < CHART_COLUMNS / 2; i++) {
		window->columns[i] = window->columns[2 * i + 1];
		window->column_peaks[i] =
			fmax(window->column_peaks[2 * i], window->column_peaks[2 * i + 1]);
	}
	for (size_t i = CHART_COLUMNS / 2; i < CHART_COLUMNS; i++)
		window->column_peaks[i] = 0;
}

static struct spread spread_of(const struct histogram *histogram, double scale)
{
	if (!histogram->count)
		return (struct spread){ NAN, NAN, NAN, NAN };
	return (struct spread){ (double)histogram_percentile(histogram, 50) / scale,
				(double)histogram_percentile(histogram, 90) / scale,
				(double)histogram_percentile(histogram, 99) / scale,
				(double)histogram->max / scale };
}

/* Between two slow refreshes the link was not idle: the later one speaks for that time too. */
static void spread_refreshes(const struct track *track, size_t columns, double *shares)
{
	const double reach =
		track->detector.resolution * (double)columns / (double)track->window.total.seen_ns;
	size_t empty = 0;

	for (size_t i = 0; reach > 1 && i < columns; i++) {
		if (shares[i] == 0) {
			empty++;
			continue;
		}
		if ((double)empty > reach + 1)
			empty = 0;
		shares[i] /= (double)(empty + 1);
		for (; empty; empty--)
			shares[i - empty] = shares[i];
	}
	for (; (double)empty <= reach + 1 && empty; empty--)
		shares[columns - empty] = NAN;
}

void track_summarise(const struct track *track, size_t columns, struct activity_summary *summary)
{
	const struct track_window *window = &track->window;
	const double seen_ns = window->total.seen_ns ? (double)window->total.seen_ns : NAN;
	const double mean = track->unit_ns ? window->total.busy_ns / seen_ns : NAN;
	/* What is left after the last whole second may lift the mean above all of them. */
	const double second = isnan(mean) ? NAN : fmax(window->busiest_second, mean);

	*summary = (struct activity_summary){
		.bit_rate = isnan(track->unit_bits) ? NAN : window->bits * NS_PER_S / seen_ns,
		.mean = mean,
		.busiest_second = second,
		.peak = isnan(mean) ? NAN : fmax(detector_peak(&track->detector), second),
		.resolution_ns = track->detector.resolution ? track->detector.resolution : NAN,
		.is_lower_bound = window->is_lower_bound,
		.episodes = window->durations.count,
		.duration_ns = spread_of(&window->durations, 1),
		.episode_peak = spread_of(&window->peaks, PEAK_SCALE),
	};
	for (size_t i = 0; i < columns; i++) {
		const struct usage_total start = column_start(window, i);

		summary->column_means[i] = share_between(&start, &window->columns[i]);
	}
	if (!summary->episodes)
		spread_refreshes(track, columns, summary->column_means);
	for (size_t i = 0; i < columns; i++) {
		const struct usage_total start = column_start(window, i);
		const double share = summary->column_means[i];

		/* A column shorter than the refresh period can hold more than its share. */
		summary->column_means[i] = share > summary->peak ? summary->peak : share;
		if (window->is_lower_bound && share == 0 &&
		    start.seen_ns >= window->saturated_at_ns)
			summary->column_means[i] = NAN;
		summary->column_peaks[i] = window->column_peaks[i] > summary->column_means[i] ?
						   window->column_peaks[i] :
						   summary->column_means[i];
	}
}

void track_clear_window(struct track *track)
{
	histogram_clear(&track->window.durations);
	histogram_clear(&track->window.peaks);
	track->window = (struct track_window){};
	detector_forget_peak(&track->detector);
}
