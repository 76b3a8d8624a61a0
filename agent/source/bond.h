/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_SOURCE_BOND_H
#define IBSCOPE_SOURCE_BOND_H

/* Rewrites a list of names, which may be NULL, for this host's IPoIB bonds. */
void bond_replace_with_slaves(char ***names);

#endif /* IBSCOPE_SOURCE_BOND_H */
