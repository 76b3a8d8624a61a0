/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_OUTPUT_FLOWS_H
#define IBSCOPE_OUTPUT_FLOWS_H

#include "model/flow.h"
#include "output/output.h"

/* The stretch of time that a set of groups covers. */
struct flow_view {
	enum grouping grouping;
	uint64_t start_ns, end_ns;
	/* Groups beyond this many are only in the histograms and totals. */
	unsigned int rows_max;
	/* Sends that are still out and are in no group, and the age of the oldest. */
	uint64_t unsized, unsized_oldest_ns;
	/* Within the stretch. */
	struct ibscope_timing_stats stats;
};

void output_flows(struct output *output, const struct flow_view *view, const GPtrArray *groups,
		  const struct completions *completions);
void output_send(struct output *output, const struct ibscope_send_record *send);

#endif /* IBSCOPE_OUTPUT_FLOWS_H */
