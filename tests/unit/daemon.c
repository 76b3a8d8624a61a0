// SPDX-License-Identifier: GPL-2.0-only
/* What the daemon does over longer times than a script can wait. */

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "analysis/allowance.h"
#include "analysis/profiler.h"
#include "analysis/sends.h"
#include "analysis/statement.h"
#include "format/recording.h"
#include "run/flight.h"

#define START_NS (1000 * NS_PER_S)
#define SECONDS 600
#define EDR_TICK_S 10.24e-9

/* A trigger in every second, on a card that spends @share of what it is granted. */
static unsigned int spend(uint32_t budget, double share)
{
	struct allowance allowance = { .budget = budget };
	double busy[SECONDS], minute = 0;
	unsigned int granted = 0;

	for (uint64_t second = 0; second < SECONDS; second++) {
		const uint32_t grant = allowance_grant(&allowance, START_NS + second * NS_PER_S);

		if (grant)
			allowance_settle(&allowance, (uint64_t)(grant * share * NS_PER_S / 100));
		granted += grant > 0;
		busy[second] = grant ? grant * share : allowance_slow(&allowance);
		minute += busy[second] - (second >= 60 ? busy[second - 60] : 0);
		assert_true(minute <= 60.0 * budget + 1e-6);
	}
	return granted;
}

static void no_minute_passes_the_budget(void **state)
{
	assert_int_equal(spend(1, 1), 0);
	assert_in_range(spend(2, 1), 18, 20);
	assert_true(spend(2, 0.05) > 200);
	assert_true(spend(25, 1) > 60);
}

static void a_flap_is_held_for_the_window_however_periods_merge(void **state)
{
	g_autofree struct account *account = g_new0(struct account, 1);
	const uint64_t flap_ns = START_NS + 40 * NS_PER_MIN, window_ns = 60 * NS_PER_MIN;
	const struct ber_policy policy = {};
	struct statement statement;

	for (uint64_t now = START_NS; now < START_NS + 2 * LEDGER_SPAN_NS; now += 10 * NS_PER_S) {
		struct period *period;

		account_turn(account);
		period = account_open_period(account);
		period->end_ns = now;
		period->flaps = now == flap_ns;
		period->fault_ns = now == flap_ns ? now : 0;
		statement_draw(&statement, account, now, window_ns, &policy);
		assert_int_equal(statement.sum.flaps, now >= flap_ns && now < flap_ns + window_ns);
		if (now > flap_ns + 2 * window_ns)
			assert_in_range(now - statement.sum.start_ns, window_ns, window_ns * 3 / 2);
	}
}

static const struct port edr = { .link_layer = LINK_INFINIBAND,
				 .state = PORT_ACTIVE,
				 .rate = { SPEED_EDR, 4 },
				 .counters = COUNTERS_ALL };

/* A second of 1 ms samples of a steady 30 % load, after slow ones. */
static void profile_steady_load(struct profiler *profiler, uint64_t refresh_ns)
{
	const struct span fast = { START_NS + NS_PER_S, START_NS + 2 * NS_PER_S };
	g_autofree struct differ *differ = g_new0(struct differ, 1);
	struct sample sample = { .present = COUNTERS_ALL };

	profiler_init(profiler, &edr, 100 * NS_PER_MS, NS_PER_MS);
	for (uint64_t now = START_NS; now <= START_NS + 3 * NS_PER_S;
	     now += now >= fast.start_ns && now < fast.end_ns ? NS_PER_MS : 100 * NS_PER_MS) {
		sample.time_ns = now;
		sample.data = sample.wait = (struct span){ now, now + 1000 };
		sample.value[COUNTER_XMIT_DATA] = (now - now % refresh_ns) * 30 / COUNTER_WORD_BITS;
		differ_take(differ, &sample);
		profiler_sample(profiler, &sample, &differ->delta, fast);
	}
	profiler_clear(profiler);
}

