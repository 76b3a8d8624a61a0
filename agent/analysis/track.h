/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_ANALYSIS_TRACK_H
#define IBSCOPE_ANALYSIS_TRACK_H

#include "analysis/detector.h"
#include "model/histogram.h"

/* How long the link was busy, out of how long it was seen. */
struct usage_total {
	double busy_ns;
	uint64_t seen_ns;
};

struct track_window {
	/* In the counter's own units. */
	uint64_t count;
	/* Each count by the unit of its time, which a change of rate changes. */
	double bits;
	struct usage_total total, at_second;
	double busiest_second;
	bool is_lower_bound;
	/* How long the link had been seen when its counter filled. */
	uint64_t saturated_at_ns;
	/* The totals at the end of each column of the chart, and its highest episode. */
	struct usage_total columns[CHART_COLUMNS];
	double column_peaks[CHART_COLUMNS];
	struct histogram durations, peaks;
};

/* One activity of a port: its totals, its chart and its episodes. */
struct track {
	/* What one count stands for; the time is 0 if the rate is unknown. */
	double unit_ns, unit_bits;
	struct detector detector;
	struct track_window window;
};

static inline void track_take(struct track *track, uint64_t count, const struct span *before,
			      const struct span *now)
{
	double busy_ns = 0;

	track->window.total.seen_ns += now->end_ns - before->end_ns;
	if (count) {
		busy_ns = (double)(int64_t)count * track->unit_ns;
		track->window.count += count;
		track->window.bits += (double)(int64_t)count * track->unit_bits;
		track->window.total.busy_ns += busy_ns;
	}
	detector_take(&track->detector, busy_ns, before, now);
}

void track_take_saturated(struct track *track, uint64_t count, const struct span *before,
			  const struct span *now);
void track_note_episode(struct track *track, const struct episode *episode, size_t first_column,
			size_t last_column);
void track_end_second(struct track *track);
void track_end_columns(struct track *track, size_t first, size_t count);
void track_halve_columns(struct track *track);
void track_summarise(const struct track *track, size_t columns, struct activity_summary *summary);
void track_clear_window(struct track *track);

#endif /* IBSCOPE_ANALYSIS_TRACK_H */
