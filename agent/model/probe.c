// SPDX-License-Identifier: GPL-2.0-only

#include <math.h>

#include "model/probe.h"
#include "model/units.h"

void probe_tally_add(struct probe_tally *tally, const struct probe *probe)
{
	tally->sent++;
	tally->skipped += probe->skipped;
	if (probe->completion_ns)
		histogram_add(&tally->completion, probe->completion_ns);
	if (probe->echo_ns)
		histogram_add(&tally->echo, probe->echo_ns);
}

static void flux_add(struct flux *flux, enum counter counter, const struct sample *sample,
		     const struct delta *delta)
{
	if (!(delta->known & COUNTER_BIT(counter)))
		return;
	flux->words += delta->value[counter];
	flux->ns += span_middle(sample->data) - span_middle(delta->data_before);
}

void probe_tally_add_sample(struct probe_tally *tally, const struct sample *sample,
			    const struct delta *delta)
{
	flux_add(&tally->xmit, COUNTER_XMIT_DATA, sample, delta);
	flux_add(&tally->rcv, COUNTER_RCV_DATA, sample, delta);
}

void probe_tally_clear(struct probe_tally *tally)
{
	histogram_clear(&tally->completion);
	histogram_clear(&tally->echo);
	*tally = (struct probe_tally){};
}

/* @floor_ns is the least completion time of the run, which stands for empty queues. */
uint64_t probe_queueing_ns(const struct probe_tally *tally, double percent, uint64_t floor_ns)
{
	return tally->completion.count ?
		       histogram_percentile(&tally->completion, percent) - floor_ns :
		       0;
}

/* Why no traffic of this port gives a utilisation, or NULL. */
const char *probe_utilization_problem(const struct port *port)
{
	if (!(port->counters & COUNTER_BIT(COUNTER_XMIT_DATA)))
		return "its driver has no standard byte counter";
	if (port->traffic_is_partial)
		return "its counters see only this PCI function's share of the port";
	return port_data_rate(port) > 0 ? nullptr : "it reports no rate";
}

/* 1 is line rate; NAN if unknown. */
double probe_utilization(struct flux flux, const struct port *port)
{
	if (!flux.ns || probe_utilization_problem(port))
		return NAN;
	return (double)flux.words * COUNTER_WORD_BITS * NS_PER_S / (double)flux.ns /
	       port_data_rate(port);
}
