// SPDX-License-Identifier: GPL-2.0-only
/* The rows of `ibscope fabric`. */

#include <arpa/inet.h>
#include <inttypes.h>

#include "model/panel.h"
#include "output/fabric.h"

#define PUT(output, type, fields) output_row(output, type, fields, G_N_ELEMENTS(fields))

static const char *unless_empty(const char *text)
{
	return *text ? text : nullptr;
}

static struct field lid_field(const char *key, const char *title, const struct fabric_port *port)
{
	return field_if(port, field_count(key, title, port ? end_address(port)->lid : 0));
}

static struct field guid_column(const char *title, const struct fabric_port *port)
{
	return field_if(port, field_guid(nullptr, title, port ? port->node->guid : 0));
}

static struct title title_of(const struct fabric_port *port)
{
	return port ? end_title(port) : (struct title){ "-" };
}

static unsigned int count_links(const struct node *node)
{
	unsigned int links = 0;

	for_each_node_port(node, port)
		links += end_is_up(port);
	return links;
}

static const char *split_source(const struct node *node)
{
	return node->split_mode ? "read" : panel_split_mode(node) ? "inferred" : nullptr;
}

#define SPLIT_FIELDS(node)                                                               \
	field_text("split_mode", "SPLIT MODE", split_mode_name(panel_split_mode(node))), \
		field_text("split_mode_source", "HOW KNOWN", split_source(node))

void output_split_mode(struct output *output, const struct node *node)
{
	const struct title title = node_title(node);
	const struct field fields[] = {
		field_guid("guid", nullptr, node->guid),
		field_text("name", nullptr, node_name(node)),
		field_text(nullptr, "SWITCH", title.s),
		SPLIT_FIELDS(node),
	};

	PUT(output, "split_mode", fields);
}

void output_node(struct output *output, const struct node *node)
{
	const struct field fields[] = {
		field_guid("guid", "GUID", node->guid),
		field_text("kind", "KIND", node_kind_name(node->kind)),
		lid_field("lid", "LID", node_address(node)),
		field_count("ports", "PORTS", node->port_count),
		field_count("ports_up", "UP", count_links(node)),
		SPLIT_FIELDS(node),
		field_text("name", "NAME", node_name(node)),
		field_text("description", nullptr, node->alias ? node->description : nullptr),
		field_if(node->system_guid, field_guid("system_guid", nullptr, node->system_guid)),
		field_if(node->vendor, field_count("vendor", nullptr, node->vendor)),
		field_if(node->device, field_count("device", nullptr, node->device)),
	};

	PUT(output, "node", fields);
}

static void output_address(struct output *output, const struct fabric_port *port)
{
	const uint64_t halves[] = { GUINT64_TO_BE(port->gid_prefix), GUINT64_TO_BE(port->guid) };
	char gid[INET6_ADDRSTRLEN];
	const struct title title = end_title(port), peer = title_of(port->peer);
	const struct field fields[] = {
		END_FIELDS("", port),
		field_text(nullptr, "PORT", title.s),
		field_count("lid", "LID", port->lid),
		field_count("lmc", "LMC", port->lmc),
		field_guid("port_guid", "PORT GUID", port->guid),
		field_text("gid", "GID",
			   port->gid_prefix ? inet_ntop(AF_INET6, halves, gid, sizeof(gid)) :
					      nullptr),
		END_FIELDS("peer.", port->peer),
		field_text(nullptr, "FAR END", peer.s),
	};

	PUT(output, "address", fields);
}

void output_addresses(struct output *output, const struct node *node)
{
	for (unsigned int number = 0; number <= node->port_count; number++) {
		if (node->ports[number].guid)
			output_address(output, &node->ports[number]);
	}
}

static const char *note_of(const struct fabric_port *port, const struct remark *remark)
{
	if (remark)
		return remark->kind.name;
	if (!end_is_up(port))
		return physical_state_name(port->physical);
	return panel_is_split(port) || (port->peer && panel_is_split(port->peer)) ? "split" :
										    nullptr;
}

