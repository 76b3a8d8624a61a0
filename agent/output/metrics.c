// SPDX-License-Identifier: GPL-2.0-only
/* The metrics of local ports. Documentation/metrics.md lists them. */

#include <inttypes.h>
#include <math.h>

#include "output/metrics.h"

/* Each is called with the port's label set, which ends at @depth. */
typedef void port_writer(struct exposition *page, const struct port_metrics *port, size_t depth,
			 unsigned int which);

static const char *const gait_names[] = { "slow", "fast" };

static void put_info(struct exposition *page, const struct port_metrics *port, size_t depth,
		     unsigned int)
{
	const struct port *it = &port->account->port;
	char guid[sizeof("0x0123456789abcdef")];

	snprintf(guid, sizeof(guid), "0x%016" PRIx64, it->guid);
	depth = exposition_label(page, depth, "guid", guid);
	depth = exposition_label(page, depth, "link_layer", link_layer_name(it->link_layer));
	depth = exposition_label(page, depth, "model", it->model);
	depth = exposition_label(page, depth, "firmware", it->firmware);
	depth = exposition_label(page, depth, "source", sample_source_name(it->source));
	exposition_label(page, depth, "far_end", port->account->standing.far_end);
	exposition_count(page, 1);
}

enum fact { ACTIVE, WAS_ACTIVE, STATE, SILENT, RATE, LANES, FLAPS, PCIE, PCIE_EXPECTED };

static void put_fact(struct exposition *page, const struct port_metrics *port, size_t depth,
		     unsigned int fact)
{
	const struct account *account = port->account;
	const struct standing *standing = &account->standing;
	const bool is_active = account_is_active(account);
	const double values[] = {
		[ACTIVE] = is_active,
		[WAS_ACTIVE] = port->statement->sum.rate_gbps >= 0,
		[STATE] = (standing->is_gone ? 0 : (double)account->port.state) ?: NAN,
		[SILENT] = standing->is_silent || standing->is_refused,
		[RATE] = (is_active ? port_data_rate(&account->port) / 8 : 0) ?: NAN,
		[LANES] = (is_active ? (double)account->port.rate.width : 0) ?: NAN,
		[FLAPS] = (double)standing->flaps,
		[PCIE] = pcie_data_rate(standing->pcie.now) / 8 ?: NAN,
		[PCIE_EXPECTED] = pcie_data_rate(pcie_expected(&standing->pcie)) / 8 ?: NAN,
	};

	exposition_real(page, values[fact]);
}

/* A saturated counter would read as a rate of zero, so it is left out. */
static uint32_t counting(const struct port_metrics *port)
{
	return port->last ? port->last->present & ~port->last->saturated : 0;
}

static void put_counter(struct exposition *page, const struct port_metrics *port, size_t depth,
			unsigned int counter)
{
	const bool is_data = counter_table[counter].unit == UNIT_WORDS;

	if (counting(port) & COUNTER_BIT(counter))
		exposition_count(page, port->last->value[counter] *
					       (is_data ? COUNTER_WORD_BITS / 8 : 1));
}

static void put_errors(struct exposition *page, const struct port_metrics *port, size_t depth,
		       unsigned int)
{
	for_each_counter(counter, counting(port) & COUNTERS_ERRORS) {
		exposition_label(page, depth, "counter", counter_table[counter].name);
		exposition_count(page, port->last->value[counter]);
	}
}

static void put_flags(struct exposition *page, const struct port_metrics *port, size_t depth,
		      unsigned int is_excess)
{
	const uint32_t saturated = port->last ? port->last->saturated : 0;

	for_each_counter(counter, is_excess ? port->statement->excess : saturated) {
		exposition_label(page, depth, "counter", counter_table[counter].name);
		exposition_count(page, 1);
	}
}

