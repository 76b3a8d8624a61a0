// SPDX-License-Identifier: GPL-2.0-only
/*
 * churn ROUNDS SEED IB_IPOIB.KO IBSCOPE.KO
 *
 * Each round starts with TCP and UDP crossing from ib0 to ib1 while the module
 * samples and times them. All upheavals then start, in an order drawn by lot. One
 * may fail because another has taken its object away, so successes are counted.
 * This is C because the debug kernel needs a second to start a program.
 */

#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <glib.h>
#include <net/if.h>
#include <net/if_arp.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>
#include <poll.h>
#include <rdma/rdma_netlink.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "ibscope.h"

#define KNOBS "/sys/kernel/debug/simhca/"
#define RECORDING "run.ibs"
#define PATIENCE_S 120

static const char *ipoib_file, *ibscope_file;
static struct nl_sock *subscriber;
static GPid agent;
static int round_number;
static gint is_round_over;

static bool write_file(const char *path, const char *text)
{
	const int fd = open(path, O_WRONLY);
	const bool is_written = write(fd, text, strlen(text)) > 0;

	close(fd);
	return is_written;
}

static bool reload(const char *name, const char *file, const char *parameters)
{
	const int fd = open(file, O_RDONLY);
	const bool was_removed = !syscall(SYS_delete_module, name, O_NONBLOCK);

	/* An agent may have loaded it first. */
	if (syscall(SYS_finit_module, fd, parameters, 0) && errno != EEXIST)
		err(1, "%s", file);
	close(fd);
	return was_removed;
}

static bool is_renamed(void)
{
	return !access("/sys/class/infiniband/renamed", F_OK);
}

static void ask(int family, int command, const char *device)
{
	struct nl_msg *request = nlmsg_alloc();

	genlmsg_put(request, NL_AUTO_PORT, NL_AUTO_SEQ, family, 0, 0, command,
		    IBSCOPE_FAMILY_VERSION);
	nla_put_u64(request, IBSCOPE_A_INTERVAL_NS, 200000000);
	if (device) {
		nla_put_string(request, IBSCOPE_A_DEVICE, device);
		nla_put_u32(request, IBSCOPE_A_PORT, 1);
		nla_put_u32(request, IBSCOPE_A_SOURCES, 3);
	} else {
		nla_put_u64(request, IBSCOPE_A_TRACE_NS, 0);
	}
	nl_send_auto(subscriber, request);
	nlmsg_free(request);
}

static struct nl_sock *open_generic(void)
{
	struct nl_sock *sock = nl_socket_alloc();

	genl_connect(sock);
	return sock;
}

/* Asking again for the same does no harm. */
static bool subscribe(void)
{
	struct nl_sock *quiet = open_generic();
	const int family = genl_ctrl_resolve(quiet, IBSCOPE_FAMILY_NAME);

	nl_socket_free(quiet);
	if (family < 0)
		return false;
	ask(family, IBSCOPE_CMD_SAMPLE_START, "sim0");
	ask(family, IBSCOPE_CMD_SAMPLE_START, is_renamed() ? "renamed" : "sim1");
	ask(family, IBSCOPE_CMD_TIMING_START, nullptr);
	return true;
}

/* The subscriber goes without a word, and a new one comes. */
static bool resubscribe(void)
{
	nl_socket_free(subscriber);
	subscriber = open_generic();
	return subscribe();
}

static bool kill_agent(void)
{
	int status;

	kill(agent, SIGKILL);
	waitpid(agent, &status, 0);
	if (WIFSIGNALED(status) && WTERMSIG(status) != SIGKILL)
		errx(1, "the agent died of signal %d", WTERMSIG(status));
	return WIFSIGNALED(status);
}

static bool flap(void)
{
	return write_file(KNOBS "sim0/flap_ms", "5");
}

static int note_index(struct nl_msg *device, void *newest)
{
	const uint32_t index =
		nla_get_u32(nlmsg_find_attr(nlmsg_hdr(device), 0, RDMA_NLDEV_ATTR_DEV_INDEX));

	*(uint32_t *)newest = MAX(*(uint32_t *)newest, index);
	return NL_OK;
}

