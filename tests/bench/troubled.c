// SPDX-License-Identifier: GPL-2.0-only
/*
 * troubled TOPOLOGY HOURS
 *
 * Prints a snapshot of that fabric with two readings, registers and forwarding tables.
 * Every port has errors, and is stalled or full; counters have run for that many hours.
 */

#include <err.h>

#include "format/saved.h"
#include "format/snapshot.h"
#include "model/units.h"
#include "model/wire.h"

#define WINDOW_S 5
#define BITS_PER_S 212.5e9
#define WORDS_PER_S 6.25e9
#define TICKS_PER_S 3.125e9

static void put_be64(uint8_t *at, double value)
{
	const uint64_t big = GUINT64_TO_BE((uint64_t)value);

	memcpy(at, &big, sizeof(big));
}

static void read_port(struct fabric_port *port, enum reading reading, double age_s)
{
	const unsigned int luck = guid_hash(&(uint64_t){ port->index + 1 }) % 1000;
	const double used = luck % 8 ? 0.1 + luck / 2000.0 : 0.95;
	struct sample *sample = end_sample(port, reading);
	uint8_t page[PHY_PAGE_SIZE] = {}, *group = page + WIRE_PPCNT_HEADER;

	sample->time_ns = (uint64_t)(age_s * NS_PER_S);
	sample->data = sample->wait = (struct span){ sample->time_ns, sample->time_ns };
	sample->present = COUNTERS_ALL;
	for_each_counter(counter, COUNTERS_TRAFFIC)
		sample->value[counter] = (uint64_t)(age_s * used * WORDS_PER_S);
	sample->value[COUNTER_XMIT_WAIT] = (uint64_t)(age_s * (0.95 - used) * TICKS_PER_S);
	sample->value[COUNTER_SYMBOL_ERROR] = (uint64_t)(age_s * (luck + 1));
	sample->value[COUNTER_RCV_ERRORS] = (uint64_t)(age_s * (luck % 3));
	sample->value[COUNTER_XMIT_DISCARDS] = (uint64_t)(age_s * (luck % 5));
	put_be64(group, age_s * 1000);
	put_be64(group + 0x08, age_s * BITS_PER_S);
	put_be64(group + 0x10, age_s * (luck + 1));
	for (size_t lane = 0; lane < 4; lane++)
		put_be64(group + 0x20 + 8 * lane, age_s * 1e5 * (lane == luck % 16 ? 100 : 1));
	end_set_phy(port, reading, PHY_STATISTICS, sample->time_ns, page, sizeof(page));
}

static void route_toward(struct node *node, const struct node *home, const uint8_t *hops)
{
	uint8_t exits[NODE_PORTS_MAX];
	unsigned int count = 0;

	for_each_node_port(node, port) {
		if (port->peer && hops[port->peer->node->index] + 1 == hops[node->index])
			exits[count++] = port->number;
	}
	node->routes[home->ports->lid] = count ? exits[0] : 0;
	for_each_node_port(home, port) {
		if (port->peer && !node_is_switch(port->peer->node))
			node->routes[port->peer->lid] =
				count ? exits[port->peer->lid % count] : port->number;
	}
}

/* Shortest paths to a switch, and to the hosts on it. */
static void route_to(const struct fabric *fabric, struct node *home)
{
	g_autofree uint8_t *hops = g_malloc(fabric->nodes->len);
	GQueue queue = G_QUEUE_INIT;

	memset(hops, UINT8_MAX, fabric->nodes->len);
	hops[home->index] = 0;
	for (struct node *node = home; node; node = g_queue_pop_head(&queue)) {
		route_toward(node, home, hops);
		for_each_node_port(node, port) {
			struct node *next = port->peer ? port->peer->node : node;

			if (node_is_switch(next) && hops[next->index] == UINT8_MAX) {
				hops[next->index] = hops[node->index] + 1;
				g_queue_push_tail(&queue, next);
			}
		}
	}
}

static void route(const struct fabric *fabric)
{
	uint32_t lids = 0;

	for_each_end(fabric, port)
		lids = MAX(lids, end_address(port)->lid + 1U);
	for_each_node(fabric, node) {
		node->route_count = node_is_switch(node) ? lids : 0;
		node->routes = g_malloc0(node->route_count);
	}
	for_each_node(fabric, node) {
		if (node_is_switch(node))
			route_to(fabric, node);
	}
}

int main(int argc, char **argv)
{
	g_autoptr(GBytes) bytes = argc == 3 ? lines_load(argv[1], nullptr) : nullptr;
	struct fabric *fabric = bytes ? saved_parse(bytes, PARTS_ALL, nullptr) : nullptr;
	double age_s;

	if (!fabric)
		errx(2, "usage: troubled TOPOLOGY HOURS");
	age_s = g_ascii_strtod(argv[2], nullptr) * 3600;
	fabric->is_dated = true;
	fabric->header.start_ns = (uint64_t)(age_s * NS_PER_S);
	for_each_end(fabric, port) {
		read_port(port, READING_FIRST, age_s);
		read_port(port, READING_LAST, age_s + WINDOW_S);
	}
	route(fabric);
	snapshot_write(stdout, fabric);
	fabric_free(fabric);
	return 0;
}
