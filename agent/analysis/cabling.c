// SPDX-License-Identifier: GPL-2.0-only

#include <inttypes.h>

#include "analysis/cabling.h"
#include "model/panel.h"
#include "model/portinfo.h"

static const struct remark_kind
	silent = { "link_silent", SEVERITY_ERROR,
		   "Look for a hung node or a bad cable there, or an M_Key (-y); what lies behind it may be missing here" },
	unanswered = { "no_answer", SEVERITY_WARNING,
		       "Look at the node and the links on the way to it, or allow more time with --timeout" },
	duplicate = { "duplicate_guid", SEVERITY_ERROR,
		      "Unless a cable was moved just now, two nodes share a GUID: give one of them its own" },
	partial = { "partial_file", SEVERITY_WARNING,
		    "Save the whole output of `ibnetdiscover -p`" },
	degraded = { "link_degraded", SEVERITY_WARNING,
		     "Reseat both ends; if it stays so, the cable is faulty or not rated for more",
		     true },
	inactive = { "link_not_active", SEVERITY_ERROR,
		     "The link is up, but no subnet manager has set it up: see `sminfo` and the manager's log",
		     true },
	mixed = { "mixed_generations", SEVERITY_INFO,
		  "Traffic from faster links will queue in front of these", true };

static void note_silent(const struct fabric *fabric, const struct fabric_port *port,
			GPtrArray *remarks)
{
	struct remark *remark = remark_add(remarks, &silent, port,
					   "the link is up, but its far end does not answer");
	g_autofree char *route = fabric_route_text(fabric, port);

	if (route)
		remark->detail = g_strdup_printf("directed route %s; last node reached: %s", route,
						 node_title(port->node).s);
}

static void note_mute(const struct node *node, GPtrArray *remarks)
{
	unsigned int count = 0;

	for_each_node_port(node, port)
		count += port->is_mute;
	if (count)
		remark_add(remarks, &unanswered, node->ports, "counters could not be read")
			->detail = g_strdup_printf("%u port%s, LID %u", count,
						   count == 1 ? "" : "s", node_address(node)->lid);
}

void cabling_gaps(const struct fabric *fabric, GPtrArray *remarks)
{
	if (fabric->partial_line)
		remark_add(
			remarks, &partial, nullptr,
			"the file holds only a part of it: line %u's cable is not listed at its far end",
			fabric->partial_line);
	for_each_end(fabric, port) {
		if (port->clash)
			remark_add(remarks, &duplicate, port,
				   "it leads to a port of 0x%016" PRIx64
				   " that is on another cable too",
				   port->clash);
		else if (end_is_silent(fabric, port))
			note_silent(fabric, port, remarks);
	}
	for_each_node(fabric, node) {
		if (node->is_incomplete)
			remark_add(remarks, &unanswered, node->ports,
				   "the node did not answer every question about itself");
		note_mute(node, remarks);
	}
}

/* Files do not say what was enabled, but cables between the same two nodes should match. */
static struct link_rate best_beside(const struct fabric_port *port)
{
	struct link_rate best = port->rate;

	for_each_node_port(port->node, other) {
		if (other->peer && other->peer->node == port->peer->node && !panel_is_split(port) &&
		    link_data_rate(other->rate) > link_data_rate(best))
			best = other->rate;
	}
	return best;
}

static void review_rate(const struct fabric_port *port, GPtrArray *remarks)
{
	const struct fabric_port *peer = port->peer;
	const struct link_rate rate = port->rate;
	struct link_rate best =
		portinfo_best(port->widths & peer->widths, port->speeds & peer->speeds);
	const char *reason = "both ends have enabled";

	if (!best.width || !best.speed) {
		best = best_beside(port);
		reason = "a cable beside it runs at";
	} else if (panel_is_split(port) || panel_is_split(peer)) {
		best.width = MIN(best.width, 2);
	}
	if (rate.width < best.width || rate.speed < best.speed)
		remark_add(remarks, &degraded, port, "it runs at %s, though %s %s",
			   rate_title(rate).s, reason, rate_title(best).s);
	else if (rate.width == 1 && !port->widths)
		remark_add(remarks, &degraded, port, "it runs at %s, on one lane",
			   rate_title(rate).s);
}

static void review_state(const struct fabric_port *port, GPtrArray *remarks)
{
	if (port->state == PORT_INIT || port->peer->state == PORT_INIT)
		remark_add(remarks, &inactive, port, "it is still Initializing");
	else if (port->state == PORT_ARMED || port->peer->state == PORT_ARMED)
		remark_add(remarks, &inactive, port, "it is still Armed");
}

/* The link to an aggregator lies within the switch. */
static bool is_rated_cable(const struct fabric_port *port)
{
	return port->peer && end_is_first(port) && link_data_rate(port->rate) &&
	       !node_is_aggregator(port->peer->node);
}

/* A link that could be faster is degraded, not old. */
static void review_generations(const struct fabric *fabric, GPtrArray *remarks)
{
	g_autofree const struct remark **known = remarks_by_cable(remarks, fabric);
	enum link_speed fastest = SPEED_UNKNOWN;

	for_each_end(fabric, port)
		fastest = MAX(fastest, is_rated_cable(port) ? port->rate.speed : SPEED_UNKNOWN);
	for_each_end(fabric, port) {
		if (is_rated_cable(port) && port->rate.speed < fastest && !known[port->index])
			remark_add(remarks, &mixed, port, "it runs at %s in a fabric that has %s",
				   link_speed_name(port->rate.speed), link_speed_name(fastest));
	}
}

void cabling_review(const struct fabric *fabric, GPtrArray *remarks)
{
	for_each_end(fabric, port) {
		if (port->peer && end_is_first(port))
			review_state(port, remarks);
		if (is_rated_cable(port))
			review_rate(port, remarks);
	}
	review_generations(fabric, remarks);
}
