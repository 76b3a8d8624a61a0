// SPDX-License-Identifier: GPL-2.0-only
/* Reads what `ibscope fabric save` wrote. */

#include <inttypes.h>
#include <json.h>

#include "format/snapshot.h"
#include "model/error.h"
#include "model/portinfo.h"

struct loading {
	struct fabric *fabric;
	struct lines lines;
	enum fabric_part parts;
	bool has_begun, has_ended;
	/* Lines between the two. */
	uint64_t count;
	/* The first thing that was wrong with the line. */
	GError *problem;
};

static void refuse(struct loading *loading, const char *key)
{
	if (!loading->problem)
		error_set(&loading->problem, "\"%s\" is missing or wrong", key);
}

/* NULL if it is absent. */
static json_object *member(struct loading *loading, const json_object *object, const char *key,
			   json_type type)
{
	json_object *value = json_object_object_get(object, key);

	if (!value || json_object_is_type(value, type))
		return value;
	refuse(loading, key);
	return nullptr;
}

static const char *text(struct loading *loading, const json_object *object, const char *key)
{
	return json_object_get_string(member(loading, object, key, json_type_string));
}

static bool flag(struct loading *loading, const json_object *object, const char *key)
{
	return json_object_get_boolean(member(loading, object, key, json_type_boolean));
}

static uint64_t within(struct loading *loading, const json_object *value, const char *key,
		       uint64_t max)
{
	if (json_object_get_int64(value) >= 0 && json_object_get_uint64(value) <= max)
		return json_object_get_uint64(value);
	refuse(loading, key);
	return 0;
}

static uint64_t number(struct loading *loading, const json_object *object, const char *key,
		       uint64_t max)
{
	return within(loading, member(loading, object, key, json_type_int), key, max);
}

static uint64_t guid(struct loading *loading, const json_object *object, const char *key)
{
	const char *digits = text(loading, object, key);
	uint64_t value = 0;

	if (digits && !lines_number(digits, UINT64_MAX, &value))
		refuse(loading, key);
	return value;
}

static struct fabric_port *port_of(struct loading *loading, const json_object *object,
				   bool takes_cable)
{
	struct node *node = fabric_node(loading->fabric, guid(loading, object, "guid"));
	const uint64_t place = number(loading, object, "port", node ? node->port_count : UINT8_MAX);

	if (node && (place || (!takes_cable && node_is_switch(node))))
		return &node->ports[place];
	refuse(loading, node ? "port" : "guid");
	return nullptr;
}

static void take_header(struct loading *loading, const json_object *line)
{
	struct header *header = &loading->fabric->header;

	g_strlcpy(header->host, text(loading, line, "host") ?: "", sizeof(header->host));
	header->realtime_offset_ns =
		json_object_get_int64(member(loading, line, "realtime_offset_ns", json_type_int));
}

static void take_start(struct loading *loading, const json_object *line)
{
	struct fabric *fabric = loading->fabric;
	const uint64_t version = number(loading, line, "version", UINT64_MAX);

	if (version != SNAPSHOT_VERSION && !loading->problem)
		error_set(&loading->problem,
			  "this snapshot is of version %" PRIu64 ", and ibscope reads version %d",
			  version, SNAPSHOT_VERSION);
	fabric->header.start_ns = number(loading, line, "time_ns", UINT64_MAX);
	fabric->is_dated = fabric->header.start_ns;
	fabric->has_port_guids_only = flag(loading, line, "port_guids_only");
	fabric->partial_line = flag(loading, line, "partial") ? loading->lines.number : 0;
	loading->has_begun = true;
	loading->count = 0;
}

