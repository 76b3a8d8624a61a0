// SPDX-License-Identifier: GPL-2.0-only

#include <arpa/inet.h>
#include <glib.h>
#include <infiniband/verbs.h>
#include <stdio.h>

#include "model/digits.h"
#include "model/flow.h"

static bool is_ipv4(const uint8_t address[16])
{
	static const uint8_t mapped[12] = { [10] = 0xff, [11] = 0xff }, none[16];

	return !memcmp(address, mapped, sizeof(mapped)) || !memcmp(address, none, sizeof(none));
}

/* Every traced send needs these, and inet_ntop() of IPv4 costs more than all the rest. */
static char *put_address(char *out, const uint8_t address[16])
{
	if (!is_ipv4(address))
		return out + strlen(inet_ntop(AF_INET6, address, out, INET6_ADDRSTRLEN));
	for (size_t i = 12; i < 16; i++) {
		out = digits_put(out, address[i]);
		*out++ = '.';
	}
	*--out = '\0';
	return out;
}

static char *put_endpoint(char *out, const uint8_t address[16], __be16 port)
{
	if (is_ipv4(address))
		out = stpcpy(put_address(out, address), ":");
	else
		out = stpcpy(put_address(stpcpy(out, "["), address), "]:");
	out = digits_put(out, ntohs(port));
	*out = '\0';
	return out;
}

struct flow_text flow_address(const uint8_t address[16])
{
	struct flow_text text;

	put_address(text.s, address);
	return text;
}

struct flow_text flow_endpoint(const uint8_t address[16], __be16 port)
{
	struct flow_text text;

	put_endpoint(text.s, address, port);
	return text;
}

struct flow_text flow_protocol(const struct ibscope_flow_id *id)
{
	static const char *const names[] = {
		[0] = "other",	       [IPPROTO_ICMP] = "icmp", [IPPROTO_IGMP] = "igmp",
		[IPPROTO_TCP] = "tcp", [IPPROTO_UDP] = "udp",	[IPPROTO_ICMPV6] = "icmpv6",
	};
	struct flow_text text;

	if (id->protocol < G_N_ELEMENTS(names) && names[id->protocol])
		g_strlcpy(text.s, names[id->protocol], sizeof(text.s));
	else
		snprintf(text.s, sizeof(text.s), "ip-%u", id->protocol);
	return text;
}

struct flow_text flow_name(const struct ibscope_flow_id *id)
{
	const bool has_ports = id->src_port || id->dst_port;
	struct flow_text text = flow_protocol(id);
	char *out = stpcpy(text.s + strlen(text.s), " ");

	if (has_ports)
		put_endpoint(stpcpy(put_endpoint(out, id->src, id->src_port), " > "), id->dst,
			     id->dst_port);
	else if (id->protocol)
		put_address(stpcpy(put_address(out, id->src), " > "), id->dst);
	else
		g_strlcpy(text.s, "ARP or other", sizeof(text.s));
	return text;
}

unsigned int flow_key_hash(const void *key)
{
	uint64_t words[sizeof(struct flow_key) / sizeof(uint64_t)], hash = 0;

	memcpy(words, key, sizeof(words));
	for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
		hash = (hash ^ hash >> 29 ^ words[i]) * UINT64_C(0x9e3779b97f4a7c15);
	return (unsigned int)(hash >> 32);
}

int flow_key_equal(const void *a, const void *b)
{
	return !memcmp(a, b, sizeof(struct flow_key));
}

uint64_t flow_group_sends(const struct flow_group *group)
{
	uint64_t sends = group->unfinished;

	for (enum ibscope_tally_kind kind = 0; kind <= IBSCOPE_TALLY_UNTRACKED; kind++)
		sends += group->counts[kind];
	return sends;
}

/* Only a completion tells which way a send went. */
const char *flow_group_mode(const struct flow_group *group)
{
	const bool is_datagram =
		group->counts[IBSCOPE_TALLY_DATAGRAM] || group->counts[IBSCOPE_TALLY_OFFLOADED];

	if (group->counts[IBSCOPE_TALLY_CONNECTED])
		return is_datagram ? "mixed" : "connected";
	return is_datagram ? "datagram" : "unknown";
}

const char *tally_name(enum ibscope_tally_kind kind)
{
	static const char *const names[__IBSCOPE_TALLY_COUNT] = {
		[IBSCOPE_TALLY_CONNECTED] = "connected",
		[IBSCOPE_TALLY_DATAGRAM] = "datagram",
		[IBSCOPE_TALLY_OFFLOADED] = "datagram",
		[IBSCOPE_TALLY_FAILED] = "failed",
		[IBSCOPE_TALLY_DROPPED] = "dropped",
		[IBSCOPE_TALLY_TORN_DOWN] = "torn_down",
		[IBSCOPE_TALLY_UNTRACKED] = "untracked",
		[IBSCOPE_TALLY_ACK] = "ack",
		[IBSCOPE_TALLY_RETRANSMIT] = "repeat",
		[IBSCOPE_TALLY_WAIT_NAGLE] = "nagle_delayed_ack",
		[IBSCOPE_TALLY_WAIT_DELAYED_ACK] = "delayed_ack",
		[IBSCOPE_TALLY_WAIT_WINDOW] = "receive_window_closed",
		[IBSCOPE_TALLY_WAIT_RETRANSMIT] = "retransmission",
		[IBSCOPE_TALLY_WAIT_COMPLETION] = "slow_completion",
		[IBSCOPE_TALLY_WAIT_RING] = "send_ring_full",
	};

	return kind < __IBSCOPE_TALLY_COUNT ? names[kind] : "unknown";
}

/* The kernel's ib_wc_status and libibverbs's are numbered alike. */
const char *completion_status_name(unsigned int status)
{
	return ibv_wc_status_str(status);
}

const char *send_status_name(const struct ibscope_send_record *send)
{
	if (send->outcome == IBSCOPE_TALLY_FAILED)
		return completion_status_name(send->status);
	if (send->outcome == IBSCOPE_TALLY_OFFLOADED)
		return "unknown";
	return send->outcome < IBSCOPE_TALLY_OFFLOADED ? "success" : tally_name(send->outcome);
}
