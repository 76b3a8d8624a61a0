/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_RUN_SETTINGS_H
#define IBSCOPE_RUN_SETTINGS_H

#include "run/options.h"

/* The daemon's, from its config file and its options. NULL and 0 stand for `off`. */
struct settings {
	struct options options;
	uint64_t fast_interval_ns, fast_every_ns, window_ns, fabric_ns;
	gboolean times_sends;
	char *listen, *textfile, *history, *fabric_port;

	char *recordings;
	uint64_t quota, after_ns, hold_off_ns;
	uint64_t error_burst, long_stall_ns, slow_send_ns;
};

/* @settings must be cleared whatever the outcome. */
bool settings_parse(struct settings *settings, char **arguments, GError **error);
void settings_clear(struct settings *settings);

#endif /* IBSCOPE_RUN_SETTINGS_H */
