// SPDX-License-Identifier: GPL-2.0-only
/* What parsed options ask of the sources. */

#include <sys/stat.h>

#include "model/error.h"
#include "model/units.h"
#include "run/options.h"

/* Soon enough for a person, and rare enough that delivery costs little. */
#define LATENCY_NS (100 * NS_PER_MS)
#define BATCHED_BELOW_NS (10 * NS_PER_MS)
#define PHY_INTERVAL_NS (100 * NS_PER_MS)
/* Often enough that a recorder that is killed loses less than a second of sends. */
#define TIMING_NS (250 * NS_PER_MS)

static bool is_same_file(const char *a, const char *b)
{
	struct stat first, second;

	if (!a || !b || !strcmp(a, "-"))
		return false;
	return !strcmp(a, b) || (!stat(a, &first) && !stat(b, &second) &&
				 first.st_dev == second.st_dev && first.st_ino == second.st_ino);
}

static bool can_run(const char *program)
{
	g_autofree char *path = g_find_program_in_path(program);

	return path;
}

/* Refuses what cannot go together with a recording, or would destroy one. */
bool options_check_recordings(const struct options *options, GError **error)
{
	if (options->from && options->sysfs)
		return error_set(error, "choose one of --from and --sysfs");
	if (options->from && options->command)
		return error_set(error, "a command cannot be measured with --from");
	if (is_same_file(options->from, options->output_path) ||
	    is_same_file(options->from, options->record_path))
		return error_set(error, "%s is being read, so it cannot be written too",
				 options->from);
	if (is_same_file(options->record_path, options->output_path))
		return error_set(error, "--record and --output need a file each");
	if (options->command && !g_strcmp0(options->record_path, "-"))
		return error_set(error, "the command's output would mix with the recording; "
					"name a file");
	if (options->command && options->record_path && !can_run(*options->command))
		return error_set(error, "there is no command '%s' to run", *options->command);
	return true;
}

/* A recording does not say which slaves a bond had. */
bool options_replace_bonds(const struct options *options, char ***names, enum empty_bond empty,
			   GError **error)
{
	return options->from ||
	       bond_replace_with_slaves(options_sysfs(options), names, empty, error);
}

/* What the common arguments ask of this host's ports. */
struct live_request options_request(const struct options *options)
{
	return (struct live_request){
		.sysfs = options->sysfs,
		.ports = (const char *const *)options->operands,
		.excluded = (const char *const *)options->excluded,
		.counters = (const char *const *)options->counters,
		.schedule = { options->interval_ns,
			      options->interval_ns < BATCHED_BELOW_NS ? LATENCY_NS : 0,
			      options->count, options->budget },
		.trace_ns = UINT64_MAX,
	};
}

/* The same for a command that serves every analysis: counters, PHY readings and sends. */
struct live_request options_request_all(const struct options *options)
{
	static const char *const live[] = { "record", nullptr };
	static const char *const recorded[] = { "all", "ethtool", nullptr };
	struct live_request request = options_request(options);

	if (!request.counters)
		request.counters = options->from ? recorded : live;
	request.phy_interval_ns = PHY_INTERVAL_NS;
	request.timing_ns = TIMING_NS;
	return request;
}
