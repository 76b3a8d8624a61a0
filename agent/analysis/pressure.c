// SPDX-License-Identifier: GPL-2.0-only
/*
 * Follows back-pressure. A port waits because of what lies beyond its far end: a
 * slow host, a full output of the next switch, or an output that waits in turn.
 */

#include <math.h>

#include "analysis/pressure.h"

/* Headers of the link layer are not counted as data, so no port quite reaches 1. */
#define FULL 0.9
#define IDLE 0.01
/* The least part of a root's traffic that comes from links that may be stalled. */
#define HELD_PART 0.25

enum flow { FLOW_NONE, FLOW_FREE, FLOW_FULL, FLOW_STALLED, FLOW_UNKNOWN };

/* How far a full output is to blame for its switch's stalled inputs. */
enum blame { BLAME_NONE, BLAME_UNLIKELY, BLAME_SHARED, BLAME_SURE };

struct port_set {
	uint64_t words[4];
};

/* A port of a switch that back-pressure comes from. */
struct side {
	/* The outputs that what comes in here can be forwarded to. */
	struct port_set reach;
	enum blame blame;
};

struct pressure {
	struct link_load *loads;
	double least_stall;
	/* By node: its sides, by port number, once they are needed. */
	GPtrArray *sides;
	/* By port: the outputs of the next switch that hold it back. */
	struct port_set *holders;
	/* Loads whose cause is still to be looked for. */
	GQueue open;
	bool *is_opened;
};

static void set_add(struct port_set *set, unsigned int number)
{
	set->words[number / 64] |= UINT64_C(1) << number % 64;
}

static bool set_has(const struct port_set *set, unsigned int number)
{
	return set->words[number / 64] >> number % 64 & 1;
}

/* A full port's own small wait is for arbitration, unless it is an adapter's. */
static enum flow flow_of(const struct link_load *load, double least_stall)
{
	const bool is_full = load->utilization >= FULL;

	if (!load->port->peer)
		return FLOW_NONE;
	if (isnan(load->stalled))
		return FLOW_UNKNOWN;
	if (load->stalled >= least_stall && !(is_full && node_is_switch(load->port->node)))
		return FLOW_STALLED;
	return is_full ? FLOW_FULL : FLOW_FREE;
}

static struct link_load *sent_by(const struct pressure *pressure, const struct fabric_port *port)
{
	return &pressure->loads[port->index];
}

static enum flow flow_from(const struct pressure *pressure, const struct fabric_port *port)
{
	return port ? flow_of(sent_by(pressure, port), pressure->least_stall) : FLOW_NONE;
}

/* Where a table is missing, anything may go anywhere. */
static struct port_set reach_of(const struct fabric_port *input)
{
	const struct node *node = input->node, *sender = input->peer->node;
	struct port_set reach = {};

	if (node->routes && node_is_switch(sender) && sender->routes) {
		const uint8_t *at = sender->routes, *end = at + sender->route_count;

		for (; (at = memchr(at, input->peer->number, (size_t)(end - at))); at++)
			set_add(&reach, node_output(node, (unsigned int)(at - sender->routes)));
		return reach;
	}
	for_each_node_port(node, output) {
		if (output != input)
			set_add(&reach, output->number);
	}
	return reach;
}

static unsigned int count_full(const struct pressure *pressure, const struct node *node,
			       const struct port_set *outputs)
{
	unsigned int count = 0;

	for_each_node_port(node, output)
		count += set_has(outputs, output->number) &&
			 sent_by(pressure, output)->utilization >= FULL;
	return count;
}

/*
 * One sender at line rate fills a port and holds back no one. So a full output
 * is cleared if there are enough such senders for all the full ones they reach.
 */
