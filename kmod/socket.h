/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _IBSCOPE_SOCKET_H
#define _IBSCOPE_SOCKET_H

#include "packet.h"

enum ibscope_socket_state {
	/* Not found, or waiting for something else. */
	IBSCOPE_SOCKET_OTHER,
	/* Everything written has been sent. */
	IBSCOPE_SOCKET_DRAINED,
	/* Data waits, and the window in this ACK has no room for a segment of it. */
	IBSCOPE_SOCKET_WINDOW,
	/* Data waits, and only Nagle's algorithm holds it. */
	IBSCOPE_SOCKET_NAGLE,
};

struct ibscope_socket {
	enum ibscope_socket_state state;
	/* Until this ACK, data waited for room in the window. */
	bool was_out_of_window;
	/* The least round trip that TCP has seen. */
	u64 path_ns;
	struct ibscope_nagle nagle;
};

void ibscope_socket_inspect(const struct net_device *dev, const struct ibscope_packet *packet,
			    int bound_ifindex, struct ibscope_socket *socket);

#endif /* _IBSCOPE_SOCKET_H */
