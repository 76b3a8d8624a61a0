/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_FORMAT_DIAGS_H
#define IBSCOPE_FORMAT_DIAGS_H

#include <glib.h>

#include "model/keyring.h"

/* The files of infiniband-diags, and of OpenSM's cache. */

/* node-name-map: from a GUID to its name. */
GHashTable *diags_names(GBytes *bytes, GError **error);

/* ibdiag.conf and error_thresholds: lines of NAME=VALUE. */
typedef bool setting_taker(void *context, const char *name, const char *value, GError **error);
bool diags_settings(GBytes *bytes, setting_taker *take, void *context, GError **error);

/* guid2mkey, guid2vskey and neighbors: lines of GUID[:PORT] VALUE[:PORT]. */
bool diags_keys(GBytes *bytes, struct keyring *keys, enum keyring_table table, GError **error);

#endif /* IBSCOPE_FORMAT_DIAGS_H */
