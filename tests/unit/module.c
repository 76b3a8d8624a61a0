// SPDX-License-Identifier: GPL-2.0-only
/* The connection to the module when samples never let up. A socket pair stands for netlink. */

#include <errno.h>
#include <glib.h>
#include <setjmp.h>
#include <stdint.h>

#include <cmocka.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>

#include "model/record.h"
#include "source/module.h"

#define FAMILY 40
/* Four times what the agent's queue can hold. */
#define FLOOD ((256 << 20) / IBSCOPE_MESSAGE_MAX)

enum { AGENT, KERNEL };

static int ends[2];
static struct module *module;
static bool drops_answers;
static int refusal;
/* Each notification that is heard brings on another, so many more times. */
static unsigned int flood;

static void notify(void)
{
	static const struct {
		struct nlmsghdr header;
		struct genlmsghdr message;
		uint8_t attributes[IBSCOPE_MESSAGE_MAX];
	} samples = { { sizeof(samples), FAMILY }, { IBSCOPE_CMD_SAMPLE_NTF } };

	assert_int_equal(send(ends[KERNEL], &samples, sizeof(samples), 0), sizeof(samples));
}

static void hear(void *, enum ibscope_command command, const void *, size_t)
{
	assert_int_equal(command, IBSCOPE_CMD_SAMPLE_NTF);
	if (flood) {
		flood--;
		notify();
	}
}

int genl_connect(struct nl_sock *)
{
	return socketpair(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0, ends);
}

int genl_ctrl_resolve(struct nl_sock *, const char *)
{
	return FAMILY;
}

int nl_socket_get_fd(const struct nl_sock *)
{
	return ends[AGENT];
}

int nl_send_auto(struct nl_sock *, struct nl_msg *request)
{
	static uint32_t sequence;
	const struct {
		struct nlmsghdr header;
		struct nlmsgerr body;
	} ack = { { sizeof(ack), NLMSG_ERROR, .nlmsg_seq = ++sequence }, { -refusal } };

	nlmsg_hdr(request)->nlmsg_seq = sequence;
	return drops_answers ? 0 : (int)send(ends[KERNEL], &ack, sizeof(ack), 0);
}

static int open_module(void **)
{
	drops_answers = false;
	refusal = 0;
	flood = 0;
	module = module_open(hear, nullptr, nullptr);
	return !module;
}

static int close_module(void **)
{
	module_close(module);
	return close(ends[AGENT]) || close(ends[KERNEL]);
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
	refusal = ENODEV;
	assert_false(module_timing_start(module, 1, 1, &error));
	assert_non_null(strstr(error->message, g_strerror(ENODEV)));
	assert_true(flood > FLOOD * 9 / 10);
}

static void a_request_whose_answer_was_dropped_ends(void **)
{
	start_flood();
	drops_answers = true;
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