static void put_hw(struct exposition *page, const struct port_metrics *port, size_t depth,
		   unsigned int)
{
	for (uint32_t i = 0; port->last && i < port->account->port.hw_count; i++) {
		if (port->hw_totals[i] == HW_ABSENT)
			continue;
		exposition_label(page, depth, "counter", port->account->port.hw_names[i]);
		exposition_count(page, port->hw_totals[i]);
	}
}

enum ber_figure { BER, BER_UPPER, BER_LIMIT };

static void put_ber(struct exposition *page, const struct port_metrics *port, size_t depth,
		    unsigned int figure)
{
	for (enum ber_kind kind = 0; kind < BER_KIND_COUNT; kind++) {
		const struct ber_result *result = &port->statement->ber[kind];
		const double values[] = { result->is_saturated ? NAN : result->ber, result->upper,
					  result->limit.fail ?: NAN };

		if (!result->window_ns)
			continue;
		exposition_label(page, depth, "kind", ber_kind_name(kind));
		exposition_real(page, values[figure]);
	}
}

static void put_verdict(struct exposition *page, const struct port_metrics *port, size_t depth,
			unsigned int)
{
	for (enum verdict verdict = VERDICT_PASS; verdict <= VERDICT_FAIL; verdict++) {
		exposition_label(page, depth, "verdict", verdict_name(verdict));
		exposition_count(page,
				 port->statement->ber[port->statement->judged].verdict == verdict);
	}
}

enum aspect { LEVELS, DURATIONS, EPISODES, RESOLUTION, OF_STALLS = 4 };

static void put_aspect(struct exposition *page, const struct profile *profile, enum aspect aspect)
{
	if (aspect == LEVELS)
		exposition_histogram(page, &profile->levels, &level_scale);
	else if (aspect == DURATIONS)
		exposition_histogram(page, &profile->episodes, &episode_scale);
	else if (aspect == EPISODES)
		exposition_real(page, buckets_total(&profile->episodes));
	else
		exposition_real(page, profile->resolution_ns / NS_PER_S ?: NAN);
}

static void put_profiles(struct exposition *page, const struct port_metrics *port, size_t depth,
			 unsigned int aspect)
{
	const bool is_stall = aspect & OF_STALLS;

	for (enum gait gait = 0; port->last && gait < GAIT_COUNT; gait++) {
		const size_t deeper = exposition_label(page, depth, "sampling", gait_names[gait]);

		for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++) {
			const struct profile *profile = &port->profiles[gait][activity];

			if (is_stall != (activity == ACTIVITY_STALL) ||
			    !buckets_total(&profile->levels))
				continue;
			if (!is_stall)
				exposition_label(page, deeper, "direction",
						 activity == ACTIVITY_XMIT ? "xmit" : "rcv");
			put_aspect(page, profile, aspect & ~(unsigned int)OF_STALLS);
		}
	}
}

enum effort { SAMPLES, BUSY, MISSED, LOST, LOST_EVENTS, REFUSED };

static void put_effort(struct exposition *page, const struct port_metrics *port, size_t depth,
		       unsigned int effort)
{
	const struct pace *pace = port->pace;

	if (pace && effort == BUSY)
		exposition_real(page, (double)pace->read_total_ns / NS_PER_S);
	else if (pace)
		exposition_count(page,
				 (uint64_t[]){ pace->samples, 0, pace->loss.missed, pace->loss.lost,
					       pace->loss.lost_events, pace->refused }[effort]);
}

