// SPDX-License-Identifier: GPL-2.0-only
/*
 * synthesize [OPTION...] FILE
 *
 * Writes a recording of busy 4X EDR ports, the same each time. Wake-ups and
 * queries jitter, and the load wanders between 25 and 35 %. The first port also has:
 *
 *   at 30 % of the run    the full rate, for three intervals
 *   from 50 % to 60 %     a twentieth of its load, half of the time stalled, and
 *                         five steps of out_of_buffer
 *   at 70 %               7 symbol errors, and a send that takes 42 ms
 *   at 80 %               its link down for an interval
 *   from 85 % to 95 %     with --absence, no adapter
 *
 * --trouble repeats the burst, the errors and the flap on every port, and makes
 * every flow wait for delayed ACKs.
 */

#include <arpa/inet.h>
#include <err.h>
#include <math.h>

#include "format/recording.h"
#include "model/units.h"
#include "model/wait.h"

#define START_NS (1000 * NS_PER_S)
#define TICK_NS (250 * NS_PER_MS)
#define WORDS_PER_NS 3.125

struct source {
	struct port port;
	struct sample sample;
	uint64_t latched_ns;
};

static gint64 samples = 10000;
static int port_count = 1, interval_us = 100, refresh_us, flow_count = 2, busy_count;
static int send_count, trouble_steps;
static gboolean has_churn, is_first_stuck, is_offloaded, has_absence, has_long_outage;
static char *name;
static struct recorder *recorder;
static GRand *dice;

#define put(record_type, ...) \
	recorder_put(recorder, &(const struct record){ .type = (record_type), __VA_ARGS__ })

/* Mostly small, with a long tail. */
static uint64_t jitter(double mean_ns)
{
	return (uint64_t)(-mean_ns * log(1 - g_rand_double(dice)));
}

static void describe(struct source *source, uint32_t index)
{
	g_autofree char *device = g_strdup_printf("%s%u", name ? name : "mlx5_", index);
	struct port *port = &source->port;

	*port = (struct port){ .state = PORT_ACTIVE,
			       .physical_state = "LinkUp",
			       .link_layer = LINK_INFINIBAND,
			       .rate_gbps = 100,
			       .rate = { SPEED_EDR, 4 },
			       .has_lids = true,
			       .lid = index + 1,
			       .guid = 0x0014050000000100 + index,
			       .netdev_count = 1,
			       .source = SOURCE_MODULE,
			       .counters = COUNTERS_ALL,
			       .hw_count = 2,
			       .hw_names = { "out_of_buffer", "packet_seq_err" } };
	port_set_name(port, device, 1);
	snprintf(port->netdevs[0].name, sizeof(port->netdevs[0].name), "ib%u", index);
	for (int i = 0; i < busy_count; i++)
		snprintf(port->hw_names[port->hw_count++], NAME_SIZE, "busy_%d", i);
	if (name)
		g_strlcpy(port->hw_names[0], name, NAME_SIZE);
	source->sample = (struct sample){ .present = COUNTERS_ALL, .hw_count = port->hw_count };
	for_each_counter(counter, COUNTERS_TRAFFIC)
		source->sample.value[counter] = UINT64_C(1) << 40;
	source->latched_ns = START_NS;
	put(RECORD_PORT, index, .port = port);
}

static void carry(struct sample *sample, int direction, double words)
{
	const uint64_t packets = (uint64_t)(words / g_rand_double_range(dice, 500, 1000));
	const bool has_multicast = g_rand_double(dice) < 0.05;

	sample->value[COUNTER_XMIT_DATA + direction] += (uint64_t)words;
	sample->value[COUNTER_XMIT_PACKETS + direction] += packets + has_multicast;
	sample->value[COUNTER_UNICAST_XMIT + direction] += packets;
	sample->value[COUNTER_MULTICAST_XMIT + direction] += has_multicast;
}

static bool is_troubled(gint64 step, int phase)
{
	return trouble_steps && step % trouble_steps == phase;
}

/* @step is where the first port is in its story, and -1 for the others. */
static void count(struct source *source, gint64 step, bool has_trouble, double elapsed_ns)
{
	const double tick_ns =
		wait_tick_ns(wait_default_bytes(source->port.rate), source->port.rate);
	const bool is_burst = step >= samples * 3 / 10 && step < samples * 3 / 10 + 3;
	const bool is_stuck = step >= samples / 2 && step < samples * 6 / 10;
	const double load = g_rand_double_range(dice, 0.25, 0.35) / (is_stuck ? 20 : 1);
	const double stalled = is_stuck ? 0.5 : g_rand_double_range(dice, 0, 0.004);
	struct sample *sample = &source->sample;

	carry(sample, 0, (is_burst || has_trouble ? 1 : load) * elapsed_ns * WORDS_PER_NS);
	carry(sample, 1, g_rand_double_range(dice, 0.25, 0.35) * elapsed_ns * WORDS_PER_NS);
	sample->value[COUNTER_XMIT_WAIT] += (uint64_t)(stalled * elapsed_ns / tick_ns);
	sample->hw[0] += is_stuck && (step - samples / 2) % (samples / 50) == 0;
	for (int i = 0; i < busy_count; i++)
		sample->hw[2 + i] += jitter(100.0 * (i + 1) * (i + 1));
	sample->value[COUNTER_SYMBOL_ERROR] += step == samples * 7 / 10 || has_trouble ? 7 : 0;
}

