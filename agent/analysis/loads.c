// SPDX-License-Identifier: GPL-2.0-only
/* Each link's utilisation and stalls, and what there is to say about them. */

#include <math.h>

#include "analysis/faults.h"
#include "analysis/loads.h"
#include "model/panel.h"
#include "model/portinfo.h"
#include "model/wait.h"

/* More than timing alone could explain. */
#define IMPOSSIBLE_SHARE 1.2

static const struct remark_kind roots[] = {
	[CAUSE_SLOW_HOST] = { "congestion_root", SEVERITY_WARNING,
			      "Look at that host's PCIe link, memory bandwidth and load" },
	[CAUSE_SLOW_LINK] = { "congestion_root", SEVERITY_WARNING,
			      "Bring the link up to speed; `ibscope fabric links` tells whether it is degraded" },
	[CAUSE_OVERSUBSCRIBED] = { "congestion_root", SEVERITY_WARNING,
				   "Spread the traffic: other placement or routing, more links, or congestion control" },
	[CAUSE_BURSTS] = { "congestion_root", SEVERITY_INFO,
			   "Try a shorter -d, or `ibscope congestion` on the hosts, to see the bursts" },
};

static const struct remark_kind
	rootless = { "congestion_unexplained", SEVERITY_INFO,
		     "The root may lie behind a port whose wait is unknown; if none is, suspect a credit loop" },
	wrong_tick = { "wait_tick_wrong", SEVERITY_INFO,
		       "Give the bytes that one tick stands for with --wait-bytes" };

/* The tick goes with the chip, even on a slower link. */
static double tick_bytes(const struct fabric_port *port)
{
	struct link_rate rate = port->rate;

	for_each_node_port(port->node, other)
		rate.speed = MAX(rate.speed,
				 MAX(other->rate.speed, portinfo_best(0, other->speeds).speed));
	return wait_default_bytes(rate);
}

/* NaN unless the counter's change is exact. */
static double per_ns(const struct port_counts *counts, enum counter counter, struct span first,
		     struct span last)
{
	const int64_t elapsed_ns = (int64_t)(span_middle(last) - span_middle(first));

	return counts->known & ~counts->saturated & COUNTER_BIT(counter) && elapsed_ns > 0 ?
		       (double)counts->value[counter] / (double)elapsed_ns :
		       NAN;
}

static void measure(struct link_load *load, const struct fabric_port *port, double wait_bytes)
{
	const struct sample *first = port->samples[READING_FIRST],
			    *last = port->samples[READING_LAST];
	struct port_counts counts;
	double ticks;

	*load = (struct link_load){ port, NAN, NAN, NAN };
	if (!port->peer || !first || !last || !link_data_rate(port->rate))
		return;
	faults_count(&counts, port, false);
	load->bit_rate = per_ns(&counts, COUNTER_XMIT_DATA, first->data, last->data) *
			 COUNTER_WORD_BITS * NS_PER_S;
	load->utilization = load->bit_rate / link_data_rate(port->rate);
	ticks = per_ns(&counts, COUNTER_XMIT_WAIT, first->wait, last->wait);
	load->stalled = wait_stalled_share(ticks, wait_bytes ?: tick_bytes(port), port->rate, 1);
	load->is_wait_saturated = counts.saturated & COUNTER_BIT(COUNTER_XMIT_WAIT);
}

struct link_load *loads_measure(const struct fabric *fabric, double wait_bytes)
{
	struct link_load *loads = g_new(struct link_load, fabric->ports->len);

	for_each_end(fabric, port)
		measure(&loads[port->index], port, wait_bytes);
	return loads;
}

static char *evidence_of(const struct link_load *root)
{
	GString *text = g_string_new(nullptr);

	g_string_printf(text, "%s used of %s", units_percent(root->utilization).s,
			rate_title(root->port->rate).s);
	if (root->cause == CAUSE_SLOW_HOST)
		g_string_append_printf(text, ", stalled %s of the time",
				       units_percent(root->stalled).s);
	g_string_append_printf(text,
			       "; %u stalled link%s feed%s it, and it is the nearest root of %u",
			       root->feeders, root->feeders == 1 ? "" : "s",
			       root->feeders == 1 ? "s" : "", root->victims);
	if (root->is_doubtful)
		g_string_append(text, "; the counters allow other explanations");
	return g_string_free(text, false);
}

static void note_root(const struct link_load *root, GPtrArray *remarks)
{
	static const char *const messages[] = {
		[CAUSE_SLOW_HOST] =
			"suspected root: the host takes in data slower than its link brings it",
		[CAUSE_SLOW_LINK] =
			"suspected root: the link is full, and slower than those that feed it",
		[CAUSE_OVERSUBSCRIBED] =
			"suspected root: more traffic wants this port than it can carry",
		[CAUSE_BURSTS] =
			"possible root: the busiest port behind stalled links, perhaps full in bursts",
	};
	struct remark *remark =
		remark_add(remarks, &roots[root->cause], root->port, "%s", messages[root->cause]);

	remark->detail = evidence_of(root);
	remark->evidence[0] = field_text("cause", nullptr, root_cause_name(root->cause));
	remark->evidence[1] = field_share("utilization", nullptr, root->utilization);
	remark->evidence[2] = field_share("stalled", nullptr, root->stalled);
	remark->evidence[3] = field_count("victims", nullptr, root->victims);
	remark->evidence[4] = field_bool("doubtful", nullptr, root->is_doubtful);
}

static int compare_shares(double a, double b)
{
	return (fmax(a, 0) > fmax(b, 0)) - (fmax(a, 0) < fmax(b, 0));
}

static int worst_first(const void *left, const void *right)
{
	const struct link_load *a = *(void *const *)left, *b = *(void *const *)right;

	return (int)b->role - (int)a->role		      ?:
		       (int)b->victims - (int)a->victims      ?:
		       compare_shares(b->stalled, a->stalled) ?:
		       compare_shares(b->utilization, a->utilization);
}

GPtrArray *loads_rank(const GPtrArray *ports, struct link_load *loads)
{
	GPtrArray *ranked = g_ptr_array_new();

	for_each_item(struct fabric_port, port, ports) {
		if (port->peer)
			g_ptr_array_add(ranked, &loads[port->index]);
	}
	g_ptr_array_sort(ranked, worst_first);
	return ranked;
}

void loads_review(const GPtrArray *ranked, GPtrArray *remarks)
{
	for_each_item(struct link_load, load, ranked) {
		if (load->role == ROLE_ROOT)
			note_root(load, remarks);
		if (load->role == ROLE_VICTIM && !load->root)
			remark_add(remarks, &rootless, load->port,
				   "it is stalled, and no root was found downstream");
		if (load->is_wait_saturated)
			faults_note_saturated(remarks, load->port, COUNTER_XMIT_WAIT);
		if (load->stalled + load->utilization > IMPOSSIBLE_SHARE)
			remark_add(remarks, &wrong_tick, load->port,
				   "its wait adds up to more than the time that passed");
	}
}
