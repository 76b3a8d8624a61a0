// SPDX-License-Identifier: GPL-2.0-only
/* The detector against a simulated counter, with slow refreshes and query jitter. */

#include <glib.h>
#include <math.h>
#include <setjmp.h>
#include <stdio.h>

#include <cmocka.h>

#include "analysis/detector.h"

#define US 1e3
#define MS 1e6
#define INTERVAL (100 * US)
#define START (1000 * MS)

struct scene {
	double load;
	/* A burst begins at each multiple of the period. */
	double burst, period, level;
	double refresh;
	/* A query takes 2 us and up to so much more, and starts up to as late. */
	double jitter;
	double miss_chance;
	double length;
};

struct outcome {
	const struct scene *scene;
	unsigned int count;
	double worst_length, worst_start, least_level, peak, resolution;
};

static double busy_until(const struct scene *scene, double time)
{
	if (!scene->burst)
		return time * scene->load;
	return time * scene->load +
	       (scene->level - scene->load) * (floor(time / scene->period) * scene->burst +
					       fmin(fmod(time, scene->period), scene->burst));
}

static void take(void *context, const struct episode *episode)
{
	struct outcome *outcome = context;
	const struct scene *scene = outcome->scene;

	outcome->count++;
	outcome->worst_length =
		fmax(outcome->worst_length, fabs((double)episode->duration_ns - scene->burst));
	outcome->worst_start = fmax(outcome->worst_start,
				    fabs(remainder((double)episode->start_ns, scene->period)));
	outcome->least_level = fmin(outcome->least_level, episode->level);
}

/* It begins and ends between two bursts. The sampler's clock drifts against theirs. */
static struct outcome play(const struct scene *scene, unsigned int seed)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(seed);
	struct outcome outcome = { scene, .least_level = INFINITY };
	const double first =
		START + (scene->period + scene->burst) / 2 + g_rand_double(random) * INTERVAL;
	const double phase = g_rand_double(random) * scene->refresh;
	struct span before = {};
	struct detector detector;
	double last = 0;

	detector_init(&detector, ACTIVITY_XMIT, 0.5, (struct episode_sink){ take, &outcome });
	for (unsigned int i = 0; i < scene->length / INTERVAL; i++) {
		const double due = first + i * (INTERVAL + 7);
		const double start = fmax(due + g_rand_double(random) * scene->jitter / 4,
					  (double)before.end_ns);
		const double length = 2 * US + g_rand_double(random) * scene->jitter;
		const struct span now = { (uint64_t)start, (uint64_t)(start + length) };
		double time = start + g_rand_double(random) * length, value;

		if (g_rand_double(random) < scene->miss_chance)
			continue;
		if (scene->refresh)
			time -= fmod(time - phase, scene->refresh);
		value = round(busy_until(scene, round(time)));
		if (before.end_ns)
			detector_take(&detector, value - last, &before, &now);
		before = now;
		last = value;
	}
	detector_break(&detector);
	outcome.peak = detector_peak(&detector);
	outcome.resolution = detector.resolution;
	return outcome;
}

#define check(condition, it)                                                                \
	do {                                                                                \
		if (!(condition))                                                           \
			fail_msg("%s: load %g, burst %g, refresh %g, jitter %g: %u found, " \
				 "length off %g, start off %g, level %g, peak %g",          \
				 #condition, (it).scene->load, (it).scene->burst,           \
				 (it).scene->refresh, (it).scene->jitter, (it).count,       \
				 (it).worst_length, (it).worst_start, (it).least_level,     \
				 (it).peak);                                                \
	} while (0)

#define for_each_of(name, ...)                                                       \
	for (const double *name = (const double[]){ __VA_ARGS__, NAN }; /* NOLINT */ \
	     !isnan(*(name)); (name)++)

static void steady_load_has_no_burst_and_no_false_peak(void **state)
{
	unsigned int seed = 0;

	/* clang-format off */
	for_each_of(load, 0.001, 0.1, 0.3, 0.4, 0.45, 0.49, 0.5, 0.55, 0.8, 1)
	for_each_of(refresh, 0, 10 * US, 51 * US, 70 * US, 99 * US, 100 * US, 101 * US,
		    130 * US, 199 * US, MS, 50 * MS)
	for_each_of(jitter, 0, 20 * US, 90 * US, 400 * US)
	for_each_of(miss_chance, 0, 0.3) {
		/* clang-format on */
		const struct scene scene = { .load = *load,
					     .refresh = *refresh,
					     .jitter = *jitter,
					     .miss_chance = *miss_chance,
					     .length = 300 * MS };
		const struct outcome it = play(&scene, seed++);

		check(it.count == 0, it);
		check(it.peak <= *load * 1.01, it);
		check(it.peak >= *load * 0.7, it);
	}
}

static void short_bursts_are_found_within_one_interval(void **state)
{
	unsigned int seed = 0;

	/* clang-format off */
	for_each_of(load, 0, 0.01, 0.1, 0.25)
	for_each_of(burst, 300 * US, 450 * US, 2 * MS)
	for_each_of(refresh, 0, 10 * US, 30 * US)
	for_each_of(jitter, 0, 10 * US, 25 * US) {
		/* clang-format on */
		const struct scene scene = {
			*load, *burst, 10 * MS, 1, *refresh, *jitter, .length = 1000 * MS
		};
		const struct outcome it = play(&scene, seed++);

		check(it.count == 100, it);
		check(it.worst_length <= INTERVAL, it);
		check(it.worst_start <= INTERVAL, it);
		check(it.least_level >= (*refresh || *jitter ? 0.7 : 0.98), it);
		check(it.peak <= 1.001, it);
	}
}