static void take_sample(struct source *source, uint32_t index, gint64 step, uint64_t due_ns)
{
	struct sample *sample = &source->sample;
	uint64_t latched_ns;

	sample->time_ns = sample->wait.start_ns = due_ns + MIN(jitter(3000), 20000);
	sample->wait.end_ns = sample->wait.start_ns + 8000 + MIN(jitter(2000), 15000);
	sample->data.start_ns = sample->wait.end_ns + 40 + jitter(30);
	sample->data.end_ns = sample->data.start_ns + 8000 + MIN(jitter(2000), 15000);
	sample->read_ns = sample->data.end_ns - sample->time_ns + 5000 + MIN(jitter(1000), 9000);
	latched_ns = span_middle(sample->data);
	if (refresh_us)
		latched_ns -= latched_ns % ((uint64_t)refresh_us * NS_PER_US);
	if (latched_ns > source->latched_ns)
		count(source, index ? -1 : step, is_troubled(step, 5) || is_troubled(step, 6),
		      (double)(latched_ns - source->latched_ns));
	source->latched_ns = latched_ns;
	put(RECORD_SAMPLE, index, .sample = sample);
}

static struct ibscope_flow_id flow_id(int number)
{
	struct ibscope_flow_id id = { .src_port = htons((uint16_t)(30000 + number)),
				      .dst_port = htons(5001),
				      .protocol = IPPROTO_TCP };

	inet_pton(AF_INET6, "::ffff:192.0.2.1", id.src);
	inet_pton(AF_INET6, "::ffff:192.0.2.2", id.dst);
	return id;
}

/* Flow N completes 100 sends a report, in (N + 1) * 10 us, and has their ACKs in thrice that. */
static void report_flows(uint64_t time_ns)
{
	static struct flow_report report;
	static int past_flows;

	report.tally_count = trouble_steps ? 3 : 2;
	report.tallies[2] = (struct ibscope_tally){ IBSCOPE_TALLY_WAIT_NAGLE, .count = 5,
						    .sum_ns = 200 * NS_PER_MS };
	for (int i = 0; i < flow_count && time_ns > START_NS; i++) {
		const uint64_t ns = (uint64_t)(i + 1) * 10 * NS_PER_US;

		report.flow =
			(struct ibscope_flow_record){ .id = flow_id(has_churn ? past_flows++ : i),
						      .netdev = "ib0",
						      .bytes = 100000,
						      .completion = { ns, ns },
						      .ack = { 3 * ns, 3 * ns } };
		report.tallies[0] = (struct ibscope_tally){ IBSCOPE_TALLY_CONNECTED, 11,
							    ibscope_bucket(ns), 100, 100 * ns };
		report.tallies[1] = (struct ibscope_tally){ IBSCOPE_TALLY_ACK, 11,
							    ibscope_bucket(3 * ns), 100, 300 * ns };
		if (is_offloaded)
			report.tallies[0].kind = IBSCOPE_TALLY_OFFLOADED;
		report.flow.unfinished = is_first_stuck && !i;
		report.flow.oldest_ns = report.flow.unfinished ? time_ns - START_NS : 0;
		put(RECORD_FLOW, .flow = &report);
	}
	put(RECORD_TICK, .tick = &(struct timing_tick){ time_ns });
}

static void trace_slow_send(gint64 step, uint64_t time_ns)
{
	const struct ibscope_send_record slow = { .id = flow_id(0),
						  .netdev = "ib0",
						  .time_ns = time_ns,
						  .completion_ns = 10 * NS_PER_US,
						  .ack_ns = 42 * NS_PER_MS,
						  .length = 1000 };

	if (step == samples * 7 / 10)
		put(RECORD_SEND, .send = &slow);
}

/* As from a live source, a port is described again once it is back. */
static void flap(const struct source *source, uint32_t index, gint64 step, uint64_t time_ns)
{
	const gint64 story_step = index ? -1 : step - samples * 8 / 10;
	const uint64_t down_ns = time_ns - (has_long_outage ? 2 * NS_PER_MIN : 0);

	if (story_step == 0 || is_troubled(step, 1))
		put(RECORD_EVENT, index, .event = &(struct event){ down_ns, EVENT_PORT_DOWN });
	if (story_step == 1 || is_troubled(step, 2)) {
		put(RECORD_EVENT, index, .event = &(struct event){ time_ns, EVENT_PORT_ACTIVE });
		put(RECORD_PORT, index, .port = &source->port);
	}
}

