// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <glib-unix.h>
#include <sys/epoll.h>
#include <sys/socket.h>

#include "model/error.h"
#include "source/poller.h"
#include "source/quarantine.h"

/* Then the main loop has its turn, however many readers there are. */
#define REPORTS_AT_ONCE 256
/* More than a socket holds. */
#define BACKLOG_MAX 16384

struct reader {
	int socket;
	bool is_running;
	struct sink sink;
	struct quarantine *quarantine;
};

/* All readers' sockets as one, since the main loop's every turn looks at each of its own. */
static int sockets_epoll = -1;

static void stop_listening(struct reader *reader)
{
	epoll_ctl(sockets_epoll, EPOLL_CTL_DEL, reader->socket, nullptr);
	reader->is_running = false;
}

/* Returns whether there was one. */
static bool take_report(struct reader *reader)
{
	static struct poller_report report;
	const ssize_t length = recv(reader->socket, &report, sizeof(report), MSG_DONTWAIT);

	if (length <= 0) {
		if (!length || errno != EAGAIN)
			stop_listening(reader);
		return false;
	}
	if (report.type == RECORD_PORT) {
		sink_put(&reader->sink, RECORD_PORT, report.index, .port = &report.port);
		return true;
	}
	if (report.loss.missed || report.loss.lost)
		sink_put(&reader->sink, RECORD_LOSS, report.index, .loss = &report.loss);
	sink_put(&reader->sink, RECORD_SAMPLE, report.index, .sample = &report.sample);
	return true;
}

/* epoll goes round those that are ready, so a busy device holds up no other. */
static gboolean on_readable(int epoll, GIOCondition, void *)
{
	struct epoll_event event;

	for (int i = 0; i < REPORTS_AT_ONCE && epoll_wait(epoll, &event, 1, 0) > 0; i++)
		take_report(event.data.ptr);
	return G_SOURCE_CONTINUE;
}

static bool listen_to(struct reader *reader)
{
	if (sockets_epoll < 0) {
		sockets_epoll = epoll_create1(EPOLL_CLOEXEC);
		if (sockets_epoll < 0)
			return false;
		g_unix_fd_add(sockets_epoll, G_IO_IN, on_readable, nullptr);
	}
	reader->is_running = !epoll_ctl(sockets_epoll, EPOLL_CTL_ADD, reader->socket,
					&(struct epoll_event){ EPOLLIN, { .ptr = reader } });
	return reader->is_running;
}

bool reader_has_backlog(const struct reader *reader)
{
	return recv(reader->socket, &(char){}, 1, MSG_PEEK | MSG_DONTWAIT) > 0;
}

void reader_drain(struct reader *reader)
{
	for (int i = 0; i < BACKLOG_MAX && take_report(reader); i++)
		;
}

/* Its poller ends once it sees the socket close. That is not waited for, as it may be stuck. */
static void detach(struct reader *reader)
{
	if (!reader->quarantine)
		return;
	stop_listening(reader);
	g_clear_pointer(&reader->quarantine, quarantine_leave);
	close(reader->socket);
	reader->socket = -1;
}

struct reader *reader_new(const struct sink *sink)
{
	struct reader *reader = g_new(struct reader, 1);

	*reader = (struct reader){ .socket = -1, .sink = *sink };
	return reader;
}

bool reader_is_running(const struct reader *reader)
{
	return reader->is_running;
}

bool reader_start(struct reader *reader, const struct sysfs_device *device, const char *name,
		  GError **error)
{
	int sockets[2];

	detach(reader);
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets))
		return error_set(error, "cannot start to read %s: %s", name, g_strerror(errno));
	reader->quarantine = quarantine_enter(sockets[1], device, name, error);
	close(sockets[1]);
	if (!reader->quarantine) {
		close(sockets[0]);
		return false;
	}
	reader->socket = sockets[0];
	return listen_to(reader) ||
	       error_set(error, "cannot start to read %s: %s", name, g_strerror(errno));
}

void reader_free(struct reader *reader)
{
	detach(reader);
	g_free(reader);
}

/* An order that a stuck process has no room for would never be obeyed anyway. */
static void send_order(const struct reader *reader, const struct poller_order *order)
{
	send(reader->socket, order, sizeof(*order), MSG_DONTWAIT | MSG_NOSIGNAL);
}

void reader_describe(struct reader *reader, uint32_t number)
{
	send_order(reader, &(struct poller_order){ .type = ORDER_DESCRIBE, .number = number });
}

/* Asking again changes the schedule, starting with a sample now. */
void reader_sample(struct reader *reader, uint32_t number, uint32_t index,
		   const struct selection *selection, const struct schedule *schedule)
{
	send_order(reader,
		   &(struct poller_order){ ORDER_SAMPLE, number, index, *schedule, *selection });
}
