// SPDX-License-Identifier: GPL-2.0-only
/* Gets a survey its counters: from one sweep, from two, or from files. */

#include <inttypes.h>
#include <signal.h>
#include <stdatomic.h>

#include "model/error.h"
#include "model/units.h"
#include "output/progress.h"
#include "run/survey.h"
#include "source/sweep.h"
#include "source/vendor.h"

#define QUIET_NS (500 * NS_PER_MS)
#define REDRAW_NS (100 * NS_PER_MS)

static atomic_bool is_interrupted;

void survey_show_progress(const char *what, uint64_t done, uint64_t total)
{
	static uint64_t next_ns;
	g_autofree char *text = nullptr;

	if (!what) {
		progress_clear();
		next_ns = 0;
		return;
	}
	next_ns = next_ns ?: clock_now_ns() + QUIET_NS;
	if (clock_now_ns() < next_ns)
		return;
	next_ns = clock_now_ns() + REDRAW_NS;
	text = g_strdup_printf("%s: %" PRIu64 " of %" PRIu64 " MADs", what, done, total);
	progress_show((double)done / (double)total, text);
}

static void interrupt(int number)
{
	is_interrupted = true;
}

/* The first Ctrl-C ends the window, and a second the program. */
static void sit_out(uint64_t start_ns, uint64_t window_ns)
{
	const struct sigaction action = { .sa_handler = interrupt,
					  .sa_flags = (int)(SA_RESETHAND | SA_RESTART) };
	uint64_t elapsed_ns;

	sigaction(SIGINT, &action, nullptr);
	sigaction(SIGTERM, &action, nullptr);
	while (!is_interrupted && (elapsed_ns = clock_now_ns() - start_ns) < window_ns) {
		g_autofree char *text = g_strdup_printf("%s of %s", units_ns((double)elapsed_ns).s,
							units_ns((double)window_ns).s);

		progress_show((double)elapsed_ns / (double)window_ns, text);
		g_usleep(MIN(window_ns - elapsed_ns, REDRAW_NS) / NS_PER_US);
	}
	progress_clear();
}

static bool sweep(struct survey *survey, uint32_t counters, bool has_phy, enum reading reading)
{
	struct subnet *subnet = survey->subnet;
	GError **error = &survey->error;

	if (!sweep_counters(subnet, survey->ports, counters, reading, error))
		return false;
	if (has_phy && !survey->access.skips_registers &&
	    !vendor_phy(subnet, survey->ports, reading, error))
		return false;
	return !has_phy || sweep_fec_counters(subnet, survey->ports, reading, error);
}

bool survey_read_labels(struct survey *survey, bool has_cables)
{
	if (!survey->subnet || survey->access.skips_registers)
		return true;
	return vendor_split_modes(survey->subnet, survey->ports, &survey->error) &&
	       (!has_cables || vendor_cables(survey->subnet, survey->ports, &survey->error));
}

bool survey_has_readings(const struct fabric *fabric, enum reading reading)
{
	for_each_end(fabric, port) {
		if (port->samples[reading] || port->phy[reading] ||
		    (reading == READING_LAST && port->ber_complaint))
			return true;
	}
	return false;
}

bool survey_needs(struct survey *survey, enum reading reading)
{
	if (survey->subnet || survey_has_readings(survey->fabric, reading))
		return true;
	return error_set(
		&survey->error,
		reading == READING_LAST ?
			"%s holds no counters; `ibscope fabric save` keeps them" :
			"%s does not hold two readings; `ibscope fabric save -d 5s` keeps them",
		survey->from);
}

/* A topology alone, given to --since, leaves the counters as totals. */
bool survey_is_total(const struct survey *survey)
{
	return survey->since ? !survey_has_readings(survey->fabric, READING_FIRST) :
			       !survey->options.duration_ns;
}

bool survey_read(struct survey *survey, uint32_t counters, bool has_phy)
{
	const uint64_t window_ns = survey->since ? 0 : survey->options.duration_ns;
	const uint64_t start_ns = clock_now_ns();

	if (survey->subnet && window_ns) {
		if (!sweep(survey, counters, has_phy, READING_FIRST))
			return false;
		sit_out(start_ns, window_ns);
	}
	if (survey->subnet && !sweep(survey, counters, has_phy, READING_LAST))
		return false;
	if (survey->changes)
		changes_carry_readings(survey->changes);
	return true;
}
