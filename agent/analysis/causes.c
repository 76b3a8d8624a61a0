// SPDX-License-Identifier: GPL-2.0-only
/* The causes of slow sends: what counts as each, and how it is explained. */

#include <inttypes.h>

#include "analysis/causes.h"

/* Fewer of these may be chance, unless they take much of the run. */
#define PATTERN_COUNT 3

#define TOTAL(symptoms, kind) ((symptoms)->totals[IBSCOPE_TALLY_##kind])

static void add_field(GArray *fields, struct field field)
{
	g_array_append_val(fields, field);
}

static struct total only_if(bool is_finding, struct total total)
{
	return is_finding ? total : (struct total){};
}

static struct label mean(struct total total)
{
	return units_ns((double)total.ns / (double)total.count);
}

static const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

static struct total weigh_nagle(const struct symptoms *symptoms, uint64_t run_ns)
{
	const struct total total = TOTAL(symptoms, WAIT_NAGLE);

	return only_if(total.count >= PATTERN_COUNT || total.ns >= run_ns / 10, total);
}

static const char *explain_nagle(const struct symptoms *symptoms, struct total total,
				 const struct carriers *carriers, GString *message, GArray *fields)
{
	const struct ibscope_nagle *nagle = &symptoms->flow.nagle;

	g_string_append_printf(
		message,
		"Nagle's algorithm held back %u bytes until a delayed ACK came, %" PRIu64
		" time%s for %s each (MTU %u, MSS %u, %u bytes unacknowledged)",
		nagle->held_bytes, total.count, plural(total.count), mean(total).s, nagle->mtu,
		nagle->mss, nagle->unacked_bytes);
	add_field(fields, field_count("mtu", nullptr, nagle->mtu));
	add_field(fields, field_count("mss", nullptr, nagle->mss));
	add_field(fields, field_count("write_size", nullptr, nagle->held_bytes));
	add_field(fields, field_count("unacked_bytes", nullptr, nagle->unacked_bytes));
	return "Set TCP_NODELAY, or send each request in one larger write, or use an MTU smaller than the writes";
}

static struct total weigh_delayed_ack(const struct symptoms *symptoms, uint64_t run_ns)
{
	const struct total total = TOTAL(symptoms, WAIT_DELAYED_ACK);

	/* Nothing waited, so no time was lost. */
	return only_if(total.count >= PATTERN_COUNT, (struct total){ .count = total.count });
}

static const char *explain_delayed_ack(const struct symptoms *symptoms, struct total total,
				       const struct carriers *carriers, GString *message,
				       GArray *fields)
{
	g_string_append_printf(message,
			       "the peer delayed %" PRIu64
			       " ACKs by %s each, with nothing waiting to be sent",
			       total.count, mean(TOTAL(symptoms, WAIT_DELAYED_ACK)).s);
	return "None: it lengthens the ACK times, but holds nothing up";
}

static bool are_most(const struct symptoms *symptoms, uint64_t count, uint64_t least)
{
	return count >= least && count * 2 >= symptoms->completions;
}

/* Slow sends that were out together, and the least time for which some were. */
static struct total overlap(const struct symptoms *symptoms)
{
	const struct total steady = symptoms->steady_completions;
	const uint64_t ns = MAX(TOTAL(symptoms, WAIT_COMPLETION).ns, steady.ns / RING_SENDS);

	return only_if(steady.count > symptoms->slow_completions.count && ns >= 10 * LONG_NS &&
			       are_most(symptoms, steady.count, PATTERN_COUNT),
		       (struct total){ steady.count, ns });
}

static struct total weigh_completion(const struct symptoms *symptoms, uint64_t run_ns)
{
	const struct total slow = symptoms->slow_completions,
			   long_ones = symptoms->long_completions;

	if (overlap(symptoms).count)
		return overlap(symptoms);
	return only_if(are_most(symptoms, slow.count, PATTERN_COUNT) ||
			       (long_ones.ns >= run_ns / 4 && long_ones.ns >= 10 * LONG_NS) ||
			       (long_ones.count && long_ones.ns / long_ones.count >= OVERDUE_NS),
		       slow);
}

