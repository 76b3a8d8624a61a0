// SPDX-License-Identifier: GPL-2.0-only
/* The pollers' share of the CPUs, on a clock of the test's own. */

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib.h>
#include <sys/wait.h>

#include "model/units.h"
#include "source/turns.h"

#define START_NS (1000 * NS_PER_S)
#define RUN_NS (20 * NS_PER_S)
#define INTERVAL_NS (10 * NS_PER_MS)
#define READ_NS (200 * NS_PER_US)

struct outcome {
	uint64_t total, fewest;
};

/* Each poller wants a sample in every interval, and takes one when both it and its turn are due. */
static struct outcome play(unsigned int pollers, unsigned int cpus)
{
	g_autofree uint64_t *due_ns = g_new0(uint64_t, pollers);
	g_autofree uint64_t *samples = g_new0(uint64_t, pollers);
	struct outcome outcome = { .fewest = UINT64_MAX };
	struct turns *turns = turns_new(cpus);

	for (uint64_t now = START_NS; now < START_NS + RUN_NS; now += NS_PER_MS) {
		for (unsigned int i = 0; i < pollers; i++) {
			if (due_ns[i] > now)
				continue;
			const uint64_t turn_ns = turns_take(turns, now, READ_NS);

			due_ns[i] = MAX(turn_ns, now + INTERVAL_NS);
			samples[i]++;
		}
	}
	for (unsigned int i = 0; i < pollers; i++) {
		outcome.total += samples[i];
		outcome.fewest = MIN(outcome.fewest, samples[i]);
	}
	return outcome;
}

static void pollers_that_fit_in_half_the_cpus_miss_nothing(void **state)
{
	assert_int_equal(play(20, 1).fewest, RUN_NS / INTERVAL_NS);
	assert_int_equal(play(1000, 64).fewest, RUN_NS / INTERVAL_NS);
}

static void a_crowd_shares_half_the_cpus_evenly(void **state)
{
	for (unsigned int cpus = 1; cpus <= 8; cpus *= 2) {
		const struct outcome outcome = play(500, cpus);
		const uint64_t half = cpus * RUN_NS / 2 / READ_NS;

		assert_in_range(outcome.total, half * 98 / 100, half * 102 / 100);
		assert_true(outcome.fewest >= outcome.total / 500 * 95 / 100);
	}
}

static void a_read_that_spins_holds_other_processes_up_for_a_second_at_most(void **state)
{
	struct turns *turns = turns_new(2);

	if (!fork())
		_exit(!turns_take(turns, START_NS, NS_PER_MIN));
	wait(nullptr);
	assert_in_range(turns_take(turns, START_NS, READ_NS) - START_NS, NS_PER_S / 2, NS_PER_S);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(pollers_that_fit_in_half_the_cpus_miss_nothing),
		cmocka_unit_test(a_crowd_shares_half_the_cpus_evenly),
		cmocka_unit_test(a_read_that_spins_holds_other_processes_up_for_a_second_at_most),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
