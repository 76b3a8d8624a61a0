// SPDX-License-Identifier: GPL-2.0-only
/* The connection to the module when samples never let up. */

#include <errno.h>
#include <glib.h>
#include <setjmp.h>
#include <stdint.h>

#include <cmocka.h>

#include "fake_module.h"
#include "model/record.h"
#include "source/module.h"

/* Four times what the agent's queue can hold. */
#define FLOOD ((256 << 20) / IBSCOPE_MESSAGE_MAX)

static struct module *module;
static int answer;
/* Each notification that is heard brings on another, so many more times. */
static unsigned int flood;

static void notify(void)
{
	static const uint8_t samples[IBSCOPE_MESSAGE_MAX];

	fake_notify(samples, sizeof(samples));
}

static void hear(void *, enum ibscope_command command, const void *, size_t)
{
	assert_int_equal(command, IBSCOPE_CMD_SAMPLE_NTF);
	if (flood) {
		flood--;
		notify();
	}
}

static int fake_answer(struct nlmsghdr *)
{
	return answer;
}

static int open_module(void **)
{
	answer = 0;
	flood = 0;
	module = module_open(hear, nullptr, nullptr);
	return !module;
}

static int close_module(void **)
{
	module_close(module);
	return fake_disconnect();
}

static void start_flood(void)
{
	flood = FLOOD;
	notify();
}

static void an_answer_is_found_among_samples(void **)
{
	g_autoptr(GError) error = nullptr;

	start_flood();
	answer = ENODEV;
	assert_false(module_timing_start(module, 1, 1, &error));
	assert_non_null(strstr(error->message, g_strerror(ENODEV)));
	assert_true(flood > FLOOD * 9 / 10);
}

static void a_request_whose_answer_was_dropped_ends(void **)
{
	start_flood();
	answer = FAKE_DROPPED;
	module_timing_stop(module);
	assert_in_range(flood, FLOOD / 2, FLOOD - 1);
}

static void a_drain_ends_though_samples_keep_coming(void **)
{
	start_flood();
	module_drain(module);
	assert_in_range(flood, FLOOD / 2, FLOOD - 1);
}

/* Else a port that hangs would be taken for one whose samples have yet to be read. */
static void only_samples_from_before_a_time_keep_it_from_being_heard(void **)
{
	uint64_t due_ns;

	notify();
	due_ns = clock_now_ns();
	assert_false(module_is_heard_until(module, due_ns));
	module_drain(module);
	notify();
	assert_true(module_is_heard_until(module, due_ns));
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, open_module, close_module)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(an_answer_is_found_among_samples),
		TEST(a_request_whose_answer_was_dropped_ends),
		TEST(a_drain_ends_though_samples_keep_coming),
		TEST(only_samples_from_before_a_time_keep_it_from_being_heard),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
