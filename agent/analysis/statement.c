// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/ber.h"
#include "analysis/errors.h"
#include "analysis/statement.h"
#include "model/units.h"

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

/*
 * The ratio leaves out an interval in which someone cleared the counter, and between two
 * checks that is all of the time. What came after the clearing may still prove a fault.
 */
static void judge_cleared(struct statement *statement, const struct port *port)
{
	const struct period *sum = &statement->sum;
	const uint64_t span_ns = sum->end_ns - sum->start_ns;
	struct ber_result *result = &statement->ber[BER_SYMBOL];
	struct ber_tally tally = { .is_saturated = true };
	struct ber_result least;

	/* A link makes symbol errors as it trains. */
	if (!(sum->short_counted & COUNTER_BIT(COUNTER_SYMBOL_ERROR)) || sum->flaps ||
	    sum->counts[COUNTER_SYMBOL_ERROR] <= result->errors ||
	    !link_signalling_rate(port->rate))
		return;
	ber_tally_add(&tally, sum->counts[COUNTER_SYMBOL_ERROR],
		      link_signalling_rate(port->rate) * (double)span_ns / NS_PER_S, span_ns);
	least = ber_judge(&tally, result->limit, false);
	if (least.verdict >= VERDICT_WARN && least.verdict > result->verdict)
		*result = least;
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
	for (enum ber_kind kind = 0; kind < BER_KIND_COUNT; kind++) {
		struct ber_result *result = &statement->ber[kind];

		tallies[kind].is_saturated = standing->saturated_kinds & BER_BIT(kind);
		*result = ber_judge(&tallies[kind], ber_policy_limit(policy, standing->fec, kind),
				    false);
		if (!result->window_ns)
			result->doubt = standing->obstacles[kind] ?: DOUBT_TOO_SHORT;
	}
	judge_cleared(statement, &account->port);
	/* The last period may be clean, where an earlier one showed errors that were missed. */
	statement->judged =
		statement->ber[BER_EFFECTIVE].errors < statement->ber[BER_SYMBOL].errors ?
			BER_SYMBOL :
			standing->judged;
	for (enum ber_kind kind = 0; kind < BER_KIND_COUNT; kind++) {
		statement->ber[kind].kind = kind;
		statement->ber[kind].is_judged = kind == statement->judged;
	}
}
