// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads NVIDIA's registers in band, by AccessRegisterGMP: the one way that is a
 * Get. All that is wanted lies in the first block of each register.
 */

#include "model/phy.h"
#include "model/wire.h"
#include "source/vendor.h"

#define VENDOR_MELLANOX 0x0002c9
#define HAS_VENDOR_CLASS (1 << 20)
#define ATTRIBUTE_GENERAL_INFO 0x17
#define GENERAL_INFO_MASK 128
#define HAS_REGISTER_ACCESS (1 << 20)
#define ATTRIBUTE_REGISTER 0x51
/* After the block's number. */
#define REGISTER_OFFSET 4
#define BLOCK_SIZE 220
#define NODES_TRIED 16

enum { PPCNT = 0x5008, PDDR = 0x5031, MNVDA = 0x9024 };
enum { PPCNT_STATISTICS = 0x16, PDDR_MODULE = 3 };
/* Bytes of both registers. */
enum { BYTE_PORT = 1, BYTE_NUMBERING = 2, BYTE_GROUP = 3, BYTE_PAGE = 7 };
enum { MODULE_VENDOR = 8 + 0x14, MODULE_PART = 8 + 0x24, MODULE_SERIAL = 8 + 0x3c };

#define NUMBERED_AS_IB 0x40
#define DEVICE_QUANTUM 0xd2f0

/* MNVDA's header for the 8 bytes of a switch's configuration, as they are now in force. */
static const uint8_t switch_configuration[] = { 0x00, 0x40, 0x00, 0x08, 0x08, 0x00, 0x01, 0x00 };
enum { CONFIGURATION_TYPE = 4, CONFIGURATION_SPLIT_MODE = 12 + 3 };

struct ability {
	bool is_asked, has_registers;
};

static struct ability *ability_of(struct subnet *subnet, const struct fabric_port *port)
{
	return subnet_note(subnet, SERVICE_VENDOR, port, sizeof(struct ability));
}

static void take_general_info(struct mad_run *run, const struct mad_request *request, uint8_t *data)
{
	struct subnet *subnet = mad_context(run);

	subnet->has_heard_vendor |= request->is_answered;
	subnet->vendor_silences += !request->is_answered;
	ability_of(subnet, request->port)->has_registers =
		data && wire_be32(data + GENERAL_INFO_MASK) & HAS_REGISTER_ACCESS;
}

static bool can_be_asked(const struct fabric_port *port)
{
	return port->node->vendor == VENDOR_MELLANOX && end_is_up(port) && !port->is_mute &&
	       end_address(port)->lid && !node_is_aggregator(port->node) &&
	       end_address(port)->capabilities & HAS_VENDOR_CLASS &&
	       (node_is_switch(port->node) || port->state >= PORT_ARMED);
}

static bool has_registers(struct subnet *subnet, const struct fabric_port *port)
{
	return can_be_asked(port) && ability_of(subnet, port)->has_registers;
}

static bool ask_general_info(struct subnet *subnet, struct fabric_port *const *ports, guint count,
			     GError **error)
{
	static const struct mad_query query = { ATTRIBUTE_GENERAL_INFO, .take = take_general_info };
	struct mad_run *run = mad_begin(subnet, SERVICE_VENDOR, subnet);

	for (guint i = 0; i < count; i++)
		mad_ask(run, &query, ports[i], 0);
	return mad_finish(run, "asking for registers", error);
}

/* A wrong key would cost a time-out, and perhaps a trap, at every node; so a few are tried first. */
static bool learn_abilities(struct subnet *subnet, const GPtrArray *ports, GError **error)
{
	g_autoptr(GPtrArray) unasked = g_ptr_array_new();
	struct fabric_port **list;
	guint tried = 0;

	for_each_item(struct fabric_port, port, ports) {
		if (!subnet->gateway.is_active || !can_be_asked(port) ||
		    ability_of(subnet, port)->is_asked)
			continue;
		ability_of(subnet, port)->is_asked = true;
		g_ptr_array_add(unasked, port);
	}
	if (!unasked->len)
		return true;
	list = (struct fabric_port **)unasked->pdata;
	if (!subnet->has_heard_vendor) {
		tried = subnet->vendor_silences >= NODES_TRIED ? 0 : MIN(unasked->len, NODES_TRIED);
		if (!ask_general_info(subnet, list, tried, error))
			return false;
	}
	if (subnet->has_heard_vendor)
		return ask_general_info(subnet, list + tried, unasked->len - tried, error);
	subnet->vendor_silences += unasked->len - tried;
	return true;
}

/* Every other bit stays 0, above all PPCNT's that clears. */
static bool select_port(const struct mad_request *request, uint8_t *data)
{
	data[REGISTER_OFFSET + BYTE_PORT] = request->port->number;
	/* A switch numbers its ports otherwise within. */
	if (node_is_switch(request->port->node))
		data[REGISTER_OFFSET + BYTE_NUMBERING] = NUMBERED_AS_IB;
	return true;
}

