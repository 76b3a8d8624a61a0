// SPDX-License-Identifier: GPL-2.0-only
/* The module's news of a rename, which may be read at any time, even amid a request. */

#include <errno.h>
#include <glib.h>
#include <setjmp.h>
#include <stdint.h>

#include <cmocka.h>

#include "fake_module.h"
#include "fake_sysfs.h"
#include "model/units.h"
#include "source/follow.h"

static const struct schedule schedule = { .interval_ns = NS_PER_MIN, .budget = 100 };
static struct live *live;
/* The events that the sink got, and what became of each request to sample. */
static GString *story;

static void take(void *, const struct record *record)
{
	if (record->type == RECORD_EVENT)
		g_string_append_printf(story, "%u %s;", record->port_index,
				       event_name(record->event->type));
}

static int fake_answer(struct nlmsghdr *request)
{
	const struct nlattr *device = nlmsg_find_attr(request, GENL_HDRLEN, IBSCOPE_A_DEVICE);
	g_autofree char *path = nullptr;
	bool exists;

	if (!device)
		return 0;
	path = g_build_filename(fake_sysfs, "class/infiniband", nla_data(device), nullptr);
	exists = g_file_test(path, G_FILE_TEST_EXISTS);
	g_string_append_printf(story, "%s %s;", (const char *)nla_data(device),
			       exists ? "started" : "refused");
	return exists ? 0 : ENODEV;
}

static void queue_rename(uint32_t index)
{
	const struct ibscope_event event = { .type = IBSCOPE_EVENT_RENAMED };
	struct nl_msg *message = nlmsg_alloc();

	nla_put_u32(message, IBSCOPE_A_ID, index);
	nla_put(message, IBSCOPE_A_EVENT, sizeof(event), &event);
	fake_notify(nlmsg_data(nlmsg_hdr(message)), nlmsg_datalen(nlmsg_hdr(message)));
	nlmsg_free(message);
}

/* Port 0 is on device a, and port 1 on b. */
static int start(void **)
{
	fake_make("fake_port a 1; fake_port b 2");
	story = g_string_new(nullptr);
	live = live_open(&(struct live_request){ fake_sysfs, .schedule = schedule },
			 &(struct sink){ take }, nullptr);
	assert_non_null(live);
	live->module = module_open(follow_notification, live, nullptr);
	for_each_stream(live, stream)
		stream->port.source = SOURCE_MODULE;
	assert_true(live_start(live, nullptr));
	/* It would find the changes by itself. */
	g_clear_handle_id(&live->patrol, g_source_remove);
	g_string_truncate(story, 0);
	return 0;
}

static int stop(void **)
{
	live_close(live);
	g_string_free(story, true);
	fake_remove();
	return fake_disconnect();
}

/* Whoever makes the request may hold a pointer to any device. */
static void no_device_is_freed_amid_a_request(void **)
{
	fake_run("mv $devices/a $devices/c; mv $devices/b gone");
	queue_rename(0);
	module_timing_stop(live->module);
	assert_int_equal(live->inventory.devices->len, 2);
	g_main_context_iteration(nullptr, false);
	assert_int_equal(live->inventory.devices->len, 1);
	assert_string_equal(story->str, "0 renamed;1 removed;");
}

static void a_new_schedule_goes_by_the_new_name(void **)
{
	fake_run("mv $devices/b $devices/c");
	queue_rename(1);
	live_reschedule(live, &schedule);
	assert_string_equal(story->str, "a started;1 renamed;c started;");
}

static void a_port_that_was_asked_for_by_its_old_name_is_started_again(void **)
{
	fake_run("mv $devices/a $devices/c");
	queue_rename(0);
	live_reschedule(live, &schedule);
	assert_string_equal(story->str, "a refused;0 renamed;c started;b started;");
	assert_int_equal(live_port_state(live, 0), LIVE_READING);
}

static void so_is_its_trial_of_the_firmwares_counters(void **)
{
	struct stream *stream = live->streams->pdata[0];

	stream->trial.state = TRIAL_DUE;
	a_port_that_was_asked_for_by_its_old_name_is_started_again(nullptr);
	assert_int_equal(stream->trial.state, TRIAL_RUNNING);
}

static void a_run_that_stops_tells_of_it_and_starts_nothing(void **)
{
	fake_run("mv $devices/b $devices/c");
	live_reschedule(live, &schedule);
	queue_rename(1);
	live_stop(live);
	assert_string_equal(story->str, "a started;b refused;1 renamed;");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, start, stop)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(no_device_is_freed_amid_a_request),
		TEST(a_new_schedule_goes_by_the_new_name),
		TEST(a_port_that_was_asked_for_by_its_old_name_is_started_again),
		TEST(so_is_its_trial_of_the_firmwares_counters),
		TEST(a_run_that_stops_tells_of_it_and_starts_nothing),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
