// SPDX-License-Identifier: GPL-2.0-only
/* Walks a subnet by directed routes, which need no subnet manager. */

#include <infiniband/mad.h>

#include "model/error.h"
#include "model/portinfo.h"
#include "source/discover.h"

#define HAS_EXTENDED_SPEEDS (UINT64_C(1) << 14)
#define HAS_CAPABILITIES_2 (UINT64_C(1) << 15)
#define HAS_EXTENDED_SPEEDS_2 (UINT64_C(1) << (32 + 11))
#define EXTENDED_SPEEDS_DISABLED 30
/* LinkSpeedExt2, which libibmad learnt late: active in bits 6:5, enabled in 2:0. */
#define SPEEDS_2_BYTE 56
#define LIDS_PER_BLOCK 64
#define VENDOR_BULL 0x119f

struct discovery {
	struct fabric *fabric;
	bool is_near;
};

static const struct mad_query port_info, probe;

static bool is_answered(const struct mad_request *request, const uint8_t *data)
{
	request->port->node->is_incomplete |= !data;
	return data;
}

static void take_description(struct mad_run *run, const struct mad_request *request, uint8_t *data)
{
	if (is_answered(request, data))
		request->port->node->description = g_strndup((char *)data, IB_SMP_DATA_SIZE);
}

static void take_address(struct fabric_port *port, uint8_t *data)
{
	port->lid = (uint16_t)mad_get_field(data, 0, IB_PORT_LID_F);
	port->lmc = (uint8_t)mad_get_field(data, 0, IB_PORT_LMC_F);
	port->gid_prefix = mad_get_field64(data, 0, IB_PORT_GID_PREFIX_F);
	port->capabilities = mad_get_field(data, 0, IB_PORT_CAPMASK_F);
	if (port->capabilities & HAS_CAPABILITIES_2)
		port->capabilities |= (uint64_t)mad_get_field(data, 0, IB_PORT_CAPMASK2_F) << 32;
}

static void take_rates(struct fabric_port *port, uint8_t *data)
{
	const uint64_t capabilities = end_address(port)->capabilities;
	uint32_t active = mad_get_field(data, 0, IB_PORT_LINK_SPEED_ACTIVE_F);
	uint32_t enabled = mad_get_field(data, 0, IB_PORT_LINK_SPEED_ENABLED_F) &
			   mad_get_field(data, 0, IB_PORT_LINK_SPEED_SUPPORTED_F);
	const uint32_t extended = mad_get_field(data, 0, IB_PORT_LINK_SPEED_EXT_ENABLED_F);

	if (capabilities & HAS_EXTENDED_SPEEDS) {
		active |= mad_get_field(data, 0, IB_PORT_LINK_SPEED_EXT_ACTIVE_F)
			  << SPEEDS_EXTENDED;
		if (extended != EXTENDED_SPEEDS_DISABLED)
			enabled |= extended << SPEEDS_EXTENDED;
	}
	if (capabilities & HAS_EXTENDED_SPEEDS_2) {
		active |= (data[SPEEDS_2_BYTE] >> 5 & 3U) << SPEEDS_EXTENDED_2;
		enabled |= (data[SPEEDS_2_BYTE] & 7U) << SPEEDS_EXTENDED_2;
	}
	port->speeds = portinfo_speeds(enabled);
	port->widths = portinfo_widths(mad_get_field(data, 0, IB_PORT_LINK_WIDTH_ENABLED_F));
	if (port->physical == PHYSICAL_UP)
		port->rate = portinfo_best(
			portinfo_widths(mad_get_field(data, 0, IB_PORT_LINK_WIDTH_ACTIVE_F)),
			portinfo_speeds(active));
}

/* A switch's port 0 comes first, as it tells how to read the others. */
static void take_port_info(struct mad_run *run, const struct mad_request *request, uint8_t *data)
{
	const struct discovery *discovery = mad_context(run);
	struct fabric_port *port = request->port;

	if (!is_answered(request, data))
		return;
	portinfo_set_state(port, mad_get_field(data, 0, IB_PORT_STATE_F),
			   mad_get_field(data, 0, IB_PORT_PHYS_STATE_F));
	if (port == end_address(port))
		take_address(port, data);
	if (!port->number) {
		for_each_node_port(port->node, other) {
			if (!discovery->is_near || other->peer)
				mad_ask(run, &port_info, other, other->number);
		}
		return;
	}
	take_rates(port, data);
	if (port->physical == PHYSICAL_UP && !port->peer)
		mad_ask(run, &probe, port, 0);
}

static struct node *add_node(struct fabric *fabric, uint8_t *data)
{
	struct node *node = fabric_add(fabric, mad_get_field64(data, 0, IB_NODE_GUID_F),
				       mad_get_field(data, 0, IB_NODE_TYPE_F),
				       mad_get_field(data, 0, IB_NODE_NPORTS_F), nullptr);

	if (!node)
		return nullptr;
	node->system_guid = mad_get_field64(data, 0, IB_NODE_SYSTEM_GUID_F);
	node->vendor = mad_get_field(data, 0, IB_NODE_VENDORID_F);
	node->device = mad_get_field(data, 0, IB_NODE_DEVID_F);
	return node;
}