static void long_bursts_are_found_within_a_slow_refresh(void **state)
{
	unsigned int seed = 0;

	/* clang-format off */
	for_each_of(load, 0, 0.1)
	for_each_of(refresh, 70 * US, 99 * US, 130 * US, MS)
	for_each_of(jitter, 0, 25 * US) {
		/* clang-format on */
		const struct scene scene = {
			*load, 5 * MS, 20 * MS, 1, *refresh, *jitter, .length = 1000 * MS
		};
		const struct outcome it = play(&scene, seed++);

		check(it.count == 50, it);
		check(it.worst_length <= *refresh + INTERVAL, it);
		check(it.least_level >= 0.9, it);
	}
}

static void a_burst_below_line_rate_keeps_its_level_and_length(void **state)
{
	const struct scene scene = { 0.1, 750 * US, 10 * MS, 0.7, .length = 1000 * MS };
	const struct outcome it = play(&scene, 1);

	check(it.count == 100 && it.worst_length < 10 * US && it.worst_start < 10 * US, it);
	check(it.least_level > 0.68 && it.peak < 0.72, it);
}

static void a_rise_below_the_threshold_is_a_peak_but_no_burst(void **state)
{
	const struct scene scene = { 0.05, 3 * MS, 10 * MS, 0.4, .length = 100 * MS };
	const struct outcome it = play(&scene, 1);
	const struct outcome lone =
		play(&(struct scene){ 0.05, 3 * MS, 1000 * MS, 0.4, .length = 1000 * MS }, 1);

	check(it.count == 0 && it.peak > 0.37 && it.peak <= 0.4, it);
	check(lone.count == 0 && lone.peak > 0.37 && lone.peak <= 0.4, lone);
}

static void the_refresh_period_is_measured(void **state)
{
	for_each_of(refresh, 0, 250 * US, MS, 10 * MS)
	{
		const struct scene scene = {
			.load = 0.1, .refresh = *refresh, .jitter = 20 * US, .length = 500 * MS
		};

		assert_float_equal(play(&scene, 1).resolution / fmax(*refresh, INTERVAL), 1, 0.02);
	}
}

/* Each letter is an interval: # is full, . is idle, and | breaks the series. */
static unsigned int count_in(const char *pattern)
{
	struct outcome outcome = { &(struct scene){ .period = 1 } };
	struct span before = { (uint64_t)START, (uint64_t)(START + US) };
	struct detector detector;

	detector_init(&detector, ACTIVITY_XMIT, 0.5, (struct episode_sink){ take, &outcome });
	for (; *pattern; pattern++) {
		const struct span now = { before.start_ns + (uint64_t)INTERVAL,
					  before.end_ns + (uint64_t)INTERVAL };

		if (*pattern == '|')
			detector_break(&detector);
		else
			detector_take(&detector, *pattern == '#' ? INTERVAL : 0, &before, &now);
		before = now;
	}
	detector_break(&detector);
	return outcome.count;
}

static void both_ends_must_be_seen(void **state)
{
	assert_int_equal(count_in("......####......"), 1);
	assert_int_equal(count_in("......####.####......"), 1);
	assert_int_equal(count_in("......####......#......"), 2);
	assert_int_equal(count_in("####......"), 0);
	assert_int_equal(count_in("......####"), 0);
	assert_int_equal(count_in("......####|####......"), 0);
	assert_int_equal(count_in("......####|......####......"), 1);
}

/* Steady @load, refreshed every @period but for one time in five, up to @late periods late. */
static struct outcome play_late(double load, double period, double late, unsigned int seed)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(seed);
	struct outcome outcome = { &(struct scene){ .load = load, .refresh = period } };
	double shown = START, refreshed = START, due = START + period;
	struct detector detector;

	detector_init(&detector, ACTIVITY_XMIT, 0.5, (struct episode_sink){ take, &outcome });
	for (uint64_t time = (uint64_t)START; time < (uint64_t)(2 * START);
	     time += (uint64_t)INTERVAL) {
		const uint64_t before = time - (uint64_t)INTERVAL;

		while (due <= (double)time) {
			refreshed = due;
			due += period;
			if (g_rand_double(random) < 0.2)
				due += period * late * g_rand_double(random);
		}
		detector_take(&detector, load * (refreshed - shown),
			      &(struct span){ before, before + 1 },
			      &(struct span){ time, time + 1 });
		shown = refreshed;
	}
	outcome.peak = detector_peak(&detector);
	outcome.scene = nullptr;
	return outcome;
}

static void a_late_refresh_is_no_burst_and_no_peak(void **state)
{
	unsigned int seed = 0;

	/* clang-format off */
	for_each_of(load, 0.1, 0.3, 0.4, 0.6, 1)
	for_each_of(period, 30 * US, 100 * US, 250 * US, MS, 10 * MS)
	for_each_of(late, 0.3, 1, 3, 10) {
		/* clang-format on */
		const struct outcome it = play_late(*load, *period, *late, seed++);

		if (it.count || it.peak > *load * 1.001 || it.peak < *load * 0.9)
			fail_msg("load %g, period %g, late %g: %u bursts, peak %g", *load, *period,
				 *late, it.count, it.peak);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(steady_load_has_no_burst_and_no_false_peak),
		cmocka_unit_test(short_bursts_are_found_within_one_interval),
		cmocka_unit_test(long_bursts_are_found_within_a_slow_refresh),
		cmocka_unit_test(a_burst_below_line_rate_keeps_its_level_and_length),
		cmocka_unit_test(a_rise_below_the_threshold_is_a_peak_but_no_burst),
		cmocka_unit_test(the_refresh_period_is_measured),
		cmocka_unit_test(a_late_refresh_is_no_burst_and_no_peak),
		cmocka_unit_test(both_ends_must_be_seen),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
