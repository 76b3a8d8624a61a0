// SPDX-License-Identifier: GPL-2.0-only
/* Gives map.js its data. Rows are arrays, to keep the page of a large fabric small. */

#include <inttypes.h>
#include <json.h>
#include <math.h>

#include "model/panel.h"
#include "output/map.h"
#include "output/page.h"
#include "output/text.h"

static const char map_html[] = {
#embed "assets/map.html" suffix(, 0)
};

static const char map_css[] = {
#embed "assets/map.css" suffix(, 0)
};

static const char map_js[] = {
#embed "assets/map.js" suffix(, 0)
};

bool map_is_named(const char *path)
{
	const char *dot = strrchr(path, '.') ?: "";

	return !g_ascii_strcasecmp(dot, ".html") || !g_ascii_strcasecmp(dot, ".htm");
}

static json_object *add_array(json_object *array)
{
	json_object *inner = json_object_new_array();

	json_object_array_add(array, inner);
	return inner;
}

static void add_text(json_object *row, const char *text)
{
	g_autofree char *printable = text_printable(text ?: "");

	json_object_array_add(row, json_object_new_string(printable));
}

static void add_number(json_object *row, int64_t number)
{
	json_object_array_add(row, json_object_new_int64(number));
}

/* In thousandths. */
static void add_share(json_object *row, double share)
{
	json_object_array_add(row, isfinite(share) ?
					   json_object_new_int64(llround(fmin(share, 1e6) * 1000)) :
					   nullptr);
}

static void add_port(json_object *row, const struct fabric_port *port,
		     const struct link_load *loads)
{
	add_number(row, port->number);
	add_text(row, panel_label(port).s);
	add_number(row, port->peer ? (int64_t)port->peer->node->index : -1);
	add_number(row, port->peer ? port->peer->number : 0);
	add_text(row, end_state_name(port));
	add_text(row, rate_title(port->rate).s);
	add_text(row, port->cable ? port->cable->serial : nullptr);
	if (loads) {
		add_share(row, loads[port->index].utilization);
		add_share(row, loads[port->index].stalled);
		add_text(row, load_role_name(loads[port->index].role));
	}
}

static void add_node(json_object *row, const struct node *node, const struct link_load *loads)
{
	g_autofree char *guid = g_strdup_printf("0x%016" PRIx64, node->guid);
	json_object *ports;

	add_text(row, node_title(node).s);
	add_text(row, guid);
	add_number(row, node_address(node)->lid);
	add_text(row, node_kind_name(node->kind));
	ports = add_array(row);
	for_each_node_port(node, port) {
		if (end_is_up(port))
			add_port(add_array(ports), port, loads);
	}
}

static void add_remark(json_object *row, const struct remark *remark, const struct fabric *fabric)
{
	const struct fabric_port *port = remark->port;
	const bool is_here = port && fabric_has(fabric, port->node);
	g_autofree char *subject = remark_subject(remark);
	g_autofree char *message = g_strjoin(": ", remark->message, remark->detail, nullptr);

	add_number(row, remark->kind.severity);
	add_number(row, is_here ? (int64_t)port->node->index : -1);
	add_number(row, is_here ? port->number : 0);
	add_text(row, subject);
	add_text(row, message);
	add_text(row, remark->kind.advice);
}

static char *time_of(const struct fabric *fabric)
{
	const uint64_t real_ns =
		fabric->header.start_ns + (uint64_t)fabric->header.realtime_offset_ns;
	g_autoptr(GDateTime) time = g_date_time_new_from_unix_local((gint64)(real_ns / NS_PER_S));

	return fabric->is_dated ? g_date_time_format(time, ", %F %T %Z") : g_strdup("");
}

void map_write(FILE *file, const struct map *map)
{
	json_object *data = json_object_new_array();
	json_object *nodes = add_array(data), *remarks = add_array(data);
	g_autofree char *time = time_of(map->fabric);

	for_each_node(map->fabric, node)
		add_node(add_array(nodes), node, map->loads);
	for_each_item(struct remark, remark, map->remarks)
		add_remark(add_array(remarks), remark, map->fabric);
	page_write(file, map_html,
		   (const struct page_slot[]){
			   { "command", SLOT_TEXT, map->command },
			   { "source", SLOT_TEXT, map->source },
			   { "time", SLOT_TEXT, time },
			   { "style", SLOT_MARKUP, map_css },
			   { "data", SLOT_JSON,
			     json_object_to_json_string_ext(data, JSON_C_TO_STRING_NOSLASHESCAPE) },
			   { "script", SLOT_MARKUP, map_js },
			   {},
		   });
	json_object_put(data);
}
