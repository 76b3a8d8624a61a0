// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/cabling.h"
#include "analysis/fabric_ber.h"
#include "cmd/fabric.h"
#include "format/ibdiagnet.h"
#include "model/error.h"
#include "model/panel.h"
#include "output/ber.h"
#include "output/fabric.h"
#include "run/job.h"
#include "run/judging.h"
#include "run/survey.h"

#define WINDOW_NS (2 * NS_PER_MIN)
#define PORTS_SHOWN 25
#define COUNTERS (COUNTERS_ERRORS | COUNTER_BIT(COUNTER_RCV_DATA))

/* A file in one of ibdiagnet's forms. */
struct extra {
	void (*write)(FILE *file, const struct fabric *fabric, const GPtrArray *results);
	char *path;
	struct output output;
};

struct test {
	struct extra extras[2];
};

typedef void ber_table(struct output *output, struct subject subject, const struct port_ber *ber);

static void table_since_clear(struct output *output, struct subject subject,
			      const struct port_ber *ber)
{
	const struct phy_reading *reading = ber->port->phy[READING_LAST];
	struct phy_statistics statistics;

	if (!reading || reading->page != PHY_STATISTICS)
		return;
	phy_statistics(reading->bytes, &statistics);
	output_ber_since_clear(output, subject, &statistics);
}

static void table_lanes(struct output *output, struct subject subject, const struct port_ber *ber)
{
	output_ber_lanes(output, subject, &ber->report);
}

static void table_window(struct output *output, struct subject subject, const struct port_ber *ber)
{
	output_ber(output, subject, &ber->report);
}

static bool is_notable(const struct port_ber *ber)
{
	return port_ber_result(ber)->errors || port_ber_result(ber)->verdict >= VERDICT_WARN;
}

static void show_table(struct survey *survey, ber_table *table, const struct port_ber *ber)
{
	const struct fabric_port *port = ber->port;
	const struct title title =
		survey->output.format == OUTPUT_TEXT ? end_title(port) : (struct title){};
	const struct field fields[] = { END_FIELDS("", port), END_FIELDS("peer.", port->peer),
					field_text(nullptr, "PORT", title.s) };

	table(&survey->output, (struct subject){ fields, G_N_ELEMENTS(fields) }, ber);
}

/* A port takes ten rows, so only the worst are shown unasked. */
static void show_tables(struct survey *survey, const GPtrArray *results, bool lists_all)
{
	static ber_table *const tables[] = { table_since_clear, table_lanes, table_window };
	g_autoptr(GPtrArray) shown = g_ptr_array_new();
	unsigned int notable = 0;

	for_each_item(struct port_ber, ber, results) {
		if (lists_all || (is_notable(ber) && notable++ < PORTS_SHOWN))
			g_ptr_array_add(shown, ber);
	}
	for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
		for_each_item(struct port_ber, ber, shown)
			show_table(survey, tables[i], ber);
	}
	if (notable > PORTS_SHOWN)
		output_line(&survey->output, "and %u more ports; --all lists them",
			    notable - PORTS_SHOWN);
}

static enum status report(struct survey *survey, struct test *test)
{
	const unsigned int totals =
		survey->from && !survey->since ? fabric_ber_start_at_clear(survey->fabric) : 0;
	g_autoptr(GPtrArray) results = fabric_ber_measure(survey->ports, &survey->options.policy);
	unsigned int counts[VERDICT_FAIL + 1] = {}, verdicts = 0, reported = 0;
	enum status status;

	show_tables(survey, results,
		    survey->is_full || survey->is_scoped || survey->options.policy.lists_all ||
			    survey->options.format == OUTPUT_JSON);
	for_each_item(struct port_ber, ber, results) {
		g_autofree char *sentence = ber_result_sentence(port_ber_result(ber));

		fabric_ber_review(ber, sentence, survey->remarks);
		counts[port_ber_result(ber)->verdict]++;
		reported += ber->port->ber_complaint != nullptr;
		verdicts |= VERDICT_BIT(port_ber_result(ber)->verdict);
	}
	cabling_gaps(survey->fabric, survey->remarks);
	status = survey_finish(survey);
	output_line(&survey->output, "Of %u ports, %u fail, %u warn, %u pass and %u are undecided",
		    results->len, counts[VERDICT_FAIL], counts[VERDICT_WARN], counts[VERDICT_PASS],
		    counts[VERDICT_UNDECIDED]);
	if (reported)
		output_line(&survey->output, "ibdiagnet itself reported %u", reported);
	if (totals)
		output_line(
			&survey->output,
			"The registers were read once, so their window began at the last clear");
	if (survey->fabric->unsound_rows)
		output_notice(
			"%u rows of PHY_DB16 are left out, as their counts do not give their ratios",
			survey->fabric->unsound_rows);
	for (struct extra *extra = test->extras; extra < test->extras + 2; extra++) {
		if (extra->path)
			extra->write(extra->output.file, survey->fabric, results);
	}
	return status ?: judging_status(&survey->options, verdicts);
}

static bool open_extras(struct survey *survey, struct test *test)
{
	for (struct extra *extra = test->extras; extra < test->extras + 2; extra++) {
		if (!extra->path)
			continue;
		if (!survey_may_write(survey, extra->path))
			return false;
		extra->output.file = job_fopen(extra->path, &survey->error);
		if (!extra->output.file)
			return false;
	}
	return true;
}

static bool check_window(struct survey *survey)
{
	if (survey->since && !(survey->earlier->is_dated && survey->fabric->is_dated &&
			       survey_has_readings(survey->earlier, READING_LAST)))
		return error_set(&survey->error,
				 "a BER needs dated counters at both ends of its window; "
				 "give --since a snapshot from `ibscope fabric save`");
	return true;
}

int cmd_fabric_ber(char **arguments)
{
	struct test test = { .extras = { { ibdiagnet_write_log }, { ibdiagnet_write_section } } };
	const struct usage usage = {
		.name = "fabric ber",
		.operands = "[NODE[/PORT]...]",
		.summary =
			"Measures every port's bit error ratio for 2 min, or --since a snapshot.\n"
			"Nothing is cleared. Exit status: 0 pass, 1 warn, 2 fail, 3 undecided.",
		.sets = OPTIONS_DURATION | OPTIONS_LIMITS | OPTIONS_FAIL_ON,
		.entries =
			(const GOptionEntry[]){
				{ "log", 0, 0, G_OPTION_ARG_FILENAME, &test.extras[0].path,
				  "Also write the lines of ibdiagnet2.log", "FILE" },
				{ "db-csv", 0, 0, G_OPTION_ARG_FILENAME, &test.extras[1].path,
				  "Also write the section of ibdiagnet2.db_csv", "FILE" },
				{},
			},
	};
	auto_survey survey = { .options.duration_ns = WINDOW_NS, .parts = PARTS_ALL };
	enum status status = STATUS_UNKNOWN;

	if (survey_parse(&survey, usage, SURVEY_SCOPE | SURVEY_SINCE, arguments) &&
	    survey_open(&survey) && check_window(&survey) && survey_needs(&survey, READING_LAST) &&
	    open_extras(&survey, &test) && survey_begin_output(&survey) &&
	    survey_read(&survey, COUNTERS, true))
		status = report(&survey, &test);
	for (struct extra *extra = test.extras; extra < test.extras + 2; extra++) {
		output_close(&extra->output, survey.error ? nullptr : &survey.error);
		g_free(extra->path);
	}
	return survey_close(&survey, status);
}
