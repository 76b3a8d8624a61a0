/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_SOURCE_LIVE_H
#define IBSCOPE_SOURCE_LIVE_H

#include <glib.h>

#include "model/record.h"
#include "source/schedule.h"

struct live_request {
	/* Stands for /sys, and rules out the module; NULL for this kernel. */
	const char *sysfs;
	/* Lists that end in NULL, or are NULL for the default. */
	const char *const *ports;
	const char *const *excluded;
	const char *const *counters;
	/* It is no mistake if no port has one of them. */
	bool counters_are_optional;
	/* Nor if a name is of no port yet, or no port is left: they may come. */
	bool ports_are_optional;
	struct schedule schedule;
	/* How often to read the physical layer's registers, if no faster; 0 for never. */
	uint64_t phy_interval_ns;
	/* Of those, only the one with the tick of PortXmitWait. */
	bool phy_is_for_tick;

	/* How often to report send times; 0 leaves sends alone. */
	uint64_t timing_ns;
	/* Sends that take this long also come singly; UINT64_MAX for none. */
	uint64_t trace_ns;
};

#define LIVE_UNLOADED "the ibscope module was unloaded"

/* This host's ports as a stream of records, driven by GLib's main loop. */
struct live;

struct live *live_open(const struct live_request *request, const struct sink *sink, GError **error);
bool live_start(struct live *live, GError **error);
void live_reschedule(struct live *live, const struct schedule *schedule);
void live_stop(struct live *live);
void live_close(struct live *live);

enum live_state { LIVE_IDLE, LIVE_READING, LIVE_SILENT };

enum live_state live_port_state(const struct live *live, uint32_t index);
/* Whether a device of that name is there, and has yet to describe its ports. */
bool live_awaits(const struct live *live, const char *name);
/* Why the module is not in use, or NULL if it is. */
const char *live_module_problem(const struct live *live);
/* When the port that has been silent for longest gave a sample; UINT64_MAX if none runs. */
uint64_t live_heard_ns(const struct live *live);

#endif /* IBSCOPE_SOURCE_LIVE_H */
