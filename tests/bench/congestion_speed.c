// SPDX-License-Identifier: GPL-2.0-only
/*
 * congestion_speed SCENE SAMPLES
 * Passes made-up samples through differencing and congestion analysis. Prints
 * the samples per second of CPU time, the episodes found, and the peak memory in kB.
 */

#include <glib.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/resource.h>
#include <time.h>

#include "analysis/congestion.h"
#include "analysis/delta.h"
#include "model/units.h"

#define INTERVAL_NS 100000
#define QUERY_NS 20000
/* In 4X EDR's data rate, at 1 % of it. */
#define WORDS_PER_MS 31250

static const struct scene {
	const char *name;
	/* In percent. */
	unsigned int load, stalled;
	/* Three samples of so many are at line rate. */
	unsigned int burst_every;
	bool is_roce;
} scenes[] = {
	{ "idle" },
	{ "steady", 10 },
	{ "threshold", 48, 10 },
	{ "bursts", 5, 0, 10 },
	{ "roce", 60, 5, 0, true },
};

static void describe(struct port *port, bool is_roce)
{
	static const char *const names[] = {
		"rx_prio3_pause_duration",
		"np_ecn_marked_roce_packets",
		"np_cnp_sent",
		"rp_cnp_handled",
		"rp_cnp_ignored",
		"out_of_sequence",
		"packet_seq_err",
		"implied_nak_seq_err",
		"local_ack_timeout_err",
		"roce_adp_retrans",
		"out_of_buffer",
		"rx_prio3_pause",
		"tx_prio3_pause",
		"tx_prio3_pause_duration",
		"rx_bytes_phy",
		"tx_bytes_phy",
		"rx_discards_phy",
		"tx_pause_storm_error_events",
	};

	port->link_layer = is_roce ? LINK_ETHERNET : LINK_INFINIBAND;
	port->rate = (struct link_rate){ SPEED_EDR, 4 };
	port->rate_gbps = 100;
	port->counters = COUNTERS_ALL;
	for (; is_roce && port->hw_count < G_N_ELEMENTS(names); port->hw_count++)
		g_strlcpy(port->hw_names[port->hw_count], names[port->hw_count], NAME_SIZE);
}

/* The counters are latched at a pseudo-random moment of each query. */
static void advance(struct sample *sample, const struct scene *scene, uint64_t i)
{
	static uint64_t latched_ns;
	const uint64_t now_ns = (i + 1) * INTERVAL_NS + (i * 0x9e3779b97f4a7c15 >> 50);
	const bool is_burst =
		scene->burst_every && i % scene->burst_every >= scene->burst_every - 3;
	const uint64_t words = (now_ns - latched_ns) * WORDS_PER_MS / NS_PER_MS;
	const uint64_t sent = words * (is_burst ? 100 : scene->load);

	latched_ns = now_ns;
	sample->time_ns = (i + 1) * INTERVAL_NS;
	sample->data = sample->wait = sample_span(sample);
	sample->value[COUNTER_XMIT_DATA] = sample->value[COUNTER_RCV_DATA] += sent;
	sample->value[COUNTER_XMIT_PACKETS] = sample->value[COUNTER_RCV_PACKETS] += sent / 1024;
	sample->value[COUNTER_XMIT_WAIT] += words * scene->stalled / 32;
	sample->hw[0] = sample->hw[1] = sample->hw[2] += scene->stalled;
}

static void run(const struct scene *scene, uint64_t count)
{
	static struct congestion_summary summary;
	static struct sample sample = { .read_ns = QUERY_NS, .present = COUNTERS_ALL };
	static struct differ differ;
	static struct port port;
	struct congestion *congestion;
	struct rusage usage;
	clock_t start;
	double seconds;

	describe(&port, scene->is_roce);
	sample.hw_count = port.hw_count;
	congestion =
		congestion_new(&port, &(struct congestion_settings){}, (struct episode_sink){});
	start = clock();
	for (uint64_t i = 0; i < count; i++) {
		advance(&sample, scene, i);
		differ_take(&differ, &sample);
		congestion_sample(congestion, &sample, &differ.delta);
	}
	congestion_finish(congestion);
	congestion_summarise(congestion, &summary);
	seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
	getrusage(RUSAGE_SELF, &usage);
	printf("%.0f %" PRIu64 " %ld\n", (double)count / seconds,
	       summary.activity[ACTIVITY_XMIT].episodes, usage.ru_maxrss);
	congestion_free(congestion);
}

int main(int argc, char **argv)
{
	for (size_t i = 0; argc == 3 && i < G_N_ELEMENTS(scenes); i++) {
		if (!strcmp(argv[1], scenes[i].name)) {
			run(&scenes[i], strtoull(argv[2], nullptr, 10));
			return 0;
		}
	}
	fputs("usage: congestion_speed idle|steady|threshold|bursts|roce SAMPLES\n", stderr);
	return 1;
}
