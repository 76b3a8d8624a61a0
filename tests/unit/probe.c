// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>
#include <math.h>
#include <setjmp.h>
#include <stdint.h>

#include <cmocka.h>

#include "model/probe.h"
#include "model/units.h"

#define DATA (COUNTER_BIT(COUNTER_XMIT_DATA) | COUNTER_BIT(COUNTER_RCV_DATA))

/* 100 Gb/s of data. */
static struct port edr = {
	.link_layer = LINK_INFINIBAND, .rate_gbps = 100, .rate = { SPEED_EDR, 4 }, .counters = DATA
};

static void add_millisecond(struct probe_tally *tally, uint32_t known, uint64_t xmit, uint64_t rcv)
{
	static struct sample sample = { .data = { 5 * NS_PER_MS, 5 * NS_PER_MS } };
	static struct delta delta = { .data_before = { 4 * NS_PER_MS, 4 * NS_PER_MS } };

	delta.known = known;
	delta.value[COUNTER_XMIT_DATA] = xmit;
	delta.value[COUNTER_RCV_DATA] = rcv;
	probe_tally_add_sample(tally, &sample, &delta);
}

static void utilisation_leaves_out_the_time_of_a_reset(void **state)
{
	struct probe_tally tally = {};

	assert_true(isnan(probe_utilization(tally.xmit, &edr)));
	add_millisecond(&tally, DATA, 3125000, 3125000);
	add_millisecond(&tally, COUNTER_BIT(COUNTER_XMIT_DATA), 0, 0);
	assert_float_equal(probe_utilization(tally.xmit, &edr), 0.5, 1e-6);
	assert_float_equal(probe_utilization(tally.rcv, &edr), 1, 1e-6);
}

static void a_functions_traffic_is_not_the_ports(void **state)
{
	struct port function = edr;

	function.traffic_is_partial = true;
	assert_true(isnan(probe_utilization((struct flux){ 1, 1 }, &function)));
}

static void queueing_is_the_completion_above_the_floor(void **state)
{
	struct probe_tally tally = {};

	probe_tally_add(&tally, &(struct probe){ 9000, 20000, 2 });
	probe_tally_add(&tally, &(struct probe){ 9000, 0, 0 });
	probe_tally_add(&tally, &(struct probe){});
	assert_int_equal(probe_queueing_ns(&tally, 50, 2000), 7000);
	assert_int_equal(tally.sent, 3);
	assert_int_equal(tally.skipped, 2);
	assert_int_equal(tally.completion.count, 2);
	assert_int_equal(tally.echo.count, 1);
	probe_tally_clear(&tally);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(utilisation_leaves_out_the_time_of_a_reset),
		cmocka_unit_test(a_functions_traffic_is_not_the_ports),
		cmocka_unit_test(queueing_is_the_completion_above_the_floor),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