static void take_node(struct loading *loading, const json_object *line)
{
	const char *routes = text(loading, line, "routes");
	const uint64_t node_guid = guid(loading, line, "guid");
	const uint64_t port_count = number(loading, line, "ports", UINT8_MAX);
	enum node_kind kind = NODE_ROUTER;
	struct node *node;
	size_t size = 0;

	while (kind && g_strcmp0(node_kind_name(kind), text(loading, line, "kind")))
		kind--;
	if (loading->problem)
		return;
	node = fabric_add(loading->fabric, node_guid, kind, (unsigned int)port_count,
			  &loading->problem);
	if (!node)
		return;
	node->description = g_strdup(text(loading, line, "description"));
	*(node->description ? &node->alias : &node->description) =
		g_strdup(text(loading, line, "name"));
	node->system_guid = guid(loading, line, "system_guid");
	node->vendor = (uint32_t)number(loading, line, "vendor", UINT32_MAX);
	node->device = (uint32_t)number(loading, line, "device", UINT32_MAX);
	node->has_enhanced_port0 = flag(loading, line, "enhanced_port0");
	node->is_incomplete = flag(loading, line, "incomplete");
	node->split_mode = split_mode_parse(text(loading, line, "split_mode"));
	if (routes)
		node->routes = g_base64_decode(routes, &size);
	node->route_count = (uint32_t)MIN(size, LID_MAX + 1);
}

static void take_port(struct loading *loading, const json_object *line)
{
	struct fabric_port *port = port_of(loading, line, false);
	const char *state_name = text(loading, line, "state");
	enum port_state state = PORT_DEFERRED;

	if (!port)
		return;
	while (state && g_strcmp0(port_state_name(state), state_name))
		state--;
	portinfo_set_state(port, state, number(loading, line, "physical_state", UINT8_MAX));
	port->guid = guid(loading, line, "port_guid");
	port->gid_prefix = guid(loading, line, "gid_prefix");
	port->lid = (uint16_t)number(loading, line, "lid", UINT16_MAX);
	port->lmc = (uint8_t)number(loading, line, "lmc", 15);
	port->capabilities = number(loading, line, "capabilities", UINT64_MAX);
	port->rate.width = (unsigned int)number(loading, line, "width", UINT8_MAX);
	port->rate.speed = link_speed_parse(text(loading, line, "speed") ?: "");
	port->widths = (uint16_t)number(loading, line, "widths", UINT16_MAX);
	port->speeds = (uint16_t)number(loading, line, "speeds", (1 << SPEED_COUNT) - 1);
	port->clash = guid(loading, line, "clash");
	port->is_mute = flag(loading, line, "mute");
	port->fec = fec_mode_parse(text(loading, line, "fec") ?: "");
	end_set_cable(port, text(loading, line, "cable_vendor"), text(loading, line, "cable_part"),
		      text(loading, line, "cable_serial"));
	if (loading->parts & PART_PHY && port->number && !port->ber_complaint) {
		port->ber_complaint = g_strdup(text(loading, line, "ber_complaint"));
		port->is_complaint_mild = flag(loading, line, "mild");
	}
}

static enum reading reading_of(struct loading *loading, const json_object *line)
{
	return flag(loading, line, "first") ? READING_FIRST : READING_LAST;
}

static bool is_listed(const json_object *names, const char *name)
{
	for (size_t i = 0; names && i < json_object_array_length(names); i++) {
		if (!g_strcmp0(json_object_get_string(json_object_array_get_idx(names, i)), name))
			return true;
	}
	return false;
}

static void take_counters(struct loading *loading, const json_object *line)
{
	const json_object *counters = member(loading, line, "counters", json_type_object);
	const json_object *saturated = member(loading, line, "saturated", json_type_array);
	struct fabric_port *port = port_of(loading, line, true);
	struct sample *sample;

	if (!port)
		return;
	sample = end_sample(port, reading_of(loading, line));
	sample->time_ns = number(loading, line, "time_ns", UINT64_MAX);
	sample->data.start_ns = sample->data.end_ns = number(loading, line, "data_ns", UINT64_MAX);
	sample->wait.start_ns = sample->wait.end_ns = number(loading, line, "wait_ns", UINT64_MAX);
	for_each_counter(counter, COUNTERS_ALL) {
		const char *name = counter_table[counter].name;
		const json_object *value = member(loading, counters, name, json_type_int);

		if (!value)
			continue;
		sample->value[counter] = within(loading, value, name, UINT64_MAX);
		sample->present |= COUNTER_BIT(counter);
		sample->saturated |= is_listed(saturated, name) ? COUNTER_BIT(counter) : 0;
	}
}