static void slow_firmware_makes_no_false_peaks(void **state)
{
	for (uint64_t refresh_ns = NS_PER_US; refresh_ns <= 10 * NS_PER_MS; refresh_ns *= 10) {
		g_autofree struct profiler *profiler = g_new0(struct profiler, 1);
		const struct profile *slow = &profiler->lenses[GAIT_SLOW].profiles[ACTIVITY_XMIT];
		const struct profile *fast = &profiler->lenses[GAIT_FAST].profiles[ACTIVITY_XMIT];

		profile_steady_load(profiler, refresh_ns);
		/* The fourth bucket is from 25 % to 50 %. */
		assert_float_equal(slow->levels.weights[3], 3000, 10);
		assert_float_equal(fast->levels.weights[3], 1000, 50);
		assert_float_equal(fast->levels.weights[3], buckets_total(&fast->levels), 1e-6);
		assert_float_equal(buckets_total(&fast->episodes), 0, 0);
		assert_float_equal(fast->resolution_ns / MAX(refresh_ns, NS_PER_MS), 1, 0.1);
	}
}

struct stall {
	double from_s, to_s, share;
	/* Someone clears the counter as it begins. */
	bool clears;
};

struct stall_outcome {
	double longest_s, last_told_s;
	struct profile profile;
};

/* Two minutes of samples, 100 ms apart. @stalls ends in one with no share. */
static struct stall_outcome profile_stalls(const struct stall *stalls, double refresh_s)
{
	g_autofree struct profiler *profiler = g_new0(struct profiler, 1);
	g_autofree struct differ *differ = g_new0(struct differ, 1);
	struct sample sample = { .present = COUNTERS_ALL };
	struct stall_outcome outcome = {};

	profiler_init(profiler, &edr, 100 * NS_PER_MS, 0);
	for (uint64_t ms = 0; ms < 120000; ms += 100) {
		const double now_s = (double)ms / 1000;
		const double latched_s = now_s - fmod(now_s, refresh_s);
		double ticks = 0;

		for (const struct stall *it = stalls; it->share; it++) {
			ticks = it->clears && now_s >= it->from_s ? 0 : ticks;
			ticks += (CLAMP(latched_s, it->from_s, it->to_s) - it->from_s) * it->share /
				 EDR_TICK_S;
		}
		sample.time_ns = START_NS + ms * NS_PER_MS;
		sample.wait = (struct span){ sample.time_ns, sample.time_ns + 1000 };
		sample.value[COUNTER_XMIT_WAIT] = (uint64_t)fmin(ticks, UINT32_MAX);
		sample.saturated = ticks >= UINT32_MAX ? COUNTER_BIT(COUNTER_XMIT_WAIT) : 0;
		differ_take(differ, &sample);
		profiler_sample(profiler, &sample, &differ->delta, (struct span){});
		outcome.longest_s = fmax(outcome.longest_s, (double)profiler->stalled_ns / 1e9);
		if (profiler->stalled_ns >= NS_PER_S)
			outcome.last_told_s = now_s;
	}
	outcome.profile = profiler->lenses[GAIT_SLOW].profiles[ACTIVITY_STALL];
	profiler_clear(profiler);
	return outcome;
}

static void a_stall_is_timed_on_a_counter_that_seldom_moved(void **state)
{
	const struct stall stalls[] = { { 1, 1.001, 1 }, { 39, 39.001, 1 }, { 102, 105, 1 }, {} };
	const struct stall_outcome outcome = profile_stalls(stalls, 1e-6);

	assert_float_equal(outcome.longest_s, 3, 0.11);
	assert_float_equal(buckets_total(&outcome.profile.episodes), 1, 0);
}

static void a_counter_that_seldom_moves_keeps_its_histogram_going(void **state)
{
	const struct stall stalls[] = { { 1, 1.001, 1 }, { 59, 59.001, 1 }, {} };
	const struct stall_outcome outcome = profile_stalls(stalls, 1e-6);

	assert_true(buckets_total(&outcome.profile.levels) > 115000);
}

static void a_counter_that_was_full_for_a_moment_is_read_on(void **state)
{
	const struct stall stalls[] = { { 1, 47, 1 }, { 48, 48.001, 1, true }, { 50, 53, 1 }, {} };

	assert_float_equal(profile_stalls(stalls, 1e-6).last_told_s, 53, 0.11);
}

