// SPDX-License-Identifier: GPL-2.0-only
/* What must survive when much is made into little. */

#include <glib.h>
#include <math.h>
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>

#include <cmocka.h>

#include "analysis/thinner.h"
#include "model/digest.h"
#include "model/timeline.h"

static void a_timeline_keeps_totals_peaks_and_gaps(void **state)
{
	struct timeline timeline;
	struct series *sums, *peaks;

	timeline_init(&timeline, 1000, 1, 8);
	sums = timeline_add(&timeline, BLEND_SUM);
	peaks = timeline_add(&timeline, BLEND_MAX);
	for (uint64_t time = 1000; time < 1512; time++) {
		timeline_put(&timeline, sums, (struct span){ time, time + 1 }, 1);
		timeline_put(&timeline, peaks, (struct span){ time, time }, time == 1130 ? 9 : 1);
	}
	timeline_put(&timeline, sums, (struct span){ 1864, 1928 }, 10);
	assert_int_equal(timeline.cell_ns, 128);
	assert_int_equal(timeline.used, 8);
	assert_true(sums->cells[0] == 128 && sums->cells[3] == 128 && isnan(sums->cells[4]));
	assert_true(sums->cells[6] == 5 && sums->cells[7] == 5);
	assert_true(peaks->cells[0] == 1 && peaks->cells[1] == 9 && peaks->cells[2] == 1);
	timeline_put(&timeline, sums, (struct span){ 0, UINT64_MAX }, 1);
	assert_true(peaks->cells[0] == 9);
	timeline_clear(&timeline);
}

static void describe(void *text, const struct record *record)
{
	if (record->type == RECORD_SAMPLE)
		g_string_append_printf(text, "%d ", (int)record->sample->time_ns);
	else
		g_string_append_printf(text, "(missed %d, lost %d) ", (int)record->loss->missed,
				       (int)record->loss->lost);
}

/* A sample every 10 ns from 100 to 450 is thinned to every 100 ns. */
static void assert_thinned(uint64_t reset_ns, struct span hole, const char *expected)
{
	g_autoptr(GString) text = g_string_new(nullptr);
	struct thinner thinner = { { describe, text }, 0, 10, 100 };
	struct sample sample = { .present = 1 };

	for (sample.time_ns = 100; sample.time_ns <= 450; sample.time_ns += 10) {
		sample.value[0] = sample.time_ns == reset_ns ? 0 : sample.value[0] + 1;
		if (sample.time_ns >= hole.start_ns && sample.time_ns < hole.end_ns)
			thinner_loss(&thinner, &(struct loss){ .lost = 1 });
		else
			thinner_sample(&thinner, &sample);
	}
	thinner_flush(&thinner);
	assert_string_equal(text->str, expected);
}

static void thinned_samples_keep_the_end_resets_and_losses(void **state)
{
	assert_thinned(0, (struct span){}, "100 200 300 400 450 ");
	assert_thinned(230, (struct span){}, "100 200 220 230 300 400 450 ");
	assert_thinned(0, (struct span){ 120, 150 }, "100 200 300 400 450 ");
	assert_thinned(0, (struct span){ 150, 330 }, "100 (missed 0, lost 1) 330 400 450 ");
}

static void a_full_digest_keeps_the_gravest(void **state)
{
	g_autofree struct digest *digest = g_new0(struct digest, 1);
	struct finding finding = { "kind", SEVERITY_ERROR, 1, "first", "old", "advice" };
	char subject[16];

	digest_add(digest, &finding);
	finding.message = "new";
	digest_add(digest, &finding);
	for (int i = 0; i < DIGEST_MAX + 9; i++) {
		snprintf(subject, sizeof(subject), "%d", i);
		digest_add(digest, &(struct finding){ "kind", SEVERITY_INFO, 2 + (uint64_t)i,
						      subject, "message", "advice" });
	}
	assert_int_equal(digest->dropped, 10);
	assert_string_equal(digest->entries[0].message, "new");
	assert_int_equal(digest->entries[0].count, 2);
	assert_string_equal(digest->entries[1].subject, subject);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_timeline_keeps_totals_peaks_and_gaps),
		cmocka_unit_test(thinned_samples_keep_the_end_resets_and_losses),
		cmocka_unit_test(a_full_digest_keeps_the_gravest),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
