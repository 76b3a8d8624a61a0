// SPDX-License-Identifier: GPL-2.0-only
/* Puts each fabric port's two readings through the meter that local ports use. */

#include <math.h>

#include "analysis/ber_meter.h"
#include "analysis/delta.h"
#include "analysis/fabric_ber.h"
#include "analysis/faults.h"
#include "model/phy.h"
#include "model/units.h"
#include "model/wire.h"

#define SERVICE_THE_CABLE (counter_table[COUNTER_SYMBOL_ERROR].remedy)
/* How far a port's clock may be from that of the hosts that read it: a time, and a share. */
#define CLOCK_SLACK_NS (2 * NS_PER_S)
#define CLOCK_SLACK_DIVISOR 100

/* 0 if the reading is not of the register that tells. */
static uint64_t since_clear_ns(const struct phy_reading *reading)
{
	struct phy_statistics statistics;

	if (!reading || reading->page != PHY_STATISTICS)
		return 0;
	phy_statistics(reading->bytes, &statistics);
	return statistics.since_clear_ns;
}

static void start_at_clear(struct fabric_port *port)
{
	/* The meter passes over a register that has counted no bit, so this has one. */
	static const uint8_t cleared[WIRE_PPCNT_HEADER + 16] = { [WIRE_PPCNT_HEADER + 15] = 1 };

	end_set_phy(port, READING_FIRST, PHY_STATISTICS, 1, cleared, sizeof(cleared));
	port->phy[READING_LAST]->time_ns = 1 + since_clear_ns(port->phy[READING_LAST]);
}

/* Returns how many ports those were. */
unsigned int fabric_ber_start_at_clear(struct fabric *fabric)
{
	unsigned int count = 0;

	for_each_end(fabric, port) {
		const struct phy_reading *last = port->phy[READING_LAST];

		if (!last || last->page != PHY_STATISTICS || port->phy[READING_FIRST])
			continue;
		start_at_clear(port);
		count++;
	}
	return count;
}

/* The counts need not show it, since they may have grown past the old ones. */
static bool was_cleared(const struct fabric_port *port)
{
	const struct phy_reading *first = port->phy[READING_FIRST], *last = port->phy[READING_LAST];
	const uint64_t before_ns = since_clear_ns(first), after_ns = since_clear_ns(last);
	uint64_t window_ns, slack_ns;

	if (!before_ns || !after_ns || last->time_ns <= first->time_ns)
		return false;
	window_ns = last->time_ns - first->time_ns;
	slack_ns = CLOCK_SLACK_NS + window_ns / CLOCK_SLACK_DIVISOR;
	return after_ns < window_ns + slack_ns && after_ns + slack_ns < before_ns + window_ns;
}

/* @port may be NULL. What a cleared counter shows has all come since. */
static bool has_counted_down(const struct fabric_port *port)
{
	struct port_counts counts;

	faults_count(&counts, port, false);
	if (counts.reset & COUNTER_BIT(COUNTER_LINK_DOWNED))
		faults_count(&counts, port, true);
	return counts.value[COUNTER_LINK_DOWNED];
}

static bool is_full(const struct fabric_port *port, enum counter counter)
{
	return port && port->samples[READING_LAST] &&
	       port->samples[READING_LAST]->saturated & COUNTER_BIT(counter);
}

static void measure(struct port_ber *ber, struct fabric_port *port, const struct ber_policy *policy)
{
	/* An end that restarts counts from zero again, and only the other shows the flap. */
	const bool has_flapped = has_counted_down(port) || has_counted_down(port->peer);
	const bool starts_at_clear = !has_flapped && was_cleared(port);
	struct ber_meter meter = { .fec = port->fec };
	struct differ differ = {};

	ber->port = port;
	ber->has_flapped = has_flapped;
	if (starts_at_clear)
		start_at_clear(port);
	for (enum reading reading = 0; reading < READING_COUNT; reading++) {
		if (has_flapped)
			ber_meter_link(&meter, port->rate, false);
		ber_meter_link(&meter, port->rate, true);
		/* Whoever cleared the register may have cleared these too. */
		if (port->samples[reading] && !starts_at_clear) {
			differ_take(&differ, port->samples[reading]);
			ber_meter_sample(&meter, port->samples[reading], &differ.delta);
		}
		if (port->phy[reading])
			ber_meter_phy(&meter, port->phy[reading]);
	}
	ber_meter_report(&meter, policy, &ber->report);
}

