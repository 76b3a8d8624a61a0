// SPDX-License-Identifier: GPL-2.0-only
/* Counter differences against a model that knows the truth, on seeded histories. */

#include <glib.h>
#include <setjmp.h>
#include <stddef.h>
#include <cmocka.h>

#include "analysis/delta.h"

static struct differ differ;
static struct sample sample;

static int reset_state(void **state)
{
	differ = (struct differ){};
	sample = (struct sample){};
	return 0;
}

static void check_counter(enum counter counter, const struct sample *before, uint64_t growth,
			  bool was_cleared)
{
	const struct delta *delta = &differ.delta;
	const uint32_t bit = COUNTER_BIT(counter);

	if (!(before->present & sample.present & bit)) {
		assert_false((delta->known | delta->reset | delta->filled) & bit);
		assert_int_equal(delta->value[counter], 0);
	} else if (was_cleared) {
		assert_true(delta->reset & ~delta->known & bit);
		assert_int_equal(delta->value[counter], 0);
	} else if (sample.saturated & bit) {
		assert_false(delta->known & bit);
		assert_int_equal(!(delta->filled & bit), !!(before->saturated & bit));
		assert_in_range(delta->value[counter], 0, growth);
	} else {
		assert_true(delta->known & bit);
		assert_int_equal(delta->value[counter], growth);
		assert_int_equal(!(delta->changed & bit), !growth);
	}
}

static void a_change_is_exact_or_marked(void **state)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(2);
	uint64_t truth[COUNTER_COUNT] = {}, growth[COUNTER_COUNT];
	static struct sample before;

	for (int step = 0; step < 20000; step++) {
		uint32_t cleared = 0;

		before = sample;
		sample.time_ns += 1000;
		sample.present = sample.saturated = 0;
		for_each_counter(counter, COUNTERS_ALL) {
			const uint64_t max = counter_narrow_max(counter);
			const int scale = g_rand_int_range(random, 0, 32);

			growth[counter] =
				g_rand_boolean(random) ? g_rand_int(random) % max >> scale : 0;
			if (truth[counter] && !g_rand_int_range(random, 0, 30)) {
				cleared |= COUNTER_BIT(counter);
				truth[counter] = 0;
			} else {
				truth[counter] = MIN(truth[counter] + growth[counter], max);
			}
			/* What an absent counter leaves in its place means nothing. */
			sample.value[counter] = g_rand_int(random);
			if (!g_rand_int_range(random, 0, 20))
				continue;
			sample.value[counter] = truth[counter];
			sample.present |= COUNTER_BIT(counter);
			sample.saturated |= truth[counter] == max ? COUNTER_BIT(counter) : 0;
		}
		differ_take(&differ, &sample);
		for_each_counter(counter, COUNTERS_ALL)
			check_counter(counter, &before, growth[counter],
				      cleared & COUNTER_BIT(counter));
	}
}

static uint64_t hw_change(uint64_t from, uint64_t to)
{
	sample.hw_count = 1;
	sample.hw[0] = from;
	differ_take(&differ, &sample);
	sample.hw[0] = to;
	differ_take(&differ, &sample);
	return differ.delta.hw[0];
}

static void hw_counters_wrap_only_where_the_driver_says_so(void **state)
{
	assert_int_equal(hw_change(UINT32_MAX - 1, 3), HW_ABSENT);
	assert_true(differ.delta.hw_reset[0]);
	differ.hw_wraps = true;
	assert_int_equal(hw_change(UINT32_MAX - 1, 3), 5);
	assert_int_equal(hw_change(1000, 3), HW_ABSENT);
	assert_int_equal(hw_change(HW_ABSENT, 3), HW_ABSENT);
	assert_false(differ.delta.hw_reset[0]);
}

/* The truth is a total that never wraps; the port shows it from its last clear on. */
struct hw_truth {
	uint64_t since_clear, growth;
	bool was_cleared;
};

