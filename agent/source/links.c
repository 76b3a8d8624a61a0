// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <glib-unix.h>
#include <net/if_arp.h>
#include <netlink/msg.h>

#include "source/links.h"

struct links {
	struct nl_sock *socket;
	guint watch;
	void (*changed)(void *context);
	void *context;
};

/* Each datagram is one message, and its start is enough. One that was lost may have mattered. */
static gboolean on_readable(int fd, GIOCondition condition, void *data)
{
	const struct links *links = data;
	bool has_changed = false;
	struct {
		struct nlmsghdr header;
		struct ifinfomsg link;
	} message;
	ssize_t length;

	while ((length = recv(fd, &message, sizeof(message), MSG_DONTWAIT)) == sizeof(message))
		has_changed |= message.link.ifi_type == ARPHRD_INFINIBAND;
	if (has_changed || (length < 0 && errno == ENOBUFS))
		links->changed(links->context);
	return G_SOURCE_CONTINUE;
}

struct links *links_watch(void (*changed)(void *context), void *context)
{
	struct nl_sock *socket = nl_socket_alloc();
	struct links *links;

	if (!socket || nl_connect(socket, NETLINK_ROUTE) ||
	    nl_socket_add_membership(socket, RTNLGRP_LINK)) {
		nl_socket_free(socket);
		return nullptr;
	}
	links = g_new(struct links, 1);
	*links = (struct links){ socket, .changed = changed, .context = context };
	links->watch = g_unix_fd_add(nl_socket_get_fd(socket), G_IO_IN, on_readable, links);
	return links;
}

void links_free(struct links *links)
{
	g_source_remove(links->watch);
	nl_socket_free(links->socket);
	g_free(links);
}
