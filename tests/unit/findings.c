// SPDX-License-Identifier: GPL-2.0-only
/* What is said of a port over hours, and what is kept of it. */

#include <errno.h>
#include <glib.h>
#include <setjmp.h>
#include <stdint.h>

#include <cmocka.h>

#include "analysis/watch.h"
#include "model/digest.h"
#include "model/units.h"

static struct port port;
static struct digest digest;
static struct watch watch;

static void keep(void *, const struct finding *finding)
{
	digest_add(&digest, finding);
}

static int begin(void **)
{
	static const struct finding_sink sink = { keep };

	port = (struct port){ "a/1" };
	digest = (struct digest){};
	watch = (struct watch){ &port, &sink };
	return 0;
}

static void sample_at(uint64_t minute, int error)
{
	watch_sample(&watch, &(struct sample){ .time_ns = minute * NS_PER_MIN, .error = error },
		     &(struct delta){});
}

static void each_spell_of_refusals_is_told_of_once(void **)
{
	for (uint64_t minute = 1; minute < 100; minute++)
		sample_at(minute, minute < 30 || minute > 60 ? EIO : 0);
	assert_int_equal(digest.entries[0].count, 2);
}

static void an_outage_ends_when_the_adapter_is_back_and_active(void **)
{
	watch_event(&watch, &(struct event){ NS_PER_MIN, EVENT_PORT_DOWN });
	watch_event(&watch, &(struct event){ NS_PER_MIN, EVENT_REMOVED });
	/* A straggler, while the port is still described as it was. */
	port.state = PORT_ACTIVE;
	sample_at(2, 0);
	port.state = PORT_INIT;
	watch_event(&watch, &(struct event){ 3 * NS_PER_MIN, EVENT_ADDED });
	sample_at(3, 0);
	port.state = PORT_ACTIVE;
	sample_at(4, 0);
	watch_finish(&watch);
	assert_int_equal(digest.entries[0].count, 1);
	assert_string_equal(digest.entries[0].message, "the link was down for 3 min");
}

static void a_milder_finding_does_not_replace_a_graver_one(void **)
{
	keep(nullptr, &(struct finding){ "kind", SEVERITY_WARNING, 1, "a/1", "many", "advice" });
	keep(nullptr, &(struct finding){ "kind", SEVERITY_INFO, 2, "a/1", "one", "advice" });
	assert_int_equal(digest.count, 2);
	assert_string_equal(digest.entries[0].message, "many");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(each_spell_of_refusals_is_told_of_once, begin),
		cmocka_unit_test_setup(an_outage_ends_when_the_adapter_is_back_and_active, begin),
		cmocka_unit_test_setup(a_milder_finding_does_not_replace_a_graver_one, begin),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
