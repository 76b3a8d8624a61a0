// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/route.h"
#include "model/error.h"
#include "model/panel.h"

static bool leave_by(const struct fabric_port *exit, GPtrArray *exits, GError **error)
{
	if (g_ptr_array_find(exits, exit, nullptr))
		return error_set(error, "the route runs in a loop through %s", end_title(exit).s);
	if (exits->len > ROUTE_HOPS_MAX)
		return error_set(error, "the route is over %d hops long", ROUTE_HOPS_MAX);
	g_ptr_array_add(exits, (void *)exit);
	return exit->peer ||
	       error_set(error, "the route ends at %s, %s", end_title(exit).s,
			 end_is_up(exit) ? "whose far end does not answer" : "which has no link");
}

bool route_trace(const struct fabric_port *from, unsigned int lid, GPtrArray *exits,
		 struct node **unread, GError **error)
{
	*unread = nullptr;
	g_ptr_array_set_size(exits, 0);
	for (const struct fabric_port *at = from; !end_has_lid(at, lid); at = at->peer) {
		struct node *node = at->node;

		if (!node_is_switch(node) && exits->len)
			return error_set(error, "the route to LID %u leads to %s instead", lid,
					 end_title(at).s);
		if (node_is_switch(node) && !node->routes) {
			*unread = node;
			return error_set(error, "the forwarding table of %s is not known",
					 node_title(node).s);
		}
		if (node_is_switch(node))
			at = node_port(node, node_output(node, lid));
		if (!at)
			return error_set(error, "%s has no route to LID %u", node_title(node).s,
					 lid);
		if (!leave_by(at, exits, error))
			return false;
	}
	return true;
}

/* @text is such as "0,1,19" or "1,19". */
bool route_follow(const struct fabric *fabric, const char *text, GPtrArray *exits, GError **error)
{
	g_auto(GStrv) steps = g_strsplit(text, ",", 0);
	const struct fabric_port *at = fabric->origin;

	if (!at)
		return error_set(error, "the file does not say where a directed route starts");
	for (char **step = steps + !g_strcmp0(*steps, "0"); *step; step++) {
		const struct fabric_port *exit = nullptr;
		guint64 number;

		if (g_ascii_string_to_unsigned(g_strstrip(*step), 10, 0, UINT8_MAX, &number,
					       nullptr))
			exit = node_port(at->node, number);
		if (!node_is_switch(at->node) && exits->len)
			return error_set(error, "the route goes on from %s, which is not a switch",
					 node_title(at->node).s);
		if (!exit)
			return error_set(error, "%s has no port '%s'", node_title(at->node).s,
					 *step);
		if (!node_is_switch(at->node) && exit != at)
			return error_set(error, "a route from %s must start with %u",
					 end_title(at).s, at->number);
		if (!leave_by(exit, exits, error))
			return false;
		at = exit->peer;
	}
	return true;
}