static bool select_module(const struct mad_request *request, uint8_t *data)
{
	data[REGISTER_OFFSET + BYTE_PAGE] = PDDR_MODULE;
	return select_port(request, data);
}

static bool select_statistics(const struct mad_request *request, uint8_t *data)
{
	data[REGISTER_OFFSET + BYTE_GROUP] = PPCNT_STATISTICS;
	return select_port(request, data);
}

/* NOLINTNEXTLINE(*-non-const-parameter) */
static void take_module(struct mad_run *run, const struct mad_request *request, uint8_t *data)
{
	const char *text = data ? (char *)data + REGISTER_OFFSET : nullptr;

	if (text)
		end_set_cable(request->port, text + MODULE_VENDOR, text + MODULE_PART,
			      text + MODULE_SERIAL);
}

bool vendor_cables(struct subnet *subnet, const GPtrArray *ports, GError **error)
{
	static const struct mad_query query = { ATTRIBUTE_REGISTER, .prepare = select_module,
						.take = take_module };
	struct mad_run *run;

	if (!learn_abilities(subnet, ports, error))
		return false;
	run = mad_begin(subnet, SERVICE_VENDOR, nullptr);
	for_each_item(struct fabric_port, port, ports) {
		if (has_registers(subnet, port) &&
		    (end_is_first(port) || !has_registers(subnet, port->peer)))
			mad_ask(run, &query, port, PDDR);
	}
	return mad_finish(run, "reading cables", error);
}

static bool select_configuration(const struct mad_request *request, uint8_t *data)
{
	memcpy(data + REGISTER_OFFSET, switch_configuration, sizeof(switch_configuration));
	return true;
}

static void take_configuration(struct mad_run *run, const struct mad_request *request,
			       uint8_t *data) /* NOLINT(*-non-const-parameter) */
{
	const uint8_t *item = data ? data + REGISTER_OFFSET : nullptr;

	if (item &&
	    wire_be32(item + CONFIGURATION_TYPE) ==
		    wire_be32(switch_configuration + CONFIGURATION_TYPE) &&
	    SPLIT_NONE + item[CONFIGURATION_SPLIT_MODE] < SPLIT_MODE_COUNT)
		request->port->node->split_mode = SPLIT_NONE + item[CONFIGURATION_SPLIT_MODE];
}

bool vendor_split_modes(struct subnet *subnet, const GPtrArray *ports, GError **error)
{
	static const struct mad_query query = { ATTRIBUTE_REGISTER, .prepare = select_configuration,
						.take = take_configuration };
	g_autoptr(GPtrArray) switches = g_ptr_array_new();
	const struct node *last = nullptr;
	struct mad_run *run;

	for_each_item(struct fabric_port, port, ports) {
		if (port->node == last || !node_is_switch(port->node) ||
		    port->node->device < DEVICE_QUANTUM || !can_be_asked(port))
			continue;
		g_ptr_array_add(switches, port);
		last = port->node;
	}
	if (!learn_abilities(subnet, switches, error))
		return false;
	run = mad_begin(subnet, SERVICE_VENDOR, nullptr);
	for_each_item(struct fabric_port, port, switches) {
		if (has_registers(subnet, port))
			mad_ask(run, &query, port, MNVDA);
	}
	return mad_finish(run, "reading split modes", error);
}

static void take_statistics(struct mad_run *run, const struct mad_request *request, uint8_t *data)
{
	if (data)
		end_set_phy(request->port, *(enum reading *)mad_context(run), PHY_STATISTICS,
			    span_middle(request->span), data + REGISTER_OFFSET, BLOCK_SIZE);
}

static void take_operation(struct mad_run *run, const struct mad_request *request, uint8_t *data)
{
	if (data)
		request->port->fec = phy_fec_mode(data + REGISTER_OFFSET);
}

bool vendor_phy(struct subnet *subnet, const GPtrArray *ports, enum reading reading, GError **error)
{
	static const struct mad_query statistics = { ATTRIBUTE_REGISTER,
						     .prepare = select_statistics,
						     .take = take_statistics };
	static const struct mad_query operation = { ATTRIBUTE_REGISTER, .prepare = select_port,
						    .take = take_operation };
	struct mad_run *run;

	if (!learn_abilities(subnet, ports, error))
		return false;
	run = mad_begin(subnet, SERVICE_VENDOR, &reading);
	for_each_item(struct fabric_port, port, ports) {
		if (!has_registers(subnet, port))
			continue;
		mad_ask(run, &statistics, port, PPCNT);
		if (!port->fec)
			mad_ask(run, &operation, port, PDDR);
	}
	return mad_finish(run, "reading registers", error);
}