/* One hitch holds up every flow at once, so here the sum of their waits shows nothing. */
static struct total weigh_completions_together(const struct symptoms *symptoms, uint64_t run_ns)
{
	const struct total slow = symptoms->slow_completions;

	if (overlap(symptoms).count)
		return overlap(symptoms);
	return only_if(are_most(symptoms, slow.count, 4 * PATTERN_COUNT), slow);
}

static const char *explain_completion(const struct symptoms *symptoms, struct total total,
				      const struct carriers *carriers, GString *message,
				      GArray *fields)
{
	const struct carrier *carrier = carriers_find(carriers, symptoms->flow.netdev);
	/* Any loaded port counts some wait; it must be enough to matter here. */
	const bool is_suspect =
		carrier && (carrier->errors || carrier->stalled_ns >= (double)total.ns / 20);

	g_string_append_printf(
		message, "%" PRIu64 " completion%s took %s each", total.count, plural(total.count),
		mean(overlap(symptoms).count ? symptoms->steady_completions : total).s);
	if (!is_suspect && (!carrier || !carrier->has_counters || carrier->was_blind)) {
		g_string_append(message, ", and the port's counters are unknown or saturated");
		return "The time includes interrupt and softirq delay; `ibscope congestion` shows whether the port is stalled";
	}
	add_field(fields, field_count("port_xmit_wait", nullptr, carrier->wait));
	add_field(fields, field_count("port_errors", nullptr, carrier->errors));
	if (!is_suspect) {
		g_string_append_printf(message,
				       ", while %s had no errors, and no stalls to speak of",
				       carrier->port->name);
		return "Look for interrupt or softirq delay on this host, then for a slow peer or a long path";
	}
	g_string_append_printf(
		message, ", while %s counted %" PRIu64 " ticks of wait and %" PRIu64 " errors",
		carrier->port->name, carrier->wait, carrier->errors);
	return "The fabric is a suspect: run `ibscope congestion` and `ibscope ber`";
}

static struct total weigh_window(const struct symptoms *symptoms, uint64_t run_ns)
{
	/* Any stream to a reader that is a little slower closes it for moments. */
	return only_if(symptoms->long_windows.ns >= MAX(run_ns / 10, 10 * LONG_NS) ||
			       symptoms->slow_windows.ns >= MAX(run_ns / 2, 10 * LONG_NS),
		       TOTAL(symptoms, WAIT_WINDOW));
}

static const char *explain_window(const struct symptoms *symptoms, struct total total,
				  const struct carriers *carriers, GString *message, GArray *fields)
{
	g_string_append_printf(message,
			       "the peer's receive window was closed for %s while data waited",
			       units_ns((double)total.ns).s);
	return "The receiving program does not read fast enough; look at it, not at the network";
}

static struct total weigh_retransmission(const struct symptoms *symptoms, uint64_t run_ns)
{
	const struct total total = { TOTAL(symptoms, RETRANSMIT).count,
				     TOTAL(symptoms, WAIT_RETRANSMIT).ns };

	/* TCP's loss probes repeat a segment now and then, at no cost. */
	return only_if(total.ns >= 10 * LONG_NS || (total.ns && total.count >= 2 * PATTERN_COUNT),
		       total);
}

static const char *explain_retransmission(const struct symptoms *symptoms, struct total total,
					  const struct carriers *carriers, GString *message,
					  GArray *fields)
{
	g_string_append_printf(message,
			       "TCP sent %" PRIu64 " segment%s again, and waited %s for that",
			       total.count, plural(total.count), units_ns((double)total.ns).s);
	return "Packets are being lost: see the dropped and failed sends here, the peer's receive drops, and `ibscope ber`";
}

static struct total weigh_ring(const struct symptoms *symptoms, uint64_t run_ns)
{
	if (symptoms->was_ring_stuck)
		return (struct total){ MAX(symptoms->long_rings.count, 1),
				       MAX(symptoms->long_rings.ns, symptoms->overdue.ns) };
	return only_if(symptoms->long_rings.ns >= MAX(run_ns / 10, 10 * LONG_NS),
		       symptoms->long_rings);
}

