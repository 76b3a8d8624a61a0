/* SPDX-License-Identifier: GPL-2.0-only */
/* Takes the place of libnl's socket, so that a test plays the module on a socket pair. */
#ifndef IBSCOPE_TESTS_FAKE_MODULE_H
#define IBSCOPE_TESTS_FAKE_MODULE_H

#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>
#include <sys/uio.h>
#include <unistd.h>

#include "ibscope.h"

#define FAKE_FAMILY 40
#define FAKE_DROPPED (-1)

enum { AGENT, KERNEL };

static int ends[2];

/* The test's own. Returns 0, an errno, or FAKE_DROPPED for an answer that finds no room. */
static int fake_answer(struct nlmsghdr *request);

static void fake_notify(const void *attributes, uint32_t length)
{
	struct {
		struct nlmsghdr header;
		struct genlmsghdr message;
	} head = { { sizeof(head) + length, FAKE_FAMILY }, { IBSCOPE_CMD_SAMPLE_NTF } };
	const struct iovec parts[] = { { &head, sizeof(head) }, { (void *)attributes, length } };

	assert_int_equal(writev(ends[KERNEL], parts, 2), head.header.nlmsg_len);
}

static int fake_disconnect(void)
{
	return close(ends[AGENT]) || close(ends[KERNEL]);
}

int genl_connect(struct nl_sock *)
{
	return socketpair(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0, ends);
}

int genl_ctrl_resolve(struct nl_sock *, const char *)
{
	return FAKE_FAMILY;
}

int nl_socket_get_fd(const struct nl_sock *)
{
	return ends[AGENT];
}

int nl_send_auto(struct nl_sock *, struct nl_msg *request)
{
	static uint32_t sequence;
	const int answer = fake_answer(nlmsg_hdr(request));
	const struct {
		struct nlmsghdr header;
		struct nlmsgerr body;
	} ack = { { sizeof(ack), NLMSG_ERROR, .nlmsg_seq = ++sequence }, { -answer } };

	nlmsg_hdr(request)->nlmsg_seq = sequence;
	return answer == FAKE_DROPPED ? 0 : (int)send(ends[KERNEL], &ack, sizeof(ack), 0);
}

#endif /* IBSCOPE_TESTS_FAKE_MODULE_H */
