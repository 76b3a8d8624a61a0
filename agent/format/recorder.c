// SPDX-License-Identifier: GPL-2.0-only
/* Writes a recording. */

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/encoder.h"
#include "format/recording.h"
#include "model/error.h"

struct recorder {
	char *path;
	int fd;
	/* The errno of the write that failed. */
	int failure;
	uint64_t size;
	struct encoder *encoder;
};

static void put_bytes(struct recorder *recorder, const char *bytes, size_t size)
{
	while (size && !recorder->failure) {
		const ssize_t written = write(recorder->fd, bytes, size);

		if (written < 0) {
			recorder->failure = errno;
			return;
		}
		bytes += written;
		size -= (size_t)written;
		recorder->size += (size_t)written;
	}
}

static void put_block(struct recorder *recorder, GBytes *block)
{
	if (block)
		put_bytes(recorder, g_bytes_get_data(block, nullptr), g_bytes_get_size(block));
}

static void cut(struct recorder *recorder)
{
	g_autoptr(GBytes) block = encoder_cut(recorder->encoder);

	put_block(recorder, block);
}

/* A file is always made afresh, so that it has our mode and nobody else has it open. */
static int create(const char *path, bool may_replace)
{
	struct stat status;

	if (!strcmp(path, "-"))
		return fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
	if (!stat(path, &status) && (S_ISFIFO(status.st_mode) || S_ISCHR(status.st_mode)))
		return open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
	if (may_replace && unlink(path) && errno != ENOENT)
		return -1;
	return open(path, O_WRONLY | O_CLOEXEC | O_CREAT | O_EXCL, 0600);
}

struct recorder *recorder_open(const char *path, bool may_replace, const struct terms *terms,
			       GError **error)
{
	const struct recording_preamble preamble = { RECORDING_MAGIC,
						     GUINT32_TO_LE(RECORDING_VERSION) };
	const int fd = create(path, may_replace);
	struct recorder *recorder;

	if (fd < 0 && errno == EEXIST) {
		error_set(error, "%s exists; choose another name, or replace it with --force",
			  path);
		return nullptr;
	}
	if (fd < 0) {
		error_set(error, "cannot write %s: %s", path, g_strerror(errno));
		return nullptr;
	}
	if (isatty(fd)) {
		error_set(error, "a recording is not text, so it cannot go to a terminal");
		close(fd);
		return nullptr;
	}
	recorder = g_new(struct recorder, 1);
	*recorder = (struct recorder){ .path = g_strdup(path), .fd = fd, .encoder = encoder_new() };
	put_bytes(recorder, (const char *)&preamble, sizeof(preamble));
	encoder_put_entry(recorder->encoder, ENTRY_TERMS, 0, terms);
	return recorder;
}

void recorder_put(struct recorder *recorder, const struct record *record)
{
	encoder_put(recorder->encoder, record);
	if (encoder_is_full(recorder->encoder))
		cut(recorder);
}

void recorder_put_block(struct recorder *recorder, GBytes *block)
{
	cut(recorder);
	put_block(recorder, block);
}

static bool check(const struct recorder *recorder, GError **error)
{
	return !recorder->failure ||
	       error_set(error, "cannot write %s: %s; the recording ends here", recorder->path,
			 g_strerror(recorder->failure));
}

/* From here on, what has been put survives this process. */
bool recorder_flush(struct recorder *recorder, GError **error)
{
	cut(recorder);
	return check(recorder, error);
}

uint64_t recorder_size(const struct recorder *recorder)
{
	return recorder->size;
}

bool recorder_close(struct recorder *recorder, GError **error)
{
	bool ok;

	encoder_put_entry(recorder->encoder, ENTRY_END, 0, nullptr);
	cut(recorder);
	if (close(recorder->fd) && !recorder->failure)
		recorder->failure = errno;
	ok = check(recorder, error);
	encoder_free(recorder->encoder);
	g_free(recorder->path);
	g_free(recorder);
	return ok;
}