/* A port that leads nowhere is not a link, so JSON gives it a type of its own. */
void output_link(struct output *output, const struct fabric_port *port, const struct remark *remark,
		 bool has_labels)
{
	const struct fabric_port *peer = port->peer;
	const struct cable_label *cable = port->cable ?: peer ? peer->cable : nullptr;
	const struct title a = end_title(port), b = title_of(peer);
	const struct label a_label = panel_label(port), b_label = panel_label(peer ?: port);
	const bool has_rate = port->rate.width;
	const struct field fields[] = {
		END_FIELDS("a.", port),
		field_text(nullptr, "PORT", a.s),
		lid_field("a.lid", "LID", port),
		field_text("a.label", nullptr, unless_empty(a_label.s)),
		END_FIELDS("b.", peer),
		field_text(nullptr, "FAR END", b.s),
		lid_field("b.lid", "LID", peer),
		field_text("b.label", nullptr, peer ? unless_empty(b_label.s) : nullptr),
		field_text("state", "STATE", end_state_name(port)),
		field_text("physical_state", nullptr, physical_state_name(port->physical)),
		field_if(has_rate, field_count("width", "WIDTH", port->rate.width)),
		field_text("speed", "SPEED",
			   has_rate ? link_speed_name(port->rate.speed) : nullptr),
		field_bool("split", nullptr,
			   panel_is_split(port) || (peer && panel_is_split(peer))),
		field_text("cable.vendor", nullptr, cable ? cable->vendor : nullptr),
		field_text("cable.part", has_labels ? "PART" : nullptr,
			   cable ? cable->part : nullptr),
		field_text("cable.serial", has_labels ? "SERIAL" : nullptr,
			   cable ? cable->serial : nullptr),
		field_text(nullptr, "NOTE", note_of(port, remark)),
	};

	PUT(output, peer || output->format == OUTPUT_TEXT ? "link" : "open_port", fields);
}

static char *text_counts(const struct port_counts *counts, uint32_t shown)
{
	const bool is_read = counts->known & COUNTERS_ERRORS;
	GString *text = g_string_new(nullptr);

	for_each_counter(counter, shown & counts->known)
		g_string_append_printf(text, "%s%s%s%" PRIu64, text->len ? " " : "",
				       counter_table[counter].name,
				       counts->saturated & COUNTER_BIT(counter) ? ">=" : "=",
				       counts->value[counter]);
	if (!text->len)
		g_string_assign(text, !counts->port ? "-" : is_read ? "none" : "unread");
	return g_string_free(text, false);
}

static void list_names(const char **names, uint32_t counters)
{
	for_each_counter(counter, counters)
		*names++ = counter_table[counter].name;
	*names = nullptr;
}

static void output_counts(struct output *output, const struct port_counts *counts, uint32_t shown)
{
	static char *keys[COUNTER_COUNT];
	const struct fabric_port *port = counts->port;
	const char *saturated[COUNTER_COUNT + 1], *reset[COUNTER_COUNT + 1];
	const struct field common[] = {
		END_FIELDS("", port),
		lid_field("lid", nullptr, port),
		END_FIELDS("peer.", port->peer),
		field_if(counts->window_ns, field_ns("window_ns", nullptr, counts->window_ns)),
		field_if(counts->saturated & shown, field_names("saturated", nullptr, saturated)),
		field_if(counts->reset & shown, field_names("reset", nullptr, reset)),
	};
	struct field fields[G_N_ELEMENTS(common) + COUNTER_COUNT];
	size_t count = G_N_ELEMENTS(common);

	list_names(saturated, counts->saturated & shown);
	list_names(reset, counts->reset & shown);
	memcpy(fields, common, sizeof(common));
	for_each_counter(counter, counts->known & shown) {
		keys[counter] =
			keys[counter] ?:
				g_strconcat("counters.", counter_table[counter].name, nullptr);
		fields[count++] = field_count(keys[counter], nullptr, counts->value[counter]);
	}
	output_row(output, "errors", fields, count);
}

/* In full, a table has every counter that is above zero. */
static char *words_for(const struct port_counts *counts, bool is_full)
{
	uint32_t shown = counts->over;

	for_each_counter(counter, is_full ? counts->known : 0)
		shown |= counts->value[counter] ? COUNTER_BIT(counter) : 0;
	return text_counts(counts, shown);
}

static void tabulate_errors(struct output *output, const struct cable_errors *cable, bool is_full)
{
	const struct fabric_port *a = cable->ends[0].port, *b = cable->ends[1].port;
	g_autofree char *a_counts = words_for(&cable->ends[0], is_full);
	g_autofree char *b_counts = words_for(&cable->ends[1], is_full);
	const struct title a_title = end_title(a), b_title = title_of(b);
	const struct field fields[] = {
		field_text(nullptr, "SEVERITY",
			   cable->is_faulty ? severity_name(cable->severity) : nullptr),
		field_text(nullptr, "PORT", a_title.s),
		guid_column("GUID", a),
		lid_field(nullptr, "LID", a),
		field_text(nullptr, "COUNTERS", a_counts),
		field_text(nullptr, "FAR END", b_title.s),
		guid_column("GUID", b),
		lid_field(nullptr, "LID", b),
		field_text(nullptr, "COUNTERS", b_counts),
	};

	/* To align a row for every cable would take as long as to read them. */
	(is_full ? output_stream_row : output_row)(output, "errors", fields, G_N_ELEMENTS(fields));
}

