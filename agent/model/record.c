// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>
#include <time.h>

#include "model/record.h"
#include "model/units.h"

void sink_notice(const struct sink *sink, const char *format, ...)
{
	g_autofree char *text = nullptr;
	va_list arguments;

	va_start(arguments, format);
	text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	sink_put(sink, RECORD_NOTICE, .notice = text);
}

const char *event_name(enum event_type type)
{
	static const char *const names[EVENT_TYPE_COUNT] = {
		[EVENT_PORT_ACTIVE] = "port_active",
		[EVENT_PORT_DOWN] = "port_down",
		[EVENT_ADDRESS_CHANGED] = "address_changed",
		[EVENT_DEVICE_FATAL] = "device_fatal",
		[EVENT_RENAMED] = "renamed",
		[EVENT_REMOVED] = "removed",
		[EVENT_UNLOADED] = "module_unloaded",
		[EVENT_ADDED] = "added",
	};

	return names[type];
}

static uint64_t clock_read_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * NS_PER_S + (uint64_t)now.tv_nsec;
}

/* The clock of all records. Sources read it; analyses never do. */
uint64_t clock_now_ns(void)
{
	return clock_read_ns(CLOCK_MONOTONIC);
}

uint64_t clock_thread_cpu_ns(void)
{
	return clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
}
