// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/ber.h"
#include "analysis/errors.h"
#include "analysis/statement.h"

/* A fault counts from when it was seen, so that none is over before anyone has looked. */
static bool is_within(const struct period *period, uint64_t from_ns)
{
	return (period->fault_ns ? period->fault_ns : period->end_ns) > from_ns;
}

static uint32_t excess_of(const struct period *sum)
{
	struct error_tally tally = { .window_ns = sum->end_ns - sum->start_ns };

	/* Flaps are judged by their number. */
	for_each_counter(counter, COUNTERS_ERRORS & ~COUNTER_BIT(COUNTER_LINK_DOWNED)) {
		tally.counts[counter] = sum->counts[counter];
		tally.risen |= sum->counts[counter] ? COUNTER_BIT(counter) : 0;
	}
	return error_tally_excess(&tally);
}

static void add_ber(struct ber_tally *tallies, const struct period *period)
{
	for (enum ber_kind kind = 0; kind < BER_KIND_COUNT; kind++) {
		if (period->ber[kind].window_ns)
			ber_tally_add(&tallies[kind], period->ber[kind].errors,
				      period->ber[kind].bits, period->ber[kind].window_ns);
	}
}

void statement_draw(struct statement *statement, const struct account *account, uint64_t now_ns,
		    uint64_t window_ns, const struct ber_policy *policy)
{
	const struct standing *standing = &account->standing;
	struct ber_tally tallies[BER_KIND_COUNT] = {};

	statement->sum = (struct period){ .rate_gbps = -1 };
	statement->was_silent = false;
	for (uint32_t i = 0; i < standing->period_count; i++) {
		if (!is_within(&account->periods[i], now_ns - MIN(window_ns, now_ns)))
			continue;
		period_merge(&statement->sum, &account->periods[i]);
		add_ber(tallies, &account->periods[i]);
	}
	statement->excess = excess_of(&statement->sum);
	statement->judged = standing->judged;
	/* The last period may be clean, where an earlier one showed errors that were missed. */
	if (tallies[BER_EFFECTIVE].errors < tallies[BER_SYMBOL].errors)
		statement->judged = BER_SYMBOL;
	for (enum ber_kind kind = 0; kind < BER_KIND_COUNT; kind++) {
		struct ber_result *result = &statement->ber[kind];

		tallies[kind].is_saturated = standing->saturated_kinds & BER_BIT(kind);
		*result = ber_judge(&tallies[kind], ber_policy_limit(policy, standing->fec, kind),
				    false);
		result->kind = kind;
		result->is_judged = kind == statement->judged;
		if (!result->window_ns)
			result->doubt = standing->obstacles[kind] ?: DOUBT_TOO_SHORT;
	}
}