/* sim1 is always the newest device. */
static bool rename_hca(void)
{
	struct nl_msg *request =
		nlmsg_alloc_simple(RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, RDMA_NLDEV_CMD_SET), 0);
	struct nl_sock *sock = nl_socket_alloc();
	uint32_t index = 0;
	bool is_done;

	nl_connect(sock, NETLINK_RDMA);
	nl_socket_modify_cb(sock, NL_CB_VALID, NL_CB_CUSTOM, note_index, &index);
	nl_send_simple(sock, RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, RDMA_NLDEV_CMD_GET), NLM_F_DUMP,
		       nullptr, 0);
	nl_recvmsgs_default(sock);
	nla_put_u32(request, RDMA_NLDEV_ATTR_DEV_INDEX, index ?: UINT32_MAX);
	nla_put_string(request, RDMA_NLDEV_ATTR_DEV_NAME, is_renamed() ? "sim1" : "renamed");
	is_done = !nl_send_sync(sock, request);
	nl_socket_free(sock);
	return is_done;
}

static bool replug_hca(void)
{
	return write_file(KNOBS "sim1/present", "0") && write_file(KNOBS "sim1/present", "1");
}

static bool switch_mode(void)
{
	return write_file("/sys/class/net/ib0/mode", "datagram\n") &&
	       write_file("/sys/class/net/ib0/mode", "connected\n");
}

static bool reload_ipoib(void)
{
	return reload("ib_ipoib", ipoib_file, "recv_queue_size=8 send_queue_size=16");
}

static bool reload_ibscope(void)
{
	return reload("ibscope", ibscope_file, "");
}

static struct upheaval {
	const char *name;
	bool (*run)(void);
	int pause_us, successes;
	GThread *thread;
} upheavals[] = {
	{ "resubscribe", resubscribe },
	{ "kill_agent", kill_agent },
	{ "flap", flap },
	{ "rename_hca", rename_hca },
	{ "replug_hca", replug_hca },
	{ "switch_mode", switch_mode },
	{ "reload_ipoib", reload_ipoib },
	{ "reload_ibscope", reload_ibscope },
};

static void *heave(void *data)
{
	struct upheaval *upheaval = data;

	g_usleep(upheaval->pause_us);
	upheaval->successes += upheaval->run();
	return nullptr;
}

static void await(bool (*condition)(void), const char *what)
{
	const gint64 limit = g_get_monotonic_time() + PATIENCE_S * G_TIME_SPAN_SECOND;

	while (!condition()) {
		if (g_get_monotonic_time() > limit)
			errx(1, "round %d: gave up waiting for %s", round_number, what);
		g_usleep(50000);
	}
}

static struct sockaddr_in address_of(int host)
{
	return (struct sockaddr_in){ AF_INET, htons(5001), { htonl(0xc0000201 + host) } };
}

/* Both interfaces are in one namespace, so a socket is told which to leave by. */
static int open_on(int host, int type)
{
	const int fd = socket(AF_INET, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	setsockopt(fd, SOL_SOCKET, SO_BINDTODEVICE, host ? "ib1" : "ib0", sizeof("ib0"));
	setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){ .l_onoff = 1 },
		   sizeof(struct linger));
	return fd;
}

/* A peer that has been away has a new QPN, so its neighbour entry has to go too. */
static void configure(int host)
{
	g_autofree char *mode = g_strdup_printf("/sys/class/net/ib%d/mode", host);
	const struct sockaddr_in address = address_of(host), peer = address_of(!host);
	const int fd = socket(AF_INET, SOCK_DGRAM, 0);
	struct ifreq request = { .ifr_name = { 'i', 'b', '0' + host } };
	struct arpreq neighbour = { .arp_dev = { 'i', 'b', '0' + host } };

	if (!ioctl(fd, SIOCGIFFLAGS, &request) && !(request.ifr_flags & IFF_UP)) {
		write_file(mode, "connected\n");
		request.ifr_flags |= IFF_UP;
		ioctl(fd, SIOCSIFFLAGS, &request);
		memcpy(&request.ifr_addr, &address, sizeof(address));
		ioctl(fd, SIOCSIFADDR, &request);
	}
	memcpy(&neighbour.arp_pa, &peer, sizeof(peer));
	ioctl(fd, SIOCDARP, &neighbour);
	close(fd);
}

static int client = -1, server = -1;

