/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_FORMAT_REPLACE_H
#define IBSCOPE_FORMAT_REPLACE_H

#include <glib.h>

/* Anyone may read the file, and sees the old contents or the new. A crash may lose both. */
bool replace_file(const char *path, const GString *contents, GError **error);

#endif /* IBSCOPE_FORMAT_REPLACE_H */
