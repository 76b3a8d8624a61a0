// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <glib-unix.h>
#include <inttypes.h>

#include "model/error.h"
#include "model/record.h"
#include "model/units.h"
#include "source/listener.h"

#define CLIENTS_MAX 64
#define PATROL_MS 500
#define RNR_RETRIES 6
/* The CM's reason, if the driver has given us the number of a QP that the peer still knows. */
#define REJECTED_AS_STALE 10

struct client {
	struct listener *listener;
	struct endpoint endpoint;
	guint watch;
	uint64_t echoes, heard_ns, patience_ns;
};

static const struct greeting answer = { GREETING_MAGIC };

static void client_free(void *data)
{
	struct client *client = data;

	g_clear_handle_id(&client->watch, g_source_remove);
	endpoint_close(&client->endpoint);
	g_free(client);
}

static void drop(struct client *client, const char *why)
{
	client->listener->notice("%s: %s, after %" PRIu64 " probes",
				 endpoint_address_text(rdma_get_peer_addr(client->endpoint.id)).s,
				 why, client->echoes);
	g_ptr_array_remove_fast(client->listener->clients, client);
}

/* A buffer goes back as it came, and takes another probe only once that send is done. */
static const char *serve(struct client *client, const struct ibv_wc *completion)
{
	int problem;

	if (completion->status != IBV_WC_SUCCESS)
		return ibv_wc_status_str(completion->status);
	if (completion->opcode == IBV_WC_RECV) {
		problem = endpoint_send(&client->endpoint, completion->wr_id, completion->byte_len);
		client->echoes++;
		client->heard_ns = clock_now_ns();
	} else if (completion->opcode == IBV_WC_SEND) {
		problem = endpoint_receive(&client->endpoint, completion->wr_id);
	} else {
		return "sent something that is no probe";
	}
	return problem ? g_strerror(problem) : nullptr;
}

/* One queue's worth a turn, so that a client that floods keeps no other waiting. */
static gboolean on_completions(int fd, GIOCondition condition, void *data)
{
	struct ibv_wc completions[ENDPOINT_COMPLETIONS];
	struct client *client = data;
	const int count =
		endpoint_arm(&client->endpoint) ?
			-1 :
			ibv_poll_cq(client->endpoint.cq, ENDPOINT_COMPLETIONS, completions);
	const char *problem = count < 0 ? "its completion queue failed" : nullptr;

	for (int i = 0; i < count && !problem; i++)
		problem = serve(client, &completions[i]);
	if (problem)
		drop(client, problem);
	return G_SOURCE_CONTINUE;
}

static bool read_greeting(const struct rdma_cm_event *event, struct greeting *greeting)
{
	if (!endpoint_is_greeted(event))
		return false;
	memcpy(greeting, event->param.conn.private_data, sizeof(*greeting));
	greeting->size = g_ntohl(greeting->size);
	greeting->interval_ms = g_ntohl(greeting->interval_ms);
	return greeting->size && greeting->size <= PROBE_SIZE_MAX &&
	       greeting->interval_ms <= PROBE_INTERVAL_MAX_MS;
}

static void admit(struct listener *listener, struct rdma_cm_id *id, const struct greeting *greeting)
{
	struct rdma_conn_param parameters = { .private_data = &answer,
					      .private_data_len = sizeof(answer),
					      .rnr_retry_count = RNR_RETRIES };
	struct client *client = g_new(struct client, 1);
	g_autoptr(GError) error = nullptr;

	*client = (struct client){
		.listener = listener,
		.endpoint.id = id,
		.heard_ns = clock_now_ns(),
		.patience_ns = greeting->interval_ms * NS_PER_MS + listener->timeout_ns,
	};
	id->context = client;
	g_ptr_array_add(listener->clients, client);
	if (!endpoint_open(&client->endpoint, greeting->size, &error)) {
		rdma_reject(id, &answer, sizeof(answer));
		drop(client, error->message);
	} else if (endpoint_arm(&client->endpoint) || rdma_accept(id, &parameters)) {
		drop(client, "could not be accepted");
	} else {
		client->watch = g_unix_fd_add(client->endpoint.channel->fd, G_IO_IN, on_completions,
					      client);
	}
}

