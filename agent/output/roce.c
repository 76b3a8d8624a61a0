// SPDX-License-Identifier: GPL-2.0-only

#include <math.h>

#include "model/units.h"
#include "output/roce.h"

#define LINE_WIDTH 72

static void put_pause(struct output *output, const char *port, const struct roce_summary *roce,
		      size_t priority)
{
	const double paused = roce_pause_share(roce, ROCE_PAUSED_US, priority);
	const double pausing = roce_pause_share(roce, ROCE_PAUSING_US, priority);
	const double received = roce->by_priority[ROCE_PAUSED_FRAMES][priority];
	const double sent = roce->by_priority[ROCE_PAUSING_FRAMES][priority];
	const double most = fmax(fmax(paused, pausing), fmax(received, sent));
	const char digit[] = { (char)('0' + priority), '\0' };
	const struct field fields[] = {
		field_text("port", nullptr, port),
		field_text("priority", "PRIORITY", priority == ROCE_GLOBAL ? "global" : digit),
		field_share("paused", "PAUSED", paused),
		field_per_second("frames_received_per_s", "FRAMES IN/S", received),
		field_share("pausing", "PAUSING", pausing),
		field_per_second("frames_sent_per_s", "FRAMES OUT/S", sent),
	};

	if (most > 0 || (most == 0 && output->format == OUTPUT_JSON))
		output_row(output, "pause", fields, G_N_ELEMENTS(fields));
}

void output_roce(struct output *output, const char *port, const struct roce_summary *roce)
{
	const char *roles[ROLE_COUNT + 1] = {}, **next = roles;
	const double *rate = roce->per_second;
	const struct field fields[] = {
		field_text("port", nullptr, port),
		field_share("marked_share", "MARKED", roce->marked_share),
		field_per_second("marks_per_s", "MARKS/S", rate[ROCE_MARKED]),
		field_per_second("cnps_sent_per_s", "CNP SENT/S", rate[ROCE_CNP_SENT]),
		field_per_second("cnps_handled_per_s", "HANDLED/S", rate[ROCE_CNP_HANDLED]),
		field_per_second("cnps_ignored_per_s", "IGNORED/S", rate[ROCE_CNP_IGNORED]),
		field_per_second("loss_signs_per_s", "LOSS/S", rate[ROCE_LOSS]),
		field_per_second("port_drops_per_s", nullptr, rate[ROCE_PORT_DROPS]),
		field_per_second("no_buffer_per_s", nullptr, rate[ROCE_NO_BUFFER]),
		field_share("link_xmit_utilization", nullptr, roce->link_xmit),
		field_share("link_rcv_utilization", nullptr, roce->link_rcv),
		field_text("dcqcn", "DCQCN", dcqcn_loop_name(roce->loop)),
		field_text("ecn", "ECN", ecn_state_name(roce->ecn)),
		field_names("roles", "ROLE", roles),
	};

	for (enum roce_role role = 0; role < ROLE_COUNT; role++) {
		if (roce->has_role[role])
			*next++ = roce_role_name(role);
	}
	output_row(output, "roce", fields, G_N_ELEMENTS(fields));
	for (size_t priority = 0; priority < ROCE_PRIORITIES; priority++)
		put_pause(output, port, roce, priority);
	if (!isnan(roce->link_xmit + roce->link_rcv))
		output_line(output, "With other traffic, the link sent at %s and received at %s",
			    units_percent(roce->link_xmit).s, units_percent(roce->link_rcv).s);
}

void output_dcqcn(struct output *output, const struct port *port)
{
	g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
	struct field fields[PORT_PARAMETERS_MAX + 1] = { field_text("port", nullptr, port->name) };
	g_autoptr(GString) line = g_string_new(nullptr);

	for (uint32_t i = 0; i < port->dcqcn_count; i++) {
		const struct parameter *it = &port->dcqcn[i];

		g_ptr_array_add(keys, g_strconcat("parameters.", it->name, nullptr));
		fields[i + 1] = field_count(keys->pdata[i], nullptr, it->value);
		g_string_append_printf(line, " %s=%u", it->name, it->value);
		if (line->len < LINE_WIDTH && i + 1 < port->dcqcn_count)
			continue;
		output_line(output, "DCQCN:%s", line->str);
		g_string_truncate(line, 0);
	}
	if (port->dcqcn_count && output->format == OUTPUT_JSON)
		output_row(output, "dcqcn", fields, port->dcqcn_count + 1);
}
