// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/cabling.h"
#include "analysis/loads.h"
#include "analysis/pressure.h"
#include "cmd/fabric.h"
#include "model/units.h"
#include "model/wait.h"
#include "output/fabric.h"
#include "run/survey.h"
#include "source/discover.h"

#define WINDOW_NS (5 * NS_PER_S)
#define COUNTERS (COUNTER_BIT(COUNTER_XMIT_DATA) | COUNTER_BIT(COUNTER_XMIT_WAIT))
#define ROWS_SHOWN 25
#define LEAST_SHOWN 0.01
#define BYTES_MAX 4096

/* A table has every root, and then the worst of the rest that are not idle. */
static void list_loads(struct survey *survey, const GPtrArray *loads, unsigned int *roles)
{
	const bool lists_all =
		survey->is_full || survey->is_scoped || survey->options.format == OUTPUT_JSON;
	unsigned int shown = 0;

	for_each_item(struct link_load, load, loads) {
		roles[load->role]++;
		if (lists_all || load->role == ROLE_ROOT ||
		    ((load->role || load->utilization >= LEAST_SHOWN) && shown++ < ROWS_SHOWN))
			output_load(&survey->output, load);
	}
	if (shown > ROWS_SHOWN)
		output_line(&survey->output, "and %u more; --all lists them", shown - ROWS_SHOWN);
}

/* A cause may lie anywhere, so the whole fabric is read, whatever part is shown. */
static bool read_all(struct survey *survey)
{
	GPtrArray *shown = survey->ports;
	bool ok;

	survey->ports = survey->fabric->ports;
	ok = survey_read(survey, COUNTERS, false);
	survey->ports = shown;
	return ok;
}

static bool find_roots(struct survey *survey, double wait_bytes, double least_stall)
{
	g_autoptr(GPtrArray) switches = nullptr;
	unsigned int unread = 0;

	survey->loads = loads_measure(survey->fabric, wait_bytes);
	switches = pressure_switches(survey->fabric, survey->loads, least_stall);
	if (survey->subnet && !discover_routes(survey->subnet, switches, 0, &survey->error))
		return false;
	for_each_item(struct node, node, switches)
		unread += !node->routes;
	if (unread)
		output_notice("%u forwarding tables are missing, so any output may be blamed there",
			      unread);
	pressure_follow(survey->fabric, survey->loads, least_stall);
	return true;
}

static enum status report(struct survey *survey, bool is_tick_given)
{
	g_autoptr(GPtrArray) loads = loads_rank(survey->ports, survey->loads);
	unsigned int roles[ROLE_ROOT + 1] = {};

	list_loads(survey, loads, roles);
	loads_review(loads, survey->remarks);
	cabling_gaps(survey->fabric, survey->remarks);
	survey_finish(survey);
	output_line(&survey->output,
		    "Suspected roots: %u; victims: %u; unknown: %u; not stalled: %u",
		    roles[ROLE_ROOT], roles[ROLE_VICTIM], roles[ROLE_UNKNOWN], roles[ROLE_NONE]);
	if (!is_tick_given && roles[ROLE_ROOT] + roles[ROLE_VICTIM])
		output_line(&survey->output,
			    "Stalls assume the tick of each node's generation: see --wait-bytes");
	return roles[ROLE_NONE] + roles[ROLE_VICTIM] + roles[ROLE_ROOT] ? STATUS_OK :
									  STATUS_UNKNOWN;
}

int cmd_fabric_congestion(char **arguments)
{
	g_autofree char *bytes_text = nullptr, *stall_text = nullptr;
	const struct usage usage = {
		.name = "fabric congestion",
		.operands = "[NODE[/PORT]...]",
		.summary =
			"Measures every link's utilisation and stalls for 5 s, and follows the stalls\n"
			"downstream to their suspected roots.",
		.sets = OPTIONS_DURATION,
		.entries =
			(const GOptionEntry[]){
				{ "stalled", 0, 0, G_OPTION_ARG_STRING, &stall_text,
				  "The wait from which a port counts as stalled (1)", "PERCENT" },
				{ "wait-bytes", 0, 0, G_OPTION_ARG_STRING, &bytes_text,
				  "What a port could send in one tick of PortXmitWait", "N" },
				{},
			},
	};
	auto_survey survey = { .options.duration_ns = WINDOW_NS,
			       .parts = PART_COUNTERS | PART_FIRST };
	uint64_t bytes = 0, percent = 0;

	if (!survey_parse(&survey, usage, SURVEY_SCOPE, arguments) ||
	    (bytes_text &&
	     !options_number("--wait-bytes", bytes_text, 1, BYTES_MAX, &bytes, &survey.error)) ||
	    (stall_text &&
	     !options_number("--stalled", stall_text, 1, 100, &percent, &survey.error)) ||
	    !survey_open(&survey) || !survey_needs(&survey, READING_FIRST) ||
	    !survey_begin_output(&survey) || !read_all(&survey) ||
	    !find_roots(&survey, (double)bytes, percent ? (double)percent / 100 : WAIT_SHARE_HIGH))
		return survey_fail(&survey);
	return survey_close(&survey, report(&survey, bytes));
}
