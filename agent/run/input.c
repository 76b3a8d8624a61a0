// SPDX-License-Identifier: GPL-2.0-only
/* Opens a recording so that results, keys and signals go on while a pipe is waited for. */

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <poll.h>

#include "model/error.h"
#include "run/input.h"

struct input {
	int fd;
	bool is_ready;
	const struct job *job;
	struct pipeline *pipeline;
	char buffer[1 << 16];
};

static gboolean on_ready(int fd, GIOCondition condition, void *context)
{
	((struct input *)context)->is_ready = true;
	return G_SOURCE_CONTINUE;
}

static bool await_input(struct input *input)
{
	const guint watch = g_unix_fd_add(input->fd, G_IO_IN | G_IO_HUP, on_ready, input);

	if (input->pipeline->output.file)
		output_flush(&input->pipeline->output, nullptr);
	input->is_ready = false;
	while (!input->is_ready && !input->job->is_interrupted && !input->pipeline->is_done)
		g_main_context_iteration(nullptr, true);
	g_source_remove(watch);
	return input->is_ready;
}

/* What is there is read even after a signal, or a whole file would seem cut short. */
static ssize_t read_input(void *context, char *bytes, size_t size)
{
	struct input *input = context;

	if (poll(&(struct pollfd){ input->fd, POLLIN, 0 }, 1, 0) <= 0 && !await_input(input))
		return 0;
	return read(input->fd, bytes, size);
}

static int close_input(void *context)
{
	g_autofree struct input *input = context;

	return close(input->fd);
}

FILE *input_open(const char *path, const struct job *job, struct pipeline *pipeline, GError **error)
{
	/* A named pipe would otherwise wait here for its writer. */
	const int fd = strcmp(path, "-") != 0 ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) :
						fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
	struct input *input;
	FILE *file;

	if (fd < 0) {
		error_set(error, "cannot read %s: %s", path, g_strerror(errno));
		return nullptr;
	}
	if (isatty(fd)) {
		error_set(error, "a recording is not text, so it cannot come from a terminal");
		close(fd);
		return nullptr;
	}
	input = g_new(struct input, 1);
	input->fd = fd;
	input->job = job;
	input->pipeline = pipeline;
	file = fopencookie(input, "r",
			   (cookie_io_functions_t){ .read = read_input, .close = close_input });
	setvbuf(file, input->buffer, _IOFBF, sizeof(input->buffer));
	return file;
}
