// SPDX-License-Identifier: GPL-2.0-only
/* Ports as someone at the rack sees them. */

#include <inttypes.h>

#include "model/panel.h"

/* In split mode a switch has two port numbers for each of its 4-lane ports. */
static const struct chip {
	uint32_t device;
	unsigned int ports, ports_per_cage;
} chips[] = {
	/* Quantum and Quantum-2 */
	{ 0xd2f0, 40, 1 },
	{ 0xd2f2, 64, 2 },
};

static const struct chip *chip_of(const struct node *node)
{
	for (size_t i = 0; node_is_switch(node) && i < G_N_ELEMENTS(chips); i++) {
		if (chips[i].device == node->device)
			return &chips[i];
	}
	return nullptr;
}

static bool is_in_split_mode(const struct node *node)
{
	const struct chip *chip = chip_of(node);

	return chip && node->port_count >= 2 * chip->ports;
}

/* As it was read, or else as the count of ports implies. */
enum split_mode panel_split_mode(const struct node *node)
{
	if (node->split_mode || !chip_of(node))
		return node->split_mode;
	return is_in_split_mode(node) ? SPLIT_2X : SPLIT_NONE;
}

/* Whether the port has two lanes by design. */
bool panel_is_split(const struct fabric_port *port)
{
	if (!is_in_split_mode(port->node) || port->number > 2 * chip_of(port->node)->ports ||
	    port->rate.width > 2)
		return false;
	if (port->number % 2 == 0 || end_is_up(port + 1))
		return true;
	return port->widths ? !(port->widths & 1 << 4) : port->rate.width == 2;
}

struct label panel_label(const struct fabric_port *port)
{
	const struct chip *chip = chip_of(port->node);
	const bool is_doubled = is_in_split_mode(port->node);
	const unsigned int place = (port->number - 1U) / (is_doubled ? 2 : 1);
	const char *half = !panel_is_split(port) ? "" : port->number % 2 ? "/1" : "/2";
	struct label label = {};

	/* The last port is within the chip. */
	if (!chip || place >= chip->ports)
		return label;
	if (chip->ports_per_cage > 1)
		g_snprintf(label.s, sizeof(label.s), "1/%u/%u%s", place / chip->ports_per_cage + 1,
			   place % chip->ports_per_cage + 1, half);
	else if (is_doubled)
		g_snprintf(label.s, sizeof(label.s), "%u%s", place + 1, half);
	return label;
}

/* The GUID is added where the name alone would not tell which node is meant. */
struct title node_title(const struct node *node)
{
	const char *name = node_name(node);
	struct title title;

	if (*name && !node->has_namesake)
		g_snprintf(title.s, sizeof(title.s), "%.128s", name);
	else
		g_snprintf(title.s, sizeof(title.s), "%.128s%s0x%016" PRIx64, name,
			   *name ? " " : "", node->guid);
	return title;
}

struct title end_title(const struct fabric_port *port)
{
	const struct label label = panel_label(port);
	struct title title = node_title(port->node);
	const size_t used = strlen(title.s);

	g_snprintf(title.s + used, sizeof(title.s) - used, "/%u%s%s%s", port->number,
		   *label.s ? " (panel " : "", label.s, *label.s ? ")" : "");
	return title;
}

struct label rate_title(struct link_rate rate)
{
	struct label label = { "-" };

	if (rate.width)
		g_snprintf(label.s, sizeof(label.s), "%uX %s", rate.width,
			   link_speed_name(rate.speed));
	return label;
}
