// SPDX-License-Identifier: GPL-2.0-only

#include "cmd/commands.h"
#include "model/units.h"
#include "output/status.h"
#include "run/far_end.h"
#include "run/run.h"

/* One read of each port shows whether its counters answer. */
#define PATIENCE_NS NS_PER_S

static const struct usage usage = {
	.name = "status",
	.operands = "[PORT...]",
	.summary = "Shows each port's state and addresses, and what can be measured on it.",
	.sets = OPTIONS_PORTS,
};

static char *counters_text(const struct tracked_port *tracked)
{
	const struct port *port = &tracked->port;
	const int standard = __builtin_popcount(tracked->differ.last.present);
	const char *source = port->source == SOURCE_MODULE ? "the module" : "sysfs";

	if (!port->counters && !port->hw_count)
		return g_strdup("none, as the driver keeps none");
	if (tracked->pace.error)
		return g_strdup_printf("none, as the driver refuses (%s)",
				       g_strerror(tracked->pace.error));
	if (!tracked->pace.samples)
		return g_strdup(tracked->pace.refused ?
					"none, as their files hold no numbers" :
					"none, as the driver does not answer within a second");
	if (!port->hw_count)
		return g_strdup_printf("%d, from %s", standard, source);
	return g_strdup_printf("%d standard and %u hw, from %s", standard, port->hw_count, source);
}

static const char *sends_text(const struct port *port, bool has_module)
{
	bool can_connect = false, is_connected = false;

	for (uint32_t i = 0; i < port->netdev_count; i++) {
		can_connect |= port->netdevs[i].can_connect;
		is_connected |= port->netdevs[i].mode == IPOIB_CONNECTED;
	}
	if (port->link_layer != LINK_INFINIBAND)
		return "none, as IPoIB needs InfiniBand; try `ibscope probe`";
	if (!port->netdev_count)
		return "none, as it has no IPoIB interface in this network namespace";
	if (is_connected)
		return has_module ? "round trips, in connected mode" :
				    "round trips, in connected mode, given root and the module";
	if (can_connect)
		return "datagrams; write `connected` to the interface's `mode` for round trips";
	if (g_str_has_prefix(port->driver, "mlx5"))
		return "datagrams only, as mlx5's enhanced IPoIB has no connected mode";
	return "datagrams only, as the driver or this kernel's IPoIB has no connected mode";
}

static void take_port(struct pipeline *pipeline, struct tracked_port *port)
{
	far_end_ask(port->state, pipeline->consumer->context, &port->port);
}

static void take_record(struct pipeline *pipeline, const struct record *record)
{
	if (record->type == RECORD_NOTICE)
		output_notice("%s", record->notice);
}

static int finish(struct pipeline *pipeline)
{
	struct port_status *statuses = g_new(struct port_status, pipeline->port_count);
	size_t count = 0;

	for_each_port(pipeline, port)
		statuses[count++] =
			(struct port_status){ &port->port, counters_text(port),
					      sends_text(&port->port, !pipeline->module_problem),
					      far_end_take(port->state) };
	output_status(&pipeline->output, statuses, count);
	while (count--) {
		g_free(statuses[count].counters);
		g_free(statuses[count].far_end);
	}
	g_free(statuses);
	return STATUS_OK;
}

int cmd_status(char **arguments)
{
	auto_options options = { .interval_ns = PATIENCE_NS,
				 .duration_ns = PATIENCE_NS,
				 .count = 1 };
	const struct consumer consumer = { .port = take_port,
					   .record = take_record,
					   .finish = finish,
					   .state_size = sizeof(struct far_end),
					   .context = &options,
					   .is_quiet = true };
	g_autoptr(GError) error = nullptr;
	struct live_request request;

	if (!options_parse(&options, &usage, arguments, &error))
		return run_fail(error);
	request = options_request(&options);
	return run_measure(&options, &request, &consumer);
}
