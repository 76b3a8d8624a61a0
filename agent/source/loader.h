/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_SOURCE_LOADER_H
#define IBSCOPE_SOURCE_LOADER_H

#include <glib.h>

bool loader_load(GError **error);
bool loader_explain(const char *complaint, GError **error);

#endif /* IBSCOPE_SOURCE_LOADER_H */
