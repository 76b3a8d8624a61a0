// SPDX-License-Identifier: GPL-2.0-only
/* The ports of a host on one screen: in full if they are few, else as tables. */

#include <inttypes.h>

#include "output/port.h"
#include "output/status.h"
#include "output/text.h"

#define IN_FULL_MAX 4

static char *rate_text(const struct port *port)
{
	if (port->rate_gbps <= 0)
		return g_strdup("no rate");
	if (port->link_layer == LINK_ETHERNET)
		return g_strdup_printf("%g Gb/s Ethernet", port->rate_gbps);
	if (port->rate.speed == SPEED_UNKNOWN)
		return g_strdup_printf("%g Gb/s", port->rate_gbps);
	return g_strdup_printf("%g Gb/s (%uX %s)", port->rate_gbps, port->rate.width,
			       link_speed_name(port->rate.speed));
}

static void add_netdevs(GString *list, const struct port *port)
{
	static const char *const modes[] = { [IPOIB_NONE] = "",
					     [IPOIB_DATAGRAM] = "datagram, ",
					     [IPOIB_CONNECTED] = "connected, " };

	for (const struct netdev *netdev = port->netdevs;
	     netdev < port->netdevs + port->netdev_count; netdev++)
		text_add_item(list, "%s (%s, %sMTU %u)", netdev->name,
			      netdev->is_up ? "up" : "down", modes[netdev->mode], netdev->mtu);
}

static bool has_lids(const struct port *port)
{
	return port->has_lids && port->link_layer == LINK_INFINIBAND;
}

static void end_list(struct output *output, const char *label, GString *list)
{
	if (list->len)
		output_line(output, "  %-9s %s", label, list->str);
	g_string_truncate(list, 0);
}

static void show_in_full(struct output *output, const struct port_status *status)
{
	const struct port *port = status->port;
	g_autoptr(GString) list = g_string_new(port_state_name(port->state));
	g_autofree char *gid = port_gid_text(port);
	g_autofree char *rate = rate_text(port);

	if (*port->physical_state)
		g_string_append_printf(list, " (%s)", port->physical_state);
	text_add_item(list, "%s", rate);
	add_netdevs(list, port);
	output_line(output, "%-11s %s", port->name, list->str);
	g_string_truncate(list, 0);

	if (has_lids(port))
		text_add_item(list, "LID %u, LMC %u, SM LID %u", port->lid, port->lmc,
			      port->sm_lid);
	if (gid)
		text_add_item(list, "GUID 0x%016" PRIx64 ", GID %s", port->guid, gid);
	end_list(output, "address", list);

	if (*port->model)
		text_add_item(list, "%s", port->model);
	if (*port->firmware)
		text_add_item(list, "firmware %s", port->firmware);
	if (port->node_guid)
		text_add_item(list, "node 0x%016" PRIx64, port->node_guid);
	if (*port->description)
		text_add_item(list, "\"%s\"", port->description);
	end_list(output, "adapter", list);

	if (status->far_end)
		output_line(output, "  far end   %s", status->far_end);
	output_line(output, "  counters  %s", status->counters);
	output_line(output, "  sends     %s", status->sends);
}

static void link_row(struct output *output, const struct port *port)
{
	g_autoptr(GString) netdevs = g_string_new(nullptr);
	g_autofree char *rate = rate_text(port);

	add_netdevs(netdevs, port);
	const struct field fields[] = {
		field_text(nullptr, "PORT", port->name),
		field_text(nullptr, "STATE", port_state_name(port->state)),
		field_text(nullptr, "LINK", *port->physical_state ? port->physical_state : nullptr),
		field_text(nullptr, "RATE", rate),
		field_if(has_lids(port), field_count(nullptr, "LID", port->lid)),
		field_if(has_lids(port), field_count(nullptr, "SM", port->sm_lid)),
		field_text(nullptr, "INTERFACES", netdevs->len ? netdevs->str : nullptr),
	};

	output_row(output, "links", fields, G_N_ELEMENTS(fields));
}

static void adapter_row(struct output *output, const struct port_status *status)
{
	const struct port *port = status->port;
	const struct field fields[] = {
		field_text(nullptr, "PORT", port->name),
		field_if(port->guid, field_guid(nullptr, "GUID", port->guid)),
		field_text(nullptr, "MODEL", *port->model ? port->model : nullptr),
		field_text(nullptr, "FIRMWARE", *port->firmware ? port->firmware : nullptr),
		field_text(nullptr, "FAR END", status->far_end),
	};

	output_row(output, "adapters", fields, G_N_ELEMENTS(fields));
}

static const char *remark(const struct port_status *status, bool is_sends)
{
	return is_sends ? status->sends : status->counters;
}

/* Each remark once; the commonest need not list its ports. */
static void show_remarks(struct output *output, const struct port_status *statuses, size_t count,
			 bool is_sends)
{
	g_autoptr(GHashTable) shown = g_hash_table_new(g_str_hash, g_str_equal);

	for (size_t i = 0; i < count; i++) {
		const char *text = remark(&statuses[i], is_sends);
		g_autoptr(GString) names = g_string_new(nullptr);
		size_t alike = 0;

		if (!g_hash_table_add(shown, (char *)text))
			continue;
		for (size_t other = i; other < count; other++) {
			if (strcmp(text, remark(&statuses[other], is_sends)) != 0)
				continue;
			text_add_item(names, "%s", statuses[other].port->name);
			alike++;
		}
		output_line(output, "%s%s%s: %s", is_sends ? "sends" : "counters",
			    alike * 2 > count ? "" : " on ", alike * 2 > count ? "" : names->str,
			    text);
	}
}

void output_status(struct output *output, const struct port_status *statuses, size_t count)
{
	const struct port_status *status, *end = statuses + count;

	for (status = statuses; status < end; status++) {
		if (output->format == OUTPUT_JSON)
			output_port_json(output, status->port, status->counters, status->sends,
					 status->far_end);
		else if (count <= IN_FULL_MAX)
			show_in_full(output, status);
		else
			link_row(output, status->port);
	}
	if (output->format == OUTPUT_JSON || count <= IN_FULL_MAX)
		return;
	for (status = statuses; status < end; status++)
		adapter_row(output, status);
	show_remarks(output, statuses, count, false);
	show_remarks(output, statuses, count, true);
}
