// SPDX-License-Identifier: GPL-2.0-only
/* What both ends of a probe's connection share. */

#include <errno.h>
#include <glib-unix.h>

#include "model/error.h"
#include "source/endpoint.h"

/* The slot past the receives' is never received into. */
#define BUFFER_COUNT (ENDPOINT_SLOTS + 1)

struct rdma_event_channel *endpoint_events_open(GError **error)
{
	struct rdma_event_channel *events;

	/* Before Linux 5.12, a fork could part this process from its registered pages. */
	ibv_fork_init();
	events = rdma_create_event_channel();
	if (events)
		g_unix_set_fd_nonblocking(events->fd, true, nullptr);
	else if (errno == EACCES || errno == EPERM)
		error_set(error, "cannot open /dev/infiniband/rdma_cm: %s", g_strerror(errno));
	else
		error_set(error, "no RDMA device is open to programs; that takes the modules "
				 "ib_uverbs and rdma_ucm, and the device's libibverbs provider");
	return events;
}

bool endpoint_lookup(const char *host, uint16_t port, struct sockaddr_storage *address,
		     GError **error)
{
	g_autofree char *service = g_strdup_printf("%u", port);
	const struct addrinfo hints = { .ai_socktype = SOCK_STREAM };
	struct addrinfo *found;
	const int status = getaddrinfo(host, service, &hints, &found);

	if (status)
		return error_set(error, "'%s' is not an IP address or a host's name: %s", host,
				 gai_strerror(status));
	memcpy(address, found->ai_addr, found->ai_addrlen);
	freeaddrinfo(found);
	return true;
}

struct address_text endpoint_address_text(const struct sockaddr *address)
{
	struct address_text text = { "?" };

	getnameinfo(address, sizeof(struct sockaddr_storage), text.s, sizeof(text.s), nullptr, 0,
		    NI_NUMERICHOST);
	return text;
}

bool endpoint_is_greeted(const struct rdma_cm_event *event)
{
	return event->param.conn.private_data_len >= sizeof(struct greeting) &&
	       !memcmp(event->param.conn.private_data, GREETING_MAGIC, strlen(GREETING_MAGIC));
}

static bool create_queues(struct endpoint *endpoint)
{
	struct ibv_context *verbs = endpoint->id->verbs;
	struct ibv_qp_init_attr attributes = {
		.cap = { ENDPOINT_SLOTS, ENDPOINT_SLOTS, 1, 1 },
		.qp_type = IBV_QPT_RC,
		.sq_sig_all = true,
	};

	endpoint->pd = ibv_alloc_pd(verbs);
	endpoint->channel = endpoint->pd ? ibv_create_comp_channel(verbs) : nullptr;
	if (!endpoint->channel)
		return false;
	g_unix_set_fd_nonblocking(endpoint->channel->fd, true, nullptr);
	endpoint->cq = ibv_create_cq(verbs, ENDPOINT_COMPLETIONS, nullptr, endpoint->channel, 0);
	attributes.send_cq = endpoint->cq;
	attributes.recv_cq = endpoint->cq;
	return endpoint->cq && !rdma_create_qp(endpoint->id, endpoint->pd, &attributes);
}

/* Whole pages, since a child process inherits none that is registered. */
static bool register_buffers(struct endpoint *endpoint)
{
	const size_t page = (size_t)getpagesize();
	const size_t length = ((size_t)BUFFER_COUNT * endpoint->size + page - 1) / page * page;

	endpoint->buffers = aligned_alloc(page, length);
	if (!endpoint->buffers)
		return false;
	memset(endpoint->buffers, 0, length);
	endpoint->region =
		ibv_reg_mr(endpoint->pd, endpoint->buffers, length, IBV_ACCESS_LOCAL_WRITE);
	return endpoint->region;
}

/* For messages of up to @size bytes, on the endpoint's id, which has found its device. */
bool endpoint_open(struct endpoint *endpoint, uint32_t size, GError **error)
{
	int problem;

	endpoint->size = size;
	problem = create_queues(endpoint) && register_buffers(endpoint) ? 0 : errno;
	for (uint64_t slot = 0; !problem && slot < ENDPOINT_SLOTS; slot++)
		problem = endpoint_receive(endpoint, slot);
	if (!problem)
		return true;
	return error_set(error, "cannot make a queue pair on %s: %s%s",
			 ibv_get_device_name(endpoint->id->verbs->device), g_strerror(problem),
			 problem == ENOMEM ? "; `ulimit -l` may be too low" : "");
}

/* Every event of its id must have been acknowledged. */
void endpoint_close(struct endpoint *endpoint)
{
	if (endpoint->id && endpoint->id->qp) {
		rdma_disconnect(endpoint->id);
		rdma_destroy_qp(endpoint->id);
	}
	g_clear_pointer(&endpoint->region, ibv_dereg_mr);
	g_clear_pointer(&endpoint->buffers, free);
	g_clear_pointer(&endpoint->cq, ibv_destroy_cq);
	g_clear_pointer(&endpoint->channel, ibv_destroy_comp_channel);
	g_clear_pointer(&endpoint->pd, ibv_dealloc_pd);
	g_clear_pointer(&endpoint->id, rdma_destroy_id);
}

static struct ibv_sge buffer_of(const struct endpoint *endpoint, uint64_t slot, uint32_t length)
{
	return (struct ibv_sge){ (uintptr_t)endpoint->buffers + slot * endpoint->size, length,
				 endpoint->region->lkey };
}

int endpoint_receive(struct endpoint *endpoint, uint64_t slot)
{
	struct ibv_sge buffer = buffer_of(endpoint, slot, endpoint->size);
	struct ibv_recv_wr request = { .wr_id = slot, .sg_list = &buffer, .num_sge = 1 }, *bad;

	return ibv_post_recv(endpoint->id->qp, &request, &bad);
}

int endpoint_send(struct endpoint *endpoint, uint64_t slot, uint32_t length)
{
	struct ibv_sge buffer = buffer_of(endpoint, slot, length);
	/* To some adapters a buffer of no bytes is one of 2 GiB. */
	struct ibv_send_wr request = { .wr_id = slot,
				       .sg_list = &buffer,
				       .num_sge = length > 0,
				       .opcode = IBV_WR_SEND },
			   *bad;

	return ibv_post_send(endpoint->id->qp, &request, &bad);
}

/* The next completion makes the channel readable; those that are there already do not. */
int endpoint_arm(struct endpoint *endpoint)
{
	struct ibv_cq *cq;
	void *context;

	while (!ibv_get_cq_event(endpoint->channel, &cq, &context))
		ibv_ack_cq_events(cq, 1);
	return ibv_req_notify_cq(endpoint->cq, false);
}