/* @greeting is NULL if the request had no valid one. */
static void take_request(struct listener *listener, struct rdma_cm_id *id,
			 const struct greeting *greeting)
{
	if (greeting && listener->clients->len < CLIENTS_MAX) {
		admit(listener, id, greeting);
		return;
	}
	rdma_reject(id, &answer, greeting ? sizeof(answer) : 0);
	rdma_destroy_id(id);
	listener->refused++;
}

static gboolean on_event(int fd, GIOCondition condition, void *data)
{
	struct listener *listener = data;
	struct rdma_cm_event *held, event;
	struct greeting greeting;
	bool is_valid;

	if (rdma_get_cm_event(listener->events, &held))
		return G_SOURCE_CONTINUE;
	event = *held;
	is_valid = read_greeting(held, &greeting);
	/* An id cannot be destroyed while one of its events is held. */
	rdma_ack_cm_event(held);

	if (event.event == RDMA_CM_EVENT_CONNECT_REQUEST)
		take_request(listener, event.id, is_valid ? &greeting : nullptr);
	else if (event.id == listener->id)
		listener->is_gone |= event.event == RDMA_CM_EVENT_DEVICE_REMOVAL;
	else if (event.event == RDMA_CM_EVENT_DISCONNECTED)
		drop(event.id->context, "left");
	else if (event.event == RDMA_CM_EVENT_REJECTED && event.status == REJECTED_AS_STALE)
		drop(event.id->context,
		     "was refused by its own host, where an earlier client hangs");
	else if (event.event != RDMA_CM_EVENT_ESTABLISHED)
		drop(event.id->context, rdma_event_str(event.event));
	return G_SOURCE_CONTINUE;
}

/* RC says nothing of a peer that has died, until something is sent to it. */
static gboolean patrol(void *data)
{
	struct listener *listener = data;

	for (guint i = listener->clients->len; i-- > 0;) {
		struct client *client = listener->clients->pdata[i];

		if (clock_now_ns() - client->heard_ns > client->patience_ns)
			drop(client, "fell silent");
	}
	if (listener->refused)
		listener->notice("requests refused as invalid, or for want of room: %" PRIu64,
				 listener->refused);
	listener->refused = 0;
	return G_SOURCE_CONTINUE;
}

static bool bind_address(struct listener *listener, GError **error)
{
	struct sockaddr_storage address = {};

	if (!endpoint_lookup(listener->address, listener->port, &address, error))
		return false;
	if (!rdma_create_id(listener->events, &listener->id, nullptr, RDMA_PS_TCP) &&
	    !rdma_bind_addr(listener->id, (struct sockaddr *)&address) &&
	    !rdma_listen(listener->id, CLIENTS_MAX))
		return true;
	if (errno == ENODEV || errno == EADDRNOTAVAIL)
		return error_set(error,
				 "%s is not the address of an RDMA interface of this host; "
				 "give an IPoIB or RoCE address",
				 listener->address);
	return error_set(error, "cannot listen at %s port %u: %s", listener->address,
			 listener->port, g_strerror(errno));
}

/* The caller closes it, even after a failure. */
bool listener_open(struct listener *listener, GError **error)
{
	listener->clients = g_ptr_array_new_with_free_func(client_free);
	listener->events = endpoint_events_open(error);
	if (!listener->events || !bind_address(listener, error))
		return false;
	listener->watch = g_unix_fd_add(listener->events->fd, G_IO_IN, on_event, listener);
	listener->patrol = g_timeout_add(PATROL_MS, patrol, listener);
	return true;
}

/* Whether it can still take clients. */
bool listener_check(const struct listener *listener, GError **error)
{
	return !listener->is_gone ||
	       error_set(error, "the RDMA device of %s was removed", listener->address);
}

void listener_close(struct listener *listener)
{
	g_clear_handle_id(&listener->watch, g_source_remove);
	g_clear_handle_id(&listener->patrol, g_source_remove);
	g_clear_pointer(&listener->clients, g_ptr_array_unref);
	g_clear_pointer(&listener->id, rdma_destroy_id);
	g_clear_pointer(&listener->events, rdma_destroy_event_channel);
}
