// SPDX-License-Identifier: GPL-2.0-only
/*
 * netlink COMMAND [ATTRIBUTE:KIND=VALUE...]   One request; prints the answer.
 * netlink mutate COUNT SEED DEVICE            Damaged requests; prints a tally.
 * netlink neglect DEVICE                      Asks for 200 samples and reads them
 *                                             late; prints those received and lost.
 * netlink crowd DEVICE INTERVAL_NS COUNT      64 subscribers, of which 16 never read;
 *                                             prints a line of JSON for each, and one
 *                                             for what 200 more messages to each leave behind.
 *
 * Talks to ibscope.ko as the agent never would. Commands and attributes are
 * numbers; a KIND is s (string), 32 or 64.
 */

#include <err.h>
#include <glib.h>
#include <inttypes.h>
#include <linux/sock_diag.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>
#include <poll.h>

#include "source/notification.h"

#define CROWD 64
#define DEAF_EVERY 4
#define SKB_CACHE "/sys/kernel/slab/skbuff_head_cache/"

static struct nl_sock *sock;
static int family;

struct answer {
	int error;
	const char *sentence;
};

static void set_option(int fd, int level, int option, int value)
{
	if (setsockopt(fd, level, option, &value, sizeof(value)))
		err(2, "setsockopt");
}

static struct nl_sock *open_socket(int buffer_size)
{
	struct nl_sock *opened = nl_socket_alloc();
	int fd;

	if (genl_connect(opened))
		errx(2, "no generic netlink");
	fd = nl_socket_get_fd(opened);
	set_option(fd, SOL_NETLINK, NETLINK_EXT_ACK, 1);
	set_option(fd, SOL_NETLINK, NETLINK_CAP_ACK, 1);
	set_option(fd, SOL_NETLINK, NETLINK_NO_ENOBUFS, 1);
	/* Whoever may not do this will be refused by the module anyway. */
	setsockopt(fd, SOL_SOCKET, SO_RCVBUFFORCE, &buffer_size, sizeof(buffer_size));
	return opened;
}

static struct nl_msg *request_new(int command)
{
	struct nl_msg *request = nlmsg_alloc();

	genlmsg_put(request, NL_AUTO_PORT, NL_AUTO_SEQ, family, 0, NLM_F_REQUEST | NLM_F_ACK,
		    command, IBSCOPE_FAMILY_VERSION);
	return request;
}

static struct answer transact(struct nl_msg *request)
{
	static uint32_t buffer[IBSCOPE_MESSAGE_MAX];
	struct nlmsghdr *header = (void *)buffer;
	const struct nlattr *sentence;

	if (nl_send_auto(sock, request) < 0)
		err(2, "send");
	nlmsg_free(request);
	do {
		if (recv(nl_socket_get_fd(sock), buffer, sizeof(buffer), MSG_DONTWAIT) < 0)
			err(2, "no answer");
	} while (header->nlmsg_type != NLMSG_ERROR);
	sentence = nlmsg_find_attr(header, sizeof(struct nlmsgerr), NLMSGERR_ATTR_MSG);
	return (struct answer){ -((struct nlmsgerr *)nlmsg_data(header))->error,
				sentence ? nla_data(sentence) : "" };
}

static int send_one(char **arguments)
{
	struct nl_msg *request = request_new(atoi(*arguments++));
	struct answer answer;

	for (; *arguments; arguments++) {
		g_auto(GStrv) parts = g_strsplit_set(*arguments, ":=", 3);
		const int type = atoi(parts[0]);

		if (*parts[1] == 's')
			nla_put_string(request, type, parts[2]);
		else if (*parts[1] == '3')
			nla_put_u32(request, type, strtoul(parts[2], nullptr, 0));
		else
			nla_put_u64(request, type, strtoull(parts[2], nullptr, 0));
	}
	answer = transact(request);
	printf("%s: %s\n", strerror(answer.error), answer.sentence);
	return answer.error != 0;
}

static struct nl_msg *valid_request(GRand *random, const char *device)
{
	static const int commands[] = { IBSCOPE_CMD_PORT_GET, IBSCOPE_CMD_SAMPLE_START,
					IBSCOPE_CMD_SAMPLE_START, IBSCOPE_CMD_SAMPLE_STOP };
	/* Starting the tracker is slow, and it takes only two numbers. */
	const int command = g_rand_int_range(random, 0, 2000) ?
				    commands[g_rand_int(random) % G_N_ELEMENTS(commands)] :
				    IBSCOPE_CMD_TIMING_START + g_rand_boolean(random);
	struct nl_msg *request = request_new(command);

