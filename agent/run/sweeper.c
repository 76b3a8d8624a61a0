// SPDX-License-Identifier: GPL-2.0-only
/* The subnet's metrics, from a process of its own that gives its memory back. */

#include "output/metrics_fabric.h"
#include "run/daemon.h"
#include "run/survey.h"

#define PATIENCE_NS (5 * NS_PER_MIN)

/* Prints a page, which begins with '#', or why there is none. */
static void sweep(void *context, FILE *result)
{
	const struct daemon *daemon = context;
	struct survey survey = { .access.device = daemon->settings.fabric_port };
	struct exposition page;

	if (!survey_open(&survey) || !survey_read(&survey, COUNTERS_ALL & ~COUNTERS_CAST, false)) {
		fputs(survey.error->message, result);
		return;
	}
	exposition_init(&page);
	metrics_fabric(&page, survey.fabric);
	fputs(exposition_finish(&page)->str, result);
}

static void take_result(void *context, const char *result)
{
	struct sweeper *sweeper = &((struct daemon *)context)->sweeper;
	const bool has_worked = result && *result == '#';
	g_autofree char *problem =
		has_worked ? nullptr :
			     g_strconcat("cannot sweep the fabric: ",
					 result ?: "the sweep did not finish", nullptr);

	daemon_complain(&sweeper->problem, problem);
	g_free(sweeper->metrics);
	sweeper->metrics = has_worked ? g_strdup(result) : nullptr;
	sweeper->duration_ns = clock_now_ns() - sweeper->started_ns;
}

void sweeper_tick(struct daemon *daemon)
{
	struct sweeper *sweeper = &daemon->sweeper;
	const uint64_t every_ns = daemon->settings.fabric_ns;

	if (!every_ns || errand_is_awaited(&sweeper->errand) ||
	    (sweeper->started_ns && clock_now_ns() < sweeper->started_ns + every_ns))
		return;
	sweeper->started_ns = clock_now_ns();
	sweeper->errand.work = sweep;
	sweeper->errand.done = take_result;
	sweeper->errand.context = daemon;
	errand_start(&sweeper->errand, PATIENCE_NS);
}
