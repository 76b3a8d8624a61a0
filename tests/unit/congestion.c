// SPDX-License-Identifier: GPL-2.0-only
/* A port's congestion figures, from samples whose truth is known. */

#include <glib.h>
#include <math.h>
#include <setjmp.h>

#include <cmocka.h>

#include "analysis/congestion.h"
#include "analysis/delta.h"
#include "model/units.h"
#include "model/wait.h"

#define assert_near(value, wanted) assert_true(fabs((value) - (wanted)) <= 1e-3 * (wanted))

static struct bench {
	struct port port;
	struct sample sample;
	struct differ differ;
	struct congestion *congestion;
	struct congestion_summary summary;
} it;

static const struct activity_summary *const xmit = &it.summary.activity[ACTIVITY_XMIT];
static const struct activity_summary *const stall = &it.summary.activity[ACTIVITY_STALL];

static void put(void)
{
	it.sample.data = it.sample.wait = sample_span(&it.sample);
	differ_take(&it.differ, &it.sample);
	congestion_sample(it.congestion, &it.sample, &it.differ.delta);
}

/* So many milliseconds of 4X EDR, with a sample at the end of each. */
static void play(unsigned int ms, double load, double stalled)
{
	while (ms--) {
		it.sample.time_ns += NS_PER_MS;
		it.sample.value[COUNTER_XMIT_DATA] += (uint64_t)(load * 3125000);
		it.sample.value[COUNTER_XMIT_PACKETS] += (uint64_t)(load * 3125);
		it.sample.value[COUNTER_XMIT_WAIT] += (uint64_t)round(stalled * 97656.25);
		put();
	}
	congestion_summarise(it.congestion, &it.summary);
}

static int begin(void **state)
{
	memset(&it, 0, sizeof(it));
	it.port.link_layer = LINK_INFINIBAND;
	it.port.state = PORT_ACTIVE;
	it.port.rate = (struct link_rate){ SPEED_EDR, 4 };
	it.port.counters = it.sample.present = COUNTERS_ALL;
	it.sample.time_ns = NS_PER_S;
	it.sample.read_ns = NS_PER_US;
	it.congestion =
		congestion_new(&it.port, &(struct congestion_settings){}, (struct episode_sink){});
	put();
	return 0;
}

static int end(void **state)
{
	congestion_free(it.congestion);
	return 0;
}

static double tick_ns(enum link_speed speed, unsigned int width)
{
	const struct link_rate rate = { speed, width };

	return wait_tick_ns(wait_default_bytes(rate), rate);
}

static void ticks_are_those_of_the_switch_chips(void **state)
{
	assert_near(tick_ns(SPEED_FDR, 4), 18.773);
	assert_near(tick_ns(SPEED_EDR, 1), 10.24);
	assert_near(tick_ns(SPEED_HDR, 2), 0.64);
	assert_near(tick_ns(SPEED_NDR, 4), 0.16);
	assert_near(tick_ns(SPEED_XDR, 4), 0.08);
	assert_true(isnan(tick_ns(SPEED_UNKNOWN, 4)));
}

static void the_peak_stands_beside_the_busiest_second_and_the_mean(void **state)
{
	play(1500, 0, 0);
	play(200, 1, 0);
	play(2300, 0, 0);
	assert_near(xmit->mean, 0.05);
	assert_near(xmit->busiest_second, 0.2);
	assert_near(xmit->peak, 1);
	assert_int_equal(xmit->episodes, 1);
	assert_near(xmit->duration_ns.max, 200e6);
}

static void bursts_are_told_apart_on_a_link_that_was_all_but_idle(void **state)
{
	for (int i = 0; i < 20; i++) {
		play(999, 0, 0);
		play(1, 0.001, 0);
	}
	for (int i = 0; i < 10; i++) {
		play(95, 0, 0);
		play(5, 1, 0);
	}
	play(100, 0, 0);
	assert_int_equal(xmit->episodes, 10);
	assert_near(xmit->duration_ns.max, 5e6);
}

static void a_change_of_rate_leaves_earlier_figures_alone(void **state)
{
	play(900, 0, 0.2);
	it.port.rate.width = 1;
	congestion_port_changed(it.congestion);
	play(100, 0, 0);
	assert_near(stall->bit_rate, 18e9);
}

static void an_absence_is_unknown_in_the_chart_and_no_part_of_the_resolution(void **state)
{
	play(1000, 0.9, 0);
	differ_restart(&it.differ);
	it.sample.time_ns += 6 * NS_PER_S;
	play(1000, 0.1, 0);
	assert_int_equal(it.summary.column_ns, 128 * NS_PER_MS);
	assert_near(xmit->column_means[7], 0.9);
	for (size_t i = 8; i < 54; i++)
		assert_true(isnan(xmit->column_means[i]));
	assert_near(xmit->column_means[54], 0.1);
	assert_near(xmit->resolution_ns, 1e6);
}