	if (command == IBSCOPE_CMD_PORT_GET || command == IBSCOPE_CMD_SAMPLE_START) {
		nla_put_string(request, IBSCOPE_A_DEVICE, device);
		nla_put_u32(request, IBSCOPE_A_PORT, 1);
	}
	if (command == IBSCOPE_CMD_SAMPLE_START || command == IBSCOPE_CMD_SAMPLE_STOP)
		nla_put_u32(request, IBSCOPE_A_ID, g_rand_int_range(random, 0, 4));
	if (command == IBSCOPE_CMD_SAMPLE_START) {
		nla_put_u32(request, IBSCOPE_A_SOURCES, 3);
		nla_put_u32(request, IBSCOPE_A_BUDGET, 5);
		nla_put_u64(request, IBSCOPE_A_LATENCY_NS, 1000000);
		nla_put_u64(request, IBSCOPE_A_COUNT, 3);
	}
	if (command == IBSCOPE_CMD_SAMPLE_START || command == IBSCOPE_CMD_TIMING_START)
		nla_put_u64(request, IBSCOPE_A_INTERVAL_NS, 100000000);
	return request;
}

/* The netlink core refuses most of these, with no sentence. No dump is offered, so all are answered. */
static void damage_header(GRand *random, struct nlmsghdr *header)
{
	struct genlmsghdr *generic = nlmsg_data(header);

	do
		generic->cmd = g_rand_int_range(random, 0, 16);
	while (generic->cmd == IBSCOPE_CMD_TIMING_START);
	generic->version = g_rand_int(random);
	if (g_rand_boolean(random))
		header->nlmsg_flags |= g_rand_int(random);
}

static int mutate(int count, uint32_t seed, const char *device)
{
	GRand *random = g_rand_new_with_seed(seed);
	int accepted = 0, unexplained = 0;

	for (int i = 0; i < count; i++) {
		struct nl_msg *request = valid_request(random, device);
		struct nlmsghdr *header = nlmsg_hdr(request);
		uint8_t *bytes = (void *)genlmsg_attrdata(nlmsg_data(header), 0);
		const int length = genlmsg_attrlen(nlmsg_data(header), 0);
		bool is_about_attributes = false;
		struct answer answer;

		for (int n = g_rand_int_range(random, 1, 4); length && n; n--)
			bytes[g_rand_int_range(random, 0, length)] =
				g_rand_boolean(random) ? g_rand_int_range(random, 0, 256) :
							 -g_rand_boolean(random);
		if (length && !g_rand_int_range(random, 0, 8))
			header->nlmsg_len -= g_rand_int_range(random, 0, length);
		if (!g_rand_int_range(random, 0, 16))
			damage_header(random, header);
		else
			is_about_attributes = true;
		answer = transact(request);
		accepted += !answer.error;
		unexplained += is_about_attributes && answer.error && !*answer.sentence;
	}
	printf("%d accepted, %d refused, %d of them unexplained\n", accepted, count - accepted,
	       unexplained);
	return 0;
}

struct subscriber {
	int fd;
	uint64_t received, lost;
	struct decoder decoder;
};

static void subscribe(struct subscriber *subscriber, struct nl_sock *through, const char *device,
		      uint64_t interval_ns, uint64_t count)
{
	struct nl_msg *request = request_new(IBSCOPE_CMD_SAMPLE_START);

	nla_put_string(request, IBSCOPE_A_DEVICE, device);
	nla_put_u32(request, IBSCOPE_A_PORT, 1);
	nla_put_u32(request, IBSCOPE_A_SOURCES, 1U << IBSCOPE_SOURCE_PORT_COUNTERS);
	nla_put_u64(request, IBSCOPE_A_INTERVAL_NS, interval_ns);
	nla_put_u64(request, IBSCOPE_A_COUNT, count);
	nl_send_auto(through, request);
	nlmsg_free(request);
	subscriber->fd = nl_socket_get_fd(through);
}

static void count_record(void *context, const struct record *record)
{
	struct subscriber *subscriber = context;

	subscriber->received += record->type == RECORD_SAMPLE;
	subscriber->lost += record->type == RECORD_LOSS ? record->loss->lost : 0;
}

