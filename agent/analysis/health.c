// SPDX-License-Identifier: GPL-2.0-only

#include <inttypes.h>

#include "analysis/health.h"

/* One or two may be a switch that was restarted. */
#define FLAPS_TO_FAIL 3
#define CABLE_ADVICE (counter_table[COUNTER_SYMBOL_ERROR].remedy)

struct examination {
	const struct account *account;
	const struct statement *statement;
	const struct expectation *expected;
	const struct finding_sink *sink;
};

#define complain(exam, kind, is_failure, advice_, ...)                                           \
	finding_raise((exam)->sink,                                                              \
		      &(struct finding){ kind, (is_failure) ? SEVERITY_ERROR : SEVERITY_WARNING, \
					 (exam)->statement->sum.fault_ns ?:                      \
						 (exam)->statement->sum.end_ns,                  \
					 (exam)->account->port.name, .advice = (advice_) },      \
		      __VA_ARGS__)

static struct label span_text(const struct examination *exam)
{
	const struct period *sum = &exam->statement->sum;

	return units_ns(sum->start_ns ? (double)(sum->end_ns - sum->start_ns) : 0);
}

/* A port that was never cabled is no fault. One that has a link and no subnet manager is. */
static void examine_state(const struct examination *exam)
{
	const struct port *port = &exam->account->port;
	const bool is_missed = exam->expected->is_active || exam->statement->sum.rate_gbps >= 0;
	const char *since = exam->expected->is_active || !is_missed ? "" : " as before";

	if (exam->account->standing.is_gone && is_missed)
		complain(exam, "port_state", true, "The kernel log may say why it was removed",
			 "is gone, expected ACTIVE%s", since);
	else if (exam->account->standing.is_gone || port->state == PORT_ACTIVE)
		return;
	else if (port->state >= PORT_INIT)
		complain(exam, "port_state", is_missed, "See that a subnet manager is running",
			 "is %s, expected ACTIVE%s", port_state_name(port->state), since);
	else if (is_missed)
		complain(exam, "port_state", true, "Look at the cable, and at the switch's port",
			 "is %s (%s), expected ACTIVE%s", port_state_name(port->state),
			 *port->physical_state ? port->physical_state : "no link", since);
}

static struct label rate_text(double gbps, struct link_rate rate)
{
	g_autoptr(GString) text = g_string_new(nullptr);
	struct label label;

	if (gbps)
		g_string_append_printf(text, "%g Gb/s ", gbps);
	if (rate.width)
		g_string_append_printf(text, "%uX ", rate.width);
	if (rate.speed)
		g_string_append(text, link_speed_name(rate.speed));
	g_strlcpy(label.s, text->len ? g_strchomp(text->str) : "no rate", sizeof(label.s));
	return label;
}

static void examine_rate(const struct examination *exam)
{
	const struct port *port = &exam->account->port;
	const struct expectation *expected = exam->expected;
	const struct label seen = rate_text(port->rate_gbps, port->rate);
	const bool is_told = expected->rate_gbps || expected->rate.width || expected->rate.speed;

	if (port->rate_gbps < expected->rate_gbps || port->rate.width < expected->rate.width ||
	    port->rate.speed < expected->rate.speed)
		complain(exam, "link_rate", true, CABLE_ADVICE, "runs at %s, expected %s", seen.s,
			 rate_text(expected->rate_gbps, expected->rate).s);
	else if (!is_told && port->rate_gbps < exam->statement->sum.rate_gbps)
		complain(exam, "link_rate", false, CABLE_ADVICE,
			 "runs at %s, expected %g Gb/s as before", seen.s,
			 exam->statement->sum.rate_gbps);
	else if (!is_told && port->link_layer == LINK_INFINIBAND && port->rate.width == 1)
		complain(exam, "link_rate", false, CABLE_ADVICE,
			 "runs at %s, expected more than one lane", seen.s);
}

static void examine_pcie(const struct examination *exam)
{
	const struct pcie *pcie = &exam->account->standing.pcie;
	const double needed = port_data_rate(&exam->account->port);
	const double carried = pcie_data_rate(pcie->now);
	const bool is_degraded = carried < pcie_data_rate(pcie_expected(pcie));
	const bool is_bottleneck = carried < needed && carried < pcie_data_rate(pcie->card);
	const struct pcie_link expected = is_degraded ? pcie_expected(pcie) : pcie->card;

	if (is_degraded || is_bottleneck)
		complain(exam, "pcie_link", is_degraded && is_bottleneck,
			 is_degraded ? "Reseat the adapter" : "Move the adapter to a better slot",
			 "has PCIe %g GT/s x%u%s, expected %g GT/s x%u", pcie->now.speed / 1e3,
			 pcie->now.width, is_bottleneck ? " (too slow for its link)" : "",
			 expected.speed / 1e3, expected.width);
}

static void examine_errors(const struct examination *exam)
{
	const struct period *sum = &exam->statement->sum;

	if (sum->flaps)
		complain(exam, "link_flap", sum->flaps >= FLAPS_TO_FAIL,
			 counter_table[COUNTER_LINK_DOWNED].remedy,
			 "went down %" PRIu64 " time%s in %s, expected 0", sum->flaps,
			 sum->flaps == 1 ? "" : "s", span_text(exam).s);
	for_each_counter(counter, exam->statement->excess) {
		const struct counter_info *info = &counter_table[counter];

		complain(exam, "error_counter", false, info->remedy,
			 "counted %s%" PRIu64 " %s in %s, expected %g%s",
			 sum->short_counted & COUNTER_BIT(counter) ? "at least " : "",
			 sum->counts[counter], info->name, span_text(exam).s, info->hourly_limit,
			 info->hourly_limit ? " an hour at most" : "");
	}
}

static void examine_ber(const struct examination *exam)
{
	const struct ber_result *result = &exam->statement->ber[exam->statement->judged];
	const bool has_failed = result->verdict == VERDICT_FAIL;

	if (result->verdict >= VERDICT_WARN)
		complain(exam, "high_ber", has_failed, CABLE_ADVICE,
			 "has a %s BER of %s%.2g over %s, expected below %g",
			 result->kind == BER_SYMBOL ? "symbol" : "post-FEC",
			 result->is_saturated ? "at least " : "", result->ber,
			 units_ns((double)result->window_ns).s,
			 has_failed ? result->limit.fail : result->limit.warn);
}

static void examine_sight(const struct examination *exam)
{
	if (exam->account->standing.is_refused)
		complain(exam, "counters_refused", false, "The kernel log may say why",
			 "refuses a counter query, expected an answer");
	for_each_counter(counter, exam->account->last.saturated)
		complain(exam, "counter_saturated", false,
			 "`ibscope sample` prints the command that clears it",
			 "has %s saturated, expected room to count", counter_table[counter].name);
}

void health_judge(const struct account *account, const struct statement *statement,
		  const struct expectation *expected, const struct finding_sink *sink)
{
	const struct examination exam = { account, statement, expected, sink };
	const bool is_silent = account->standing.is_silent && !account->standing.is_gone;

	if (is_silent || statement->was_silent)
		complain(&exam, "no_answer", true, "The kernel log may say why",
			 "%s, expected its counters",
			 is_silent ? "does not answer" : "did not answer for a time");
	if (!is_silent)
		examine_state(&exam);
	examine_errors(&exam);
	examine_ber(&exam);
	if (!account_is_active(account))
		return;
	examine_rate(&exam);
	examine_pcie(&exam);
	examine_sight(&exam);
}