static bool is_absent(struct source *source, gint64 step, uint64_t time_ns)
{
	const gint64 from = samples * 85 / 100, to = samples * 95 / 100;

	if (step == from)
		put(RECORD_EVENT, .event = &(struct event){ time_ns, EVENT_REMOVED });
	if (step == to) {
		put(RECORD_PORT, .port = &source->port);
		put(RECORD_EVENT, .event = &(struct event){ time_ns, EVENT_ADDED });
	}
	return step >= from && step < to;
}

static void trace_sends(uint64_t time_ns)
{
	static struct ibscope_send_record send = { .netdev = "ib0", .qpn = 73 };

	for (int i = 0; i < send_count; i++) {
		send.id = flow_id(g_rand_int_range(dice, 0, flow_count));
		send.time_ns = time_ns + jitter(1000);
		send.completion_ns = 8000 + jitter(2000);
		send.ack_ns = send.completion_ns + jitter(20000);
		send.length = (uint32_t)jitter(1000);
		put(RECORD_SEND, .send = &send);
	}
}

static void synthesize(void)
{
	const uint64_t interval_ns = (uint64_t)interval_us * NS_PER_US;
	g_autofree struct source *sources = g_new(struct source, (gsize)port_count);
	struct header header = { "node17", 1700000000 * NS_PER_S - START_NS, START_NS,
				 interval_ns };
	uint64_t time_ns = START_NS, tick_ns = START_NS;

	if (name)
		g_strlcpy(header.host, name, sizeof(header.host));
	put(RECORD_HEADER, .header = &header);
	for (int i = 0; i < port_count; i++)
		describe(&sources[i], (uint32_t)i);
	for (gint64 step = 0; step < samples; step++, time_ns += interval_ns) {
		for (; tick_ns <= time_ns; tick_ns += TICK_NS)
			report_flows(tick_ns);
		trace_slow_send(step, time_ns);
		trace_sends(time_ns);
		for (uint32_t i = 0; i < (uint32_t)port_count; i++) {
			if (has_absence && !i && is_absent(sources, step, time_ns))
				continue;
			flap(&sources[i], i, step, time_ns);
			take_sample(&sources[i], i, step, time_ns);
		}
	}
	report_flows(time_ns);
}

int main(int argc, char **argv)
{
	const GOptionEntry entries[] = {
		{ "samples", 'n', 0, G_OPTION_ARG_INT64, &samples, "Of each port (10000)" },
		{ "ports", 'p', 0, G_OPTION_ARG_INT, &port_count, "How many (1)" },
		{ "flows", 'f', 0, G_OPTION_ARG_INT, &flow_count, "How many (2)" },
		{ "busy", 'b', 0, G_OPTION_ARG_INT, &busy_count,
		  "Hw counters that always rise (0)" },
		{ "sends", 's', 0, G_OPTION_ARG_INT, &send_count, "Single ones an interval (0)" },
		{ "trouble", 't', 0, G_OPTION_ARG_INT, &trouble_steps, "Every so many samples" },
		{ "churn", 0, 0, G_OPTION_ARG_NONE, &has_churn, "Each flow lasts for one report" },
		{ "stuck", 0, 0, G_OPTION_ARG_NONE, &is_first_stuck, "A send of the first flow" },
		{ "offloaded", 0, 0, G_OPTION_ARG_NONE, &is_offloaded, "Sends have no status" },
		{ "absence", 0, 0, G_OPTION_ARG_NONE, &has_absence,
		  "The first port goes and comes" },
		{ "outage", 0, 0, G_OPTION_ARG_NONE, &has_long_outage,
		  "A flap began 2 min before" },
		{ "interval", 'i', 0, G_OPTION_ARG_INT, &interval_us, "In us (100)" },
		{ "refresh", 'r', 0, G_OPTION_ARG_INT, &refresh_us, "The counters', in us (0)" },
		{ "name", 0, 0, G_OPTION_ARG_FILENAME, &name, "Of host, devices and a counter" },
		{},
	};
	struct terms terms = { .timing_ns = TICK_NS, .counters = "all" };
	g_autoptr(GOptionContext) context = g_option_context_new("FILE");
	GError *error = nullptr;

	g_option_context_add_main_entries(context, entries, nullptr);
	if (!g_option_context_parse(context, &argc, &argv, &error) || argc != 2 || samples < 50)
		errx(2, "%s", error ? error->message : "name a file, and 50 samples or more");
	terms.trace_ns = send_count ? 0 : NS_PER_MS;
	dice = g_rand_new_with_seed(1);
	recorder = recorder_open(argv[1], true, &terms, &error);
	if (recorder)
		synthesize();
	if (!recorder || !recorder_close(recorder, &error))
		errx(1, "%s", error->message);
	return 0;
}
