// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <glib-unix.h>
#include <sys/prctl.h>

#include "model/units.h"
#include "run/errand.h"

/* If it gets stuck, it must hold nothing open but its own pipe. */
[[noreturn]] static void run(const struct errand *errand, int pipe)
{
	const int result = STDERR_FILENO + 1;
	FILE *file;
	int null;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	dup2(pipe, result);
	closefrom(result + 1);
	null = open("/dev/null", O_RDWR);
	for (int fd = 0; fd < result; fd++)
		dup2(null, fd);
	file = fdopen(result, "w");
	if (!file)
		_exit(1);
	errand->work(errand->context, file);
	/* Tells a whole result from a part. */
	fputc('\0', file);
	_exit(fclose(file) != 0);
}

static void release(struct errand *errand)
{
	g_clear_handle_id(&errand->timer, g_source_remove);
	g_clear_handle_id(&errand->watch, g_source_remove);
	g_string_free(g_steal_pointer(&errand->result), true);
	close(errand->pipe);
}

static gboolean on_readable(int fd, GIOCondition condition, void *data)
{
	struct errand *errand = data;
	GString *result = errand->result;
	char bytes[1 << 14];
	const ssize_t length = read(fd, bytes, sizeof(bytes));

	if (length > 0) {
		g_string_append_len(result, bytes, length);
		return G_SOURCE_CONTINUE;
	}
	if (errand_is_awaited(errand))
		errand->done(errand->context,
			     strlen(result->str) < result->len ? result->str : nullptr);
	release(errand);
	return G_SOURCE_REMOVE;
}

static gboolean on_late(void *data)
{
	struct errand *errand = data;

	errand->timer = 0;
	kill(errand->pid, SIGKILL);
	errand->done(errand->context, nullptr);
	return G_SOURCE_REMOVE;
}

void errand_start(struct errand *errand, uint64_t patience_ns)
{
	int ends[2];

	if (errand->result || pipe2(ends, O_CLOEXEC))
		return;
	errand->pid = fork();
	if (!errand->pid)
		run(errand, ends[1]);
	close(ends[1]);
	if (errand->pid < 0) {
		close(ends[0]);
		return;
	}
	errand->pipe = ends[0];
	errand->result = g_string_new(nullptr);
	errand->watch = g_unix_fd_add(errand->pipe, G_IO_IN, on_readable, errand);
	errand->timer = g_timeout_add((guint)(patience_ns / NS_PER_MS), on_late, errand);
}

void errand_cancel(struct errand *errand)
{
	if (errand_is_awaited(errand))
		kill(errand->pid, SIGKILL);
	if (errand->result)
		release(errand);
}
