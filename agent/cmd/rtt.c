// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/diagnosis.h"
#include "analysis/flows.h"
#include "cmd/commands.h"
#include "model/error.h"
#include "model/units.h"
#include "output/flows.h"
#include "run/run.h"

#define ROWS_MAX 20
/* The counters only back the diagnosis up, so they are read rarely. */
#define COUNTER_INTERVAL_NS NS_PER_S

struct rtt_arguments {
	char *by, *address, *port, *slower_than;
	char **netdevs;
	gboolean is_all, is_trace;
};

struct rtt {
	struct options *options;
	struct flow_filter filter;
	uint64_t trace_ns;
	struct flow_table table;
	struct diagnosis diagnosis;
	struct flow_view view;
	struct timing_tick first, shown, last;
	uint64_t views;
	bool filtered_out, passed, names_netdevs;
};

/* udev may give a device and its first interface the same name. */
static bool names_netdev(const struct port *port, const char *name)
{
	for (uint32_t i = 0; i < port->netdev_count; i++) {
		if (!strcmp(name, port->netdevs[i].name))
			return strcmp(name, port->device) != 0;
	}
	return false;
}

/* An interface that is named stands for itself; a port, for all of its own. */
static void take_port(struct pipeline *pipeline, struct tracked_port *tracked)
{
	const struct rtt *rtt = pipeline->consumer->context;
	const struct port *port = &tracked->port;

	if (rtt->options->operands && !port->netdev_count)
		output_notice(
			"%s has no interface in this network namespace; --netdev names one in another",
			port->name);
	for (char **name = rtt->options->operands; name && *name; name++) {
		const bool is_slave =
			!g_strv_contains((const char *const *)rtt->options->typed, *name);
		const bool is_netdev = is_slave || names_netdev(port, *name);

		for (uint32_t i = 0; port_matches(port, *name) && i < port->netdev_count; i++) {
			if (!is_netdev || !strcmp(*name, port->netdevs[i].name))
				g_hash_table_add(rtt->filter.netdevs,
						 g_strdup(port->netdevs[i].name));
		}
	}
}

static void take_sample(struct pipeline *pipeline, struct tracked_port *port,
			const struct sample *sample)
{
	struct rtt *rtt = pipeline->consumer->context;

	carriers_take_sample(&rtt->diagnosis.carriers, port->index, &port->port,
			     &port->differ.delta);
}

static void show(struct pipeline *pipeline, struct rtt *rtt)
{
	const struct ibscope_timing_stats *now = &rtt->last.stats, *before = &rtt->shown.stats;
	g_autoptr(GPtrArray) groups = flow_table_sorted(&rtt->table);

	rtt->view.start_ns = rtt->shown.time_ns;
	rtt->view.end_ns = rtt->last.time_ns;
	rtt->view.unsized = rtt->table.unsized.unfinished;
	rtt->view.unsized_oldest_ns = rtt->table.unsized.oldest_ns;
	rtt->view.stats = (struct ibscope_timing_stats){
		.overflow_sends =
			now->overflow_sends - before->overflow_sends + rtt->table.overflow,
		.overflow_tallies = now->overflow_tallies - before->overflow_tallies,
		.missed_probes = now->missed_probes - before->missed_probes,
		.lost_flows = now->lost_flows - before->lost_flows,
		.lost_sends = now->lost_sends - before->lost_sends,
	};
	if (groups->len && (rtt->views || rtt->trace_ns != UINT64_MAX))
		output_blank_line(&pipeline->output);
	output_flows(&pipeline->output, &rtt->view, groups, &rtt->table.completions);
	flow_table_reset(&rtt->table);
	rtt->shown = rtt->last;
	rtt->views++;
}

static void take_tick(struct pipeline *pipeline, struct rtt *rtt, const struct timing_tick *tick)
{
	const uint64_t interval_ns = rtt->options->interval_ns;

	rtt->last = *tick;
	if (!rtt->first.time_ns)
		rtt->first = rtt->shown = *tick;
	flow_table_tick(&rtt->table);
	if (interval_ns && (tick->time_ns - rtt->first.time_ns) / interval_ns >
				   (rtt->shown.time_ns - rtt->first.time_ns) / interval_ns) {
		show(pipeline, rtt);
		pipeline->is_done = rtt->views == rtt->options->count;
	}
	diagnosis_tick(&rtt->diagnosis, tick->time_ns);
}

static bool is_wanted(const struct rtt *rtt, const struct ibscope_send_record *send)
{
	return rtt->trace_ns != UINT64_MAX &&
	       flow_filter_passes(&rtt->filter, &send->id, send->netdev) &&
	       (send->outcome > IBSCOPE_TALLY_OFFLOADED ||
		MAX(send->completion_ns, send->ack_ns) >= rtt->trace_ns);
}

static void take_record(struct pipeline *pipeline, const struct record *record)
{
	struct rtt *rtt = pipeline->consumer->context;

	if (record->type == RECORD_HEADER) {
		diagnosis_init(&rtt->diagnosis, &pipeline->findings,
			       rtt->options->congestion.wait_bytes);
		pipeline->output.time_digits = rtt->trace_ns == UINT64_MAX ? 3 : 6;
	}
	if (record->type == RECORD_FLOW)
		carriers_take_flow(&rtt->diagnosis.carriers, record->flow);
	if (pipeline->is_done)
		return;
	if (record->type == RECORD_TICK) {
		take_tick(pipeline, rtt, record->tick);
	} else if (record->type == RECORD_SEND && is_wanted(rtt, record->send)) {
		output_send(&pipeline->output, record->send);
	} else if (record->type == RECORD_FLOW &&
		   flow_filter_passes(&rtt->filter, &record->flow->flow.id,
				      record->flow->flow.netdev)) {
		flow_table_take(&rtt->table, record->flow);
		diagnosis_take(&rtt->diagnosis, record->flow);
		rtt->passed = true;
	} else if (record->type == RECORD_FLOW) {
		rtt->filtered_out = true;
	}
}

