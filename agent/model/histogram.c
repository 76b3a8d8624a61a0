// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>
#include <math.h>

#include "ibscope.h"
#include "model/histogram.h"

/* The least value in @bucket. */
uint64_t histogram_bucket_start(uint32_t bucket)
{
	const uint32_t shift = MAX(bucket >> IBSCOPE_BUCKET_BITS, 1) - 1;

	if (bucket > ibscope_bucket(UINT64_MAX))
		return UINT64_MAX;
	return (uint64_t)(bucket - (shift << IBSCOPE_BUCKET_BITS)) << shift;
}

static struct bin *bin_for(struct histogram *histogram, uint32_t bucket)
{
	const uint32_t count = histogram->bin_count;
	uint32_t low = 0, high = count;

	while (low < high) {
		const uint32_t middle = (low + high) / 2;

		if (histogram->bins[middle].bucket < bucket)
			low = middle + 1;
		else
			high = middle;
	}
	if (low < count && histogram->bins[low].bucket == bucket)
		return &histogram->bins[low];

	/* The array is full whenever its length is a power of two. */
	if (!(count & (count - 1)))
		histogram->bins = g_renew(struct bin, histogram->bins, MAX(count * 2, 1));
	memmove(histogram->bins + low + 1, histogram->bins + low,
		(count - low) * sizeof(struct bin));
	histogram->bin_count++;
	histogram->bins[low] = (struct bin){ .bucket = bucket }; /* NOLINT(*.ArrayBound) */
	return &histogram->bins[low];
}

/* Makes the extremes exact, where only buckets were added. */
void histogram_widen(struct histogram *histogram, uint64_t min, uint64_t max)
{
	histogram->min = MIN(histogram->min, min);
	histogram->max = MAX(histogram->max, max);
}

void histogram_add_bucket(struct histogram *histogram, uint32_t bucket, uint64_t count,
			  uint64_t sum)
{
	if (!count)
		return;
	if (!histogram->count)
		histogram->min = UINT64_MAX;
	histogram_widen(histogram, sum / count, sum / count);
	bin_for(histogram, MIN(bucket, ibscope_bucket(UINT64_MAX)))->count += count;
	histogram->count += count;
	histogram->sum += sum;
}

void histogram_add(struct histogram *histogram, uint64_t value)
{
	histogram_add_bucket(histogram, ibscope_bucket(value), 1, value);
}

void histogram_merge(struct histogram *histogram, const struct histogram *other)
{
	if (!other->count)
		return;
	if (!histogram->count)
		histogram->min = UINT64_MAX;
	histogram_widen(histogram, other->min, other->max);
	for (uint32_t i = 0; i < other->bin_count; i++)
		bin_for(histogram, other->bins[i].bucket)->count += other->bins[i].count;
	histogram->count += other->count;
	histogram->sum += other->sum;
}

void histogram_clear(struct histogram *histogram)
{
	g_free(histogram->bins);
	*histogram = (struct histogram){};
}

/* The least value that @percent of them do not exceed; 0 if there are none. */
uint64_t histogram_percentile(const struct histogram *histogram, double percent)
{
	const double rank = ceil(percent * (double)histogram->count / 100);
	uint64_t seen = 0;

	for (uint32_t i = 0; i < histogram->bin_count; i++) {
		const uint64_t start = histogram_bucket_start(histogram->bins[i].bucket);
		const uint64_t width =
			histogram_bucket_start(histogram->bins[i].bucket + 1) - start;

		seen += histogram->bins[i].count;
		if ((double)seen >= rank)
			return CLAMP(start + width / 2, histogram->min, histogram->max);
	}
	return histogram->max;
}
