// SPDX-License-Identifier: GPL-2.0-only
/* The inside of a reader's thread: describes and polls one device's ports. */

#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include "ibscope_pacing.h"
#include "model/units.h"
#include "source/ethtool.h"
#include "source/files.h"
#include "source/poller.h"

/* No events come through sysfs, so the state is looked at this often. */
#define STATE_CHECK_NS NS_PER_S

struct polled_port {
	struct port port;
	uint32_t index;
	/* The sample that an order asks for at once waits for no turn. */
	bool is_awaited;
	struct counter_files *files;
	struct schedule schedule;
	struct loss loss;
	uint64_t deadline_ns, state_check_ns;
};

struct poller {
	int socket;
	const struct sysfs_device *device;
	const char *name;
	GPtrArray *ports;
	struct turns *turns;
	/* When the device may be read again, and when the CPUs may be used again. */
	uint64_t rest_until_ns, turn_ns;
	uint64_t paid_cpu_ns;
	__u64 next_pardon_ns;
	struct poller_report report;
};

static void port_free(void *data)
{
	struct polled_port *polled = data;

	g_clear_pointer(&polled->files, counter_files_close);
	g_free(polled);
}

static struct polled_port *port_for(struct poller *poller, uint32_t number)
{
	struct polled_port *polled;

	for (guint i = 0; i < poller->ports->len; i++) {
		polled = poller->ports->pdata[i];
		if (polled->port.number == number)
			return polled;
	}
	polled = g_new0(struct polled_port, 1);
	polled->port.number = number;
	g_ptr_array_add(poller->ports, polled);
	return polled;
}

static void describe(struct poller *poller, struct polled_port *polled)
{
	struct poller_report *report = &poller->report;
	const uint32_t number = polled->port.number;

	memset(report, 0, offsetof(struct poller_report, port.hw_names));
	report->type = RECORD_PORT;
	report->index = number;
	port_set_name(&report->port, poller->name, number);
	sysfs_describe(poller->device, &report->port);
	/* Samples that are under way go by the list of counters as it first was. */
	if (*polled->port.name) {
		report->port.hw_count = polled->port.hw_count;
		memcpy(report->port.hw_names, polled->port.hw_names,
		       polled->port.hw_count * (size_t)NAME_SIZE);
	} else {
		ethtool_add_names(poller->device, &report->port);
	}
	memcpy(&polled->port, &report->port, port_size(&report->port));
	send(poller->socket, report,
	     offsetof(struct poller_report, port) + port_size(&report->port), MSG_NOSIGNAL);
}

/* Since the last call. */
static uint64_t used_cpu_ns(struct poller *poller)
{
	const uint64_t before_ns = poller->paid_cpu_ns;

	poller->paid_cpu_ns = clock_thread_cpu_ns();
	return poller->paid_cpu_ns - before_ns;
}

static void obey(struct poller *poller, const struct poller_order *order)
{
	struct polled_port *polled = port_for(poller, order->number);

	if (order->type == ORDER_DESCRIBE) {
		describe(poller, polled);
		return;
	}
	if (!polled->files)
		polled->files =
			counter_files_open(poller->device, &polled->port, &order->selection);
	/* Getting ready is free. */
	used_cpu_ns(poller);
	polled->is_awaited = true;
	polled->index = order->index;
	polled->schedule = order->schedule;
	polled->deadline_ns = clock_now_ns();
	polled->state_check_ns = polled->deadline_ns + STATE_CHECK_NS;
}

static void skip_missed(const struct poller *poller, struct polled_port *polled, uint64_t now)
{
	const uint64_t interval = polled->schedule.interval_ns;
	const uint64_t missed = (now - polled->deadline_ns) / interval;

	if (poller->rest_until_ns > polled->deadline_ns)
		polled->loss.throttled += (poller->rest_until_ns - polled->deadline_ns) / interval;
	polled->loss.missed += missed;
	polled->deadline_ns += (missed + 1) * interval;
}

static void take_sample(struct poller *poller, struct polled_port *polled, uint64_t now)
{
	struct poller_report *report = &poller->report;
	const uint32_t budget = polled->schedule.budget;
	struct sample *sample = &report->sample;
	uint64_t end_ns, busy_ns;

	if (now >= polled->state_check_ns) {
		polled->state_check_ns = now + STATE_CHECK_NS;
		if (sysfs_port_state(poller->device, polled->port.number) != polled->port.state)
			describe(poller, polled);
	}
	skip_missed(poller, polled, now);
	counter_files_read(polled->files, sample);
	end_ns = sample_span(sample).end_ns;
	busy_ns = ibscope_read_charge(sample->time_ns, end_ns, &poller->next_pardon_ns);
	poller->rest_until_ns = end_ns + ibscope_rest_ns(busy_ns, budget);

	report->type = RECORD_SAMPLE;
	report->index = polled->index;
	report->loss = polled->loss;
	report->loss.budget = budget;
	if (send(poller->socket, report,
		 offsetof(struct poller_report, sample) + sample_size(sample),
		 MSG_NOSIGNAL | (polled->schedule.count == 1 ? 0 : MSG_DONTWAIT)) < 0)
		polled->loss.lost++;
	else
		polled->loss = (struct loss){};
	polled->is_awaited = false;
	poller->turn_ns = turns_take(poller->turns, now, used_cpu_ns(poller));
	if (polled->schedule.count == 1)
		polled->deadline_ns = 0;
	if (polled->schedule.count)
		polled->schedule.count--;
}

static bool goes_before(const struct polled_port *a, const struct polled_port *b)
{
	return a->is_awaited != b->is_awaited ? a->is_awaited : a->deadline_ns < b->deadline_ns;
}

static struct polled_port *earliest(const struct poller *poller)
{
	struct polled_port *first = nullptr;

	for (guint i = 0; i < poller->ports->len; i++) {
		struct polled_port *polled = poller->ports->pdata[i];

		if (polled->deadline_ns && (!first || goes_before(polled, first)))
			first = polled;
	}
	return first;
}

static uint64_t wake_time_ns(const struct poller *poller, const struct polled_port *polled)
{
	const uint64_t due_ns = MAX(polled->deadline_ns, poller->rest_until_ns);

	return polled->is_awaited ? due_ns : MAX(due_ns, poller->turn_ns);
}

/* Returns when the agent closes its end of @socket. */
void poller_run(int socket, const struct sysfs_device *device, const char *name,
		struct turns *turns)
{
	struct poller *poller = g_new0(struct poller, 1);
	struct poller_order order;

	poller->socket = socket;
	poller->device = device;
	poller->name = name;
	poller->turns = turns;
	poller->ports = g_ptr_array_new_with_free_func(port_free);
	prctl(PR_SET_TIMERSLACK, 1);
	for (;;) {
		struct polled_port *first = earliest(poller);
		const uint64_t wake_ns = first ? wake_time_ns(poller, first) : 0;
		const uint64_t now = clock_now_ns();
		const uint64_t wait_ns = wake_ns > now ? wake_ns - now : 0;
		const struct timespec wait = { (time_t)(wait_ns / NS_PER_S),
					       (long)(wait_ns % NS_PER_S) };
		const int ready = ppoll(&(struct pollfd){ socket, POLLIN, 0 }, 1,
					first ? &wait : nullptr, nullptr);

		if (ready > 0 && recv(socket, &order, sizeof(order), 0) != sizeof(order))
			break;
		if (ready > 0)
			obey(poller, &order);
		else if (!ready && first)
			take_sample(poller, first, clock_now_ns());
	}
	g_ptr_array_unref(poller->ports);
	g_free(poller);
}