static void slow_firmware_neither_makes_nor_hides_a_long_stall(void **state)
{
	const double refreshes_s[] = { 1e-6, 0.07, 0.15, 0.25, 1, 10 };

	for (size_t i = 0; i < G_N_ELEMENTS(refreshes_s); i++) {
		const struct stall light[] = { { 0, 60, 0.4 }, {} };
		const struct stall heavy[] = { { 0, 60, 0.6 }, {} };

		assert_true(profile_stalls(light, refreshes_s[i]).longest_s < 1);
		assert_true(profile_stalls(heavy, refreshes_s[i]).longest_s > 45);
	}
}

static void a_stall_that_is_over_is_told_of_no_more(void **state)
{
	const struct stall followed[] = { { 1, 31, 1 }, { 32, 32.1, 1 }, {} };
	const struct stall filling[] = { { 1, 50, 1 }, {} };

	assert_float_equal(profile_stalls(followed, 1e-6).last_told_s, 31, 0.11);
	assert_float_equal(profile_stalls(filling, 1e-6).last_told_s, 1 + UINT32_MAX * EDR_TICK_S,
			   0.21);
}

static void a_long_silence_leaves_the_resolution_as_it_was(void **state)
{
	g_autofree struct profiler *profiler = g_new0(struct profiler, 1);
	g_autofree struct differ *differ = g_new0(struct differ, 1);
	struct sample sample = { .time_ns = START_NS, .present = COUNTERS_ALL };

	profiler_init(profiler, &edr, 100 * NS_PER_MS, 0);
	for (int i = 0; i < 600; i++) {
		sample.time_ns += i == 300 ? 60 * NS_PER_MIN : 100 * NS_PER_MS;
		sample.data = sample_span(&sample);
		sample.value[COUNTER_XMIT_DATA] += 1000;
		differ_take(differ, &sample);
		profiler_sample(profiler, &sample, &differ->delta, (struct span){});
	}
	assert_float_equal(profiler->lenses[GAIT_SLOW].profiles[ACTIVITY_XMIT].resolution_ns / 1e8,
			   1, 0.01);
	profiler_clear(profiler);
}

static void errors_that_only_the_symbol_count_saw_fail_for_the_whole_window(void **state)
{
	g_autofree struct account *account = g_new0(struct account, 1);
	struct statement statement;

	for (uint64_t i = 1; i <= 2; i++) {
		struct period *period;

		account_turn(account);
		period = account_open_period(account);
		period->end_ns = START_NS + i * 10 * NS_PER_S;
		for (enum ber_kind kind = 0; kind < BER_KIND_COUNT; kind++) {
			period->ber[kind].window_ns = 10 * NS_PER_S;
			period->ber[kind].bits = 1e12;
		}
	}
	account->standing.judged = BER_EFFECTIVE;
	account->periods[0].ber[BER_SYMBOL].errors = 5000;
	statement_draw(&statement, account, START_NS, NS_PER_MIN, &(struct ber_policy){});
	assert_int_equal(statement.ber[statement.judged].verdict, VERDICT_FAIL);
}

static void interfaces_are_bounded_and_no_send_is_lost(void **state)
{
	g_autofree struct flow_report *report = g_new0(struct flow_report, 1);
	g_autofree struct sends *sends = g_new0(struct sends, 1);

	report->tally_count = 1;
	report->tallies[0] = (struct ibscope_tally){ .count = 2, .sum_ns = 40000 };
	for (unsigned int i = 0; i < SEND_NETDEVS_MAX + 100; i++) {
		g_snprintf(report->flow.netdev, sizeof(report->flow.netdev), "ib%u", i);
		sends_take(sends, &(struct record){ RECORD_FLOW, .flow = report });
	}
	assert_int_equal(sends->count, SEND_NETDEVS_MAX + 1);
	assert_string_equal(sends->profiles[SEND_NETDEVS_MAX].netdev, "other");
	assert_float_equal(sends->profiles[SEND_NETDEVS_MAX].completions[0].weights[2], 200, 0);
}

