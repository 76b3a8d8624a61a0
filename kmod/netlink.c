// SPDX-License-Identifier: GPL-2.0-only
/* Requests: their policies, their checks, and the end of a socket. */

#include <linux/module.h>

#include "card.h"
#include "device.h"
#include "hwstats.h"
#include "netlink.h"
#include "source.h"
#include "timing.h"

#define DEFAULT_BUDGET 25

#define refuse(info, attribute, error, sentence)                                         \
	({                                                                               \
		const struct genl_info *__info = info;                                   \
		NL_SET_ERR_MSG_ATTR(__info->extack, __info->attrs[attribute], sentence); \
		error;                                                                   \
	})

#define DEVICE_POLICY { .type = NLA_NUL_STRING, .len = IB_DEVICE_NAME_MAX - 1 }

static const struct nla_policy port_get_policy[] = {
	[IBSCOPE_A_DEVICE] = DEVICE_POLICY,
	[IBSCOPE_A_PORT] = { .type = NLA_U32 },
};

static const struct nla_policy sample_start_policy[] = {
	[IBSCOPE_A_DEVICE] = DEVICE_POLICY,
	[IBSCOPE_A_PORT] = { .type = NLA_U32 },
	[IBSCOPE_A_ID] = { .type = NLA_U32 },
	[IBSCOPE_A_SOURCES] = { .type = NLA_U32 },
	[IBSCOPE_A_INTERVAL_NS] = { .type = NLA_U64 },
	[IBSCOPE_A_LATENCY_NS] = { .type = NLA_U64 },
	[IBSCOPE_A_BUDGET] = { .type = NLA_U32 },
	[IBSCOPE_A_COUNT] = { .type = NLA_U64 },
};

static const struct nla_policy sample_stop_policy[] = {
	[IBSCOPE_A_ID] = { .type = NLA_U32 },
};

static const struct nla_policy timing_start_policy[] = {
	[IBSCOPE_A_INTERVAL_NS] = { .type = NLA_U64 },
	[IBSCOPE_A_TRACE_NS] = { .type = NLA_U64 },
};

static const struct nla_policy timing_stop_policy[2];

static u32 get_u32(const struct genl_info *info, int attribute, u32 absent)
{
	const struct nlattr *attr = info->attrs[attribute];

	return attr ? nla_get_u32(attr) : absent;
}

static u64 get_u64(const struct genl_info *info, int attribute, u64 absent)
{
	const struct nlattr *attr = info->attrs[attribute];

	return attr ? nla_get_u64(attr) : absent;
}

static int find_port(struct genl_info *info, struct ibscope_port **port)
{
	struct ibscope_device *device;

	if (!info->attrs[IBSCOPE_A_DEVICE] || !info->attrs[IBSCOPE_A_PORT])
		return refuse(info, IBSCOPE_A_DEVICE, -EINVAL, "A device and a port are required");
	device = ibscope_device_find(nla_data(info->attrs[IBSCOPE_A_DEVICE]), genl_info_net(info));
	if (!device)
		return refuse(info, IBSCOPE_A_DEVICE, -ENODEV, "No RDMA device has that name");
	*port = ibscope_device_port(device, get_u32(info, IBSCOPE_A_PORT, 0));
	if (!*port)
		return refuse(info, IBSCOPE_A_PORT, -ENODEV, "The device has no such port");
	return 0;
}

static int describe_port(const struct sk_buff *skb, struct genl_info *info,
			 struct ibscope_port *port)
{
	struct sk_buff *reply;
	void *header;

	reply = genlmsg_new(NLMSG_DEFAULT_SIZE + ibscope_hwstats_names_size(port), GFP_KERNEL);
	if (!reply)
		return -ENOMEM;
	header = genlmsg_put_reply(reply, info, &ibscope_netlink_family, 0, IBSCOPE_CMD_PORT_GET);
	if (!header || nla_put_u32(reply, IBSCOPE_A_SOURCES, ibscope_source_mask(port)) ||
	    ibscope_hwstats_put_names(port, reply)) {
		nlmsg_free(reply);
		return -EMSGSIZE;
	}
	genlmsg_end(reply, header);
	return genlmsg_reply(reply, info);
}