static void take_node_info(struct mad_run *run, const struct mad_request *request, uint8_t *data)
{
	static const struct mad_query description = { IB_ATTR_NODE_DESC, .take = take_description };
	struct fabric *fabric = ((struct discovery *)mad_context(run))->fabric;
	struct fabric_port *from = request->port, *port, *address;
	struct node *known, *node;
	bool is_new_port;

	if (!data)
		return;
	known = fabric_node(fabric, mad_get_field64(data, 0, IB_NODE_GUID_F));
	node = known ?: add_node(fabric, data);
	if (!node)
		return;
	port = !from && node_is_switch(node) ?
		       node->ports :
		       node_port(node, mad_get_field(data, 0, IB_NODE_LOCAL_PORT_F));
	if (!port) {
		node->is_incomplete = true;
		return;
	}
	is_new_port = node_is_switch(node) ? !known : !port->guid;
	if (from)
		fabric_connect(from, port);
	else
		fabric->origin = port;
	if (!known) {
		node->entry = from ? port : nullptr;
		mad_ask(run, &description, port, 0);
	}
	if (is_new_port) {
		address = end_address(port);
		address->guid = mad_get_field64(data, 0, IB_NODE_PORT_GUID_F);
		mad_ask(run, &port_info, address, address->number);
	}
}

/* The cable may have been found from its other end while this one waited. */
static bool is_unexplored(const struct mad_request *request, uint8_t *data)
{
	return !request->port || !request->port->peer;
}

static const struct mad_query port_info = { IB_ATTR_PORT_INFO, .take = take_port_info };
static const struct mad_query probe = { IB_ATTR_NODE_INFO, true, is_unexplored, take_node_info };

static void take_fdr10(struct mad_run *run, const struct mad_request *request, uint8_t *data)
{
	if (!data)
		return;
	if (mad_get_field(data, 0, IB_MLNX_EXT_PORT_LINK_SPEED_ENABLED_F) & 1)
		request->port->speeds |= 1 << SPEED_FDR10;
	if (mad_get_field(data, 0, IB_MLNX_EXT_PORT_LINK_SPEED_ACTIVE_F) & 1)
		request->port->rate.speed = SPEED_FDR10;
}

/* No capability bit tells: SwitchX to Quantum, ConnectX-3 to -6, BlueField, and Bull's of those. */
static bool may_run_fdr10(const struct node *node)
{
	const uint32_t device = node->device;

	if (node->vendor == VENDOR_BULL && device >= 0x1b02 && device <= 0x1bf0)
		return true;
	return (device >= 0xc738 && device <= 0xc73b) || device == 0xc839 || device == 0xcb20 ||
	       device == 0xcf08 || device == 0xcf09 || device == 0xd2f0 ||
	       (device >= 0x1003 && device <= 0x101b) || device == 0xa2d2;
}

/* PortInfo shows FDR10 as QDR. */
static bool tell_fdr10(struct subnet *subnet, GError **error)
{
	static const struct mad_query query = { IB_ATTR_MLNX_EXT_PORT_INFO, .take = take_fdr10 };
	struct mad_run *run = mad_begin(subnet, SERVICE_SUBNET, nullptr);

	for_each_end(subnet->fabric, port) {
		if (port->rate.speed == SPEED_QDR && may_run_fdr10(port->node))
			mad_ask(run, &query, port, port->number);
	}
	return mad_finish(run, "reading link speeds", error);
}

bool discover_fabric(struct subnet *subnet, bool is_near, GError **error)
{
	struct discovery discovery = { subnet->fabric, is_near };
	struct mad_run *run = mad_begin(subnet, SERVICE_SUBNET, &discovery);

	mad_ask(run, &probe, nullptr, 0);
	if (!mad_finish(run, "discovering", error))
		return false;
	if (!subnet->fabric->origin)
		return error_set(error, "%s does not answer; if it has an M_Key, give it with -y",
				 subnet->gateway.name);
	return is_near || subnet->settings.skips_fdr10 || tell_fdr10(subnet, error);
}

static void take_block(struct mad_run *run, const struct mad_request *request, uint8_t *data)
{
	struct node *node = request->port->node;
	const uint32_t first = request->modifier * LIDS_PER_BLOCK;

	if (!is_answered(request, data))
		g_clear_pointer(&node->routes, g_free);
	if (node->routes)
		memcpy(node->routes + first, data, MIN(LIDS_PER_BLOCK, node->route_count - first));
	else
		node->route_count = 0;
}

/* With a context, which holds the LID that is wanted, it goes on to the table. */
static void take_switch_info(struct mad_run *run, const struct mad_request *request, uint8_t *data)
{
	static const struct mad_query block = { IB_ATTR_LINEARFORWTBL, .take = take_block };
	const unsigned int *lid = mad_context(run);
	struct node *node = request->port->node;

	if (!is_answered(request, data))
		return;
	node->has_enhanced_port0 = mad_get_field(data, 0, IB_SW_ENHANCED_PORT0_F);
	if (!lid)
		return;
	node->route_count = MIN(mad_get_field(data, 0, IB_SW_LINEAR_FDB_TOP_F), LID_MAX) + 1;
	node->routes = g_realloc(node->routes, node->route_count);
	memset(node->routes, NO_ROUTE, node->route_count);
	for (uint32_t i = 0; i * LIDS_PER_BLOCK < node->route_count; i++) {
		if (!*lid || *lid / LIDS_PER_BLOCK == i)
			mad_ask(run, &block, node->ports, i);
	}
}

static bool ask_switches(struct mad_run *run, const GPtrArray *nodes, GError **error)
{
	static const struct mad_query query = { IB_ATTR_SWITCH_INFO, .take = take_switch_info };

	for_each_item(struct node, node, nodes) {
		if (node_is_switch(node))
			mad_ask(run, &query, node->ports, 0);
	}
	return mad_finish(run, "reading switches", error);
}

bool discover_routes(struct subnet *subnet, const GPtrArray *switches, unsigned int lid,
		     GError **error)
{
	return ask_switches(mad_begin(subnet, SERVICE_SUBNET, &lid), switches, error);
}

bool discover_switch_info(struct subnet *subnet, GError **error)
{
	return ask_switches(mad_begin(subnet, SERVICE_SUBNET, nullptr), subnet->fabric->nodes,
			    error);
}