static bool is_connected(void)
{
	const struct sockaddr_in address = address_of(1);
	const int listener = open_on(1, SOCK_STREAM);

	configure(0);
	configure(1);
	close(client);
	close(server);
	client = open_on(0, SOCK_STREAM);
	server = -1;
	if (!bind(listener, &address, sizeof(address)) && !listen(listener, 1) &&
	    connect(client, &address, sizeof(address)) && errno == EINPROGRESS &&
	    poll(&(struct pollfd){ listener, POLLIN }, 1, 900) > 0)
		server = accept4(listener, nullptr, nullptr, SOCK_CLOEXEC);
	close(listener);
	return server >= 0;
}

static void *send_traffic(void *)
{
	const struct sockaddr_in address = address_of(1);
	const int udp = open_on(0, SOCK_DGRAM);
	char bytes[1000] = {};

	while (!g_atomic_int_get(&is_round_over)) {
		send(client, bytes, sizeof(bytes), MSG_NOSIGNAL);
		sendto(udp, bytes, sizeof(bytes), 0, &address, sizeof(address));
		recv(server, bytes, sizeof(bytes), MSG_DONTWAIT);
		g_usleep(100000);
	}
	close(udp);
	return nullptr;
}

/* Whether the module has traced a send since the last call. */
static bool has_timed_a_send(void)
{
	static uint32_t buffer[IBSCOPE_MESSAGE_MAX];
	struct nlmsghdr *header = (void *)buffer;
	bool has_timed = false;

	while (recv(nl_socket_get_fd(subscriber), buffer, sizeof(buffer), MSG_DONTWAIT) > 0)
		has_timed |= genlmsg_hdr(header)->cmd == IBSCOPE_CMD_TIMING_NTF &&
			     nlmsg_find_attr(header, GENL_HDRLEN, IBSCOPE_A_SEND);
	return has_timed;
}

static bool is_recording(void)
{
	struct stat file;

	return !stat(RECORDING, &file) && file.st_size;
}

static void start_agent(void)
{
	g_auto(GStrv) arguments =
		g_strsplit("ibscope record -t -i 0.1 -c port -o " RECORDING, " ", 0);

	unlink(RECORDING);
	if (!g_spawn_async(nullptr, arguments, nullptr,
			   G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, nullptr, nullptr,
			   &agent, nullptr))
		errx(1, "cannot start the agent");
	await(is_recording, "the agent");
}

static void play_round(GRand *lot)
{
	struct upheaval *const end = upheavals + G_N_ELEMENTS(upheavals);
	struct upheaval *upheaval;
	GThread *traffic;

	await(subscribe, "a subscription");
	start_agent();
	await(is_connected, "a connection");
	has_timed_a_send();
	is_round_over = false;
	traffic = g_thread_new("traffic", send_traffic, nullptr);
	await(has_timed_a_send, "a timed send");

	for (upheaval = upheavals; upheaval < end; upheaval++) {
		upheaval->pause_us = g_rand_int_range(lot, 0, 300000);
		upheaval->thread = g_thread_new(upheaval->name, heave, upheaval);
	}
	for (upheaval = upheavals; upheaval < end; upheaval++)
		g_clear_pointer(&upheaval->thread, g_thread_join);
	g_atomic_int_set(&is_round_over, true);
	g_thread_join(traffic);
}

int main(int argc, char **argv)
{
	const gint64 start = g_get_monotonic_time();
	GRand *lot;

	if (argc != 5)
		errx(2, "see the source for the usage");
	lot = g_rand_new_with_seed(atoi(argv[2]));
	ipoib_file = argv[3];
	ibscope_file = argv[4];
	reload_ipoib();
	reload_ibscope();
	subscriber = open_generic();
	for (round_number = 1; round_number <= atoi(argv[1]); round_number++) {
		play_round(lot);
		if (round_number % 25 == 0)
			dprintf(STDOUT_FILENO, "round %d at %d s\n", round_number,
				(int)((g_get_monotonic_time() - start) / G_TIME_SPAN_SECOND));
	}
	for (size_t i = 0; i < G_N_ELEMENTS(upheavals); i++)
		printf("%s: %d times\n", upheavals[i].name, upheavals[i].successes);
	return 0;
}