static void a_failed_send_is_found_in_whichever_second_it_comes(void **state)
{
	g_autofree struct sends *sends = g_new0(struct sends, 1);
	g_autofree struct flow_report *report = g_new0(struct flow_report, 1);
	uint64_t found = 0;

	report->tally_count = 1;
	report->tallies[0] = (struct ibscope_tally){ .kind = IBSCOPE_TALLY_FAILED, .count = 1 };
	for (uint64_t second = 0; second < 70; second++) {
		const struct timing_tick tick = { .time_ns = START_NS + second * NS_PER_S };

		report->flow.id.dst[15] = (uint8_t)second;
		if (second >= 57 && second < 66)
			sends_take(sends, &(struct record){ RECORD_FLOW, .flow = report });
		sends_take(sends, &(struct record){ RECORD_TICK, .tick = &tick });
	}
	for (size_t i = 0; i < CAUSE_COUNT; i++)
		found += sends->sufferers[i];
	assert_int_equal(found, 9);
	sends_clear(sends);
}

/* Port 1 is removed at the start, and has one more sample at the end. */
static void fly(struct flight *flight, uint64_t samples)
{
	static const struct port port = { .name = "hca0/1" };
	struct sample sample = { .present = COUNTER_BIT(COUNTER_XMIT_DATA) };
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	flight_begin(flight, &(struct terms){});
	flight_put(flight, &(struct record){ RECORD_HEADER,
					     .header = &(struct header){ .start_ns = START_NS } });
	for (uint32_t index = 0; index < 2; index++)
		flight_put(flight, &(struct record){ RECORD_PORT, index, .port = &port });
	flight_put(flight, &(struct record){ RECORD_EVENT, 1,
					     .event = &(struct event){ START_NS, EVENT_REMOVED } });
	for (sample.time_ns = 1; sample.time_ns <= samples; sample.time_ns++) {
		sample.value[COUNTER_XMIT_DATA] += g_rand_int(random);
		flight_put(flight, &(struct record){ RECORD_SAMPLE, .sample = &sample });
	}
	flight_put(flight, &(struct record){ RECORD_SAMPLE, 1, .sample = &sample });
}

static void a_recording_is_whole_after_its_start_was_forgotten(void **state)
{
	const uint64_t samples = 200000, quota = 512 << 10;
	g_autofree char *folder = g_dir_make_tmp(nullptr, nullptr);
	struct flight *flight = flight_new(folder, quota, 0);
	g_autofree char *path = nullptr;
	uint64_t last = 0, count = 0;
	GError *error = nullptr;
	struct player *player;
	struct record record;

	fly(flight, samples);
	path = g_strdup(flight_save(flight, "signal", "why", nullptr));
	flight_free(flight);
	player = player_open(fopen(path, "re"), path, nullptr);
	assert_false(remove(path) || remove(folder));
	while (player_next(player, &record, &error)) {
		assert_int_equal(record.port_index, 0);
		if (record.type != RECORD_SAMPLE)
			continue;
		assert_true(!last || record.sample->time_ns == last + 1);
		last = record.sample->time_ns;
		count++;
	}
	assert_null(error);
	assert_int_equal(last, samples);
	assert_in_range(count, 10000, quota / 2 / sizeof(uint32_t));
	assert_false(player_is_cut(player));
	player_close(player);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(no_minute_passes_the_budget),
		cmocka_unit_test(a_flap_is_held_for_the_window_however_periods_merge),
		cmocka_unit_test(slow_firmware_makes_no_false_peaks),
		cmocka_unit_test(a_stall_is_timed_on_a_counter_that_seldom_moved),
		cmocka_unit_test(slow_firmware_neither_makes_nor_hides_a_long_stall),
		cmocka_unit_test(a_stall_that_is_over_is_told_of_no_more),
		cmocka_unit_test(a_counter_that_seldom_moves_keeps_its_histogram_going),
		cmocka_unit_test(a_counter_that_was_full_for_a_moment_is_read_on),
		cmocka_unit_test(a_long_silence_leaves_the_resolution_as_it_was),
		cmocka_unit_test(errors_that_only_the_symbol_count_saw_fail_for_the_whole_window),
		cmocka_unit_test(interfaces_are_bounded_and_no_send_is_lost),
		cmocka_unit_test(a_failed_send_is_found_in_whichever_second_it_comes),
		cmocka_unit_test(a_recording_is_whole_after_its_start_was_forgotten),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
