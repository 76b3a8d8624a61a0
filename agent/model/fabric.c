// SPDX-License-Identifier: GPL-2.0-only
/* Nodes, their ports, and the cables between them. */

#include <inttypes.h>

#include "model/error.h"
#include "model/fabric.h"

#define AGGREGATOR_DEVICE 0xcf09

static void node_free(void *data)
{
	struct node *node = data;

	for_each_node_port(node, port) {
		for (enum reading reading = 0; reading < READING_COUNT; reading++) {
			g_free(port->samples[reading]);
			g_free(port->phy[reading]);
		}
		g_free(port->ber_complaint);
		g_free(port->cable);
	}
	g_free(node->description);
	g_free(node->alias);
	g_free(node->routes);
	g_free(node);
}

/* Older GLib's g_int64_hash() takes only the low half. */
guint guid_hash(const void *guid)
{
	return (guint)((*(const uint64_t *)guid * UINT64_C(0x9e3779b97f4a7c15)) >> 32);
}

struct fabric *fabric_new(void)
{
	struct fabric *fabric = g_new0(struct fabric, 1);

	fabric->nodes = g_ptr_array_new_with_free_func(node_free);
	fabric->ports = g_ptr_array_new();
	fabric->by_guid = g_hash_table_new(guid_hash, g_int64_equal);
	return fabric;
}

void fabric_free(struct fabric *fabric)
{
	g_hash_table_unref(fabric->by_guid);
	g_ptr_array_unref(fabric->ports);
	g_ptr_array_unref(fabric->nodes);
	g_free(fabric);
}

static void enlist(struct fabric *fabric, struct node *node, uint32_t index)
{
	node->index = index;
	for_each_node_port(node, port) {
		port->index = fabric->ports->len;
		g_ptr_array_add(fabric->ports, port);
	}
}

static bool check_new(const struct fabric *fabric, uint64_t guid, enum node_kind kind,
		      unsigned int port_count, GError **error)
{
	if (fabric_node(fabric, guid))
		return error_set(error, "node 0x%016" PRIx64 " comes twice", guid);
	if (kind < NODE_CA || kind > NODE_ROUTER)
		return error_set(error, "node 0x%016" PRIx64 " is of no known kind", guid);
	if (!port_count || port_count > NODE_PORTS_MAX)
		return error_set(error, "a node has 1 to %d ports, not %u", NODE_PORTS_MAX,
				 port_count);
	if (fabric->ports->len + port_count > FABRIC_PORTS_MAX)
		return error_set(error, "a fabric may have %d ports at most", FABRIC_PORTS_MAX);
	return true;
}

struct node *fabric_add(struct fabric *fabric, uint64_t guid, enum node_kind kind,
			unsigned int port_count, GError **error)
{
	struct node *node;

	if (!check_new(fabric, guid, kind, port_count, error))
		return nullptr;
	node = g_malloc0(sizeof(*node) + (port_count + 1) * sizeof(node->ports[0]));
	node->guid = guid;
	node->kind = kind;
	node->port_count = (uint8_t)port_count;
	for (unsigned int number = 0; number <= port_count; number++) {
		node->ports[number].node = node;
		node->ports[number].number = (uint8_t)number;
	}
	enlist(fabric, node, fabric->nodes->len);
	g_ptr_array_add(fabric->nodes, node);
	g_hash_table_insert(fabric->by_guid, &node->guid, node);
	return node;
}

struct node *fabric_node(const struct fabric *fabric, uint64_t guid)
{
	return g_hash_table_lookup(fabric->by_guid, &guid);
}

/* A port that turns up on a second cable belongs to two nodes with one GUID. */
void fabric_connect(struct fabric_port *from, struct fabric_port *to)
{
	from->physical = to->physical = PHYSICAL_UP;
	if (to->peer && to->peer != from) {
		from->clash = to->node->guid;
	} else if (from->peer && from->peer != to) {
		to->clash = from->node->guid;
	} else {
		from->peer = to;
		to->peer = from;
	}
}

static int by_kind_and_name(const void *left, const void *right)
{
	const struct node *a = *(struct node *const *)left, *b = *(struct node *const *)right;
	const int order =
		node_is_switch(b) - node_is_switch(a) ?: strverscmp(node_name(a), node_name(b));

	return order ?: (a->guid > b->guid) - (a->guid < b->guid);
}

static void enter_by(const struct fabric *fabric, struct fabric_port *entry, GQueue *queue)
{
	if (!entry || !node_is_switch(entry->node) || entry->node->entry ||
	    entry->node == fabric->origin->node)
		return;
	entry->node->entry = entry;
	g_queue_push_tail(queue, entry->node);
}

static void find_entries(struct fabric *fabric)
{
	GQueue queue = G_QUEUE_INIT;
	const struct node *node;

	if (node_is_switch(fabric->origin->node))
		g_queue_push_tail(&queue, fabric->origin->node);
	else
		enter_by(fabric, fabric->origin->peer, &queue);
	while ((node = g_queue_pop_head(&queue))) {
		for_each_node_port(node, port)
			enter_by(fabric, port->peer, &queue);
	}
}

/* Makes the order, and the directed routes, independent of who answered first. */
void fabric_settle(struct fabric *fabric)
{
	struct node *previous = nullptr;

	g_ptr_array_sort(fabric->nodes, by_kind_and_name);
	g_ptr_array_set_size(fabric->ports, 0);
	for_each_node(fabric, node) {
		enlist(fabric, node, previous ? previous->index + 1 : 0);
		node->entry = nullptr;
		node->has_namesake = previous && !strcmp(node_name(previous), node_name(node));
		if (node->has_namesake)
			previous->has_namesake = true;
		previous = node;
	}
	if (fabric->origin)
		find_entries(fabric);
}

