// SPDX-License-Identifier: GPL-2.0-only
/* Adds up what the module's reports show of a flow. */

#include <glib.h>

#include "analysis/symptoms.h"

#define SLOW_NS (2 * NS_PER_MS)
#define SLOW_WINDOW_NS (8 * NS_PER_MS)

static void add(struct total *total, const struct ibscope_tally *tally)
{
	total->count += tally->count;
	total->ns += tally->sum_ns;
}

static struct total completions_in(const struct flow_report *report)
{
	struct total total = {};

	for (uint64_t i = 0; i < report->tally_count; i++) {
		if (report->tallies[i].kind <= IBSCOPE_TALLY_OFFLOADED)
			add(&total, &report->tallies[i]);
	}
	return total;
}

uint64_t symptoms_count_completions(const struct flow_report *report)
{
	return completions_in(report).count;
}

/* Even the quickest took longer than a ring full of the flow's own, at a byte a nanosecond. */
static bool is_steadily_slow(const struct flow_report *report)
{
	const uint64_t least_ns = report->flow.completion.min_ns;

	return least_ns >= SLOW_NS &&
	       (least_ns - SLOW_NS) / RING_SENDS >=
		       report->flow.bytes / (completions_in(report).count ?: 1);
}

bool symptoms_are_in(const struct flow_report *report)
{
	for (uint64_t i = 0; i < report->tally_count; i++) {
		const enum ibscope_tally_kind kind = report->tallies[i].kind;

		if (kind > IBSCOPE_TALLY_OFFLOADED && kind != IBSCOPE_TALLY_ACK)
			return true;
	}
	return report->flow.oldest_ns >= OVERDUE_NS || is_steadily_slow(report);
}

void symptoms_take(struct symptoms *symptoms, const struct flow_report *report)
{
	const struct ibscope_flow_record before = symptoms->flow;
	const struct total completions = completions_in(report);

	symptoms->completions += completions.count;
	if (is_steadily_slow(report)) {
		symptoms->steady_completions.count += completions.count;
		symptoms->steady_completions.ns += completions.ns;
	}
	symptoms->flow = report->flow;
	if (!report->flow.nagle.mss)
		symptoms->flow.nagle = before.nagle;
	/* Another process may since have been given the same ports. */
	if (!report->flow.pid || (before.pid && !symptoms_are_in(report))) {
		symptoms->flow.pid = before.pid;
		memcpy(symptoms->flow.comm, before.comm, sizeof(before.comm));
	}
	symptoms->flow.comm[sizeof(symptoms->flow.comm) - 1] = '\0';
	symptoms->flow.netdev[sizeof(symptoms->flow.netdev) - 1] = '\0';
	if (report->flow.oldest_ns >= OVERDUE_NS) {
		symptoms->overdue.count = MAX(symptoms->overdue.count, report->flow.unfinished);
		symptoms->overdue.ns = MAX(symptoms->overdue.ns, report->flow.oldest_ns);
		symptoms->was_ring_stuck |= report->flow.ring_full != 0;
	}
	for (const struct ibscope_tally *tally = report->tallies;
	     tally < report->tallies + report->tally_count; tally++) {
		const bool is_long = tally->bucket >= ibscope_bucket(LONG_NS);

		if (tally->kind < __IBSCOPE_TALLY_COUNT)
			add(&symptoms->totals[tally->kind], tally);
		if (tally->kind == IBSCOPE_TALLY_WAIT_COMPLETION &&
		    tally->bucket >= ibscope_bucket(SLOW_NS))
			add(&symptoms->slow_completions, tally);
		if (tally->kind == IBSCOPE_TALLY_WAIT_WINDOW &&
		    tally->bucket >= ibscope_bucket(SLOW_WINDOW_NS))
			add(&symptoms->slow_windows, tally);
		if (tally->kind == IBSCOPE_TALLY_FAILED)
			symptoms->failures[MIN(tally->bucket, STATUSES_MAX - 1)] += tally->count;
		else if (tally->kind == IBSCOPE_TALLY_WAIT_COMPLETION && is_long)
			add(&symptoms->long_completions, tally);
		else if (tally->kind == IBSCOPE_TALLY_WAIT_RING && is_long)
			add(&symptoms->long_rings, tally);
		else if (tally->kind == IBSCOPE_TALLY_WAIT_WINDOW &&
			 tally->bucket >= ibscope_bucket(5 * LONG_NS))
			add(&symptoms->long_windows, tally);
	}
}
