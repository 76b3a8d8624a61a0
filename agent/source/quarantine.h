/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_SOURCE_QUARANTINE_H
#define IBSCOPE_SOURCE_QUARANTINE_H

#include "source/sysfs.h"

/*
 * A process for pollers' threads. A read that reaches the firmware can block for
 * minutes, deaf to signals, and would keep the whole agent from exiting. It lasts
 * as long as the agent, since each later fork would hold a copy of a larger heap.
 */
struct quarantine;

/* Starts a poller, which gets its own copies of the descriptors. */
struct quarantine *quarantine_enter(int socket, const struct sysfs_device *device, const char *name,
				    GError **error);
void quarantine_leave(struct quarantine *quarantine);

#endif /* IBSCOPE_SOURCE_QUARANTINE_H */
