// SPDX-License-Identifier: GPL-2.0-only
/*
 * traffic [OPTION...] ADDRESS
 *
 * Sends a known pattern to a server that it starts in the network namespace
 * "peer", and prints the throughput and the time a round.
 */

#include <err.h>
#include <fcntl.h>
#include <glib.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <sched.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "model/record.h"

#define WRITE_MAX (1 << 20)

static int size = 64, writes = 1, reply = 64, rounds = 20, flows = 1, port = 5001;
static int gap_ms, pause_ms, dawdle_ms, until_wrap;
static gboolean is_nodelay, is_udp;
static char buffer[WRITE_MAX];

static const GOptionEntry entries[] = {
	{ "size", 's', 0, G_OPTION_ARG_INT, &size, "Bytes a write" },
	{ "writes", 'w', 0, G_OPTION_ARG_INT, &writes, "Writes a round" },
	{ "reply", 'r', 0, G_OPTION_ARG_INT, &reply, "Bytes that answer a round; 0 is a stream" },
	{ "rounds", 'n', 0, G_OPTION_ARG_INT, &rounds, "Rounds in all" },
	{ "flows", 'f', 0, G_OPTION_ARG_INT, &flows, "Connections or UDP ports, taken in turn" },
	{ "port", 'p', 0, G_OPTION_ARG_INT, &port, "The server's" },
	{ "gap", 'g', 0, G_OPTION_ARG_INT, &gap_ms, "Milliseconds after each round" },
	{ "pause", 0, 0, G_OPTION_ARG_INT, &pause_ms, "Milliseconds before the server reads" },
	{ "dawdle", 0, 0, G_OPTION_ARG_INT, &dawdle_ms, "Milliseconds after each round read" },
	{ "wrap", 0, 0, G_OPTION_ARG_INT, &until_wrap, "Bytes until the sequence number wraps" },
	{ "nodelay", 'N', 0, G_OPTION_ARG_NONE, &is_nodelay, "Set TCP_NODELAY" },
	{ "udp", 'u', 0, G_OPTION_ARG_NONE, &is_udp, "Send datagrams, to nobody" },
	{},
};

static int must(int result, const char *what)
{
	if (result < 0)
		err(1, "%s", what);
	return result;
}

static void set_option(int fd, int level, int option, int value)
{
	must(setsockopt(fd, level, option, &value, sizeof(value)), "setsockopt");
}

static void receive_all(int fd, int length)
{
	if (length && recv(fd, buffer, length, MSG_WAITALL) != length)
		errx(1, "the connection ended early");
}

static void send_all(int fd, int length)
{
	if (length && write(fd, buffer, length) != length)
		err(1, "write");
}

static void serve(int listener)
{
	g_autofree int *fds = g_new(int, flows);

	for (int i = 0; i < flows; i++)
		fds[i] = must(accept(listener, nullptr, nullptr), "accept");
	g_usleep(pause_ms * 1000UL);
	for (int round = 0; round < rounds; round++) {
		for (int i = 0; i < writes; i++)
			receive_all(fds[round % flows], size);
		send_all(fds[round % flows], reply);
		if (dawdle_ms)
			g_usleep(dawdle_ms * 1000UL);
	}
}

static void start_server(const struct addrinfo *address)
{
	const int home = must(open("/proc/self/ns/net", O_RDONLY), "this namespace");
	int listener;

	must(setns(must(open("/run/netns/peer", O_RDONLY), "peer"), CLONE_NEWNET), "setns");
	listener = must(socket(address->ai_family, SOCK_STREAM, 0), "socket");
	must(setns(home, CLONE_NEWNET), "setns");
	set_option(listener, SOL_SOCKET, SO_REUSEADDR, 1);
	must(bind(listener, address->ai_addr, address->ai_addrlen), "bind");
	must(listen(listener, 4096), "listen");
	if (!must(fork(), "fork")) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		serve(listener);
		_exit(0);
	}
	close(listener);
}

static int connect_to(const struct addrinfo *address)
{
	const int fd = must(socket(address->ai_family, SOCK_STREAM, 0), "socket");

	set_option(fd, IPPROTO_TCP, TCP_NODELAY, is_nodelay);
	if (until_wrap) {
		set_option(fd, IPPROTO_TCP, TCP_REPAIR, 1);
		set_option(fd, IPPROTO_TCP, TCP_REPAIR_QUEUE, TCP_SEND_QUEUE);
		set_option(fd, IPPROTO_TCP, TCP_QUEUE_SEQ, -until_wrap);
		set_option(fd, IPPROTO_TCP, TCP_REPAIR, 0);
	}
	must(connect(fd, address->ai_addr, address->ai_addrlen), "connect");
	return fd;
}

/* Returns the time that the rounds took. */
static uint64_t run_tcp(const struct addrinfo *address)
{
	g_autofree int *fds = g_new(int, flows);
	uint64_t start;
	int status;

	start_server(address);
	for (int i = 0; i < flows; i++)
		fds[i] = connect_to(address);
	start = clock_now_ns();
	for (int round = 0; round < rounds; round++) {
		for (int i = 0; i < writes; i++)
			send_all(fds[round % flows], size);
		receive_all(fds[round % flows], reply);
		if (gap_ms)
			g_usleep(gap_ms * 1000UL);
	}
	if (reply)
		start = clock_now_ns() - start;
	if (wait(&status) < 0 || status)
		errx(1, "the server failed");
	return reply ? start : clock_now_ns() - start;
}

static uint64_t run_udp(const struct addrinfo *address)
{
	const int fd = must(socket(address->ai_family, SOCK_DGRAM, 0), "socket");
	const uint64_t start = clock_now_ns();

	for (int round = 0; round < rounds; round++) {
		/* Both families have the port in the same place. */
		((struct sockaddr_in *)address->ai_addr)->sin_port = htons(port + round % flows);
		for (int i = 0; i < writes; i++)
			must((int)sendto(fd, buffer, size, 0, address->ai_addr,
					 address->ai_addrlen),
			     "sendto");
		if (gap_ms)
			g_usleep(gap_ms * 1000UL);
	}
	return clock_now_ns() - start;
}

int main(int argc, char **argv)
{
	g_autoptr(GOptionContext) context = g_option_context_new("ADDRESS");
	const struct addrinfo hints = { .ai_flags = AI_NUMERICHOST | AI_NUMERICSERV };
	struct addrinfo *address;
	char service[16];
	double ns;

	g_option_context_add_main_entries(context, entries, nullptr);
	if (!g_option_context_parse(context, &argc, &argv, nullptr) || argc != 2 ||
	    size > WRITE_MAX)
		errx(2, "see --help");
	snprintf(service, sizeof(service), "%d", port);
	if (getaddrinfo(argv[1], service, &hints, &address))
		errx(2, "%s is no address", argv[1]);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 65536, 65536 });

	ns = (double)(is_udp ? run_udp(address) : run_tcp(address));
	printf("%.2f MB/s, %.0f ns a round\n", 1e3 * size * writes * rounds / ns, ns / rounds);
	return 0;
}
