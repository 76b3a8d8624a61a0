// SPDX-License-Identifier: GPL-2.0-only
/* Reads port counters across the fabric, asking each node only for what it offers. */

#include <infiniband/mad.h>

#include "model/error.h"
#include "model/wire.h"
#include "source/sweep.h"

/* ClassPortInfo's two masks. */
#define HAS_WIDE (1 << 9)
#define HAS_WIDE_WITHOUT_CAST (1 << 10)
#define HAS_WAIT (1 << 12)
#define HAS_FEC_COUNTERS (1 << 14)
#define HAS_WIDE_ERRORS (1 << 1)

/* What a node offers. */
struct ability {
	bool is_known, has_fec_counters;
	uint32_t narrow, wide;
	size_t wide_length;
	/* The ports that wait to be read until this is known. */
	GSList *waiting;
};

struct sweep {
	struct subnet *subnet;
	uint32_t wanted;
	enum reading reading;
};

static struct ability *ability_of(struct subnet *subnet, const struct fabric_port *port)
{
	return subnet_note(subnet, SERVICE_COUNTERS, port, sizeof(struct ability));
}

static bool select_port(const struct mad_request *request, uint8_t *data)
{
	mad_set_field(data, 0, IB_PC_PORT_SELECT_F, request->port->number);
	return true;
}

static void take_counters(struct mad_run *run, const struct mad_request *request, uint8_t *data)
{
	const struct sweep *sweep = mad_context(run);
	const struct ability *ability = ability_of(sweep->subnet, request->port);
	const bool is_wide = request->query->attribute == IB_GSI_PORT_COUNTERS_EXT;
	const uint32_t counters = is_wide ? ability->wide : ability->narrow;
	struct sample *sample;

	if (!data) {
		request->port->is_mute = true;
		return;
	}
	sample = end_sample(request->port, sweep->reading);
	if (is_wide)
		wire_port_counters_ext(sample, data, ability->wide_length);
	else
		wire_port_counters(sample, data, counters);
	sample->present &= ability->wide | ability->narrow;
	sample->saturated &= sample->present;
	if (counters & COUNTER_BIT(COUNTER_XMIT_DATA))
		sample->data = request->span;
	if (counters & COUNTER_BIT(COUNTER_XMIT_WAIT))
		sample->wait = request->span;
	if (counters & COUNTERS_ERRORS || !sample->time_ns)
		sample->time_ns = span_middle(request->span);
}

static void ask_counters(struct mad_run *run, const struct ability *ability,
			 struct fabric_port *port)
{
	static const struct mad_query narrow = { IB_GSI_PORT_COUNTERS, .prepare = select_port,
						 .take = take_counters };
	static const struct mad_query wide = { IB_GSI_PORT_COUNTERS_EXT, .prepare = select_port,
					       .take = take_counters };
	const struct sweep *sweep = mad_context(run);

	port->is_mute |= !ability->is_known;
	if (sweep->wanted & ability->narrow)
		mad_ask(run, &narrow, port, 0);
	if (sweep->wanted & ability->wide)
		mad_ask(run, &wide, port, 0);
}

static void learn(struct ability *ability, uint32_t mask, uint32_t mask2)
{
	const uint32_t offered =
		mask & HAS_WAIT ? COUNTERS_ALL : COUNTERS_ALL & ~COUNTER_BIT(COUNTER_XMIT_WAIT);

	if (mask & (HAS_WIDE | HAS_WIDE_WITHOUT_CAST))
		ability->wide = mask2 & HAS_WIDE_ERRORS ? offered : COUNTERS_TRAFFIC;
	if (!(mask & HAS_WIDE))
		ability->wide &= ~COUNTERS_CAST;
	ability->narrow = offered & ~ability->wide & ~COUNTERS_CAST;
	for_each_counter(counter, ability->wide)
		ability->wide_length = MAX(ability->wide_length,
					   counter_table[counter].wide_offset + sizeof(uint64_t));
	ability->has_fec_counters = mask & HAS_FEC_COUNTERS;
	ability->is_known = true;
}

static void take_class(struct mad_run *run, const struct mad_request *request, uint8_t *data)
{
	const struct sweep *sweep = mad_context(run);
	struct ability *ability = ability_of(sweep->subnet, request->port);
	g_autoptr(GSList) waiting = g_steal_pointer(&ability->waiting);

	if (data)
		learn(ability, mad_get_field(data, 0, IB_CPI_CAPMASK_F),
		      mad_get_field(data, 0, IB_CPI_CAPMASK2_F));
	for (const GSList *item = waiting; item; item = item->next)
		ask_counters(run, ability, item->data);
}

/* A switch's ports are read even when down, as they keep the story of the cable. */
static bool can_be_read(const struct fabric_port *port)
{
	return end_address(port)->lid && (node_is_switch(port->node) || port->state >= PORT_ARMED);
}

bool sweep_counters(struct subnet *subnet, const GPtrArray *ports, uint32_t wanted,
		    enum reading reading, GError **error)
{
	static const struct mad_query class = { CLASS_PORT_INFO, .take = take_class };
	struct sweep sweep = { subnet, wanted, reading };
	struct mad_run *run;

	if (!subnet->gateway.is_active)
		return error_set(error, "counters need a subnet manager, and none has set up %s",
				 subnet->gateway.name);
	run = mad_begin(subnet, SERVICE_COUNTERS, &sweep);
	for_each_item(struct fabric_port, port, ports) {
		struct ability *ability = ability_of(subnet, port);

		g_clear_pointer(&port->samples[reading], g_free);
		if (!can_be_read(port)) {
			port->is_mute = end_is_up(port);
		} else if (ability->is_known) {
			ask_counters(run, ability, port);
		} else {
			if (!ability->waiting)
				mad_ask(run, &class, port, 0);
			ability->waiting = g_slist_prepend(ability->waiting, port);
		}
	}
	if (mad_finish(run, "reading counters", error))
		return true;
	for_each_item(struct fabric_port, port, ports)
		g_clear_slist(&ability_of(subnet, port)->waiting, nullptr);
	return false;
}

static void take_fec(struct mad_run *run, const struct mad_request *request, uint8_t *data)
{
	if (data)
		end_set_phy(request->port, *(enum reading *)mad_context(run), PHY_FEC_COUNTERS,
			    span_middle(request->span), data, IB_PC_DATA_SZ);
}

bool sweep_fec_counters(struct subnet *subnet, const GPtrArray *ports, enum reading reading,
			GError **error)
{
	static const struct mad_query query = { IB_GSI_PORT_EXT_SPEEDS_COUNTERS,
						.prepare = select_port, .take = take_fec };
	struct mad_run *run = mad_begin(subnet, SERVICE_COUNTERS, &reading);

	for_each_item(struct fabric_port, port, ports) {
		if (port->rate.speed >= SPEED_FDR && !port->is_mute && !port->phy[reading] &&
		    ability_of(subnet, port)->has_fec_counters)
			mad_ask(run, &query, port, 0);
	}
	return mad_finish(run, "reading FEC counters", error);
}