/* NOLINTNEXTLINE(*.Padding): in the order that reads best. */
static const struct {
	const char *name;
	port_writer *write;
	unsigned int which;
	/* NULL takes the counter's meaning. */
	const char *help;
	bool is_histogram;
} families[] = {
	{ "port_info", put_info, 0, "What the port is, and what its cable last led to" },
	{ "port_active", put_fact, ACTIVE, "Whether the port is ACTIVE" },
	{ "port_was_active", put_fact, WAS_ACTIVE, "Whether it has been within the window" },
	{ "port_state", put_fact, STATE, "1 DOWN, 2 INIT, 3 ARMED, 4 ACTIVE" },
	{ "port_unreadable", put_fact, SILENT, "Whether its counter queries hang or are refused" },
	{ "port_rate_bytes_per_second", put_fact, RATE, "The link's data rate" },
	{ "port_lanes", put_fact, LANES, "The link's width" },
	{ "link_flaps_total", put_fact, FLAPS, "Times the link went down while it was watched" },
	{ "pcie_bytes_per_second", put_fact, PCIE, "The data rate of the adapter's PCIe link" },
	{ "pcie_expected_bytes_per_second", put_fact, PCIE_EXPECTED,
	  "The most that the adapter and its slot can do" },
	{ "xmit_bytes_total", put_counter, COUNTER_XMIT_DATA, "Data sent" },
	{ "rcv_bytes_total", put_counter, COUNTER_RCV_DATA, "Data received" },
	{ "xmit_packets_total", put_counter, COUNTER_XMIT_PACKETS },
	{ "rcv_packets_total", put_counter, COUNTER_RCV_PACKETS },
	{ "unicast_xmit_packets_total", put_counter, COUNTER_UNICAST_XMIT },
	{ "unicast_rcv_packets_total", put_counter, COUNTER_UNICAST_RCV },
	{ "multicast_xmit_packets_total", put_counter, COUNTER_MULTICAST_XMIT },
	{ "multicast_rcv_packets_total", put_counter, COUNTER_MULTICAST_RCV },
	{ "xmit_wait_ticks_total", put_counter, COUNTER_XMIT_WAIT },
	{ "errors_total", put_errors, 0, "The standard error counters" },
	{ "errors_excessive", put_flags, true, "An error counter rose too fast within the window" },
	{ "saturated", put_flags, false, "A counter is full, and so is not exported" },
	{ "hw_events_total", put_hw, 0, "The driver's own counters" },
	{ "ber_ratio", put_ber, BER, "Errors over bits within the window" },
	{ "ber_upper_ratio", put_ber, BER_UPPER, "The BER's upper bound, at 95 % confidence" },
	{ "ber_limit_ratio", put_ber, BER_LIMIT, "The BER above which the link fails" },
	{ "ber_verdict", put_verdict, 0, "1 for the verdict on the link's BER within the window" },
	{ "utilization_ratio", put_profiles, LEVELS, "Milliseconds at each share of the data rate",
	  true },
	{ "bursts_total", put_profiles, EPISODES, "Bursts above half of the data rate" },
	{ "burst_resolution_seconds", put_profiles, RESOLUTION,
	  "The shortest burst that could be told apart" },
	{ "stalled_ratio", put_profiles, OF_STALLS | LEVELS,
	  "Milliseconds at each share of time spent waiting to send", true },
	{ "stall_duration_seconds", put_profiles, OF_STALLS | DURATIONS, "Stalls that have ended",
	  true },
	{ "stall_resolution_seconds", put_profiles, OF_STALLS | RESOLUTION,
	  "The shortest stall that could be told apart" },
	{ "samples_total", put_effort, SAMPLES, "Samples taken" },
	{ "read_seconds_total", put_effort, BUSY, "Time that they kept the driver busy" },
	{ "missed_samples_total", put_effort, MISSED, "Samples that were due and not taken" },
	{ "lost_samples_total", put_effort, LOST, "Samples dropped on the way to the daemon" },
	{ "lost_events_total", put_effort, LOST_EVENTS, "Port events dropped likewise" },
	{ "refused_samples_total", put_effort, REFUSED, "Reads that gave no counter" },
};

void metrics_ports(struct exposition *page, const struct port_metrics *ports, size_t count)
{
	for (const typeof(*families) *it = families; it < families + G_N_ELEMENTS(families); it++) {
		(it->is_histogram ? exposition_histogram_family : exposition_family)(
			page, it->name, it->help ?: counter_table[it->which].meaning);
		for (const struct port_metrics *port = ports; port < ports + count; port++)
			it->write(page, port,
				  exposition_label(page, 0, "port", port->account->port.name),
				  it->which);
	}
}
