// SPDX-License-Identifier: GPL-2.0-only
/* A poller of two ports, in a crowd so large that its next turn is an hour away. */

#include <fcntl.h>
#include <glib.h>
#include <setjmp.h>
#include <stdint.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cmocka.h>

#include "fake_sysfs.h"
#include "model/units.h"
#include "source/poller.h"

#define PATIENCE_MS 30000

enum { AGENT, POLLER };

static int ends[2];
static GThread *thread;

static void *poll_device(void *)
{
	const int root = sysfs_open_folder(AT_FDCWD, "%s", fake_sysfs);
	const struct sysfs_device device = { root, sysfs_open_folder(root, "class/infiniband/a") };
	struct turns *turns = turns_new(1);

	turns_take(turns, clock_now_ns() + 60 * NS_PER_MIN, 0);
	poller_run(ends[POLLER], &device, "a", turns);
	return nullptr;
}

static void order(int type, uint32_t number, uint64_t count)
{
	const struct poller_order order = {
		type, number, number, { NS_PER_US, .count = count, .budget = 100 }, { COUNTERS_ALL }
	};

	assert_int_equal(send(ends[AGENT], &order, sizeof(order), 0), sizeof(order));
}

static bool has_report(int wait_ms)
{
	return g_poll(&(GPollFD){ ends[AGENT], G_IO_IN }, 1, wait_ms) > 0;
}

/* Returns the number of its port. */
static uint32_t take_report(enum record_type type)
{
	static struct poller_report report;

	assert_true(has_report(PATIENCE_MS));
	assert_true(recv(ends[AGENT], &report, sizeof(report), 0) > 0);
	assert_int_equal(report.type, type);
	return report.index;
}

static int prepare(void **)
{
	fake_make("fake_port a; cp -r $devices/a/ports/{1,2}");
	assert_int_equal(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends), 0);
	order(ORDER_DESCRIBE, 1, 0);
	order(ORDER_DESCRIBE, 2, 0);
	return 0;
}

/* It obeys all orders so far before it takes a sample. */
static void start(void)
{
	thread = g_thread_new(nullptr, poll_device, nullptr);
	assert_int_equal(take_report(RECORD_PORT), 1);
	assert_int_equal(take_report(RECORD_PORT), 2);
}

static int stop(void **)
{
	close(ends[AGENT]);
	g_thread_join(thread);
	close(ends[POLLER]);
	fake_remove();
	return 0;
}

static void each_ports_closing_sample_waits_for_no_turn(void **)
{
	order(ORDER_SAMPLE, 1, 1);
	order(ORDER_SAMPLE, 2, 1);
	start();
	assert_int_equal(take_report(RECORD_SAMPLE), 1);
	assert_int_equal(take_report(RECORD_SAMPLE), 2);
}

static void a_first_sample_passes_a_port_that_waits_for_its_turn(void **)
{
	order(ORDER_SAMPLE, 1, 0);
	start();
	assert_int_equal(take_report(RECORD_SAMPLE), 1);
	assert_false(has_report(20));
	order(ORDER_SAMPLE, 2, 0);
	assert_int_equal(take_report(RECORD_SAMPLE), 2);
	assert_false(has_report(20));
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, prepare, stop)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(each_ports_closing_sample_waits_for_no_turn),
		TEST(a_first_sample_passes_a_port_that_waits_for_its_turn),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
