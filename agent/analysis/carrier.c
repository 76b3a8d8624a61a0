// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/carrier.h"
#include "model/units.h"
#include "model/wait.h"

/* InfiniBand's headers, and those that segmentation repeats, at their largest. */
#define OVERHEAD_BYTES 96
#define OVERHEAD_DIVISOR 16
/* Less than this is management traffic. */
#define RDMA_MIN_BYTES 1e6
#define RDMA_MIN_SHARE 0.1
/* TCP answers far more than one part in this many of what it receives. */
#define UNANSWERED_RATIO 5e4

void carriers_take_sample(struct carriers *carriers, uint32_t index, const struct port *port,
			  const struct delta *delta)
{
	const uint32_t faults = COUNTERS_ERRORS & ~COUNTER_BIT(COUNTER_VL15_DROPPED);
	struct carrier *carrier;

	if (!carriers->all)
		carriers->all = g_ptr_array_new_with_free_func(g_free);
	while (carriers->all->len <= index)
		g_ptr_array_add(carriers->all, g_new0(struct carrier, 1));
	carrier = carriers->all->pdata[index];
	carrier->port = port;
	if (!delta->elapsed_ns)
		return;
	carrier->has_counters = true;
	carrier->was_blind |= ((faults | COUNTER_BIT(COUNTER_XMIT_WAIT)) & ~delta->known) != 0;
	if (link_data_rate(port->rate))
		carrier->stalled_ns +=
			(double)delta->value[COUNTER_XMIT_WAIT] *
			wait_tick_ns(carriers->wait_bytes ?: wait_default_bytes(port->rate),
				     port->rate);
	carrier->wait += delta->value[COUNTER_XMIT_WAIT];
	carrier->sent_bytes += delta->value[COUNTER_XMIT_DATA] * (COUNTER_WORD_BITS / 8);
	carrier->received_bytes += delta->value[COUNTER_RCV_DATA] * (COUNTER_WORD_BITS / 8);
	for_each_counter(counter, delta->changed & faults)
		carrier->errors += delta->value[counter];
}

/* The newest first, since it may have taken the name from one that was removed. */
struct carrier *carriers_find(const struct carriers *carriers, const char *netdev)
{
	for (guint i = carriers->all ? carriers->all->len : 0; i--;) {
		struct carrier *carrier = carriers->all->pdata[i];

		for (uint32_t n = 0; carrier->port && n < carrier->port->netdev_count; n++) {
			if (!strncmp(carrier->port->netdevs[n].name, netdev,
				     sizeof(carrier->port->netdevs[n].name)))
				return carrier;
		}
	}
	return nullptr;
}

void carriers_take_flow(struct carriers *carriers, const struct flow_report *report)
{
	struct carrier *carrier = carriers_find(carriers, report->flow.netdev);
	uint64_t bytes = report->flow.bytes + report->flow.bytes / OVERHEAD_DIVISOR;

	for (uint64_t i = 0; i < report->tally_count; i++) {
		if (report->tallies[i].kind <= IBSCOPE_TALLY_UNTRACKED)
			bytes += (uint64_t)report->tallies[i].count * OVERHEAD_BYTES;
	}
	*(carrier ? &carrier->ipoib_bytes : &carriers->stray_bytes) += bytes;
}

static void report(const struct carrier *carrier, double ipoib_bytes,
		   const struct finding_sink *sink, uint64_t time_ns)
{
	const double sent = (double)carrier->sent_bytes, received = (double)carrier->received_bytes;
	const double other = sent - ipoib_bytes;
	const bool has_sent = other >= RDMA_MIN_BYTES && other >= RDMA_MIN_SHARE * sent;
	const struct field evidence[] = {
		field_count("bytes", nullptr, units_whole(has_sent ? other : received)),
		field_if(has_sent, field_share("share", nullptr, other / sent)),
		field_text("direction", nullptr, has_sent ? "xmit" : "rcv"),
	};
	const struct finding finding = {
		.kind = "rdma_traffic",
		.severity = SEVERITY_INFO,
		.time_ns = time_ns,
		.subject = carrier->port->name,
		.advice =
			"For RDMA, as MPI and NCCL use, run `ibscope congestion` and `ibscope probe`",
		.evidence = evidence,
		.evidence_count = G_N_ELEMENTS(evidence),
	};

	if (has_sent)
		finding_raise(
			sink, &finding,
			"%s of what the port sent (%s) was not IPoIB, and rtt cannot see RDMA",
			units_percent(other / sent).s, units_si(other, "B").s);
	else if (received >= MAX(10 * RDMA_MIN_BYTES, UNANSWERED_RATIO * ipoib_bytes))
		finding_raise(
			sink, &finding,
			"the port received %s that IPoIB did not answer: RDMA, which rtt cannot see, or one-way UDP",
			units_si(received, "B").s);
}

/* Says where much of a port's traffic was not IPoIB, and so went untimed. */
void carriers_report(const struct carriers *carriers, const struct finding_sink *sink,
		     uint64_t time_ns)
{
	for (guint i = 0; carriers->all && i < carriers->all->len; i++) {
		const struct carrier *carrier = carriers->all->pdata[i];

		if (carrier->port)
			report(carrier, (double)(carrier->ipoib_bytes + carriers->stray_bytes),
			       sink, time_ns);
	}
}

void carriers_clear(struct carriers *carriers)
{
	g_clear_pointer(&carriers->all, g_ptr_array_unref);
}
