// SPDX-License-Identifier: GPL-2.0-only
/* The module's news of a rename, which may be read at any time, even amid a request. */

#include <linux/netlink.h>
#include <glib.h>
#include <setjmp.h>
#include <stdint.h>

#include <cmocka.h>

#include "fake_sysfs.h"
#include "model/units.h"
#include "source/follow.h"

static const struct schedule schedule = { .interval_ns = NS_PER_MIN, .budget = 100 };
static struct live *live;
static GString *events;

static void take(void *, const struct record *record)
{
	if (record->type == RECORD_EVENT)
		g_string_append_printf(events, "%u %s;", record->port_index,
				       event_name(record->event->type));
}

static void hear_of_rename(void)
{
	const struct {
		struct nlattr id_header;
		uint32_t id;
		struct nlattr event_header;
		uint32_t event[sizeof(struct ibscope_event) / sizeof(uint32_t)];
	} message = {
		{ NLA_HDRLEN + sizeof(message.id), IBSCOPE_A_ID },
		0,
		{ NLA_HDRLEN + sizeof(message.event), IBSCOPE_A_EVENT },
		{ [offsetof(struct ibscope_event, type) / sizeof(uint32_t)] =
			  IBSCOPE_EVENT_RENAMED },
	};

	follow_notification(live, IBSCOPE_CMD_SAMPLE_NTF, &message, sizeof(message));
}

/* Port 0 has been renamed, and port 1 removed. */
static int start(void **)
{
	fake_make("fake_port a 1; fake_port b 2");
	events = g_string_new(nullptr);
	live = live_open(&(struct live_request){ fake_sysfs, .schedule = schedule },
			 &(struct sink){ take }, nullptr);
	assert_non_null(live);
	assert_true(live_start(live, nullptr));
	/* It would find the changes by itself. */
	g_clear_handle_id(&live->patrol, g_source_remove);
	fake_run("mv $devices/a $devices/c; mv $devices/b gone");
	hear_of_rename();
	return 0;
}

static int stop(void **)
{
	live_close(live);
	g_string_free(events, true);
	fake_remove();
	return 0;
}

/* Whoever makes the request may hold a pointer to any device. */
static void no_device_is_freed_before_the_main_loop_has_its_turn(void **)
{
	assert_int_equal(live->inventory.devices->len, 2);
	g_main_context_iteration(nullptr, false);
	assert_int_equal(live->inventory.devices->len, 1);
	assert_string_equal(events->str, "0 renamed;1 removed;");
}

static void a_new_schedule_goes_by_the_new_name(void **)
{
	live_reschedule(live, &schedule);
	assert_string_equal(events->str, "0 renamed;1 removed;");
}

static void a_run_that_stops_still_tells_of_it(void **)
{
	live_stop(live);
	assert_string_equal(events->str, "0 renamed;1 removed;");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, start, stop)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(no_device_is_freed_before_the_main_loop_has_its_turn),
		TEST(a_new_schedule_goes_by_the_new_name),
		TEST(a_run_that_stops_still_tells_of_it),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
