/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_MODEL_ERROR_H
#define IBSCOPE_MODEL_ERROR_H

#include <glib.h>

[[gnu::format(printf, 2, 3)]]
bool error_set(GError **error, const char *format, ...);

#endif /* IBSCOPE_MODEL_ERROR_H */
