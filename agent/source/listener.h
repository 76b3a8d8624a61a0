/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_SOURCE_LISTENER_H
#define IBSCOPE_SOURCE_LISTENER_H

#include "source/endpoint.h"

/* Echoes the probes of any client, driven by GLib's main loop. The caller sets the first part. */
struct listener {
	const char *address;
	uint16_t port;
	/* How long past its interval a client may be silent. */
	uint64_t timeout_ns;
	[[gnu::format(printf, 1, 2)]]
	void (*notice)(const char *format, ...);

	bool is_gone;
	struct rdma_event_channel *events;
	struct rdma_cm_id *id;
	guint watch, patrol;
	GPtrArray *clients;
	/* Requests refused since the last patrol. */
	uint64_t refused;
};

bool listener_open(struct listener *listener, GError **error);
bool listener_check(const struct listener *listener, GError **error);
void listener_close(struct listener *listener);

#endif /* IBSCOPE_SOURCE_LISTENER_H */