void output_cable_errors(struct output *output, const struct cable_errors *cable, bool is_full)
{
	const uint32_t shown = is_full ? COUNTERS_ALL : COUNTERS_ALL & ~COUNTERS_TRAFFIC;

	if (output->format == OUTPUT_TEXT) {
		tabulate_errors(output, cable, is_full);
		return;
	}
	for (const struct port_counts *end = cable->ends; end < cable->ends + 2; end++) {
		if (end->over || (is_full && end->known))
			output_counts(output, end, shown);
	}
}

static const char *health_of(const struct cable_errors *cable, const struct remark *remark)
{
	if (remark && remark->kind.severity > SEVERITY_INFO)
		return remark->kind.name;
	return cable->ends[0].known && cable->ends[1].known ? "ok" : "unknown";
}

void output_hop(struct output *output, unsigned int number, const struct fabric_port *exit,
		const struct cable_errors *cable, const struct remark *remark)
{
	const bool is_first = cable->ends[0].port == exit;
	g_autofree char *near = words_for(&cable->ends[!is_first], false);
	g_autofree char *far = words_for(&cable->ends[is_first], false);
	const struct title from = end_title(exit), to = title_of(exit->peer);
	const bool has_rate = exit->rate.width;
	const struct field fields[] = {
		field_count("hop", "HOP", number),
		END_FIELDS("from.", exit),
		field_text(nullptr, "FROM", from.s),
		lid_field("from.lid", "LID", exit),
		END_FIELDS("to.", exit->peer),
		field_text(nullptr, "TO", to.s),
		lid_field("to.lid", "LID", exit->peer),
		field_text("state", "STATE", end_state_name(exit)),
		field_if(has_rate, field_count("width", "WIDTH", exit->rate.width)),
		field_text("speed", "SPEED",
			   has_rate ? link_speed_name(exit->rate.speed) : nullptr),
		field_text("health", "HEALTH", health_of(cable, remark)),
		field_text(nullptr, "ERRORS AT FROM", near),
		field_text(nullptr, "ERRORS AT TO", far),
	};

	PUT(output, "hop", fields);
	if (output->format == OUTPUT_JSON)
		output_cable_errors(output, cable, false);
}

static void output_route(struct output *output, const struct node *node, unsigned int lid,
			 const struct fabric_port *owner)
{
	const struct fabric_port *exit = node_port(node, node->routes[lid]);
	const struct fabric_port *next = exit ? exit->peer : nullptr;
	const struct title to = title_of(owner), via = title_of(next);
	const struct field fields[] = {
		field_guid("guid", nullptr, node->guid),	field_count("lid", "LID", lid),
		field_count("port", "PORT", node->routes[lid]), END_FIELDS("next.", next),
		field_text(nullptr, "NEXT HOP", via.s),		END_FIELDS("to.", owner),
		field_text(nullptr, "DESTINATION", to.s),
	};

	PUT(output, "route", fields);
}

void output_routes(struct output *output, const struct fabric *fabric, const struct node *node)
{
	g_autofree const struct fabric_port **owners =
		g_new0(const struct fabric_port *, node->route_count);

	for_each_end(fabric, port) {
		for (unsigned int lid = end_address(port)->lid;
		     lid < node->route_count && end_has_lid(port, lid); lid++)
			owners[lid] = end_address(port);
	}
	for (unsigned int lid = 1; lid < node->route_count; lid++) {
		if (node->routes[lid] != NO_ROUTE)
			output_route(output, node, lid, owners[lid]);
	}
} /* NOLINT(*.Malloc) */

void output_load(struct output *output, const struct link_load *load)
{
	const struct fabric_port *port = load->port;
	const struct fabric_port *root =
		load->root && load->root != load ? load->root->port : nullptr;
	const struct title from = end_title(port), to = end_title(port->peer),
			   cause = title_of(root);
	const struct label rate = rate_title(port->rate);
	const struct field fields[] = {
		field_text("role", "ROLE", load_role_name(load->role)),
		END_FIELDS("", port),
		field_text(nullptr, "FROM", from.s),
		END_FIELDS("peer.", port->peer),
		field_text(nullptr, "TO", to.s),
		field_text(nullptr, "RATE", rate.s),
		field_bit_rate("bit_rate", "SENT", load->bit_rate),
		field_share("utilization", "USED", load->utilization),
		field_share("stalled", "STALLED", load->stalled),
		field_if(load->is_wait_saturated, field_bool("wait_saturated", nullptr, true)),
		field_text("cause", "CAUSE",
			   load->root ? root_cause_name(load->root->cause) : nullptr),
		END_FIELDS("root.", root),
		field_text(nullptr, "NEAREST ROOT", cause.s),
	};

	PUT(output, "link_load", fields);
}