static int subscribe(const struct sk_buff *skb, struct genl_info *info, struct ibscope_port *port)
{
	const struct ibscope_request request = {
		.socket = NETLINK_CB(skb).sk,
		.portid = info->snd_portid,
		.id = get_u32(info, IBSCOPE_A_ID, 0),
		.sources = get_u32(info, IBSCOPE_A_SOURCES, 0),
		.budget = get_u32(info, IBSCOPE_A_BUDGET, DEFAULT_BUDGET),
		.interval_ns = get_u64(info, IBSCOPE_A_INTERVAL_NS, 0),
		.latency_ns = get_u64(info, IBSCOPE_A_LATENCY_NS, 0),
		.count = get_u64(info, IBSCOPE_A_COUNT, U64_MAX),
	};
	int ret;

	if (request.interval_ns < IBSCOPE_INTERVAL_MIN_NS ||
	    request.interval_ns > IBSCOPE_INTERVAL_MAX_NS)
		return refuse(info, IBSCOPE_A_INTERVAL_NS, -ERANGE,
			      "The interval must be from 10 us to 1 min");
	if (request.latency_ns > IBSCOPE_INTERVAL_MAX_NS)
		return refuse(info, IBSCOPE_A_LATENCY_NS, -ERANGE,
			      "The latency must be 1 min at most");
	if (!request.budget || request.budget > 100)
		return refuse(info, IBSCOPE_A_BUDGET, -ERANGE,
			      "The budget must be from 1 to 100 percent");
	if (!request.count)
		return refuse(info, IBSCOPE_A_COUNT, -ERANGE, "The count must be at least 1");
	if (!request.sources)
		return refuse(info, IBSCOPE_A_SOURCES, -EINVAL, "At least one source is required");
	if (request.sources & ~ibscope_source_mask(port))
		return refuse(info, IBSCOPE_A_SOURCES, -EOPNOTSUPP,
			      "The port does not offer that source");

	ret = ibscope_card_subscribe(port, &request);
	if (ret == -ENOSPC)
		GENL_SET_ERR_MSG(info, "The card has too many subscriptions");
	return ret;
}

static int with_port(const struct sk_buff *skb, struct genl_info *info,
		     int (*action)(const struct sk_buff *, struct genl_info *,
				   struct ibscope_port *))
{
	struct ibscope_port *port;
	int ret;

	mutex_lock(&ibscope_device_lock);
	ret = find_port(info, &port) ?: action(skb, info, port);
	mutex_unlock(&ibscope_device_lock);
	if (ret == -ENOMEM)
		GENL_SET_ERR_MSG(info, "The kernel is out of memory");
	return ret;
}

static int port_get(struct sk_buff *skb, struct genl_info *info)
{
	return with_port(skb, info, describe_port);
}

static int sample_start(struct sk_buff *skb, struct genl_info *info)
{
	return with_port(skb, info, subscribe);
}

static int sample_stop(struct sk_buff *skb, struct genl_info *info)
{
	const u32 id = get_u32(info, IBSCOPE_A_ID, 0);

	if (!ibscope_card_unsubscribe(info->snd_portid, &id))
		return refuse(info, IBSCOPE_A_ID, -ENOENT,
			      "This socket has no subscription with that ID");
	return 0;
}

static int timing_start(struct sk_buff *skb, struct genl_info *info)
{
	const u64 interval_ns = get_u64(info, IBSCOPE_A_INTERVAL_NS, NSEC_PER_SEC);

	if (interval_ns < IBSCOPE_REPORT_MIN_NS || interval_ns > IBSCOPE_INTERVAL_MAX_NS)
		return refuse(info, IBSCOPE_A_INTERVAL_NS, -ERANGE,
			      "The interval must be from 10 ms to 1 min");
	return ibscope_timing_start(NETLINK_CB(skb).sk, info->snd_portid, interval_ns,
				    get_u64(info, IBSCOPE_A_TRACE_NS, U64_MAX), info->extack);
}

static int timing_stop(struct sk_buff *skb, struct genl_info *info)
{
	if (ibscope_timing_stop(info->snd_portid))
		return 0;
	GENL_SET_ERR_MSG(info, "This socket is not timing sends");
	return -ENOENT;
}

#define OPERATION(command, name)                          \
	{                                                 \
		.cmd = IBSCOPE_CMD_##command,             \
		.doit = name,                             \
		.policy = name##_policy,                  \
		.maxattr = ARRAY_SIZE(name##_policy) - 1, \
		.flags = GENL_ADMIN_PERM,                 \
	}

static const struct genl_ops operations[] = {
	OPERATION(PORT_GET, port_get),	     OPERATION(SAMPLE_START, sample_start),
	OPERATION(SAMPLE_STOP, sample_stop), OPERATION(TIMING_START, timing_start),
	OPERATION(TIMING_STOP, timing_stop),
};

struct genl_family ibscope_netlink_family __ro_after_init = {
	.name = IBSCOPE_FAMILY_NAME,
	.version = IBSCOPE_FAMILY_VERSION,
	.module = THIS_MODULE,
	.parallel_ops = true,
	.ops = operations,
	.n_ops = ARRAY_SIZE(operations),
};

/* Port IDs are reused, so a subscription must not outlive its socket. */
static int socket_released(struct notifier_block *block, unsigned long event, void *data)
{
	const struct netlink_notify *socket = data;

	if (event == NETLINK_URELEASE && socket->protocol == NETLINK_GENERIC &&
	    net_eq(socket->net, &init_net)) {
		ibscope_card_unsubscribe(socket->portid, NULL);
		ibscope_timing_forget(socket->portid);
	}
	return NOTIFY_DONE;
}

static struct notifier_block release_notifier = {
	.notifier_call = socket_released,
};

int __init ibscope_netlink_init(void)
{
	int ret;

	ret = netlink_register_notifier(&release_notifier);
	if (ret)
		return ret;
	ret = genl_register_family(&ibscope_netlink_family);
	if (ret)
		netlink_unregister_notifier(&release_notifier);
	return ret;
}

void ibscope_netlink_uninit(void)
{
	genl_unregister_family(&ibscope_netlink_family);
	ibscope_card_unload();
	ibscope_timing_unload();
	netlink_unregister_notifier(&release_notifier);
}
