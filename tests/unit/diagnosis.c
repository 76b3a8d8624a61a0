// SPDX-License-Identifier: GPL-2.0-only
/* The causes of slow sends over a long run, in which flows and ports come and go. */

#include <glib.h>
#include <math.h>
#include <setjmp.h>
#include <stdint.h>

#include <cmocka.h>

#include "analysis/diagnosis.h"

static struct diagnosis diagnosis;
static GString *said;
static uint64_t now_ns;

static void keep(void *, const struct finding *finding)
{
	g_string_append_printf(said, "%s: %s\n", finding->kind, finding->message);
}

static void tick(void)
{
	diagnosis_tick(&diagnosis, now_ns += NS_PER_S);
}

static int begin(void **)
{
	static const struct finding_sink sink = { keep };

	said = g_string_new(nullptr);
	diagnosis_init(&diagnosis, &sink, 0);
	tick();
	return 0;
}

static int end(void **)
{
	diagnosis_clear(&diagnosis);
	g_string_free(said, true);
	return 0;
}

/* Twenty of @kind, at 40 ms each. */
static void report(uint32_t flow, uint32_t pid, enum ibscope_tally_kind kind)
{
	static struct flow_report it = { .tally_count = 1 };

	it.flow = (struct ibscope_flow_record){
		{ .src_port = (uint16_t)flow, .dst_port = (uint16_t)(1 + (flow >> 16)) }, .pid = pid
	};
	it.tallies[0] = (struct ibscope_tally){ kind, .count = 20, .sum_ns = 800 * NS_PER_MS };
	diagnosis_take(&diagnosis, &it);
}

static void flows_that_have_ended_make_room_and_are_still_counted(void **)
{
	for (uint32_t flow = 0; flow < 100000; flow++) {
		report(flow, 0, IBSCOPE_TALLY_WAIT_NAGLE);
		if (flow % 1000 == 0)
			tick();
	}
	report(100000, 0, IBSCOPE_TALLY_FAILED);
	diagnosis_finish(&diagnosis);
	assert_non_null(strstr(said->str, "failed_completion: 20 sends failed"));
	assert_non_null(strstr(said->str, "nagle_delayed_ack: 99990 more flows"));
	assert_true(g_hash_table_size(diagnosis.patients) < IBSCOPE_FLOWS_MAX);
}

static void a_process_that_is_given_the_same_ports_is_not_blamed(void **)
{
	report(1, 100, IBSCOPE_TALLY_WAIT_NAGLE);
	tick();
	report(1, 200, IBSCOPE_TALLY_ACK);
	diagnosis_finish(&diagnosis);
	assert_non_null(strstr(said->str, "(pid 100)"));
	assert_null(strstr(said->str, "(pid 200)"));
}

static void stalls_count_on_a_port_that_had_no_rate_at_first(void **)
{
	static struct port port = { .netdev_count = 1, .netdevs = { { "ib0" } } };
	static struct delta delta = { .elapsed_ns = NS_PER_S };

	carriers_take_sample(&diagnosis.carriers, 0, &port, &delta);
	port.rate = (struct link_rate){ SPEED_EDR, 4 };
	delta.value[COUNTER_XMIT_WAIT] = 100;
	carriers_take_sample(&diagnosis.carriers, 0, &port, &delta);
	assert_true(fabs(carriers_find(&diagnosis.carriers, "ib0")->stalled_ns - 1024) < 1);
}

static void an_interface_is_of_the_port_that_took_its_name_last(void **)
{
	static const struct port removed = { .netdev_count = 1, .netdevs = { { "ib0" } } };
	static const struct port added = { "new", .netdev_count = 1, .netdevs = { { "ib0" } } };

	carriers_take_sample(&diagnosis.carriers, 0, &removed, &(struct delta){});
	carriers_take_sample(&diagnosis.carriers, 1, &added, &(struct delta){});
	assert_ptr_equal(carriers_find(&diagnosis.carriers, "ib0")->port, &added);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, begin, end)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(flows_that_have_ended_make_room_and_are_still_counted),
		TEST(a_process_that_is_given_the_same_ports_is_not_blamed),
		TEST(stalls_count_on_a_port_that_had_no_rate_at_first),
		TEST(an_interface_is_of_the_port_that_took_its_name_last),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
