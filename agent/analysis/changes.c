// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/changes.h"
#include "model/panel.h"

struct changes {
	struct fabric *now, *then;
	/* From each port, port 0 too, to its self at the other time. */
	GHashTable *twins;
};

static const struct remark_kind
	vanished = { "node_vanished", SEVERITY_ERROR,
		     "See whether it has power, and look at its cables" },
	added = { "node_added", SEVERITY_INFO, "Save a new snapshot if this is as planned" },
	lost = { "link_lost", SEVERITY_ERROR,
		 "Look at the node that was behind it, then at the cable" },
	moved = { "cable_moved", SEVERITY_WARNING,
		  "Put it back, or save a new snapshot if this is as planned", true },
	laid = { "link_added", SEVERITY_INFO, "Save a new snapshot if this is as planned", true },
	slower = { "link_slower", SEVERITY_WARNING,
		   "Reseat both ends; replace the cable if it stays so", true };

/* Where a file lacks the GUIDs of nodes, those of their ports serve. */
static void pair_up(struct changes *changes)
{
	const bool by_port =
		changes->now->has_port_guids_only || changes->then->has_port_guids_only;
	g_autoptr(GHashTable) earlier = g_hash_table_new(guid_hash, g_int64_equal);

	for_each_end(changes->then, port)
		g_hash_table_insert(earlier, &end_address(port)->guid, port->node);
	for_each_end(changes->now, port) {
		const uint64_t *guid = &end_address(port)->guid;
		const struct node *node = by_port && *guid ?
						  g_hash_table_lookup(earlier, guid) :
						  fabric_node(changes->then, port->node->guid);
		struct fabric_port *twin = node ? node_port(node, port->number) : nullptr;

		if (!node)
			continue;
		g_hash_table_insert(changes->twins, port->node->ports, (void *)node->ports);
		g_hash_table_insert(changes->twins, (void *)node->ports, port->node->ports);
		if (twin) {
			g_hash_table_insert(changes->twins, port, twin);
			g_hash_table_insert(changes->twins, twin, port);
		}
	}
}

struct changes *changes_new(struct fabric *now, struct fabric *then)
{
	struct changes *changes = g_new(struct changes, 1);

	*changes = (struct changes){ now, then, g_hash_table_new(nullptr, nullptr) };
	pair_up(changes);
	return changes;
}

void changes_free(struct changes *changes)
{
	g_hash_table_unref(changes->twins);
	g_free(changes);
}

struct fabric_port *changes_counterpart(const struct changes *changes,
					const struct fabric_port *port)
{
	return g_hash_table_lookup(changes->twins, port);
}

/* Monotonic clocks of different boots, or hosts, compare only by the calendar. */
static void put_on_calendar(struct fabric_port *port, enum reading reading, int64_t offset_ns,
			    bool is_dated)
{
	struct sample *sample = port->samples[reading];
	const uint64_t shift_ns = (uint64_t)offset_ns;

	if (sample) {
		sample->time_ns = is_dated ? sample->time_ns + shift_ns : 0;
		sample->data = sample->wait = (struct span){ sample->time_ns, sample->time_ns };
	}
	if (port->phy[reading])
		port->phy[reading]->time_ns += shift_ns;
}

void changes_carry_readings(const struct changes *changes)
{
	const struct fabric *now = changes->now, *then = changes->then;
	const bool is_dated = now->is_dated && then->is_dated;

	for_each_end(now, port) {
		struct fabric_port *twin = changes_counterpart(changes, port);

		g_free(port->samples[READING_FIRST]);
		g_free(port->phy[READING_FIRST]);
		port->samples[READING_FIRST] =
			twin ? g_steal_pointer(&twin->samples[READING_LAST]) : nullptr;
		port->phy[READING_FIRST] =
			twin ? g_steal_pointer(&twin->phy[READING_LAST]) : nullptr;
		put_on_calendar(port, READING_FIRST, then->header.realtime_offset_ns, is_dated);
		put_on_calendar(port, READING_LAST, now->header.realtime_offset_ns, is_dated);
	}
}

/* The far end that @port had, as a port of the earlier fabric. */
static const struct fabric_port *former_peer(const struct changes *changes,
					     const struct fabric_port *port)
{
	const struct fabric_port *twin = changes_counterpart(changes, port);

	return twin ? twin->peer : nullptr;
}

static void review_dead(const struct changes *changes, const struct fabric_port *port,
			GPtrArray *remarks)
{
	const struct fabric_port *former = former_peer(changes, port);
	const struct fabric_port *left = changes_counterpart(changes, former);

	/* If the far end is on another cable now, that one is remarked on. */
	if (!former || (left && (left->peer || left->index < port->index)))
		return;
	remark_add(remarks, &lost, port, "it has lost its far end")->detail =
		g_strdup_printf("it led to %s", end_title(former).s);
}

static void review_cable(const struct changes *changes, const struct fabric_port *port,
			 GPtrArray *remarks)
{
	const struct fabric_port *twin = changes_counterpart(changes, port);
	const struct fabric_port *far_twin = changes_counterpart(changes, port->peer);
	const struct fabric_port *moved_end = former_peer(changes, port->peer) ? port->peer : port;
	const struct fabric_port *former = former_peer(changes, moved_end);

	if (twin && far_twin && twin->peer == far_twin) {
		if (link_data_rate(port->rate) &&
		    link_data_rate(port->rate) < link_data_rate(twin->rate))
			remark_add(remarks, &slower, port, "it ran at %s, and now runs at %s",
				   rate_title(twin->rate).s, rate_title(port->rate).s);
	} else if (former) {
		remark_add(remarks, &moved, port, "the cable has been moved")->detail =
			g_strdup_printf("%s led to %s", end_title(moved_end).s,
					end_title(former).s);
	} else if (twin && far_twin) {
		remark_add(remarks, &laid, port, "the link is new");
	}
}

static void review_nodes(const struct changes *changes, const struct fabric *fabric,
			 const struct remark_kind *kind, const char *message, GPtrArray *remarks)
{
	for_each_node(fabric, node) {
		if (!changes_counterpart(changes, node->ports))
			remark_add(remarks, kind, node->ports, "%s", message);
	}
}

void changes_review(const struct changes *changes, GPtrArray *remarks)
{
	review_nodes(changes, changes->then, &vanished, "the node has gone", remarks);
	review_nodes(changes, changes->now, &added, "the node is new", remarks);
	for_each_end(changes->now, port) {
		if (!port->peer)
			review_dead(changes, port, remarks);
		else if (end_is_first(port))
			review_cable(changes, port, remarks);
	}
}
