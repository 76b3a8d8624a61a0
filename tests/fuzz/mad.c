// SPDX-License-Identifier: GPL-2.0-only
/*
 * Replies to MADs. This file stands in for libibumad's devices with a small, sound fabric.
 * The input is a byte that picks the command, and then lies to tell in that fabric's replies.
 */

#include <errno.h>
#include <infiniband/mad.h>
#include <infiniband/umad.h>

#include "fuzz.h"
#include "model/units.h"

#define NODES 5
#define SWITCH_PORTS 4
#define ROUTE_OFFSET 128
#define VENDOR_CLASS 0x0a
#define VENDOR_DATA_OFFSET 32

static const char *const commands[] = {
	"save -d 1s -o @saved",
	"save --topology",
	"nodes -j 4",
	"links --all -o @map.html",
	"errors --all",
	"errors -j -d 1s",
	"ber -d 1s -a",
	"congestion -d 1s -a",
	"path 1 5",
	"path -j 3",
	"path -D 0,1,3",
};

/* Node N has LID N and GUID N. 1 is ours, 2 and 3 are switches. */
static const struct end {
	uint8_t node, port;
} peers[NODES + 1][SWITCH_PORTS + 1] = {
	[1] = { [1] = { 2, 1 } },
	[2] = { {}, { 1, 1 }, { 4, 1 }, { 3, 1 }, { 3, 2 } },
	[3] = { {}, { 2, 3 }, { 2, 4 }, { 5, 1 } },
	[4] = { [1] = { 2, 2 } },
	[5] = { [1] = { 3, 3 } },
};
static const uint8_t routes[NODES + 1][NODES + 1] = {
	[2] = { 0xff, 1, 0, 3, 2, 4 },
	[3] = { 0xff, 1, 1, 0, 2, 3 },
};

enum fate { FATE_SENT, FATE_TWICE, FATE_FIRST, FATE_TIMED_OUT, FATE_LOST, FATE_DEVICE_GONE };

/* In the input, it is followed by the bytes to put at the offset. */
struct lie {
	/* Of the replies with this attribute, from 1; 0 for all. */
	uint8_t attribute, ordinal;
	uint8_t fate, offset, length;
};

struct packet {
	uint64_t words[(sizeof(struct ib_user_mad) + IB_MAD_SIZE) / sizeof(uint64_t)];
};

static struct input lies;
static unsigned int replies_of[256];
static GQueue replies;
static bool is_gone;

static bool is_switch(unsigned int node)
{
	return node == 2 || node == 3;
}

static void describe_port(unsigned int node, unsigned int port, uint8_t *data)
{
	const bool is_up = !port || (port <= SWITCH_PORTS && peers[node][port].node);

	mad_set_field(data, 0, IB_PORT_LID_F, node);
	mad_set_field(data, 0, IB_PORT_CAPMASK_F, 1 << 14 | 1 << 15 | 1 << 20);
	mad_set_field(data, 0, IB_PORT_STATE_F, is_up ? 4 : 1);
	mad_set_field(data, 0, IB_PORT_PHYS_STATE_F, is_up ? 5 : 2);
	mad_set_field(data, 0, IB_PORT_LINK_WIDTH_ENABLED_F, 3);
	mad_set_field(data, 0, IB_PORT_LINK_WIDTH_ACTIVE_F, 2);
	mad_set_field(data, 0, IB_PORT_LINK_SPEED_ACTIVE_F, 4);
	mad_set_field(data, 0, IB_PORT_LINK_SPEED_EXT_ACTIVE_F, node == 4 ? 0 : 2);
}

static bool answer_smp(uint8_t *mad)
{
	uint8_t *data = mad + IB_SMP_DATA_OFFS;
	struct end at = { 1, 1 };

	for (unsigned int hop = 1; hop <= mad_get_field(mad, 0, IB_DRSMP_HOPCNT_F); hop++) {
		if (mad[ROUTE_OFFSET + hop] > SWITCH_PORTS)
			return false;
		at = peers[at.node][mad[ROUTE_OFFSET + hop]];
	}
	switch (mad_get_field(mad, 0, IB_MAD_ATTRID_F)) {
	case IB_ATTR_NODE_INFO:
		mad_set_field(data, 0, IB_NODE_TYPE_F, is_switch(at.node) ? 2 : 1);
		mad_set_field(data, 0, IB_NODE_NPORTS_F, is_switch(at.node) ? SWITCH_PORTS : 1);
		mad_set_field64(data, 0, IB_NODE_GUID_F, at.node);
		mad_set_field64(data, 0, IB_NODE_PORT_GUID_F, at.node);
		mad_set_field(data, 0, IB_NODE_LOCAL_PORT_F, at.port);
		mad_set_field(data, 0, IB_NODE_VENDORID_F, 0x2c9);
		mad_set_field(data, 0, IB_NODE_DEVID_F, is_switch(at.node) ? 0xd2f0 : 0x101b);
		break;
	case IB_ATTR_NODE_DESC:
		sprintf((char *)data, "node%u", at.node);
		break;
	case IB_ATTR_PORT_INFO:
		describe_port(at.node, mad_get_field(mad, 0, IB_MAD_ATTRMOD_F), data);
		break;
	case IB_ATTR_SWITCH_INFO:
		mad_set_field(data, 0, IB_SW_LINEAR_FDB_TOP_F, NODES);
		break;
	case IB_ATTR_LINEARFORWTBL:
		memcpy(data, routes[at.node], sizeof(routes[0]));
		break;
	}
	return at.node;
}

