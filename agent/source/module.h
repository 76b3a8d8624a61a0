/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_SOURCE_MODULE_H
#define IBSCOPE_SOURCE_MODULE_H

#include <glib.h>

#include "model/port.h"
#include "source/schedule.h"

/* The connection to ibscope.ko. */
struct module;

/* Gets the attributes of each notification. It must not make a request. */
typedef void module_listener(void *context, enum ibscope_command command, const void *attributes,
			     size_t length);

struct module *module_open(module_listener *listener, void *context, GError **error);
void module_close(struct module *module);

/* @hw_names gets the names of the hw stats, in the order of their payload. */
bool module_port_get(struct module *module, const struct port *port, uint32_t *sources,
		     GPtrArray *hw_names, GError **error);
bool module_sample_start(struct module *module, const struct port *port, uint32_t id,
			 uint32_t sources, const struct schedule *schedule, GError **error);
void module_sample_stop(struct module *module, uint32_t id);
bool module_is_heard_until(const struct module *module, uint64_t time_ns);
void module_drain(struct module *module);
bool module_timing_start(struct module *module, uint64_t interval_ns, uint64_t trace_ns,
			 GError **error);
void module_timing_stop(struct module *module);

#endif /* IBSCOPE_SOURCE_MODULE_H */