static int worst_first(const void *left, const void *right)
{
	const struct ber_result *a = port_ber_result(*(void *const *)left);
	const struct ber_result *b = port_ber_result(*(void *const *)right);
	const double a_ber = isnan(a->ber) ? 0 : a->ber, b_ber = isnan(b->ber) ? 0 : b->ber;

	return (int)b->verdict - (int)a->verdict ?: (b_ber > a_ber) - (b_ber < a_ber);
}

GPtrArray *fabric_ber_measure(const GPtrArray *ports, const struct ber_policy *policy)
{
	GPtrArray *results = g_ptr_array_new_with_free_func(g_free);

	for_each_item(struct fabric_port, port, ports) {
		struct port_ber *ber;

		if (!end_is_up(port))
			continue;
		ber = g_new(struct port_ber, 1);
		measure(ber, port, policy);
		g_ptr_array_add(results, ber);
	}
	g_ptr_array_sort(results, worst_first);
	return results;
}

struct relay {
	const struct fabric_port *port;
	GPtrArray *remarks;
};

/* The kinds and the advice of these findings are constants. */
static void take_finding(void *context, const struct finding *finding)
{
	const struct relay *relay = context;
	const struct remark_kind kind = { finding->kind, finding->severity, finding->advice, true };
	struct remark *remark = remark_add(relay->remarks, &kind, relay->port,
					   "the left-hand port's errors have a pattern");

	remark->detail = g_strdup(finding->message);
	memcpy(remark->evidence, finding->evidence,
	       MIN(finding->evidence_count, REMARK_EVIDENCE_MAX) * sizeof(struct field));
}

static void note_verdict(const struct port_ber *ber, const char *sentence, GPtrArray *remarks)
{
	static const struct remark_kind undecided = {
		"ber_undecided", SEVERITY_INFO,
		"Measure for longer: -d, or `ibscope fabric save` now and --since later", true
	};
	const struct ber_result *result = port_ber_result(ber);
	const struct remark_kind high = { "high_ber",
					  result->verdict == VERDICT_FAIL ? SEVERITY_ERROR :
									    SEVERITY_WARNING,
					  SERVICE_THE_CABLE, true };
	const struct remark_kind flap = { "link_flap", SEVERITY_WARNING,
					  counter_table[COUNTER_LINK_DOWNED].remedy, true };

	if (result->verdict >= VERDICT_WARN)
		remark_add(remarks, &high, ber->port,
			   "the left-hand port receives too many bit errors")
			->detail = g_strdup(sentence);
	else if (ber->has_flapped)
		remark_add(remarks, &flap, ber->port,
			   "the link went down in the window, so its bits cannot be counted");
	else if (result->doubt == DOUBT_SATURATED && is_full(ber->port, COUNTER_SYMBOL_ERROR))
		faults_note_saturated(remarks, ber->port, COUNTER_SYMBOL_ERROR);
	else if (result->verdict == VERDICT_UNDECIDED)
		remark_add(remarks, &undecided, ber->port, "the left-hand port's BER is undecided")
			->detail = g_strdup(sentence);
}

void fabric_ber_review(const struct port_ber *ber, const char *sentence, GPtrArray *remarks)
{
	const struct fabric_port *port = ber->port;
	const struct remark_kind reported = { "high_ber",
					      port->is_complaint_mild ? SEVERITY_WARNING :
									SEVERITY_ERROR,
					      SERVICE_THE_CABLE, true };
	struct relay relay = { port, remarks };

	if (port->ber_complaint)
		remark_add(remarks, &reported, port, "ibdiagnet reported the left-hand port")
			->detail = g_strdup(port->ber_complaint);
	note_verdict(ber, sentence, remarks);
	if (is_full(port, COUNTER_LINK_DOWNED) && is_full(port->peer, COUNTER_LINK_DOWNED))
		faults_note_saturated(remarks, port, COUNTER_LINK_DOWNED);
	ber_report_findings(&ber->report, &(struct finding){},
			    &(struct finding_sink){ take_finding, &relay });
}