static enum blame blame_of(const struct pressure *pressure, const struct side *sides,
			   const struct fabric_port *output)
{
	const double carried = sent_by(pressure, output)->bit_rate;
	struct port_set rivals = {};
	unsigned int streams = 0;
	double held = 0;

	for_each_node_port(output->node, input) {
		const struct port_set *reach = &sides[input->number].reach;
		const enum flow flow = flow_from(pressure, input->peer);
		const struct link_load *load;

		if (!set_has(reach, output->number))
			continue;
		load = sent_by(pressure, input->peer);
		if (flow == FLOW_STALLED ||
		    (flow == FLOW_UNKNOWN && !(load->utilization >= FULL))) {
			held += isnan(load->bit_rate) ? carried : load->bit_rate;
		} else if (load->bit_rate >= FULL * carried) {
			streams++;
			for (size_t i = 0; i < G_N_ELEMENTS(rivals.words); i++)
				rivals.words[i] |= reach->words[i];
		}
	}
	if (held < HELD_PART * carried)
		return BLAME_UNLIKELY;
	if (!streams)
		return BLAME_SURE;
	return streams < count_full(pressure, output->node, &rivals) ? BLAME_SHARED :
								       BLAME_UNLIKELY;
}

static const struct side *sides_of(struct pressure *pressure, const struct node *node)
{
	struct side *sides = pressure->sides->pdata[node->index];

	if (sides)
		return sides;
	sides = pressure->sides->pdata[node->index] = g_new0(struct side, node->port_count + 1);
	for_each_node_port(node, port) {
		if (port->peer)
			sides[port->number].reach = reach_of(port);
	}
	for_each_node_port(node, port) {
		if (flow_from(pressure, port) == FLOW_FULL)
			sides[port->number].blame = blame_of(pressure, sides, port);
	}
	return sides;
}

static void open_load(struct pressure *pressure, struct link_load *load)
{
	if (!pressure->is_opened[load->port->index])
		g_queue_push_tail(&pressure->open, load);
	pressure->is_opened[load->port->index] = true;
}

static void feed(struct pressure *pressure, struct link_load *load, struct link_load *output)
{
	set_add(&pressure->holders[load->port->index], output->port->number);
	output->feeders += load->role == ROLE_VICTIM;
}

/* It takes but one feeder that is as fast as the root for the link not to be the slow one. */
static void accuse(struct pressure *pressure, struct link_load *load, struct link_load *root,
		   bool is_doubtful)
{
	const bool is_first = root->role != ROLE_ROOT;

	if (!(root->utilization >= FULL))
		root->cause = CAUSE_BURSTS;
	else if (link_data_rate(root->port->rate) >= link_data_rate(load->port->rate))
		root->cause = CAUSE_OVERSUBSCRIBED;
	else if (is_first)
		root->cause = CAUSE_SLOW_LINK;
	root->is_doubtful =
		(is_first || root->is_doubtful) && (is_doubtful || load->role != ROLE_VICTIM);
	root->role = ROLE_ROOT;
	feed(pressure, load, root);
}

/* Returns whether anything behind the switch accounts, or may account, for the wait. */
static bool follow_evidence(struct pressure *pressure, struct link_load *load)
{
	const struct fabric_port *input = load->port->peer;
	const struct side *sides = sides_of(pressure, input->node);
	bool is_explained = false;

	for_each_node_port(input->node, port) {
		struct link_load *output = sent_by(pressure, port);
		const enum flow flow = flow_from(pressure, port);
		const enum blame blame = sides[port->number].blame;

		if (!set_has(&sides[input->number].reach, port->number))
			continue;
		if (blame >= BLAME_SHARED) {
			accuse(pressure, load, output, blame == BLAME_SHARED);
		} else if (flow == FLOW_STALLED ||
			   (flow == FLOW_UNKNOWN && !(output->utilization < IDLE))) {
			feed(pressure, load, output);
			if (!(output->utilization >= FULL))
				open_load(pressure, output);
		} else {
			continue;
		}
		is_explained = true;
	}
	return is_explained;
}

