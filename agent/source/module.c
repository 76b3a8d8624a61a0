// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <glib-unix.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>

#include "model/error.h"
#include "model/record.h"
#include "source/loader.h"
#include "source/module.h"

/* A few seconds of one port at the highest rate. Only what is queued costs memory. */
#define RECEIVE_BUFFER (32 << 20)
#define MESSAGE_MAX 65536
/* The kernel doubles what is asked for, and takes one more message when not quite full. */
#define QUEUE_MAX (2 * RECEIVE_BUFFER + MESSAGE_MAX)
/* Keeps a flood of samples from holding up timers and signals. */
#define MESSAGES_AT_ONCE 64

struct module {
	struct nl_sock *socket;
	int family;
	guint watch;
	/* When the queue was last found empty. */
	uint64_t emptied_ns;
	module_listener *listener;
	void *context;
	_Alignas(8) uint8_t buffer[MESSAGE_MAX];
};

struct exchange {
	uint32_t sequence;
	size_t received;
	bool is_over;
	int error;
	char *sentence;
	uint32_t *sources;
	GPtrArray *hw_names;
};

static void take_ack(struct nlmsghdr *header, struct exchange *exchange)
{
	const struct nlmsgerr *ack = nlmsg_data(header);
	struct nlattr *sentence = nlmsg_find_attr(header, sizeof(*ack), NLMSGERR_ATTR_MSG);

	exchange->is_over = true;
	exchange->error = -ack->error;
	if (sentence)
		exchange->sentence = g_strndup(nla_data(sentence), (size_t)nla_len(sentence));
}

static void take_port(struct nlmsghdr *header, const struct exchange *exchange)
{
	struct nlattr *attribute;
	int left;

	nlmsg_for_each_attr(attribute, header, GENL_HDRLEN, left) {
		if (nla_type(attribute) == IBSCOPE_A_SOURCES)
			*exchange->sources = nla_get_u32(attribute);
		else if (nla_type(attribute) == IBSCOPE_A_HW_STAT_NAME)
			g_ptr_array_add(exchange->hw_names,
					g_strndup(nla_data(attribute), (size_t)nla_len(attribute)));
	}
}

/* Returns false when nothing is queued. */
static bool receive(struct module *module, struct exchange *exchange)
{
	struct nlmsghdr *header = (void *)module->buffer;
	struct sockaddr_nl sender = {};
	const ssize_t length =
		recvfrom(nl_socket_get_fd(module->socket), module->buffer, sizeof(module->buffer),
			 MSG_DONTWAIT, (struct sockaddr *)&sender, &(socklen_t){ sizeof(sender) });
	const struct genlmsghdr *message = nlmsg_data(header);

	if (length <= 0) {
		module->emptied_ns = clock_now_ns();
		return false;
	}
	if (exchange)
		exchange->received += (size_t)length;
	if (sender.nl_pid || !nlmsg_ok(header, (int)length) || !genlmsg_valid_hdr(header, 0))
		return true;
	if (!header->nlmsg_seq)
		module->listener(module->context, message->cmd, genlmsg_attrdata(message, 0),
				 (size_t)genlmsg_attrlen(message, 0));
	else if (!exchange || header->nlmsg_seq != exchange->sequence)
		return true;
	else if (header->nlmsg_type == NLMSG_ERROR)
		take_ack(header, exchange);
	else if (exchange->sources)
		take_port(header, exchange);
	return true;
}

static gboolean on_readable(int fd, GIOCondition condition, void *data)
{
	for (int i = 0; i < MESSAGES_AT_ONCE && receive(data, nullptr); i++)
		;
	return G_SOURCE_CONTINUE;
}

static struct nl_msg *request_new(const struct module *module, enum ibscope_command command,
				  const struct port *port)
{
	struct nl_msg *request = nlmsg_alloc();

	if (!request)
		g_error("out of memory");
	genlmsg_put(request, NL_AUTO_PORT, NL_AUTO_SEQ, module->family, 0, 0, command,
		    IBSCOPE_FAMILY_VERSION);
	if (port) {
		nla_put_string(request, IBSCOPE_A_DEVICE, port->device);
		nla_put_u32(request, IBSCOPE_A_PORT, port->number);
	}
	return request;
}

/* The kernel has acted, and queued its answer, when this returns. */
static void ask(struct module *module, struct nl_msg *request, struct exchange *exchange)
{
	/* A full queue would have no room for the answer. */
	on_readable(-1, G_IO_IN, module);
	if (nl_send_auto(module->socket, request) < 0)
		exchange->error = errno;
	exchange->sequence = nlmsg_hdr(request)->nlmsg_seq;
	nlmsg_free(request);
}

static void receive_queued(struct module *module, struct exchange *exchange)
{
	/* If the answer found no room after all, other ports' samples may never let up. */
	while (!exchange->error && !exchange->is_over && exchange->received < QUEUE_MAX &&
	       receive(module, exchange))
		;
}

static bool transact(struct module *module, struct nl_msg *request, struct exchange *exchange,
		     GError **error)
{
	ask(module, request, exchange);
	receive_queued(module, exchange);
	if (exchange->error)
		error_set(error, "the module refused: %s",
			  exchange->sentence ? exchange->sentence : g_strerror(exchange->error));
	g_free(exchange->sentence);
	return !exchange->error;
}

