// SPDX-License-Identifier: GPL-2.0-only
/* Histograms against exact figures, on seeded random values. */

#include <glib.h>
#include <setjmp.h>
#include <stddef.h>
#include <cmocka.h>

#include "ibscope.h"
#include "model/histogram.h"

#define VALUES 1000

static int compare(const void *a, const void *b)
{
	return (*(const uint64_t *)a > *(const uint64_t *)b) -
	       (*(const uint64_t *)a < *(const uint64_t *)b);
}

static void buckets_tile_the_whole_range(void **state)
{
	for (uint32_t bucket = 0; bucket < ibscope_bucket(UINT64_MAX); bucket++) {
		assert_int_equal(ibscope_bucket(histogram_bucket_start(bucket)), bucket);
		assert_int_equal(ibscope_bucket(histogram_bucket_start(bucket + 1) - 1), bucket);
	}
}

/* The model is the sorted values. A percentile may be off by a 64th. */
static void assert_describes(const struct histogram *histogram, uint64_t *values, size_t count)
{
	uint64_t sum = 0, binned = 0;

	qsort(values, count, sizeof(values[0]), compare);
	for (size_t i = 0; i < count; i++)
		sum += values[i];
	for (uint32_t i = 0; i < histogram->bin_count; i++) {
		assert_true(!i || histogram->bins[i - 1].bucket < histogram->bins[i].bucket);
		binned += histogram->bins[i].count;
	}
	assert_int_equal(binned, count);
	assert_int_equal(histogram->count, count);
	assert_int_equal(histogram->sum, sum);
	assert_int_equal(histogram->min, values[0]);
	assert_int_equal(histogram->max, values[count - 1]);
	for (size_t percent = 1; percent <= 100; percent++) {
		const uint64_t exact = values[(count * percent + 99) / 100 - 1];
		const uint64_t given = histogram_percentile(histogram, (double)percent);

		assert_in_range(MAX(exact, given) - MIN(exact, given), 0, exact / 64);
		assert_in_range(given, values[0], values[count - 1]);
	}
}

/* From one value to many, over a narrow range or a wide one, and below 2 to the @bits. */
static size_t draw(GRand *random, uint64_t *values, int bits)
{
	const size_t count = 1 + (g_rand_int(random) % VALUES >> g_rand_int_range(random, 0, 8));
	const int low = g_rand_int_range(random, 64 - bits, 64);
	const int high = g_rand_int_range(random, low, 64);

	for (size_t i = 0; i < count; i++)
		values[i] = ((uint64_t)g_rand_int(random) << 32 | g_rand_int(random)) >>
			    g_rand_int_range(random, low, high + 1);
	return count;
}

static void merged_parts_describe_values_of_any_size(void **state)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	for (int round = 0; round < 2000; round++) {
		struct histogram parts[4] = {}, all = {};
		uint64_t values[VALUES];
		const size_t count = draw(random, values, 64);

		for (size_t i = 0; i < count; i++)
			histogram_add(&parts[g_rand_int(random) % G_N_ELEMENTS(parts)], values[i]);
		for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
			histogram_merge(&all, &parts[i]);
			histogram_clear(&parts[i]);
		}
		assert_describes(&all, values, count);
		histogram_clear(&all);
	}
}

/* The module gives a count and a sum for each bucket, and the extremes apart. */
static void the_modules_tallies_describe_their_values(void **state)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(2);

	for (int round = 0; round < 2000; round++) {
		struct histogram histogram = {};
		uint64_t values[VALUES];
		const size_t count = draw(random, values, 50);

		qsort(values, count, sizeof(values[0]), compare);
		for (size_t i = 0; i < count;) {
			const uint32_t bucket = ibscope_bucket(values[i]);
			uint64_t tallied = 0, sum = 0;

			for (; i < count && ibscope_bucket(values[i]) == bucket; tallied++)
				sum += values[i++];
			histogram_add_bucket(&histogram, bucket, tallied, sum);
		}
		histogram_widen(&histogram, values[0], values[count - 1]);
		assert_describes(&histogram, values, count);
		histogram_clear(&histogram);
	}
}

static void one_slow_value_in_a_hundred_is_the_maximum_alone(void **state)
{
	struct histogram histogram = {};

	histogram_add_bucket(&histogram, ibscope_bucket(90000), 99, 99 * 90000);
	histogram_add(&histogram, 42000000);
	assert_in_range(histogram_percentile(&histogram, 99), 90000, 91500);
	assert_int_equal(histogram.max, 42000000);
	histogram_clear(&histogram);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(buckets_tile_the_whole_range),
		cmocka_unit_test(merged_parts_describe_values_of_any_size),
		cmocka_unit_test(the_modules_tallies_describe_their_values),
		cmocka_unit_test(one_slow_value_in_a_hundred_is_the_maximum_alone),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
