/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_SOURCE_LINKS_H
#define IBSCOPE_SOURCE_LINKS_H

/* Tells when an IPoIB interface of this network namespace comes, goes or changes. */
struct links;

/* Returns NULL if the kernel cannot be asked. */
struct links *links_watch(void (*changed)(void *context), void *context);
void links_free(struct links *links);

#endif /* IBSCOPE_SOURCE_LINKS_H */
