// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/cabling.h"
#include "analysis/faults.h"
#include "cmd/fabric.h"
#include "format/diags.h"
#include "format/lines.h"
#include "model/error.h"
#include "model/selection.h"
#include "model/units.h"
#include "output/fabric.h"
#include "run/survey.h"

#define THRESHOLDS_PATH "/etc/infiniband-diags/error_thresholds"

/* Wait and VL15 drops are no errors, so they count only where they are named. */
static uint32_t counters_called(const char *name)
{
	static const struct port port = { .counters = COUNTERS_WATCHED };
	struct selection selection;

	selection_make(&selection, &port, (const char *[]){ name, nullptr });
	return selection.counters &
	       (__builtin_popcount(selection.counters) > 1 ? COUNTERS_FAULTS : COUNTERS_WATCHED);
}

static bool set_threshold(struct thresholds *thresholds, const char *name, const char *value,
			  uint64_t excess, GError **error)
{
	const uint32_t counters = counters_called(name);
	uint64_t number;

	if (!counters)
		return error_set(error, "'%.40s' is no error counter; see `ibscope sample --list`",
				 name);
	if (!lines_number(value, UINT64_MAX - 1, &number))
		return error_set(error, "the threshold of %s must be a whole number", name);
	for_each_counter(counter, counters)
		thresholds->least[counter] = MAX(number + excess, 1);
	return true;
}

/* ibqueryerrors reports what is above its thresholds, and ibdiagnet what reaches them. */
static bool take_file_threshold(void *thresholds, const char *name, const char *value,
				GError **error)
{
	return !g_ascii_strcasecmp(name, "QP1Dropped") ||
	       set_threshold(thresholds, name, value, 1, error);
}

static bool read_thresholds(struct thresholds *thresholds, const char *path, GError **error)
{
	g_autoptr(GBytes) bytes = lines_load(path, error);

	if (bytes && diags_settings(bytes, take_file_threshold, thresholds, error))
		return true;
	g_prefix_error(error, "%s: ", path);
	return false;
}

static bool take_threshold_list(struct thresholds *thresholds, const char *list, GError **error)
{
	g_auto(GStrv) items = g_strsplit(list, ",", 0);

	for (char **item = items; *item; item++) {
		g_auto(GStrv) sides = g_strsplit(*item, "=", 2);

		if (g_strv_length(sides) != 2)
			return error_set(error,
					 "--threshold takes COUNTER=N, such as all=1, not '%s'",
					 *item);
		if (!set_threshold(thresholds, sides[0], sides[1], 0, error))
			return false;
	}
	return true;
}

static bool take_thresholds(struct thresholds *thresholds, const char *path, char **lists,
			    GError **error)
{
	*thresholds = faults_default_thresholds();
	if ((path || !access(THRESHOLDS_PATH, R_OK)) &&
	    !read_thresholds(thresholds, path ?: THRESHOLDS_PATH, error))
		return false;
	for (; lists && *lists; lists++) {
		if (!take_threshold_list(thresholds, *lists, error))
			return false;
	}
	return true;
}

static void summarise(struct survey *survey, const GArray *cables, bool is_total)
{
	unsigned int faulty = 0, ports = 0;
	uint64_t window_ns = 0;

	for (guint i = 0; i < cables->len; i++) {
		const struct cable_errors *cable = &g_array_index(cables, struct cable_errors, i);

		faulty += cable->is_faulty;
		ports += !!cable->ends[0].known + !!cable->ends[1].known;
		window_ns = MAX(window_ns, cable->ends[0].window_ns);
	}
	output_line(&survey->output, "%u ports read; %u cable%s with errors %s%s", ports, faulty,
		    faulty == 1 ? "" : "s",
		    is_total  ? "since the counters were last cleared" :
		    window_ns ? "in " :
				"since ",
		    is_total  ? "" :
		    window_ns ? units_ns((double)window_ns).s :
				survey->since);
}

static enum status report(struct survey *survey, const struct thresholds *thresholds)
{
	const bool is_total = survey_is_total(survey);
	g_autoptr(GArray) cables =
		faults_review(survey->ports, thresholds, is_total, survey->remarks);
	enum status status;

	for (guint i = 0; i < cables->len; i++) {
		const struct cable_errors *cable = &g_array_index(cables, struct cable_errors, i);

		if (cable->is_faulty ||
		    (survey->is_full && (cable->ends[0].known || cable->ends[1].known)))
			output_cable_errors(&survey->output, cable, survey->is_full);
	}
	cabling_gaps(survey->fabric, survey->remarks);
	status = survey_finish(survey);
	summarise(survey, cables, is_total);
	if (survey->since && is_total)
		output_notice("%s holds no counters, so these are totals", survey->since);
	return survey_has_readings(survey->fabric, READING_LAST) ? status : STATUS_UNKNOWN;
}

int cmd_fabric_errors(char **arguments)
{
	g_auto(GStrv) lists = nullptr;
	g_autofree char *path = nullptr;
	const struct usage usage = {
		.name = "fabric errors",
		.operands = "[NODE[/PORT]...]",
		.summary =
			"Lists the cables with errors, worst first: in total, over -d, or --since a\n"
			"snapshot. Nothing is cleared.\n"
			"Exit status: 0 fine, 1 warning, 2 failure, 3 could not look.",
		.sets = OPTIONS_DURATION | OPTIONS_FAIL_ON,
		.entries =
			(const GOptionEntry[]){
				{ "threshold", 't', 0, G_OPTION_ARG_STRING_ARRAY, &lists,
				  "Report a counter from this value up (all=1)", "COUNTER=N" },
				{ "threshold-file", 0, 0, G_OPTION_ARG_FILENAME, &path,
				  "ibqueryerrors' thresholds", "FILE" },
				{},
			},
	};
	struct thresholds thresholds;
	auto_survey survey = { .parts = PART_COUNTERS };

	if (!survey_parse(&survey, usage, SURVEY_SCOPE | SURVEY_SINCE, arguments) ||
	    !take_thresholds(&thresholds, path, lists, &survey.error) || !survey_open(&survey) ||
	    !survey_needs(&survey, READING_LAST) || !survey_begin_output(&survey) ||
	    !survey_read(&survey, survey.is_full ? COUNTERS_ALL : COUNTERS_WATCHED, false))
		return survey_fail(&survey);
	return survey_close(&survey, report(&survey, &thresholds));
}
