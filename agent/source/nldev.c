// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <netlink/attr.h>
#include <netlink/msg.h>
#include <rdma/rdma_netlink.h>
#include <string.h>

#include "source/nldev.h"

/* From Linux 6.11's header, which may be newer than the one built against. */
#define ATTR_DEV_TYPE 99
#define DEV_TYPE_SMI 1

struct search {
	const char *name;
	struct nldev_device *device;
	bool is_found;
};

struct stats {
	const struct port *port;
	struct sample *sample;
};

struct nl_sock *nldev_open(void)
{
	struct nl_sock *socket = nl_socket_alloc();

	if (socket && !nl_connect(socket, NETLINK_RDMA)) {
		nl_socket_disable_auto_ack(socket);
		return socket;
	}
	nl_socket_free(socket);
	return nullptr;
}

void nldev_close(struct nl_sock *socket)
{
	nl_socket_free(socket);
}

/* Sends and frees @request, and passes the answer to @take. */
bool netlink_ask(struct nl_sock *socket, struct nl_msg *request, nl_recvmsg_msg_cb_t take,
		 void *context)
{
	nl_socket_modify_cb(socket, NL_CB_VALID, NL_CB_CUSTOM, take, context);
	return !nl_send_sync(socket, request) && nl_recvmsgs_default(socket) >= 0;
}

static int take_device(struct nl_msg *message, void *context)
{
	struct nlmsghdr *header = nlmsg_hdr(message);
	const struct nlattr *name = nlmsg_find_attr(header, 0, RDMA_NLDEV_ATTR_DEV_NAME);
	const struct nlattr *index = nlmsg_find_attr(header, 0, RDMA_NLDEV_ATTR_DEV_INDEX);
	struct search *search = context;

	if (name && index && !nla_strcmp(name, search->name)) {
		search->device->index = nla_get_u32(index);
		search->is_found = true;
	}
	return NL_OK;
}

static bool list_devices(struct nl_sock *socket, nl_recvmsg_msg_cb_t take, void *context)
{
	struct nl_msg *request =
		nlmsg_alloc_simple(RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, RDMA_NLDEV_CMD_GET), NLM_F_DUMP);

	return request && netlink_ask(socket, request, take, context);
}

bool nldev_find(struct nl_sock *socket, const char *name, struct nldev_device *device)
{
	struct search search = { .name = name, .device = device };

	return list_devices(socket, take_device, &search) && search.is_found;
}

static int take_smi(struct nl_msg *message, void *names)
{
	struct nlmsghdr *header = nlmsg_hdr(message);
	const struct nlattr *name = nlmsg_find_attr(header, 0, RDMA_NLDEV_ATTR_DEV_NAME);
	const struct nlattr *type = nlmsg_find_attr(header, 0, ATTR_DEV_TYPE);

	if (name && type && nla_get_u8(type) == DEV_TYPE_SMI)
		g_ptr_array_add(names, g_strndup(nla_data(name), (size_t)nla_len(name)));
	return NL_OK;
}

GPtrArray *nldev_list_smi(void)
{
	GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
	struct nl_sock *socket = nldev_open();

	if (socket)
		list_devices(socket, take_smi, names);
	nldev_close(socket);
	return names;
}

static int take_stats(struct nl_msg *message, void *context)
{
	struct nlattr *table =
		nlmsg_find_attr(nlmsg_hdr(message), 0, RDMA_NLDEV_ATTR_STAT_HWCOUNTERS);
	const struct stats *stats = context;
	struct nlattr *entry;
	int left;

	if (!table)
		return NL_OK;
	nla_for_each_nested(entry, table, left) {
		const struct nlattr *name = nla_find(nla_data(entry), nla_len(entry),
						     RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_NAME);
		const struct nlattr *value = nla_find(nla_data(entry), nla_len(entry),
						      RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_VALUE);
		const int index = name && value ? port_hw_index(stats->port, nla_data(name)) : -1;

		if (index >= 0)
			stats->sample->hw[index] = nla_get_u64(value);
	}
	return NL_OK;
}

/* Unlike sysfs, this asks the driver every time. */
bool nldev_read_stats(struct nl_sock *socket, const struct nldev_device *device,
		      const struct port *port, struct sample *sample)
{
	struct stats stats = { port, sample };
	struct nl_msg *request =
		nlmsg_alloc_simple(RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, RDMA_NLDEV_CMD_STAT_GET), 0);

	if (!request)
		return false;
	nla_put_u32(request, RDMA_NLDEV_ATTR_DEV_INDEX, device->index);
	nla_put_u32(request, RDMA_NLDEV_ATTR_PORT_INDEX, port->number);
	return netlink_ask(socket, request, take_stats, &stats);
}
