// SPDX-License-Identifier: GPL-2.0-only
/* GLib's own way waits for the disk each time, which would hold up a daemon or a check. */

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "format/replace.h"
#include "model/error.h"

bool replace_file(const char *path, const GString *contents, GError **error)
{
	g_autofree char *draft = g_strconcat(path, ".XXXXXX", nullptr);
	const int fd = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, 0644);
	bool ok = fd >= 0;

	if (ok) {
		/* A short write gives no reason. */
		errno = ENOSPC;
		ok = write(fd, contents->str, contents->len) == (ssize_t)contents->len;
		ok = !close(fd) && ok && !rename(draft, path);
	}
	if (ok)
		return true;
	error_set(error, "cannot write %s: %s", path, g_strerror(errno));
	if (fd >= 0)
		unlink(draft);
	return false;
}
