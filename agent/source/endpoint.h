/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_SOURCE_ENDPOINT_H
#define IBSCOPE_SOURCE_ENDPOINT_H

#include <glib.h>
#include <netdb.h>
#include <rdma/rdma_cma.h>

#define PROBE_SIZE_MAX 4096
#define PROBE_INTERVAL_MAX_MS 60000
/* Receives that an endpoint keeps posted, each with a buffer of its own. */
#define ENDPOINT_SLOTS 4
#define ENDPOINT_COMPLETIONS (2 * ENDPOINT_SLOTS)

/* The private data of a connection request, big-endian. A listener answers with the magic. */
struct greeting {
	[[gnu::nonstring]] char magic[8];
	uint32_t size, interval_ms;
};

#define GREETING_MAGIC "ibscope1"

/* One end of an RC connection, with nothing in it that the peer could read or write. */
struct endpoint {
	struct rdma_cm_id *id;
	struct ibv_pd *pd;
	struct ibv_comp_channel *channel;
	struct ibv_cq *cq;
	struct ibv_mr *region;
	uint8_t *buffers;
	uint32_t size;
};

struct address_text {
	char s[NI_MAXHOST];
};

struct rdma_event_channel *endpoint_events_open(GError **error);
bool endpoint_lookup(const char *host, uint16_t port, struct sockaddr_storage *address,
		     GError **error);
struct address_text endpoint_address_text(const struct sockaddr *address);
bool endpoint_is_greeted(const struct rdma_cm_event *event);

bool endpoint_open(struct endpoint *endpoint, uint32_t size, GError **error);
void endpoint_close(struct endpoint *endpoint);

/* These return an errno, or 0. */
int endpoint_receive(struct endpoint *endpoint, uint64_t slot);
int endpoint_send(struct endpoint *endpoint, uint64_t slot, uint32_t length);
int endpoint_arm(struct endpoint *endpoint);

#endif /* IBSCOPE_SOURCE_ENDPOINT_H */
