// SPDX-License-Identifier: GPL-2.0-only
/* ber_speed INTERVAL_NS: the samples that ber's analysis takes in a second of CPU time. */

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "analysis/ber_meter.h"
#include "analysis/delta.h"
#include "analysis/errors.h"

#define SAMPLES 5000000
/* Between the limits, so that the bounds always have work to do. */
#define NS_PER_ERROR (4 * NS_PER_S)

int main(int argc, char **argv)
{
	static struct sample sample = { .present = COUNTERS_ALL };
	static const struct ber_policy policy;
	static struct error_tally errors;
	static struct ber_report report;
	static struct ber_meter meter;
	static struct differ differ;
	const uint64_t interval_ns = argc > 1 ? strtoull(argv[1], nullptr, 10) : NS_PER_MS;
	const clock_t start = clock();
	uint64_t next_look_ns = 0, settled = 0;

	ber_meter_link(&meter, (struct link_rate){ SPEED_EDR, 4 }, true);
	for (int i = 0; i < SAMPLES; i++) {
		sample.time_ns += interval_ns;
		sample.value[COUNTER_RCV_DATA] += interval_ns;
		sample.value[COUNTER_SYMBOL_ERROR] = sample.time_ns / NS_PER_ERROR;
		differ_take(&differ, &sample);
		ber_meter_sample(&meter, &sample, &differ.delta);
		error_tally_add(&errors, &differ.delta);
		if (sample.time_ns >= next_look_ns) {
			next_look_ns = sample.time_ns + BER_SLOT_NS;
			settled += ber_meter_is_settled(&meter, &policy);
		}
	}
	ber_meter_report(&meter, &policy, &report);
	printf("%.1f\n", SAMPLES / 1e6 * CLOCKS_PER_SEC / (double)(clock() - start));
	return !settled || report.results[BER_SYMBOL].errors != errors.counts[COUNTER_SYMBOL_ERROR];
}
