/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_RUN_OPTIONS_H
#define IBSCOPE_RUN_OPTIONS_H

#include <glib.h>

#include "analysis/congestion.h"
#include "model/ber.h"
#include "output/output.h"
#include "source/bond.h"
#include "source/live.h"

/* The exit statuses, which are Nagios's. */
enum status { STATUS_OK, STATUS_WARNING, STATUS_FAILURE, STATUS_UNKNOWN };

/* Which of the common arguments a command takes. Most take --json and --output. */
enum option_set {
	OPTIONS_PORTS = 1 << 0,
	OPTIONS_INTERVAL = 1 << 1,
	OPTIONS_DURATION = 1 << 2,
	OPTIONS_COUNT = 1 << 3,
	OPTIONS_COMMAND = 1 << 4,
	OPTIONS_COUNTERS = 1 << 5,
	OPTIONS_CSV = 1 << 6,
	/* It prints no results, so it takes no --json, and no --output but its own. */
	OPTIONS_OWN_OUTPUT = 1 << 7,
	OPTIONS_BURST = 1 << 8,
	OPTIONS_WAIT_BYTES = 1 << 9,
	OPTIONS_THRESHOLD = 1 << 10,
	OPTIONS_RECIPROCAL = 1 << 11,
	OPTIONS_FAIL_ON = 1 << 12,
	OPTIONS_CONGESTION = OPTIONS_BURST | OPTIONS_WAIT_BYTES,
	OPTIONS_LIMITS = OPTIONS_THRESHOLD | OPTIONS_RECIPROCAL,
	OPTIONS_MEASURE = OPTIONS_PORTS | OPTIONS_INTERVAL | OPTIONS_DURATION | OPTIONS_COUNT |
			  OPTIONS_COMMAND,
};

struct usage {
	/* "sample" */
	const char *name;
	/* "[PORT...]" */
	const char *operands;
	const char *summary;
	enum option_set sets;
	/* The command's own options, or NULL. */
	const GOptionEntry *entries;
};

/* What is not given stays as the caller set it. */
struct options {
	/* What is left after the options; NULL if nothing is. */
	char **operands;
	/* The same, before any bond gave way to its slaves. */
	char **typed;
	char **excluded;
	char **counters;
	char **command;
	char *sysfs;
	char *output_path;
	/* The recording to read, and the one to make. */
	char *from, *record_path;
	gboolean may_replace;
	enum output_format format;
	uint64_t interval_ns;
	uint64_t duration_ns;
	uint64_t count;
	uint32_t budget;
	struct congestion_settings congestion;
	struct ber_policy policy;
	bool forgives_warnings;
	/* The user gave these. A recording takes the place of their defaults. */
	bool has_interval, has_duration;
};

bool options_parse(struct options *options, const struct usage *usage, char **arguments,
		   GError **error);
void options_clear(struct options *options);
#define auto_options [[gnu::cleanup(options_clear)]] struct options

static inline const char *options_sysfs(const struct options *options)
{
	return options->sysfs ?: "/sys";
}

/* In values.c. */
bool options_time(const char *option, const char *text, uint64_t min_ns, uint64_t max_ns,
		  uint64_t *ns, GError **error);
bool options_number(const char *option, const char *text, uint64_t min, uint64_t max,
		    uint64_t *number, GError **error);
bool options_choice(const char *option, const char *text, const char *const *choices, int *choice,
		    GError **error);

/* In request.c. */
bool options_replace_bonds(const struct options *options, char ***names, enum empty_bond empty,
			   GError **error);
bool options_check_recordings(const struct options *options, GError **error);
struct live_request options_request(const struct options *options);
struct live_request options_request_all(const struct options *options);

#endif /* IBSCOPE_RUN_OPTIONS_H */
