// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <glib-unix.h>
#include <sys/socket.h>

#include "model/error.h"
#include "source/poller.h"
#include "source/quarantine.h"

/* Keeps one busy device from holding up the rest. */
#define REPORTS_AT_ONCE 4096

struct reader {
	int socket;
	guint watch;
	struct sink sink;
	struct quarantine *quarantine;
};

/* Returns false once the process is gone. */
static bool take_reports(struct reader *reader)
{
	static struct poller_report report;
	ssize_t length = 1;

	for (int i = 0; i < REPORTS_AT_ONCE; i++) {
		length = recv(reader->socket, &report, sizeof(report), MSG_DONTWAIT);
		if (length <= 0)
			break;
		if (report.type == RECORD_PORT) {
			sink_put(&reader->sink, RECORD_PORT, report.number, .port = &report.port);
			continue;
		}
		if (report.loss.missed || report.loss.lost)
			sink_put(&reader->sink, RECORD_LOSS, report.number, .loss = &report.loss);
		sink_put(&reader->sink, RECORD_SAMPLE, report.number, .sample = &report.sample);
	}
	return length > 0 || (length < 0 && errno == EAGAIN);
}

static gboolean on_readable(int fd, GIOCondition condition, void *data)
{
	struct reader *reader = data;

	if (!take_reports(reader))
		reader->watch = 0;
	return reader->watch != 0;
}

void reader_drain(struct reader *reader)
{
	take_reports(reader);
}

/* Its poller ends once it sees the socket close. That is not waited for, as it may be stuck. */
static void detach(struct reader *reader)
{
	if (!reader->quarantine)
		return;
	g_clear_handle_id(&reader->watch, g_source_remove);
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
	return reader->watch;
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
	reader->watch = g_unix_fd_add(reader->socket, G_IO_IN, on_readable, reader);
	return true;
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
void reader_sample(struct reader *reader, uint32_t number, const struct selection *selection,
		   const struct schedule *schedule)
{
	send_order(reader, &(struct poller_order){ ORDER_SAMPLE, number, *schedule, *selection });
}
