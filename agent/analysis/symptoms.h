/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_ANALYSIS_SYMPTOMS_H
#define IBSCOPE_ANALYSIS_SYMPTOMS_H

#include "analysis/carrier.h"
#include "model/flow.h"

/* More than there are values of ib_wc_status. */
#define STATUSES_MAX 32
#define STATUS_FLUSHED 5

struct total {
	uint64_t count, ns;
};

/* What has gone wrong for one flow, or for all between two addresses. */
struct symptoms {
	struct flow_key key;
	/* As last reported, but keeping the last process and evidence of Nagle. */
	struct ibscope_flow_record flow;
	/* By enum ibscope_tally_kind. */
	struct total totals[__IBSCOPE_TALLY_COUNT];
	/* All since the run began; the other totals begin with the first symptom. */
	uint64_t completions;
	/* Those of reports in which not one was quick, though they overlapped. */
	struct total steady_completions;
	/* Waits that are slow for any fabric, and those too long for scheduling to explain. */
	struct total slow_completions, long_completions, long_rings, slow_windows, long_windows;
	uint64_t failures[STATUSES_MAX];
	/* The most sends seen overdue at once, and the greatest age. */
	struct total overdue;
	bool was_ring_stuck;
};

/* One cause of slow sends. */
struct cause {
	const char *kind;
	enum severity severity;
	/* How often it struck and the time lost; a count of 0 if it is no finding. */
	struct total (*weigh)(const struct symptoms *symptoms, uint64_t run_ns);
	/* Adds the evidence in words and as fields, and returns the advice. */
	const char *(*explain)(const struct symptoms *symptoms, struct total total,
			       const struct carriers *carriers, GString *message, GArray *fields);
	/* Weighs flows that are each too short to show it; may be NULL. */
	struct total (*weigh_together)(const struct symptoms *symptoms, uint64_t run_ns);
};

#define CAUSE_COUNT 9
extern const struct cause causes[CAUSE_COUNT];

uint64_t symptoms_count_completions(const struct flow_report *report);
bool symptoms_are_in(const struct flow_report *report);
void symptoms_take(struct symptoms *symptoms, const struct flow_report *report);

#endif /* IBSCOPE_ANALYSIS_SYMPTOMS_H */
