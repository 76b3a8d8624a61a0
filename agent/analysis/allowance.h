/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_ANALYSIS_ALLOWANCE_H
#define IBSCOPE_ANALYSIS_ALLOWANCE_H

#include <stdint.h>

/* Fast seconds do not overlap, so no more than this many touch one minute. */
#define OUTLAYS_MAX 64

/*
 * Shares a budget, in percent of any minute, between slow sampling, which always has half
 * of it, and fast seconds. Starts out zeroed but for the budget.
 */
struct allowance {
	uint32_t budget;
	unsigned int latest;
	struct {
		uint64_t start_ns, busy_ns;
	} outlays[OUTLAYS_MAX];
};

uint32_t allowance_slow(const struct allowance *allowance);
/* The budget for a fast second from @now_ns on, which is charged in full; 0 if there is none. */
uint32_t allowance_grant(struct allowance *allowance, uint64_t now_ns);
/* What the busiest card really spent in the last one. */
void allowance_settle(struct allowance *allowance, uint64_t busy_ns);

#endif /* IBSCOPE_ANALYSIS_ALLOWANCE_H */