/* To hold a link back for some part of the time, an output is full for at least as long. */
static void follow_guess(struct pressure *pressure, struct link_load *load)
{
	const struct fabric_port *input = load->port->peer;
	const struct port_set *reach = &sides_of(pressure, input->node)[input->number].reach;
	struct link_load *busiest = nullptr;
	unsigned int busy = 0;

	for_each_node_port(input->node, port) {
		struct link_load *output = sent_by(pressure, port);

		if (!set_has(reach, port->number) || isnan(output->stalled) ||
		    !(output->utilization >= FULL * load->stalled))
			continue;
		busy += output->utilization >= FULL;
		if (!busiest || output->utilization > busiest->utilization)
			busiest = output;
	}
	if (busiest)
		accuse(pressure, load, busiest, busy != 1);
}

static void follow(struct pressure *pressure, struct link_load *load)
{
	if (node_is_switch(load->port->peer->node)) {
		if (!follow_evidence(pressure, load))
			follow_guess(pressure, load);
	} else if (load->role == ROLE_VICTIM) {
		load->role = ROLE_ROOT;
		load->cause = CAUSE_SLOW_HOST;
	}
}

/* Upstream from all roots at once, so that each victim gets the nearest. */
static void assign_victims(struct pressure *pressure, uint32_t count)
{
	GQueue queue = G_QUEUE_INIT;
	struct link_load *load;

	for (load = pressure->loads; load < pressure->loads + count; load++) {
		if (load->role != ROLE_ROOT)
			continue;
		load->root = load;
		(load->is_doubtful ? g_queue_push_tail : g_queue_push_head)(&queue, load);
	}
	while ((load = g_queue_pop_head(&queue))) {
		for_each_node_port(load->port->node, input) {
			struct link_load *feeder =
				input->peer ? sent_by(pressure, input->peer) : nullptr;

			if (!feeder || feeder->root ||
			    !set_has(&pressure->holders[input->peer->index], load->port->number))
				continue;
			feeder->root = load->root;
			sent_by(pressure, load->root->port)->victims += feeder->role == ROLE_VICTIM;
			g_queue_push_tail(&queue, feeder);
		}
	}
}

void pressure_follow(const struct fabric *fabric, struct link_load *loads, double least_stall)
{
	g_autoptr(GPtrArray) sides = g_ptr_array_new_with_free_func(g_free);
	g_autofree struct port_set *holders = g_new0(struct port_set, fabric->ports->len);
	g_autofree bool *is_opened = g_new0(bool, fabric->ports->len);
	struct pressure pressure = { loads, least_stall, sides, holders, G_QUEUE_INIT, is_opened };
	struct link_load *load;

	g_ptr_array_set_size(sides, (int)fabric->nodes->len);
	for_each_end(fabric, port) {
		const enum flow flow = flow_from(&pressure, port);

		load = &loads[port->index];
		load->role = flow == FLOW_STALLED ? ROLE_VICTIM :
			     flow == FLOW_UNKNOWN ? ROLE_UNKNOWN :
						    ROLE_NONE;
		if (flow == FLOW_STALLED)
			open_load(&pressure, load);
	}
	while ((load = g_queue_pop_head(&pressure.open)))
		follow(&pressure, load);
	assign_victims(&pressure, fabric->ports->len);
}

GPtrArray *pressure_switches(const struct fabric *fabric, const struct link_load *loads,
			     double least_stall)
{
	g_autofree bool *is_wanted = g_new0(bool, fabric->nodes->len);
	GPtrArray *switches = g_ptr_array_new();
	bool is_any_stalled = false;

	for_each_end(fabric, port) {
		const enum flow flow = flow_of(&loads[port->index], least_stall);

		is_any_stalled |= flow == FLOW_STALLED;
		if (flow >= FLOW_FULL && node_is_switch(port->node) &&
		    node_is_switch(port->peer->node))
			is_wanted[port->node->index] = is_wanted[port->peer->node->index] = true;
	}
	for_each_node(fabric, node) {
		if (is_any_stalled && is_wanted[node->index])
			g_ptr_array_add(switches, node);
	}
	return switches; /* NOLINT(*.Malloc) */
}