/* As a damaged recording may have it. */
static void a_clock_that_wraps_stays_within_the_chart(void **state)
{
	const uint64_t times_ns[] = { UINT64_MAX - 4, 10, 100, 200, 300, UINT64_MAX - 2 };

	differ_restart(&it.differ);
	for (size_t i = 0; i < G_N_ELEMENTS(times_ns); i++) {
		it.sample.time_ns = times_ns[i];
		put();
	}
	congestion_summarise(it.congestion, &it.summary);
	assert_in_range(it.summary.columns, CHART_COLUMNS / 2, CHART_COLUMNS);
}

static void the_chart_shows_when(void **state)
{
	play(1024, 0, 0);
	play(1024, 0.25, 0);
	assert_int_equal(it.summary.columns, 32);
	assert_int_equal(it.summary.column_ns, 64 * NS_PER_MS);
	for (size_t i = 0; i < 32; i++)
		assert_near(xmit->column_means[i], i < 16 ? 0 : 0.25);
}

static void the_chart_shows_steady_load_as_steady_under_a_slow_refresh(void **state)
{
	for (unsigned int i = 0; i < 4; i++) {
		play(255, 0, 0);
		play(1, 0.25 * 256, 0);
	}
	assert_int_equal(it.summary.columns, 32);
	for (size_t i = 0; i < 32; i++)
		assert_near(xmit->column_means[i], 0.25);
}

static void percentiles_are_of_the_episodes(void **state)
{
	for (unsigned int i = 1; i <= 100; i++) {
		play(20, 0, 0);
		play(i + 2, 0, 0.5);
	}
	play(20, 0, 0);
	assert_int_equal(stall->episodes, 100);
	assert_float_equal(stall->duration_ns.p50, 52e6, 1e6);
	assert_float_equal(stall->duration_ns.p90, 92e6, 1.5e6);
	assert_near(stall->duration_ns.max, 102e6);
	assert_near(stall->episode_peak.max, 0.5);
}

static void a_new_window_forgets_the_old_but_not_an_open_episode(void **state)
{
	play(100, 0, 0.5);
	play(100, 0, 0);
	play(10, 1, 0);
	assert_int_equal(it.summary.verdict, CONGESTION_STALLED);
	congestion_next_window(it.congestion);
	play(10, 1, 0);
	play(90, 0, 0);
	assert_int_equal(it.summary.verdict, CONGESTION_BURSTY);
	assert_int_equal(it.summary.window_ns, 100 * NS_PER_MS);
	assert_true(stall->peak == 0);
	assert_near(xmit->duration_ns.max, 20e6);
}

static void lost_samples_break_an_episode_but_not_the_totals(void **state)
{
	play(40, 0, 0);
	play(10, 1, 0);
	congestion_record(it.congestion,
			  &(struct record){ RECORD_LOSS, .loss = &(struct loss){ .lost = 1 } });
	play(10, 1, 0);
	play(40, 0, 0);
	assert_int_equal(xmit->episodes, 0);
	assert_near(xmit->mean, 0.2);
}

static void wait_is_not_divided_by_one_functions_packets(void **state)
{
	play(100, 0.4, 0.2);
	assert_near(it.summary.index, 15.625);
	it.port.traffic_is_partial = true;
	play(1, 0.4, 0.2);
	assert_true(isnan(it.summary.index));
	assert_near(stall->mean, 0.2);
}

static void each_stretch_is_held_against_its_own_rate(void **state)
{
	play(100, 0.2, 0);
	it.port.rate.width = 1;
	congestion_port_changed(it.congestion);
	play(100, 0.2, 0);
	assert_near(xmit->mean, (0.2 + 0.8) / 2);
	assert_near(xmit->bit_rate, 20e9);
}

static void a_tick_that_is_too_long_gives_no_more_than_the_idle_time(void **state)
{
	play(100, 0.3, 0.6 * 2);
	assert_true(it.summary.tick_is_too_long);
	assert_int_equal(it.summary.verdict, CONGESTION_STALLED);
	assert_near(stall->mean, 0.7);
	assert_near(stall->bit_rate, 70e9);
}

