// SPDX-License-Identifier: GPL-2.0-only
/* Lines are printed, not built as objects, which would take longer than the sweep. */

#include <inttypes.h>
#include <json.h>

#include "format/snapshot.h"

#define GUID "\"0x%016" PRIx64 "\""

static void put_text(FILE *file, const char *key, const char *text)
{
	g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : nullptr;
	json_object *string;

	if (!valid)
		return;
	string = json_object_new_string(valid);
	fprintf(file, ",\"%s\":%s", key,
		json_object_to_json_string_ext(string, JSON_C_TO_STRING_NOSLASHESCAPE));
	json_object_put(string);
}

static void put_flag(FILE *file, const char *key, bool is_set)
{
	if (is_set)
		fprintf(file, ",\"%s\":true", key);
}

static void put_bytes(FILE *file, const char *key, const uint8_t *bytes, size_t size)
{
	g_autofree char *text = g_base64_encode(bytes, size);

	fprintf(file, ",\"%s\":\"%s\"", key, text);
}

static void begin(FILE *file, const char *type, const struct fabric_port *port)
{
	fprintf(file, "{\"type\":\"%s\",\"guid\":" GUID ",\"port\":%u", type, port->node->guid,
		port->number);
}

static void put_node(FILE *file, const struct node *node)
{
	fprintf(file, "{\"type\":\"node\",\"guid\":" GUID ",\"kind\":\"%s\"", node->guid,
		node_kind_name(node->kind));
	put_text(file, "name", node_name(node));
	put_text(file, "description", node->alias ? node->description : nullptr);
	fprintf(file,
		",\"lid\":%u,\"ports\":%u,\"system_guid\":" GUID ",\"vendor\":%u,\"device\":%u",
		node_address(node)->lid, node->port_count, node->system_guid, node->vendor,
		node->device);
	put_flag(file, "enhanced_port0", node->has_enhanced_port0);
	put_flag(file, "incomplete", node->is_incomplete);
	put_text(file, "split_mode", split_mode_name(node->split_mode));
	if (node->routes)
		put_bytes(file, "routes", node->routes, node->route_count);
	fputs("}\n", file);
}

static void put_rate(FILE *file, const struct fabric_port *port)
{
	fprintf(file, ",\"state\":\"%s\"", end_state_name(port));
	if (port->rate.width)
		fprintf(file, ",\"width\":%u,\"speed\":\"%s\"", port->rate.width,
			link_speed_name(port->rate.speed));
}

static void put_port(FILE *file, const struct fabric_port *port)
{
	begin(file, "fabric_port", port);
	if (port == end_address(port))
		fprintf(file,
			",\"port_guid\":" GUID ",\"gid_prefix\":" GUID
			",\"lid\":%u,\"lmc\":%u,\"capabilities\":%" PRIu64,
			port->guid, port->gid_prefix, port->lid, port->lmc, port->capabilities);
	put_rate(file, port);
	fprintf(file, ",\"physical_state\":%u,\"widths\":%u,\"speeds\":%u", port->physical,
		port->widths, port->speeds);
	if (port->clash)
		fprintf(file, ",\"clash\":" GUID, port->clash);
	put_flag(file, "mute", port->is_mute);
	put_text(file, "fec", port->fec ? fec_mode_name(port->fec) : nullptr);
	put_text(file, "ber_complaint", port->ber_complaint);
	put_flag(file, "mild", port->is_complaint_mild);
	if (port->cable) {
		put_text(file, "cable_vendor", port->cable->vendor);
		put_text(file, "cable_part", port->cable->part);
		put_text(file, "cable_serial", port->cable->serial);
	}
	fputs("}\n", file);
}

static void put_counters(FILE *file, const struct fabric_port *port, enum reading reading)
{
	const struct sample *sample = port->samples[reading];
	const char *comma = "\"";

	begin(file, "counters", port);
	put_flag(file, "first", reading == READING_FIRST);
	fprintf(file,
		",\"time_ns\":%" PRIu64 ",\"data_ns\":%" PRIu64 ",\"wait_ns\":%" PRIu64
		",\"counters\":{",
		sample->time_ns, span_middle(sample->data), span_middle(sample->wait));
	for_each_counter(counter, sample->present) {
		fputs_unlocked(comma, file);
		fputs_unlocked(counter_table[counter].name, file);
		/* Most are 0, and printf is slow. */
		if (sample->value[counter])
			fprintf(file, "\":%" PRIu64, sample->value[counter]);
		else
			fputs_unlocked("\":0", file);
		comma = ",\"";
	}
	comma = "},\"saturated\":[";
	for_each_counter(counter, sample->saturated) {
		fprintf(file, "%s\"%s\"", comma, counter_table[counter].name);
		comma = ",";
	}
	fputs(sample->saturated ? "]}\n" : "}}\n", file);
}

static void put_phy(FILE *file, const struct fabric_port *port, enum reading reading)
{
	const struct phy_reading *phy = port->phy[reading];
	size_t size = PHY_PAGE_SIZE;

	while (size && !phy->bytes[size - 1])
		size--;
	begin(file, "phy", port);
	put_flag(file, "first", reading == READING_FIRST);
	fprintf(file, ",\"time_ns\":%" PRIu64 ",\"page\":%u", phy->time_ns, phy->page);
	put_bytes(file, "bytes", phy->bytes, size);
	fputs("}\n", file);
}

static void put_end(FILE *file, const char *key, const struct fabric_port *port)
{
	fprintf(file, ",\"%s\":{\"guid\":" GUID ",\"port\":%u", key, port->node->guid,
		port->number);
	put_text(file, "name", node_name(port->node));
	fputc('}', file);
}

/* These return how many lines they wrote. */
static unsigned int put_ports(FILE *file, const struct node *node)
{
	unsigned int lines = 0;

	for (unsigned int number = !node_is_switch(node); number <= node->port_count; number++) {
		const struct fabric_port *port = &node->ports[number];

		put_port(file, port);
		lines++;
		for (enum reading reading = 0; reading < READING_COUNT; reading++) {
			if (port->samples[reading])
				put_counters(file, port, reading);
			if (port->phy[reading])
				put_phy(file, port, reading);
			lines += !!port->samples[reading] + !!port->phy[reading];
		}
	}
	return lines;
}

static unsigned int put_link(FILE *file, const struct fabric_port *port)
{
	if (!port->peer || !end_is_first(port))
		return 0;
	fputs("{\"type\":\"link\"", file);
	put_end(file, "a", port);
	put_end(file, "b", port->peer);
	put_rate(file, port);
	fputs("}\n", file);
	return 1;
}

void snapshot_write(FILE *file, const struct fabric *fabric)
{
	unsigned int lines = fabric->nodes->len;

	fprintf(file, "{\"type\":\"snapshot\",\"version\":%d", SNAPSHOT_VERSION);
	if (fabric->is_dated)
		fprintf(file, ",\"time_ns\":%" PRIu64, fabric->header.start_ns);
	put_flag(file, "port_guids_only", fabric->has_port_guids_only);
	put_flag(file, "partial", fabric->partial_line);
	fputs("}\n", file);
	for_each_node(fabric, node) {
		put_node(file, node);
		lines += put_ports(file, node);
	}
	for_each_end(fabric, port)
		lines += put_link(file, port);
	fprintf(file, "{\"type\":\"end\",\"lines\":%u", lines);
	if (fabric->origin)
		put_end(file, "origin", fabric->origin);
	fputs("}\n", file);
}
