// SPDX-License-Identifier: GPL-2.0-only
/* The bounds on a bit error ratio, against tables and against simulated links. */

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>

#include <cmocka.h>

#include "analysis/ber.h"
#include "analysis/poisson.h"

#define assert_near(value, wanted, share) assert_true(fabs((value) / (wanted) - 1) <= (share))

#define LIMIT 1e-12
#define STEP_NS (100 * NS_PER_MS)
/* 4X NDR, so that a link at the limit has 0.0425 errors a step. */
#define STEP_BITS 425e8
#define STEPS 1200
#define RUNS 1000

static const struct ber_limit limit = { LIMIT, LIMIT };

enum stopping { AT_THE_END, WHEN_SETTLED, AT_FIRST_EXACT_BOUND };

struct outcomes {
	double share[VERDICT_FAIL + 1];
	/* Runs that passed although they saw an error. */
	double passed_with_errors;
};

static uint64_t draw(GRand *random, double mean)
{
	uint64_t count = 0;

	for (double left = mean; (left += log(g_rand_double(random))) > 0;)
		count++;
	return count;
}

static bool stops(const struct ber_tally *tally, enum stopping stopping)
{
	if (stopping == AT_FIRST_EXACT_BOUND)
		return poisson_exact((double)tally->errors).upper < LIMIT * tally->bits;
	return stopping == WHEN_SETTLED && ber_is_settled(tally, limit);
}

static struct outcomes simulate(const char *what, double ber, unsigned int cluster,
				enum stopping stopping)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	struct outcomes outcomes = {};

	for (int run = 0; run < RUNS; run++) {
		struct ber_tally tally = {};
		enum verdict verdict;

		for (int step = 0; step < STEPS && !stops(&tally, stopping); step++)
			ber_tally_add(&tally, cluster * draw(random, ber * STEP_BITS / cluster),
				      STEP_BITS, STEP_NS);
		verdict = ber_judge(&tally, limit, stopping == WHEN_SETTLED).verdict;
		outcomes.share[verdict] += 1.0 / RUNS;
		outcomes.passed_with_errors +=
			(verdict == VERDICT_PASS && tally.errors) * 1.0 / RUNS;
	}
	printf("# %s: %.1f %% pass, %.1f %% fail\n", what, 100 * outcomes.share[VERDICT_PASS],
	       100 * outcomes.share[VERDICT_FAIL]);
	return outcomes;
}

/* Summed term by term, which the product does not do. */
static double chance_of_at_most(unsigned int events, double mean)
{
	double chance = 0;

	for (unsigned int n = 0; n <= events; n++)
		chance += exp(n * log(mean) - mean - lgamma(n + 1));
	return chance;
}

static void exact_bounds_leave_five_percent_on_each_side(void **state)
{
	static const unsigned int counts[] = { 1, 2, 3, 10, 100, 9998, 9999, 10000, 300000 };

	assert_near(poisson_exact(0).upper, 2.9957, 1e-4);
	for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
		const struct bounds bounds = poisson_exact(counts[i]);

		assert_near(chance_of_at_most(counts[i], bounds.upper), 0.05, 1e-4);
		assert_near(1 - chance_of_at_most(counts[i] - 1, bounds.lower), 0.05, 1e-4);
	}
}

static void the_sequence_is_wider_but_closes_in(void **state)
{
	for (int power = 0; power < 50; power++) {
		const double events = pow(2, power);
		const struct bounds exact = poisson_exact(events), any = poisson_sequence(events);

		assert_true(any.lower > 0 && any.lower < exact.lower && any.upper > exact.upper);
		assert_true(events < 1e6 || any.upper / any.lower < 1.01);
	}
}

static void a_link_at_the_limit_is_rarely_decided(void **state)
{
	const struct outcomes early = simulate("at the limit", LIMIT, 1, WHEN_SETTLED);
	const struct outcomes fixed = simulate("fixed window", LIMIT, 1, AT_THE_END);

	assert_true(early.share[VERDICT_PASS] <= 0.05 && early.share[VERDICT_FAIL] <= 0.05);
	assert_true(fixed.share[VERDICT_PASS] <= 0.05 && fixed.share[VERDICT_FAIL] <= 0.05);
}

static void stopping_at_an_exact_bound_would_pass_it_often(void **state)
{
	assert_true(simulate("naive", LIMIT, 1, AT_FIRST_EXACT_BOUND).share[VERDICT_PASS] > 0.15);
}

static void links_well_off_the_limit_are_decided(void **state)
{
	assert_true(simulate("a tenth", LIMIT / 10, 1, WHEN_SETTLED).share[VERDICT_PASS] > 0.99);
	assert_true(simulate("ten times", LIMIT * 10, 1, WHEN_SETTLED).share[VERDICT_FAIL] > 0.99);
}

/* No error bounds the rate of clusters, whatever their size: that much cannot be helped. */
static void clusters_mislead_only_until_one_is_seen(void **state)
{
	const struct outcomes outcomes = simulate("clusters of 20", LIMIT, 20, WHEN_SETTLED);

	assert_true(outcomes.share[VERDICT_FAIL] <= 0.05);
	assert_true(outcomes.passed_with_errors <= 0.05);
	assert_near(outcomes.share[VERDICT_PASS], exp(-poisson_sequence(0).upper / 20), 0.05);
}