static bool receive(struct subscriber *subscriber, int timeout_ms)
{
	static uint32_t buffer[IBSCOPE_MESSAGE_MAX];
	const struct genlmsghdr *message = nlmsg_data((void *)buffer);

	if (poll(&(struct pollfd){ subscriber->fd, POLLIN }, 1, timeout_ms) < 1 ||
	    recv(subscriber->fd, buffer, sizeof(buffer), 0) < 0)
		return false;
	if (((struct nlmsghdr *)buffer)->nlmsg_type == family)
		notification_decode_samples(genlmsg_attrdata(message, 0),
					    genlmsg_attrlen(message, 0), &subscriber->decoder,
					    &(struct sink){ count_record, subscriber });
	return true;
}

static int neglect(const char *device)
{
	static struct subscriber subscriber;

	subscribe(&subscriber, open_socket(8192), device, 2000000, 200);
	g_usleep(200000);
	while (receive(&subscriber, 1000))
		;
	printf("%" PRIu64 " %" PRIu64 "\n", subscriber.received, subscriber.lost);
	return 0;
}

/* Shrinking takes freed ones out of KASAN's quarantine, and off the CPUs' lists. */
static long count_skbs(void)
{
	FILE *shrink = fopen(SKB_CACHE "shrink", "w");
	g_autofree char *text = nullptr;

	if (!shrink || fputs("1", shrink) < 0 || fclose(shrink) ||
	    !g_file_get_contents(SKB_CACHE "objects", &text, nullptr, nullptr))
		err(2, SKB_CACHE);
	return atol(text);
}

static uint32_t memory_of(const struct subscriber *subscriber, int what)
{
	uint32_t memory[SK_MEMINFO_VARS];

	getsockopt(subscriber->fd, SOL_SOCKET, SO_MEMINFO, memory, &(socklen_t){ sizeof(memory) });
	return memory[what];
}

static void print_growth(const struct subscriber *deaf)
{
	const long before = count_skbs();
	const uint32_t drops = memory_of(deaf, SK_MEMINFO_DROPS);

	while (memory_of(deaf, SK_MEMINFO_DROPS) < drops + 200)
		g_usleep(100000);
	printf("{\"more_skbs\":%ld}\n", count_skbs() - before);
}

/* The deaf ones also watch every send, and never stop. */
static int crowd(const char *device, uint64_t interval_ns, uint64_t count)
{
	static struct subscriber subscribers[CROWD];

	for (int i = 0; i < CROWD; i++) {
		const bool is_deaf = i % DEAF_EVERY == 0;
		struct nl_sock *through = open_socket(is_deaf ? 16384 : 1 << 20);
		struct nl_msg *timing = request_new(IBSCOPE_CMD_TIMING_START);

		nla_put_u64(timing, IBSCOPE_A_TRACE_NS, 0);
		if (is_deaf)
			nl_send_auto(through, timing);
		nlmsg_free(timing);
		subscribe(&subscribers[i], through, device, interval_ns,
			  is_deaf ? UINT64_MAX : count);
	}
	for (uint64_t goal = 1; goal <= count; goal++) {
		for (int i = 0; i < CROWD; i++) {
			while (i % DEAF_EVERY && subscribers[i].received < goal)
				if (!receive(&subscribers[i], 60000))
					errx(1, "subscriber %d got only %" PRIu64, i, goal - 1);
		}
	}
	print_growth(subscribers);
	for (int i = 0; i < CROWD; i++) {
		const struct subscriber *it = &subscribers[i];

		printf("{\"received\":%" PRIu64 ",\"lost\":%" PRIu64
		       ",\"queued\":%u,\"limit\":%u,\"drops\":%u}\n",
		       it->received, it->lost, memory_of(it, SK_MEMINFO_RMEM_ALLOC),
		       memory_of(it, SK_MEMINFO_RCVBUF), memory_of(it, SK_MEMINFO_DROPS));
	}
	return 0;
}

int main(int argc, char **argv)
{
	if (argc < 2)
		errx(2, "see the source for the usage");
	sock = open_socket(1 << 26);
	family = genl_ctrl_resolve(sock, IBSCOPE_FAMILY_NAME);
	if (family < 0)
		errx(2, "the module is not loaded");
	if (argc == 5 && !strcmp(argv[1], "mutate"))
		return mutate(atoi(argv[2]), atoi(argv[3]), argv[4]);
	if (argc == 3 && !strcmp(argv[1], "neglect"))
		return neglect(argv[2]);
	if (argc == 5 && !strcmp(argv[1], "crowd"))
		return crowd(argv[2], atoll(argv[3]), atoll(argv[4]));
	return send_one(argv + 1);
}