static struct nl_msg *stop_request_new(const struct module *module, uint32_t id)
{
	struct nl_msg *request = request_new(module, IBSCOPE_CMD_SAMPLE_STOP, nullptr);

	nla_put_u32(request, IBSCOPE_A_ID, id);
	return request;
}

static bool is_permitted(struct module *module)
{
	struct exchange exchange = {};

	transact(module, stop_request_new(module, 0), &exchange, nullptr);
	return exchange.error != EPERM;
}

static bool connect_family(struct module *module, GError **error)
{
	int fd;

	if (!module->socket || genl_connect(module->socket))
		return error_set(error, "generic netlink is not available");
	module->family = genl_ctrl_resolve(module->socket, IBSCOPE_FAMILY_NAME);
	if (module->family < 0) {
		if (!loader_load(error))
			return false;
		module->family = genl_ctrl_resolve(module->socket, IBSCOPE_FAMILY_NAME);
	}
	if (module->family < 0)
		return error_set(error, "the module answers only in the host's network namespace");

	fd = nl_socket_get_fd(module->socket);
	setsockopt(fd, SOL_NETLINK, NETLINK_EXT_ACK, &(int){ 1 }, sizeof(int));
	setsockopt(fd, SOL_NETLINK, NETLINK_CAP_ACK, &(int){ 1 }, sizeof(int));
	/* Losses are counted in the messages; an overrun would only add to them. */
	setsockopt(fd, SOL_NETLINK, NETLINK_NO_ENOBUFS, &(int){ 1 }, sizeof(int));
	setsockopt(fd, SOL_SOCKET, SO_RCVBUFFORCE, &(int){ RECEIVE_BUFFER }, sizeof(int));
	if (!is_permitted(module))
		return error_set(error, "the module answers only to root (CAP_NET_ADMIN)");
	module->watch = g_unix_fd_add(fd, G_IO_IN, on_readable, module);
	return true;
}

/* Loads the module if need be. The error says why it cannot be used. */
struct module *module_open(module_listener *listener, void *context, GError **error)
{
	struct module *module = g_new0(struct module, 1);

	module->listener = listener;
	module->context = context;
	module->socket = nl_socket_alloc();
	if (connect_family(module, error))
		return module;
	module_close(module);
	return nullptr;
}

void module_close(struct module *module)
{
	if (module->watch)
		g_source_remove(module->watch);
	nl_socket_free(module->socket);
	g_free(module);
}

bool module_port_get(struct module *module, const struct port *port, uint32_t *sources,
		     GPtrArray *hw_names, GError **error)
{
	*sources = 0;
	return transact(module, request_new(module, IBSCOPE_CMD_PORT_GET, port),
			&(struct exchange){ .sources = sources, .hw_names = hw_names }, error);
}

/* Asking again under the same @id changes the schedule, starting with a sample now. */
bool module_sample_start(struct module *module, const struct port *port, uint32_t id,
			 uint32_t sources, const struct schedule *schedule, GError **error)
{
	struct nl_msg *request = request_new(module, IBSCOPE_CMD_SAMPLE_START, port);

	nla_put_u32(request, IBSCOPE_A_ID, id);
	nla_put_u32(request, IBSCOPE_A_SOURCES, sources);
	nla_put_u64(request, IBSCOPE_A_INTERVAL_NS, schedule->interval_ns);
	nla_put_u64(request, IBSCOPE_A_LATENCY_NS, schedule->latency_ns);
	nla_put_u32(request, IBSCOPE_A_BUDGET, schedule->budget);
	if (schedule->count)
		nla_put_u64(request, IBSCOPE_A_COUNT, schedule->count);
	return transact(module, request, &(struct exchange){}, error);
}

/* Its last samples stay queued, so that other ports do not run on while they are read. */
void module_sample_stop(struct module *module, uint32_t id)
{
	ask(module, stop_request_new(module, id), &(struct exchange){});
}

bool module_is_heard_until(const struct module *module, uint64_t time_ns)
{
	return module->emptied_ns > time_ns ||
	       !g_poll(&(GPollFD){ nl_socket_get_fd(module->socket), G_IO_IN }, 1, 0);
}

void module_drain(struct module *module)
{
	receive_queued(module, &(struct exchange){});
}

bool module_timing_start(struct module *module, uint64_t interval_ns, uint64_t trace_ns,
			 GError **error)
{
	struct nl_msg *request = request_new(module, IBSCOPE_CMD_TIMING_START, nullptr);

	nla_put_u64(request, IBSCOPE_A_INTERVAL_NS, interval_ns);
	if (trace_ns != UINT64_MAX)
		nla_put_u64(request, IBSCOPE_A_TRACE_NS, trace_ns);
	return transact(module, request, &(struct exchange){}, error);
}

/* The listener has had the last report when this returns. */
void module_timing_stop(struct module *module)
{
	transact(module, request_new(module, IBSCOPE_CMD_TIMING_STOP, nullptr),
		 &(struct exchange){}, nullptr);
}