static void a_brief_stall_in_too_long_a_tick_is_not_a_stalled_port(void **state)
{
	play(1000, 0.1, 0);
	play(5, 0, 32);
	play(1000, 0.1, 0);
	assert_true(it.summary.tick_is_too_long);
	assert_int_equal(it.summary.verdict, CONGESTION_UNDECIDED);
	assert_near(stall->peak, 1);
	assert_float_equal(stall->mean, 0.0025, 0.0015);
}

static void a_second_that_holds_two_slow_refreshes_is_no_peak(void **state)
{
	for (unsigned int i = 0; i < 14; i++) {
		play(699, 0, 0);
		play(1, 0.6 * 700, 0);
	}
	assert_near(xmit->busiest_second, 0.84);
	assert_near(xmit->peak, 0.6);
}

static void a_late_refresh_does_not_make_the_tick_wrong(void **state)
{
	for (unsigned int i = 0; i < 10; i++) {
		play(50, 0, 0.8);
		play(4, 0, 0);
		play(1, 0, 0.8 * 5);
	}
	assert_false(it.summary.tick_is_too_long);
	assert_near(stall->peak, 0.8);
}

static void tell_tick(uint8_t tick, uint8_t counter_width)
{
	const struct phy_reading reading = { .page = PHY_SAMPLES_CONTROL,
					     .bytes = { 0, 1, tick, counter_width } };

	congestion_record(it.congestion, &(struct record){ RECORD_PHY, .phy = &reading });
	congestion_next_window(it.congestion);
	play(100, 0, 0.4);
}

static void the_ports_own_tick_replaces_the_assumed_one(void **state)
{
	tell_tick(0, 0);
	assert_true(it.summary.tick_is_assumed);
	assert_near(stall->mean, 0.4);
	tell_tick(7, 4);
	assert_true(it.summary.tick_is_assumed);
	assert_near(it.summary.wait_bytes, 32);
	assert_near(stall->mean, 0.1);
}

static void a_full_data_counter_hides_only_the_load(void **state)
{
	play(950, 1, 0);
	it.sample.saturated = COUNTER_BIT(COUNTER_XMIT_DATA);
	play(50, 0, 0);
	assert_int_equal(it.summary.verdict, CONGESTION_LINE_RATE);
	play(1000, 0, 0);
	assert_int_equal(it.summary.verdict, CONGESTION_UNDECIDED);
	assert_non_null(strstr(it.summary.doubt, "not held back"));
	play(1000, 0, 0.5);
	assert_int_equal(it.summary.verdict, CONGESTION_STALLED);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(ticks_are_those_of_the_switch_chips),
		cmocka_unit_test_setup_teardown(
			the_peak_stands_beside_the_busiest_second_and_the_mean, begin, end),
		cmocka_unit_test_setup_teardown(
			bursts_are_told_apart_on_a_link_that_was_all_but_idle, begin, end),
		cmocka_unit_test_setup_teardown(a_change_of_rate_leaves_earlier_figures_alone,
						begin, end),
		cmocka_unit_test_setup_teardown(
			an_absence_is_unknown_in_the_chart_and_no_part_of_the_resolution, begin,
			end),
		cmocka_unit_test_setup_teardown(a_clock_that_wraps_stays_within_the_chart, begin,
						end),
		cmocka_unit_test_setup_teardown(the_chart_shows_when, begin, end),
		cmocka_unit_test_setup_teardown(
			the_chart_shows_steady_load_as_steady_under_a_slow_refresh, begin, end),
		cmocka_unit_test_setup_teardown(percentiles_are_of_the_episodes, begin, end),
		cmocka_unit_test_setup_teardown(
			a_new_window_forgets_the_old_but_not_an_open_episode, begin, end),
		cmocka_unit_test_setup_teardown(lost_samples_break_an_episode_but_not_the_totals,
						begin, end),
		cmocka_unit_test_setup_teardown(wait_is_not_divided_by_one_functions_packets, begin,
						end),
		cmocka_unit_test_setup_teardown(each_stretch_is_held_against_its_own_rate, begin,
						end),
		cmocka_unit_test_setup_teardown(
			a_tick_that_is_too_long_gives_no_more_than_the_idle_time, begin, end),
		cmocka_unit_test_setup_teardown(
			a_brief_stall_in_too_long_a_tick_is_not_a_stalled_port, begin, end),
		cmocka_unit_test_setup_teardown(a_second_that_holds_two_slow_refreshes_is_no_peak,
						begin, end),
		cmocka_unit_test_setup_teardown(a_late_refresh_does_not_make_the_tick_wrong, begin,
						end),
		cmocka_unit_test_setup_teardown(the_ports_own_tick_replaces_the_assumed_one, begin,
						end),
		cmocka_unit_test_setup_teardown(a_full_data_counter_hides_only_the_load, begin,
						end),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