static void take_phy(struct loading *loading, const json_object *line)
{
	struct fabric_port *port = port_of(loading, line, true);
	size_t size;
	g_autofree uint8_t *bytes = g_base64_decode(text(loading, line, "bytes") ?: "", &size);

	if (port)
		end_set_phy(port, reading_of(loading, line),
			    number(loading, line, "page", PHY_PAGE_COUNT - 1),
			    number(loading, line, "time_ns", UINT64_MAX), bytes, size);
}

static void take_link(struct loading *loading, const json_object *line)
{
	struct fabric_port *a = port_of(loading, json_object_object_get(line, "a"), true);
	struct fabric_port *b = port_of(loading, json_object_object_get(line, "b"), true);

	if (a && b)
		fabric_connect(a, b);
}

static void take_end(struct loading *loading, const json_object *line)
{
	const json_object *origin = json_object_object_get(line, "origin");
	const uint64_t written = number(loading, line, "lines", UINT64_MAX);

	if (origin)
		loading->fabric->origin = port_of(loading, origin, false);
	if (written != loading->count - 1 && !loading->problem)
		error_set(&loading->problem,
			  "the snapshot had %" PRIu64 " lines of data, and now has %" PRIu64,
			  written, loading->count - 1);
	loading->has_ended = true;
}

/* Types that a later release may add are passed over. */
static void take_line(struct loading *loading, const json_object *line)
{
	static const struct {
		const char *type;
		void (*take)(struct loading *loading, const json_object *line);
		bool is_opening;
	} takers[] = {
		{ "counters", take_counters },
		{ "fabric_port", take_port },
		{ "link", take_link },
		{ "node", take_node },
		{ "header", take_header, true },
		{ "snapshot", take_start, true },
		{ "phy", take_phy },
		{ "end", take_end },
	};
	const char *type = text(loading, line, "type");
	size_t i = 0;

	while (i < G_N_ELEMENTS(takers) && g_strcmp0(type, takers[i].type))
		i++;
	loading->count++;
	g_clear_error(&loading->problem);
	if (loading->has_ended)
		error_set(&loading->problem, "more follows the end of the snapshot");
	else if (!loading->has_begun && (i == G_N_ELEMENTS(takers) || !takers[i].is_opening))
		error_set(&loading->problem, "this JSON is not from `ibscope fabric save`");
	else if (i < G_N_ELEMENTS(takers))
		takers[i].take(loading, line);
}

bool snapshot_claims(const char *line)
{
	return *line == '{' && line[1 + strspn(line + 1, " ")] == '"';
}

/* Told without parsing it, so only of a line that is as it was written. */
static bool is_unwanted(const char *line, enum fabric_part parts)
{
	const enum fabric_part part = g_str_has_prefix(line, "{\"type\":\"counters\",") ?
					      PART_COUNTERS :
				      g_str_has_prefix(line, "{\"type\":\"phy\",") ? PART_PHY :
										     0;

	return part &&
	       (!(parts & part) || (!(parts & PART_FIRST) && strstr(line, ",\"first\":true,")));
}

static void parse_line(struct loading *loading, json_tokener *tokener, const char *line)
{
	json_object *object =
		snapshot_claims(line) ? json_tokener_parse_ex(tokener, line, -1) : nullptr;

	if (object)
		take_line(loading, object);
	else if (snapshot_claims(line) || (loading->has_begun && !loading->has_ended))
		error_set(&loading->problem, "this is not whole JSON; is the file cut short?");
	json_object_put(object);
}

bool snapshot_read(struct fabric *fabric, struct lines lines, enum fabric_part parts,
		   GError **error)
{
	struct loading loading = { fabric, lines, parts };
	json_tokener *tokener = json_tokener_new();

	/* Else a comment ends a line early, and json-c carries its state over to the next. */
	json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
	for (const char *line; !loading.problem && (line = lines_next(&loading.lines));) {
		if (loading.has_begun && !loading.has_ended && is_unwanted(line, parts))
			loading.count++;
		else
			parse_line(&loading, tokener, line);
	}
	json_tokener_free(tokener);
	if (!loading.problem && !loading.has_ended)
		error_set(&loading.problem, "the snapshot has no end; is the file cut short?");
	if (!loading.problem)
		return true;
	g_propagate_error(error, loading.problem);
	return lines_blame(&loading.lines, error);
}
