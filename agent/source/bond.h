/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_SOURCE_BOND_H
#define IBSCOPE_SOURCE_BOND_H

#include <glib.h>

/* What becomes of a bond that has no slaves. */
enum empty_bond { EMPTY_BOND_REFUSED, EMPTY_BOND_KEPT };

bool bond_exists(const char *sysfs, const char *name);
/* Rewrites a list of names, which may be NULL, for the IPoIB bonds in @sysfs. */
bool bond_replace_with_slaves(const char *sysfs, char ***names, enum empty_bond empty,
			      GError **error);

#endif /* IBSCOPE_SOURCE_BOND_H */