static const char *explain_ring(const struct symptoms *symptoms, struct total total,
				const struct carriers *carriers, GString *message, GArray *fields)
{
	g_string_append_printf(message, "the send ring of %s was full and did not move for %s",
			       symptoms->flow.netdev, units_ns((double)total.ns).s);
	return "If completions are slow or missing, start there; else raise ib_ipoib's send_queue_size";
}

static struct total weigh_failed(const struct symptoms *symptoms, uint64_t run_ns)
{
	return TOTAL(symptoms, FAILED);
}

static const char *explain_failed(const struct symptoms *symptoms, struct total total,
				  const struct carriers *carriers, GString *message, GArray *fields)
{
	unsigned int first = 0;

	g_string_append_printf(message, "%" PRIu64 " send%s failed", total.count,
			       plural(total.count));
	for (unsigned int status = 1; status < STATUSES_MAX; status++) {
		if (!symptoms->failures[status])
			continue;
		g_string_append_printf(message, "%s %" PRIu64 " with status %u (%s)",
				       first ? "," : ":", symptoms->failures[status], status,
				       completion_status_name(status));
		/* Flushes only follow from another failure. */
		if (!first || first == STATUS_FLUSHED)
			first = status;
	}
	add_field(fields, field_count("status", nullptr, first));
	return "IPoIB does not retry, and reconnects after each failure: check the peer and the path's links";
}

static struct total weigh_unfinished(const struct symptoms *symptoms, uint64_t run_ns)
{
	return (struct total){ MAX(symptoms->overdue.count, TOTAL(symptoms, TORN_DOWN).count),
			       symptoms->overdue.ns };
}

static const char *explain_unfinished(const struct symptoms *symptoms, struct total total,
				      const struct carriers *carriers, GString *message,
				      GArray *fields)
{
	g_string_append_printf(message, "%" PRIu64 " send%s had no completion", total.count,
			       plural(total.count));
	if (total.ns)
		g_string_append_printf(message, ", the oldest for %s",
				       units_ns((double)total.ns).s);
	if (TOTAL(symptoms, TORN_DOWN).count)
		g_string_append_printf(message, "; IPoIB gave up on %" PRIu64,
				       TOTAL(symptoms, TORN_DOWN).count);
	add_field(fields, field_if(total.ns, field_ns("oldest_ns", nullptr, total.ns)));
	return "The adapter, its driver or the connection is stuck: read the kernel log; taking the interface down and up frees them";
}

static struct total weigh_dropped(const struct symptoms *symptoms, uint64_t run_ns)
{
	return TOTAL(symptoms, DROPPED);
}

static const char *explain_dropped(const struct symptoms *symptoms, struct total total,
				   const struct carriers *carriers, GString *message,
				   GArray *fields)
{
	g_string_append_printf(message, "IPoIB dropped %" PRIu64 " send%s without posting",
			       total.count, plural(total.count));
	return "It holds only 3 packets while it finds a path and connects; if drops go on, check the subnet manager and the MTU";
}

const struct cause causes[CAUSE_COUNT] = {
	{ "nagle_delayed_ack", SEVERITY_WARNING, weigh_nagle, explain_nagle, weigh_nagle },
	{ "unfinished_sends", SEVERITY_ERROR, weigh_unfinished, explain_unfinished },
	{ "failed_completion", SEVERITY_ERROR, weigh_failed, explain_failed },
	{ "send_ring_full", SEVERITY_WARNING, weigh_ring, explain_ring },
	{ "slow_completion", SEVERITY_WARNING, weigh_completion, explain_completion,
	  weigh_completions_together },
	{ "retransmission", SEVERITY_WARNING, weigh_retransmission, explain_retransmission },
	{ "receive_window_closed", SEVERITY_WARNING, weigh_window, explain_window },
	{ "dropped_sends", SEVERITY_INFO, weigh_dropped, explain_dropped },
	{ "delayed_ack", SEVERITY_INFO, weigh_delayed_ack, explain_delayed_ack },
};