static uint64_t advance_hw(struct hw_truth *truth, uint64_t mask, GRand *random)
{
	const uint64_t shown = truth->since_clear & mask;

	truth->growth = g_rand_int(random) >> g_rand_int_range(random, 2, 12);
	/* A clear from the top quarter of 32 bits looks like a wrap, and nothing can tell. */
	truth->was_cleared = !g_rand_int_range(random, 0, 200) && shown &&
			     (mask > UINT32_MAX || shown >> 30 < 3);
	truth->since_clear = truth->was_cleared ? 0 : truth->since_clear + truth->growth;
	return g_rand_int_range(random, 0, 20) ? truth->since_clear & mask : HW_ABSENT;
}

static void follow_hw(bool wraps)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(3);
	struct hw_truth truths[8] = {};
	uint64_t before[G_N_ELEMENTS(truths)];
	unsigned int falls = 0;

	differ = (struct differ){ .hw_wraps = wraps };
	sample.hw_count = G_N_ELEMENTS(truths);
	memset(sample.hw, 0xff, sizeof(before));
	for (int step = 0; step < 20000; step++) {
		bool has_reset = false;

		memcpy(before, sample.hw, sizeof(before));
		for (uint32_t i = 0; i < sample.hw_count; i++)
			sample.hw[i] =
				advance_hw(&truths[i], wraps ? UINT32_MAX : UINT64_MAX, random);
		differ_take(&differ, &sample);
		for (uint32_t i = 0; i < sample.hw_count; i++) {
			const bool is_seen = before[i] != HW_ABSENT && sample.hw[i] != HW_ABSENT;
			const bool is_exact = is_seen && !truths[i].was_cleared;

			assert_int_equal(differ.delta.hw[i],
					 is_exact ? truths[i].growth : HW_ABSENT);
			assert_int_equal(differ.delta.hw_reset[i], is_seen && !is_exact);
			has_reset |= is_seen && !is_exact;
			falls += is_exact && sample.hw[i] < before[i];
		}
		assert_int_equal(differ.delta.has_hw_reset, has_reset);
	}
	assert_int_equal(falls > 1000, wraps);
}

static void a_hw_change_is_exact_across_wraps_or_marked(void **state)
{
	follow_hw(false);
	follow_hw(true);
}

/* A double would lose the low bits, and a signed difference the top one. */
static void wide_counters_are_exact_at_any_size(void **state)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(4);

	sample.present = COUNTERS_ALL;
	for (int round = 0; round < 20000; round++) {
		const enum counter counter = g_rand_int_range(random, 0, COUNTER_COUNT);
		const uint64_t bits = (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);
		const uint64_t growth = bits >> g_rand_int_range(random, 0, 64);
		const uint64_t gap_ns = g_rand_int(random);

		sample.time_ns++;
		sample.value[counter] = ~growth >> g_rand_int_range(random, 0, 64);
		differ_take(&differ, &sample);
		sample.time_ns += gap_ns;
		sample.value[counter] += growth;
		differ_take(&differ, &sample);
		assert_int_equal(differ.delta.elapsed_ns, gap_ns);
		assert_int_equal(differ.delta.known, COUNTERS_ALL);
		for_each_counter(other, COUNTERS_ALL)
			assert_int_equal(differ.delta.value[other], other == counter ? growth : 0);
	}
}

static void a_returning_device_starts_afresh(void **state)
{
	sample = (struct sample){ .time_ns = 1, .present = COUNTERS_ALL, .value = { 500 } };
	differ_take(&differ, &sample);
	differ_restart(&differ);
	sample = (struct sample){ .time_ns = 2, .present = COUNTERS_ALL, .value = { 7 } };
	differ_take(&differ, &sample);
	assert_int_equal(differ.delta.known | differ.delta.reset | differ.delta.elapsed_ns, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(a_change_is_exact_or_marked, reset_state),
		cmocka_unit_test_setup(hw_counters_wrap_only_where_the_driver_says_so, reset_state),
		cmocka_unit_test_setup(a_hw_change_is_exact_across_wraps_or_marked, reset_state),
		cmocka_unit_test_setup(wide_counters_are_exact_at_any_size, reset_state),
		cmocka_unit_test_setup(a_returning_device_starts_afresh, reset_state),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