/* Every counter, and each word of a register, rises with the time. */
static void count(uint8_t *data, const uint8_t *end)
{
	for (data += 8; data + 8 <= end; data += 8)
		data[7] = (uint8_t)(fuzz_now_ns / NS_PER_S % 100);
}

static bool answer(uint8_t *mad)
{
	const unsigned int attribute = mad_get_field(mad, 0, IB_MAD_ATTRID_F);

	switch (mad_get_field(mad, 0, IB_MAD_MGMTCLASS_F)) {
	case IB_PERFORMANCE_CLASS:
		if (attribute == CLASS_PORT_INFO)
			mad_set_field(mad + IB_PC_DATA_OFFS, 0, IB_CPI_CAPMASK_F, 0x5200);
		else
			count(mad + IB_PC_DATA_OFFS, mad + IB_MAD_SIZE);
		return true;
	case VENDOR_CLASS:
		/* GeneralInfo's bit for registers. */
		mad[VENDOR_DATA_OFFSET + 129] = 0x10;
		count(mad + VENDOR_DATA_OFFSET + 4, mad + IB_MAD_SIZE);
		return true;
	default:
		return answer_smp(mad);
	}
}

static enum fate tell_lies(uint8_t *mad, enum fate fate)
{
	const uint8_t attribute = (uint8_t)mad_get_field(mad, 0, IB_MAD_ATTRID_F);
	const unsigned int ordinal = ++replies_of[attribute];

	for (struct input left = lies; left.size >= sizeof(struct lie);) {
		const struct lie *lie = (const void *)input_take(&left, sizeof(*lie)).data;
		const struct input bytes = input_take(&left, lie->length % 65);

		if (lie->attribute != attribute || (lie->ordinal && lie->ordinal != ordinal))
			continue;
		memcpy(mad + lie->offset, bytes.data,
		       MIN(bytes.size, IB_MAD_SIZE - (size_t)lie->offset));
		fate = lie->fate;
	}
	return fate;
}

int umad_send(int fd, int agent, void *request, int length, int timeout_ms, int retries)
{
	g_autofree struct ib_user_mad *reply = g_memdup2(request, sizeof(struct packet));
	uint8_t *mad = umad_get_mad(reply);
	enum fate fate;

	/* No reply may talk the agent into changing anything. */
	g_assert_cmpint(mad_get_field(mad, 0, IB_MAD_METHOD_F), ==, IB_MAD_METHOD_GET);
	mad_set_field(mad, 0, IB_MAD_RESPONSE_F, 1);
	fate = tell_lies(mad, answer(mad) ? FATE_SENT : FATE_TIMED_OUT);
	reply->status = fate == FATE_TIMED_OUT ? ETIMEDOUT : 0;
	is_gone |= fate == FATE_DEVICE_GONE;
	if (fate == FATE_TWICE)
		g_queue_push_tail(&replies, g_memdup2(reply, sizeof(struct packet)));
	if (fate != FATE_LOST)
		g_queue_push_nth(&replies, g_steal_pointer(&reply), fate == FATE_FIRST ? 0 : -1);
	return 0;
}

int umad_recv(int fd, void *packet, int *length, int timeout_ms)
{
	g_autofree struct packet *reply = g_queue_pop_head(&replies);

	if (is_gone || !reply)
		return is_gone ? -EIO : -EAGAIN;
	memcpy(packet, reply, sizeof(*reply));
	return 0;
}

int umad_poll(int fd, int timeout_ms)
{
	fuzz_now_ns += (uint64_t)timeout_ms * NS_PER_MS;
	return -ETIMEDOUT;
}

struct umad_device_node *umad_get_ca_device_list(void)
{
	static struct umad_device_node device = { .ca_name = "fuzz0" };

	return &device;
}

void umad_free_ca_device_list(struct umad_device_node *devices)
{
}

int umad_get_ca(const char *name, umad_ca_t *ca)
{
	static umad_port_t port = { "fuzz0", 1, .state = 4, .link_layer = "InfiniBand" };

	*ca = (umad_ca_t){ .numports = 1, .ports[1] = &port };
	return 0;
}

int umad_release_ca(umad_ca_t *ca)
{
	return 0;
}

int umad_open_port(const char *name, int number)
{
	return INT_MAX;
}

int umad_register(int fd, int class, int version, uint8_t rmpp, long methods[16 / sizeof(long)])
{
	return class;
}

int umad_close_port(int fd)
{
	g_queue_clear_full(&replies, g_free);
	return 0;
}

void fuzz(struct input input)
{
	g_autofree char *line = g_strconcat("fabric ", input_pick(&input, commands),
					    " --config /dev/null", nullptr);

	lies = input;
	is_gone = false;
	memset(replies_of, 0, sizeof(replies_of));
	/* Whatever a fabric has said, its snapshot can be read. */
	if (!fuzz_command(line) && strstr(line, "@saved"))
		g_assert_false(fuzz_command("fabric save --from @saved -o /dev/null"));
}
