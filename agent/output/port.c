// SPDX-License-Identifier: GPL-2.0-only
/* A port, its events, and how its sampling went. */

#include <arpa/inet.h>
#include <inttypes.h>

#include "output/port.h"
#include "output/text.h"

char *port_gid_text(const struct port *port)
{
	const uint64_t gid[] = { htobe64(port->gid_prefix), htobe64(port->guid) };
	char text[INET6_ADDRSTRLEN];

	return port->guid ? g_strdup(inet_ntop(AF_INET6, gid, text, sizeof(text))) : nullptr;
}

static const char *or_null(const char *text)
{
	return *text ? text : nullptr;
}

void output_port_json(struct output *output, const struct port *port, const char *counters,
		      const char *sends, const char *far_end)
{
	const char *netdevs[PORT_NETDEVS_MAX + 1] = {};
	g_autofree char *gid = port_gid_text(port);
	const bool has_speed = port->rate.speed != SPEED_UNKNOWN;
	const struct field fields[] = {
		field_text("port", nullptr, port->name),
		field_text("state", nullptr, port_state_name(port->state)),
		field_text("physical_state", nullptr, or_null(port->physical_state)),
		field_text("link_layer", nullptr, link_layer_name(port->link_layer)),
		field_if(port->rate_gbps > 0, field_real("rate_gbps", nullptr, port->rate_gbps)),
		field_if(has_speed, field_count("width", nullptr, port->rate.width)),
		field_if(has_speed,
			 field_text("speed", nullptr, link_speed_name(port->rate.speed))),
		field_if(port->has_lids, field_count("lid", nullptr, port->lid)),
		field_if(port->has_lids, field_count("lmc", nullptr, port->lmc)),
		field_if(port->has_lids, field_count("sm_lid", nullptr, port->sm_lid)),
		field_if(port->guid, field_guid("guid", nullptr, port->guid)),
		field_text("gid", nullptr, gid),
		field_if(port->node_guid, field_guid("node_guid", nullptr, port->node_guid)),
		field_if(port->system_guid, field_guid("system_guid", nullptr, port->system_guid)),
		field_if(port->capabilities,
			 field_count("capabilities", nullptr, port->capabilities)),
		field_names("netdevs", nullptr, netdevs),
		field_text("description", nullptr, or_null(port->description)),
		field_text("model", nullptr, or_null(port->model)),
		field_text("firmware", nullptr, or_null(port->firmware)),
		field_text("driver", nullptr, or_null(port->driver)),
		field_text("source", nullptr, sample_source_name(port->source)),
		field_text("far_end", nullptr, far_end),
		field_text("measurable.counters", nullptr, counters),
		field_text("measurable.sends", nullptr, sends),
	};

	for (uint32_t i = 0; i < port->netdev_count; i++)
		netdevs[i] = port->netdevs[i].name;
	output_row(output, "port", fields, G_N_ELEMENTS(fields));
}

/* People get their ports' details from `status`; programs, with every run. */
void output_port(struct output *output, const struct port *port)
{
	if (output->format == OUTPUT_JSON)
		output_port_json(output, port, nullptr, nullptr, nullptr);
}

void output_event(struct output *output, const struct port *port, const struct event *event)
{
	const struct field fields[] = {
		field_text("port", nullptr, port->name),
		field_time("time_ns", nullptr, event->time_ns),
		field_text("event", nullptr, event_name(event->type)),
	};

	if (output->format == OUTPUT_JSON)
		output_row(output, "event", fields, G_N_ELEMENTS(fields));
	else
		output_line(output, "%s event: %s: %s", text_time(output, event->time_ns).s,
			    port->name, event_name(event->type));
}

void output_summary(struct output *output, const struct port *port, const struct pace *pace)
{
	static const struct {
		const char *name, *text;
	} limits[] = {
		[LIMIT_INTERVAL] = { "interval", "as asked" },
		[LIMIT_BUDGET] = { "budget", "limited by --budget" },
		[LIMIT_FIRMWARE] = { "firmware", "limited by the firmware's answers" },
		[LIMIT_CPU] = { "cpu", "limited by CPU time" },
		[LIMIT_READER] = { "reader", "limited by how fast the results were read" },
	};
	const enum pace_limit limit = pace_limit(pace);
	const bool is_cut_short =
		pace->samples == 2 && pace_interval_ns(pace) < pace->requested_ns / 2;
	const struct field fields[] = {
		field_text("port", nullptr, port->name),
		field_text("source", nullptr, sample_source_name(port->source)),
		field_count("samples", nullptr, pace->samples),
		field_count("missed", nullptr, pace->loss.missed),
		field_count("lost", nullptr, pace->loss.lost),
		field_count("lost_events", nullptr, pace->loss.lost_events),
		field_count("refused", nullptr, pace->refused),
		field_if(pace->samples > 1,
			 field_ns("interval_ns", nullptr, pace_interval_ns(pace))),
		field_ns("requested_interval_ns", nullptr, pace->requested_ns),
		field_if(pace->samples, field_ns("read_ns", nullptr, pace_read_ns(pace))),
		field_if(pace->loss.budget, field_count("budget", nullptr, pace->loss.budget)),
		field_text("limited_by", nullptr, limits[limit].name),
	};
	g_autoptr(GString) line = g_string_new(nullptr);

	if (output->format == OUTPUT_JSON) {
		output_row(output, "summary", fields, G_N_ELEMENTS(fields));
		return;
	}
	text_add_item(line, "%" PRIu64 " sample%s from %s", pace->samples,
		      pace->samples == 1 ? "" : "s",
		      port->source == SOURCE_MODULE ? "the module" : "sysfs");
	if (pace->samples > 1)
		text_add_item(line, "every %s (%s)", units_ns((double)pace_interval_ns(pace)).s,
			      is_cut_short ? "as the run ended sooner" : limits[limit].text);
	if (pace->samples)
		text_add_item(line, "%s a read", units_ns((double)pace_read_ns(pace)).s);
	text_add_item(line, "%" PRIu64 " missed, %" PRIu64 " lost", pace->loss.missed,
		      pace->loss.lost);
	if (pace->refused)
		text_add_item(line, "%" PRIu64 " refused", pace->refused);
	if (pace->loss.lost_events)
		text_add_item(line, "%" PRIu64 " events lost", pace->loss.lost_events);
	output_line(output, "%s: %s", port->name, line->str);
}
