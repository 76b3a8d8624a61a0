// SPDX-License-Identifier: GPL-2.0-only
/* Connects to a listener, or says why that cannot be done. */

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "model/error.h"
#include "model/units.h"
#include "source/dial.h"

/* The most that the fields hold; for RNR, 7 would mean for ever. */
#define RETRIES 7
#define RNR_RETRIES 6
/* The reason that InfiniBand's CM gives when the program, not the kernel, rejects. */
#define REJECTED_BY_CONSUMER 28

struct call {
	const struct dial_request *request;
	struct endpoint *endpoint;
	struct rdma_event_channel *events;
	int timeout_ms;
	/* Of the last event. */
	enum rdma_cm_event_type type;
	int status;
	bool is_greeted;
};

/* @posted is the result of the call that is to bring the event. */
static bool await_event(struct call *call, int posted, enum rdma_cm_event_type wanted)
{
	struct pollfd ready = { call->events->fd, POLLIN };
	struct rdma_cm_event *event;

	call->type = RDMA_CM_EVENT_CONNECT_ERROR;
	if (posted || poll(&ready, 1, call->timeout_ms) < 0 ||
	    rdma_get_cm_event(call->events, &event)) {
		call->status = errno == EAGAIN ? -ETIMEDOUT : -errno;
		return false;
	}
	call->type = event->event;
	call->status = event->status;
	call->is_greeted = endpoint_is_greeted(event);
	rdma_ack_cm_event(event);
	return call->type == wanted;
}

/* The CM's errors do not tell a missing route from a missing device. A socket's do. */
static bool explain_address(const struct call *call, const struct sockaddr *source,
			    const struct sockaddr *peer, GError **error)
{
	const struct dial_request *request = call->request;
	const int fd = socket(peer->sa_family, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	struct sockaddr_storage local;
	socklen_t length = sizeof(local);

	if (fd < 0)
		error_set(error, "cannot reach %s: %s", request->peer, g_strerror(errno));
	else if (source && bind(fd, source, length))
		error_set(error, "cannot probe from %s: %s", request->source, g_strerror(errno));
	else if (connect(fd, peer, length) || getsockname(fd, (struct sockaddr *)&local, &length))
		error_set(error, "there is no route to %s (%s)", request->peer, g_strerror(errno));
	else if (call->status == -ENODEV || call->status == -EADDRNOTAVAIL)
		error_set(error,
			  "%s is reached from %s, which is not on an RDMA interface; "
			  "give the peer's IPoIB or RoCE address",
			  request->peer, endpoint_address_text((struct sockaddr *)&local).s);
	else
		error_set(error, "%s does not answer address resolution (%s)", request->peer,
			  g_strerror(-call->status));
	close(fd);
	return false;
}

static bool resolve(struct call *call, GError **error)
{
	const struct dial_request *request = call->request;
	struct sockaddr_storage from = {}, to = {};
	struct sockaddr *source = request->source ? (struct sockaddr *)&from : nullptr;
	struct sockaddr *peer = (struct sockaddr *)&to;
	struct rdma_cm_id *id = call->endpoint->id;
	/* The kernel may notice a prompt ARP reply only when this has run out. */
	const int step_ms = call->timeout_ms / 4;

	if (!endpoint_lookup(request->peer, request->port, &to, error) ||
	    (source && !endpoint_lookup(request->source, 0, &from, error)))
		return false;
	if (!await_event(call, rdma_resolve_addr(id, source, peer, step_ms),
			 RDMA_CM_EVENT_ADDR_RESOLVED))
		return explain_address(call, source, peer, error);
	if (await_event(call, rdma_resolve_route(id, step_ms), RDMA_CM_EVENT_ROUTE_RESOLVED))
		return true;
	/* A loopback address gets this far. */
	if (call->status == -ENODEV)
		return explain_address(call, source, peer, error);
	return error_set(error, "there is no RDMA path to %s (%s)", request->peer,
			 g_strerror(ABS(call->status)));
}

static bool explain_refusal(const struct call *call, GError **error)
{
	const struct dial_request *request = call->request;
	const bool is_rejected = call->type == RDMA_CM_EVENT_REJECTED;

	if (is_rejected && call->is_greeted)
		return error_set(error, "the listener at %s has no room for another client",
				 request->peer);
	if (call->type == RDMA_CM_EVENT_ESTABLISHED ||
	    (is_rejected && call->status == REJECTED_BY_CONSUMER))
		return error_set(error, "what listens at %s port %u is not `ibscope probe`",
				 request->peer, request->port);
	if (is_rejected)
		return error_set(error,
				 "nothing listens at %s port %u; "
				 "run `ibscope probe --listen %s` there",
				 request->peer, request->port, request->peer);
	return error_set(error, "%s does not answer an RDMA connection request (%s)", request->peer,
			 g_strerror(ABS(call->status)));
}

/* The caller closes @endpoint, even after a failure. */
bool dial(struct endpoint *endpoint, struct rdma_event_channel *events,
	  const struct dial_request *request, GError **error)
{
	struct call call = { request, endpoint, events, (int)(request->timeout_ns / NS_PER_MS) };
	const struct greeting greeting = { GREETING_MAGIC, g_htonl(request->size),
					   g_htonl((uint32_t)(request->interval_ns / NS_PER_MS)) };
	struct rdma_conn_param parameters = { .private_data = &greeting,
					      .private_data_len = sizeof(greeting),
					      .retry_count = RETRIES,
					      .rnr_retry_count = RNR_RETRIES };

	if (rdma_create_id(events, &endpoint->id, nullptr, RDMA_PS_TCP))
		return error_set(error, "cannot make an RDMA identifier: %s", g_strerror(errno));
	if (!resolve(&call, error) || !endpoint_open(endpoint, request->size, error))
		return false;
	if (!await_event(&call, rdma_connect(endpoint->id, &parameters),
			 RDMA_CM_EVENT_ESTABLISHED) ||
	    !call.is_greeted)
		return explain_refusal(&call, error);
	return true;
}
