// SPDX-License-Identifier: GPL-2.0-only

#include <glib-unix.h>
#include <sys/timerfd.h>

#include "model/record.h"
#include "model/units.h"
#include "source/prober.h"

/* Waking up takes longer than a fabric's round trip, so the first wait is a busy one. */
#define SPIN_NS (200 * NS_PER_US)
#define SEND_SLOT ENDPOINT_SLOTS

enum { WATCH_TIMER, WATCH_COMPLETIONS, WATCH_EVENTS, WATCH_COUNT };

struct prober {
	struct dial_request request;
	struct prober_hooks hooks;
	struct rdma_event_channel *events;
	struct endpoint endpoint;
	int timer;
	guint watches[WATCH_COUNT];
	/* When the probe in flight was posted; 0 if there is none. */
	uint64_t posted_ns;
	struct probe probe;
};

static void deliver(struct prober *prober)
{
	const struct probe probe = prober->probe;

	prober->posted_ns = 0;
	prober->probe = (struct probe){};
	prober->hooks.take(prober->hooks.context, &probe);
}

[[gnu::format(printf, 2, 3)]]
static void fail(struct prober *prober, const char *format, ...)
{
	g_autofree char *why = nullptr;
	va_list arguments;

	va_start(arguments, format);
	why = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	if (prober->posted_ns)
		deliver(prober);
	prober_stop(prober);
	prober->hooks.fail(prober->hooks.context, why);
}

static void check_posted(struct prober *prober, int problem)
{
	if (problem)
		fail(prober, "the adapter refused a request: %s", g_strerror(problem));
}

/* Returns whether there was a completion. */
static bool take_completion(struct prober *prober)
{
	struct probe *probe = &prober->probe;
	struct ibv_wc completion;
	uint64_t elapsed_ns;

	if (ibv_poll_cq(prober->endpoint.cq, 1, &completion) < 1)
		return false;
	elapsed_ns = clock_now_ns() - prober->posted_ns;
	if (completion.status != IBV_WC_SUCCESS) {
		fail(prober, "the connection to %s broke: %s", prober->request.peer,
		     ibv_wc_status_str(completion.status));
	} else if (completion.wr_id == SEND_SLOT) {
		probe->completion_ns = elapsed_ns;
	} else if (probe->echo_ns || completion.byte_len != prober->request.size) {
		fail(prober, "%s sent something that is no echo", prober->request.peer);
	} else {
		probe->echo_ns = elapsed_ns;
		check_posted(prober, endpoint_receive(&prober->endpoint, completion.wr_id));
	}
	if (probe->completion_ns && probe->echo_ns)
		deliver(prober);
	return true;
}

static gboolean on_completions(int fd, GIOCondition condition, void *data)
{
	struct prober *prober = data;

	check_posted(prober, endpoint_arm(&prober->endpoint));
	while (prober->posted_ns && take_completion(prober))
		continue;
	return G_SOURCE_CONTINUE;
}

static void send_probe(struct prober *prober)
{
	prober->posted_ns = clock_now_ns();
	check_posted(prober, endpoint_send(&prober->endpoint, SEND_SLOT, prober->request.size));
	while (prober->posted_ns && clock_now_ns() - prober->posted_ns < SPIN_NS)
		take_completion(prober);
	if (prober->posted_ns)
		on_completions(-1, G_IO_IN, prober);
}

static gboolean on_timer(int fd, GIOCondition condition, void *data)
{
	struct prober *prober = data;
	uint64_t due;

	if (read(fd, &due, sizeof(due)) != sizeof(due))
		return G_SOURCE_CONTINUE;
	prober->probe.skipped += due - !prober->posted_ns;
	if (!prober->posted_ns)
		send_probe(prober);
	else if (clock_now_ns() - prober->posted_ns > prober->request.timeout_ns &&
		 !take_completion(prober))
		fail(prober,
		     prober->probe.completion_ns ?
			     "the adapter of %s answers, but its listener has not for %s" :
			     "%s has not acknowledged a probe for %s",
		     prober->request.peer, units_ns((double)prober->request.timeout_ns).s);
	return G_SOURCE_CONTINUE;
}

static gboolean on_event(int fd, GIOCondition condition, void *data)
{
	struct prober *prober = data;
	struct rdma_cm_event *event;

	if (rdma_get_cm_event(prober->events, &event))
		return G_SOURCE_CONTINUE;
	if (event->event == RDMA_CM_EVENT_DISCONNECTED)
		fail(prober, "the listener at %s closed the connection", prober->request.peer);
	else if (event->event == RDMA_CM_EVENT_DEVICE_REMOVAL)
		fail(prober, "the RDMA device was removed");
	rdma_ack_cm_event(event);
	return G_SOURCE_CONTINUE;
}

/* Returns once it is connected. */
struct prober *prober_open(const struct dial_request *request, GError **error)
{
	struct prober *prober = g_new0(struct prober, 1);

	prober->request = *request;
	prober->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
	prober->events = endpoint_events_open(error);
	if (prober->events && dial(&prober->endpoint, prober->events, request, error))
		return prober;
	prober_close(prober);
	return nullptr;
}

void prober_name_port(const struct prober *prober, struct port *port)
{
	const struct rdma_cm_id *id = prober->endpoint.id;

	port_set_name(port, ibv_get_device_name(id->verbs->device), id->port_num);
}

void prober_start(struct prober *prober, const struct prober_hooks *hooks)
{
	const uint64_t interval_ns = prober->request.interval_ns;
	const struct itimerspec schedule = {
		.it_interval = { (time_t)(interval_ns / NS_PER_S), (long)(interval_ns % NS_PER_S) },
		.it_value = { 0, 1 },
	};

	prober->hooks = *hooks;
	timerfd_settime(prober->timer, 0, &schedule, nullptr);
	/* Completions come first, so that other work is not counted into their times. */
	prober->watches[WATCH_COMPLETIONS] =
		g_unix_fd_add_full(G_PRIORITY_HIGH, prober->endpoint.channel->fd, G_IO_IN,
				   on_completions, prober, nullptr);
	prober->watches[WATCH_EVENTS] =
		g_unix_fd_add(prober->events->fd, G_IO_IN, on_event, prober);
	prober->watches[WATCH_TIMER] = g_unix_fd_add(prober->timer, G_IO_IN, on_timer, prober);
}

/* A probe that is in flight is forgotten. */
void prober_stop(struct prober *prober)
{
	for (size_t i = 0; i < WATCH_COUNT; i++)
		g_clear_handle_id(&prober->watches[i], g_source_remove);
	prober->posted_ns = 0;
}

void prober_close(struct prober *prober)
{
	prober_stop(prober);
	endpoint_close(&prober->endpoint);
	g_clear_pointer(&prober->events, rdma_destroy_event_channel);
	close(prober->timer);
	g_free(prober);
}