/* The way to @port's node. An adapter is reached through that very port. */
bool fabric_route(const struct fabric *fabric, const struct fabric_port *port,
		  struct directed_route *route)
{
	uint8_t *const end = route->ports + ROUTE_HOPS_MAX, *first = end;
	const struct fabric_port *origin = fabric->origin;

	if (!origin)
		return false;
	while (node_is_switch(port->node) ? port->node != origin->node : port != origin) {
		const struct fabric_port *entry =
			node_is_switch(port->node) ? port->node->entry : port;

		if (!entry || !entry->peer || first == route->ports)
			return false;
		port = entry->peer;
		*--first = port->number;
	}
	route->length = (uint8_t)(end - first);
	memmove(route->ports, first, route->length);
	return true;
}

/* The way out through @port, as `smpquery -D` takes it; NULL if it is unknown. */
char *fabric_route_text(const struct fabric *fabric, const struct fabric_port *port)
{
	struct directed_route route;
	GString *text;

	if (!fabric_route(fabric, port, &route))
		return nullptr;
	text = g_string_new("0");
	for (unsigned int hop = 0; hop < route.length; hop++)
		g_string_append_printf(text, ",%u", route.ports[hop]);
	if (port->number)
		g_string_append_printf(text, ",%u", port->number);
	return g_string_free(text, false);
}

const char *node_name(const struct node *node)
{
	return node->alias ?: node->description ?: "";
}

const char *node_kind_name(enum node_kind kind)
{
	return kind == NODE_SWITCH ? "switch" : kind == NODE_ROUTER ? "router" : "ca";
}

/* The SHARP engine within a switch's chip. Some files give only its name. */
bool node_is_aggregator(const struct node *node)
{
	return node->kind == NODE_CA && (node->device == AGGREGATOR_DEVICE ||
					 strstr(node->description ?: "", "Aggregation Node"));
}

/* NULL unless @number is of a port that takes a cable. */
struct fabric_port *node_port(const struct node *node, uint64_t number)
{
	return number && number <= node->port_count ? (struct fabric_port *)&node->ports[number] :
						      nullptr;
}

/* The port whose LID stands for the node: an adapter's first that has one. */
const struct fabric_port *node_address(const struct node *node)
{
	if (node_is_switch(node))
		return node->ports;
	for_each_node_port(node, port) {
		if (port->lid)
			return port;
	}
	return &node->ports[1];
}

unsigned int node_output(const struct node *node, unsigned int lid)
{
	return lid < node->route_count ? node->routes[lid] : NO_ROUTE;
}

struct fabric_port *end_address(const struct fabric_port *port)
{
	return &port->node->ports[node_is_switch(port->node) ? 0 : port->number];
}

/* Makes the sample if need be. */
struct sample *end_sample(struct fabric_port *port, enum reading reading)
{
	if (!port->samples[reading]) {
		/* A port of the fabric has no hw counters, so their room is left off. */
		void *head = g_malloc0(offsetof(struct sample, hw));

		port->samples[reading] = head;
	}
	return port->samples[reading];
}

void end_set_phy(struct fabric_port *port, enum reading reading, enum phy_page page,
		 uint64_t time_ns, const uint8_t *bytes, size_t size)
{
	g_free(port->phy[reading]);
	port->phy[reading] = g_new(struct phy_reading, 1);
	*port->phy[reading] = (struct phy_reading){ time_ns, page };
	memcpy(port->phy[reading]->bytes, bytes, MIN(size, PHY_PAGE_SIZE));
}

static void copy_label(char label[CABLE_TEXT_SIZE + 1], const char *text)
{
	if (text)
		memcpy(label, text, strnlen(text, CABLE_TEXT_SIZE));
	g_strstrip(label);
}

/* The texts may be NULL, or fill their fields with no NUL. Without a serial there is no label. */
void end_set_cable(struct fabric_port *port, const char *vendor, const char *part,
		   const char *serial)
{
	struct cable_label label = {};

	copy_label(label.vendor, vendor);
	copy_label(label.part, part);
	copy_label(label.serial, serial);
	if (*label.serial && port->number && !port->cable)
		port->cable = g_memdup2(&label, sizeof(label));
}

/* Topology files tell that a link is up, but not how far it has come. */
const char *end_state_name(const struct fabric_port *port)
{
	return port->state == PORT_UNKNOWN && end_is_up(port) ? "UP" : port_state_name(port->state);
}

const char *physical_state_name(enum physical_state state)
{
	static const char *const names[PHYSICAL_COUNT] = {
		[PHYSICAL_SLEEP] = "Sleep",	  [PHYSICAL_POLLING] = "Polling",
		[PHYSICAL_DISABLED] = "Disabled", [PHYSICAL_TRAINING] = "PortConfigurationTraining",
		[PHYSICAL_UP] = "LinkUp",	  [PHYSICAL_RECOVERY] = "LinkErrorRecovery",
		[PHYSICAL_TEST] = "PhyTest",
	};

	return names[state];
}

const char *split_mode_name(enum split_mode mode)
{
	return mode == SPLIT_2X ? "SPLIT_2X" : mode == SPLIT_NONE ? "NO_SPLIT_SUPPORT" : nullptr;
}

enum split_mode split_mode_parse(const char *name)
{
	enum split_mode mode = SPLIT_MODE_COUNT - 1;

	while (mode && g_strcmp0(name, split_mode_name(mode)))
		mode--;
	return mode;
}