static int finish(struct pipeline *pipeline)
{
	struct rtt *rtt = pipeline->consumer->context;

	if (!rtt->views || g_hash_table_size(rtt->table.groups))
		show(pipeline, rtt);
	if (rtt->filtered_out && !rtt->passed)
		output_notice(
			"there were sends, but the ports and filters given match none of them");
	else if (rtt->names_netdevs && !rtt->passed)
		output_notice("no send was seen; is that the name of an IPoIB interface?");
	diagnosis_finish(&rtt->diagnosis);
	/* Sends that went uncounted would pass for RDMA. */
	if (!rtt->last.stats.overflow_sends && !rtt->last.stats.lost_flows)
		carriers_report(&rtt->diagnosis.carriers, &pipeline->findings, rtt->last.time_ns);
	return STATUS_OK;
}

static bool configure(struct rtt *rtt, struct rtt_arguments *given, GError **error)
{
	static const char *const groupings[] = { "flow", "peer", "size", nullptr };
	struct options *options = rtt->options;
	int grouping = BY_FLOW;
	uint64_t port = 0;

	rtt->trace_ns = given->is_trace ? 0 : UINT64_MAX;
	if ((given->by && !options_choice("--by", given->by, groupings, &grouping, error)) ||
	    (given->port && !options_number("--port", given->port, 1, UINT16_MAX, &port, error)) ||
	    (given->slower_than && !options_time("--slower-than", given->slower_than, 0, NS_PER_MIN,
						 &rtt->trace_ns, error)))
		return false;
	if (given->address && !flow_filter_set_address(&rtt->filter, given->address))
		return error_set(error,
				 "--address takes an IP address, or one with /BITS, not '%s'",
				 given->address);
	if (options->interval_ns && options->interval_ns < IBSCOPE_REPORT_MIN_NS)
		return error_set(error, "rtt prints every 10 ms at most; --trace shows every send");
	if (options->count && !options->interval_ns)
		return error_set(error, "rtt's --count counts intervals, so it needs --interval");

	if (!options_replace_bonds(options, &given->netdevs, EMPTY_BOND_REFUSED, error))
		return false;
	rtt->names_netdevs = given->netdevs;
	rtt->filter.port = (uint16_t)port;
	if (given->netdevs || options->operands)
		rtt->filter.netdevs =
			g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
	for (char **name = given->netdevs; name && *name; name++)
		g_hash_table_add(rtt->filter.netdevs, g_strdup(*name));
	rtt->view.grouping = grouping;
	rtt->view.rows_max =
		given->is_all || options->format == OUTPUT_JSON || grouping == BY_SIZE ? UINT_MAX :
											 ROWS_MAX;
	return true;
}

static int measure(struct rtt *rtt)
{
	const struct consumer consumer = { .port = take_port,
					   .sample = take_sample,
					   .record = take_record,
					   .finish = finish,
					   .context = rtt };
	struct live_request request = options_request(rtt->options);
	const uint64_t interval_ns = rtt->options->interval_ns;
	int status;

	request.schedule = (struct schedule){ COUNTER_INTERVAL_NS, .budget = rtt->options->budget };
	request.timing_ns = interval_ns ? interval_ns : NS_PER_S;
	request.trace_ns = rtt->trace_ns;
	flow_table_init(&rtt->table, rtt->view.grouping);
	status = run_measure(rtt->options, &request, &consumer);
	diagnosis_clear(&rtt->diagnosis);
	flow_table_clear(&rtt->table);
	return status;
}

int cmd_rtt(char **arguments)
{
	struct rtt_arguments given = {};
	const GOptionEntry entries[] = {
		{ "by", 'b', 0, G_OPTION_ARG_STRING, &given.by, "Group by flow, peer or size",
		  "WHAT" },
		{ "netdev", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.netdevs,
		  "Only this interface, in any network namespace", "NAME" },
		{ "address", 'a', 0, G_OPTION_ARG_STRING, &given.address,
		  "Only flows from or to this address", "ADDRESS[/BITS]" },
		{ "port", 'p', 0, G_OPTION_ARG_STRING, &given.port,
		  "Only flows from or to this TCP or UDP port", "NUMBER" },
		{ "all", 0, 0, G_OPTION_ARG_NONE, &given.is_all,
		  "Show every row, not just the busiest" },
		{ "trace", 't', 0, G_OPTION_ARG_NONE, &given.is_trace, "Also show each send" },
		{ "slower-than", 0, 0, G_OPTION_ARG_STRING, &given.slower_than,
		  "Also show each send that took this long, or failed", "TIME" },
		{},
	};
	const struct usage usage = {
		.name = "rtt",
		.operands = "[PORT|INTERFACE...]",
		.summary =
			"Times each IPoIB send to its completion and to its TCP ACK, until Ctrl-C,\n"
			"and says why sends were slow. With --interval it prints as it goes.",
		.sets = OPTIONS_MEASURE | OPTIONS_WAIT_BYTES,
		.entries = entries,
	};
	auto_options options = {};
	struct rtt rtt = { .options = &options };
	g_autoptr(GError) error = nullptr;
	const int status = options_parse(&options, &usage, arguments, &error) &&
					   configure(&rtt, &given, &error) ?
				   measure(&rtt) :
				   run_fail(error);

	g_clear_pointer(&rtt.filter.netdevs, g_hash_table_unref);
	g_strfreev(given.netdevs);
	g_free(given.by);
	g_free(given.address);
	g_free(given.port);
	g_free(given.slower_than);
	return status;
}
