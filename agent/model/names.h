/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_MODEL_NAMES_H
#define IBSCOPE_MODEL_NAMES_H

#include <glib.h>

#include "model/port.h"

/* The user's lists of names end in NULL, or are NULL. @ports holds struct port. */
bool names_include(const char *const *names, const struct port *port);
bool names_check_ports(const char *const *names, const GPtrArray *ports, GError **error);
bool names_check_counters(const char *const *lists, const GPtrArray *ports, GError **error);

#endif /* IBSCOPE_MODEL_NAMES_H */