static struct ber_result judge_random(double per_step, unsigned int cluster)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(2);
	struct ber_tally tally = {};

	for (int step = 0; step < STEPS; step++)
		ber_tally_add(&tally, cluster * draw(random, per_step / cluster), STEP_BITS,
			      STEP_NS);
	return ber_judge(&tally, limit, false);
}

static void bursts_are_told_from_steady_errors(void **state)
{
	assert_int_equal(judge_random(1, 1).pattern, PATTERN_STEADY);
	assert_int_equal(judge_random(200, 1).pattern, PATTERN_STEADY);
	assert_int_equal(judge_random(0.002, 1).pattern, PATTERN_UNKNOWN);
	assert_int_equal(judge_random(1, 20).pattern, PATTERN_BURSTS);
	assert_near(judge_random(1, 20).cluster, 20, 0.2);
}

/* Steady errors, shown every @period steps but for one time in ten, a period late. */
static enum ber_pattern pattern_under_refresh(GRand *random, double per_step, double period,
					      int steps)
{
	struct ber_tally tally = {};
	double due = period * g_rand_double(random), refreshed = 0;

	for (int step = 0; step < steps; step++) {
		const double shown = refreshed;

		while (due <= step) {
			refreshed = due;
			due += g_rand_double(random) < 0.1 ? 2 * period : period;
		}
		ber_tally_add(&tally, draw(random, per_step * (refreshed - shown)), STEP_BITS,
			      STEP_NS);
	}
	return ber_judge(&tally, limit, false).pattern;
}

static void a_slow_refresh_makes_no_bursts(void **state)
{
	static const double periods[] = { 1.2, 1.9, 2.5, 5, 10, 20 },
			    rates[] = { 0.03, 0.3, 3, 100 };
	g_autoptr(GRand) random = g_rand_new_with_seed(3);

	for (size_t i = 0; i < G_N_ELEMENTS(periods) * G_N_ELEMENTS(rates); i++) {
		const double period = periods[i / G_N_ELEMENTS(rates)],
			     rate = rates[i % G_N_ELEMENTS(rates)];

		assert_int_not_equal(pattern_under_refresh(random, rate, period, 12),
				     PATTERN_BURSTS);
		assert_int_equal(pattern_under_refresh(random, rate, period, STEPS),
				 PATTERN_STEADY);
	}
}

static void a_lone_burst_is_told_from_a_slow_refresh_in_time(void **state)
{
	struct ber_tally tally = {};

	for (int step = 1; step <= 100; step++) {
		ber_tally_add(&tally, step == 5 ? 500 : 0, STEP_BITS, STEP_NS);
		if (step == 20)
			assert_int_equal(ber_judge(&tally, limit, false).pattern, PATTERN_UNKNOWN);
	}
	assert_int_equal(ber_judge(&tally, limit, false).pattern, PATTERN_BURSTS);
}

static void the_suggested_window_settles_it(void **state)
{
	const struct ber_tally tally = { .errors = 3, .bits = 2e12, .window_ns = 10 * NS_PER_S };
	const struct ber_result result = ber_judge(&tally, limit, false);
	const double scale = (double)result.settle_ns / (double)tally.window_ns;
	const struct ber_tally longer = { (uint64_t)ceil(3 * scale), 2e12 * scale,
					  result.settle_ns };

	assert_int_equal(result.verdict, VERDICT_UNDECIDED);
	assert_true(scale > 2 && scale < 20);
	assert_int_equal(ber_judge(&longer, limit, false).verdict, VERDICT_FAIL);
}

static void overrides_reach_only_their_mode_and_kind(void **state)
{
	struct ber_policy policy = {};

	assert_true(ber_policy_set_threshold(&policy, "STD-RS:raw=1e-8,1e-7", nullptr));
	assert_true(ber_policy_set_threshold(&policy, "1e-14", nullptr));
	assert_true(ber_policy_limit(&policy, FEC_RS_528, BER_RAW).warn == 1e-8);
	assert_true(ber_policy_limit(&policy, FEC_RS_544, BER_RAW).fail == 1e-4);
	assert_true(ber_policy_limit(&policy, FEC_UNKNOWN, BER_RAW).fail == 0);
	assert_true(ber_policy_limit(&policy, FEC_RS_271, BER_EFFECTIVE).fail == 1e-14);
	assert_true(ber_policy_set_reciprocal(&policy, "0", nullptr) && policy.lists_all);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(exact_bounds_leave_five_percent_on_each_side),
		cmocka_unit_test(the_sequence_is_wider_but_closes_in),
		cmocka_unit_test(a_link_at_the_limit_is_rarely_decided),
		cmocka_unit_test(stopping_at_an_exact_bound_would_pass_it_often),
		cmocka_unit_test(links_well_off_the_limit_are_decided),
		cmocka_unit_test(clusters_mislead_only_until_one_is_seen),
		cmocka_unit_test(bursts_are_told_from_steady_errors),
		cmocka_unit_test(a_slow_refresh_makes_no_bursts),
		cmocka_unit_test(a_lone_burst_is_told_from_a_slow_refresh_in_time),
		cmocka_unit_test(the_suggested_window_settles_it),
		cmocka_unit_test(overrides_reach_only_their_mode_and_kind),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
