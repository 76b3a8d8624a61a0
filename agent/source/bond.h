/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_SOURCE_BOND_H
#define IBSCOPE_SOURCE_BOND_H

#include <glib.h>

/* Rewrites a list of names, which may be NULL, for the IPoIB bonds in @sysfs. */
bool bond_replace_with_slaves(const char *sysfs, char ***names, GError **error);

#endif /* IBSCOPE_SOURCE_BOND_H */
