/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_ANALYSIS_SYMPTOMS_H
#define IBSCOPE_ANALYSIS_SYMPTOMS_H

#include "model/flow.h"
#include "model/record.h"
#include "model/units.h"

/* Scheduling on a busy host can hold up a completion for nearly this long. */
#define LONG_NS (10 * NS_PER_MS)
#define OVERDUE_NS (500 * NS_PER_MS)
/* ib_ipoib's default send ring. */
#define RING_SENDS 128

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

uint64_t symptoms_count_completions(const struct flow_report *report);
bool symptoms_are_in(const struct flow_report *report);
void symptoms_take(struct symptoms *symptoms, const struct flow_report *report);

#endif /* IBSCOPE_ANALYSIS_SYMPTOMS_H */
