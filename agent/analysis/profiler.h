/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_ANALYSIS_PROFILER_H
#define IBSCOPE_ANALYSIS_PROFILER_H

#include "analysis/congestion.h"
#include "analysis/delta.h"
#include "model/profile.h"

/* A congestion analysis that is fed at one rate. */
struct lens {
	struct congestion *congestion;
	struct profile profiles[ACTIVITY_COUNT];
	/* Where each level that is being measured began, and the least time that it needs. */
	struct level_mark {
		double busy_ns;
		uint64_t seen_ns, length_ns;
	} marks[ACTIVITY_COUNT];
	uint64_t review_ns;
	uint32_t saturated;
};

/* What a port's load looks like: all of the time at the slow rate, and closely when fast. */
struct profiler {
	struct lens lenses[GAIT_COUNT];
	uint64_t intervals_ns[GAIT_COUNT];
	bool is_close;
	/* How long it has been stalled for half of the time or more; the same while it still is. */
	uint64_t stretch_ns, stalled_ns;
	/* What that stretch has had over its half. */
	double stall_credit_ns;
	/* Of the samples that the slow lens gets. */
	struct differ differ;
};

/* @profiler is zeroed, and stays where it is; so does @port. */
void profiler_init(struct profiler *profiler, const struct port *port, uint64_t slow_ns,
		   uint64_t fast_ns);
void profiler_clear(struct profiler *profiler);
void profiler_port_changed(struct profiler *profiler);
/* @fast is the latest time of fast sampling. */
void profiler_sample(struct profiler *profiler, const struct sample *sample,
		     const struct delta *delta, struct span fast);
void profiler_record(struct profiler *profiler, const struct record *record);

#endif /* IBSCOPE_ANALYSIS_PROFILER_H */
