// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/errors.h"
#include "analysis/ber_meter.h"
#include "cmd/commands.h"
#include "output/ber.h"
#include "output/progress.h"
#include "run/far_end.h"
#include "run/judging.h"
#include "run/run.h"

#define INTERVAL_NS (100 * NS_PER_MS)
#define PATIENCE_NS (2 * NS_PER_MIN)
#define SILENCE_NS (3 * NS_PER_S)
#define PATROL_MS 250

struct tested_port {
	struct ber_meter meter;
	struct error_tally errors;
	struct ber_report report;
	struct far_end far_end;
	uint64_t next_look_ns;
	bool has_shown_firmware;
	bool has_gone_down;
};

struct test {
	const struct options *options;
	struct ber_policy policy;
	/* No end was given, so it stops once it can decide. */
	bool stops_itself;
	guint patrol;
};

#define subject_of(tracked) \
	((struct subject){ &field_text("port", "PORT", (tracked)->port.name), 1 })

static void show_progress(const struct pipeline *pipeline, uint64_t elapsed_ns)
{
	const struct test *test = pipeline->consumer->context;
	const double duration_ns =
		(double)(test->stops_itself ? PATIENCE_NS : pipeline->duration_ns);
	g_autofree char *text = nullptr;

	if (!duration_ns || test->options->command)
		return;
	text = g_strdup_printf("%s of %s%s", units_ns((double)elapsed_ns).s,
			       units_ns(duration_ns).s, test->stops_itself ? " at most" : "");
	progress_show((double)elapsed_ns / duration_ns, text);
}

/* Its reads hang or are refused. The budget may have it rest for many times a read. */
static bool is_silent(const struct pipeline *pipeline, const struct tracked_port *port)
{
	const struct test *test = pipeline->consumer->context;
	const struct pace *pace = &port->pace;
	const uint64_t gap_ns =
		pace->requested_ns + pace_read_ns(pace) * 100 / test->options->budget;

	return clock_now_ns() >
	       MAX(pace->last_ns, pipeline->header.start_ns) + 2 * gap_ns + SILENCE_NS;
}

/* Ports that are settled are measured on: their bounds hold at every look. */
static bool all_settled(const struct pipeline *pipeline)
{
	const struct test *test = pipeline->consumer->context;

	for_each_port(pipeline, port) {
		const struct tested_port *tested = port->state;
		const uint64_t reads = port->pace.samples + port->pace.refused;
		const bool has_counters = port->port.counters || tested->meter.places.is_any;

		if (port->is_gone || is_silent(pipeline, port))
			continue;
		if ((has_counters && reads < 2) ||
		    !ber_meter_is_settled(&tested->meter, &test->policy))
			return false;
	}
	return true;
}

/* A read that gives nothing reaches no consumer, so samples alone might never end the run. */
static gboolean patrol(void *context)
{
	struct pipeline *pipeline = context;

	pipeline->is_done |= all_settled(pipeline);
	return G_SOURCE_CONTINUE;
}

static void take_port(struct pipeline *pipeline, struct tracked_port *port)
{
	struct test *test = pipeline->consumer->context;
	struct tested_port *tested = port->state;

	test->policy.is_sequential = !pipeline->has_set_end;
	tested->has_gone_down |= tested->meter.has_been_up && port->port.state == PORT_DOWN;
	ber_meter_port(&tested->meter, &port->port);
	far_end_ask(&tested->far_end, test->options, &port->port);
	if (test->stops_itself && !test->patrol)
		test->patrol = g_timeout_add(PATROL_MS, patrol, pipeline);
}

static void leave(struct pipeline *pipeline)
{
	struct test *test = pipeline->consumer->context;

	g_clear_handle_id(&test->patrol, g_source_remove);
}

static void take_sample(struct pipeline *pipeline, struct tracked_port *port,
			const struct sample *sample)
{
	const struct test *test = pipeline->consumer->context;
	const uint64_t elapsed_ns = sample->time_ns - port->pace.first_ns;
	struct tested_port *tested = port->state;

	ber_meter_sample(&tested->meter, sample, &port->differ.delta);
	error_tally_add(&tested->errors, &port->differ.delta);
	if (sample->time_ns < tested->next_look_ns)
		return;
	tested->next_look_ns = sample->time_ns + BER_SLOT_NS;
	show_progress(pipeline, elapsed_ns);
	if (test->stops_itself)
		pipeline->is_done |= elapsed_ns >= PATIENCE_NS || all_settled(pipeline);
}

static void show_firmware(struct output *output, const struct tracked_port *port,
			  const struct phy_reading *reading)
{
	struct phy_statistics statistics;

	phy_statistics(reading->bytes, &statistics);
	if (!statistics.counts.bits)
		return;
	progress_clear();
	output_ber_since_clear(output, subject_of(port), &statistics);
	output_blank_line(output);
}

static void take_record(struct pipeline *pipeline, const struct record *record)
{
	const struct tracked_port *port = pipeline->ports[record->port_index];
	struct tested_port *tested;

	if (!port || port->is_done)
		return;
	tested = port->state;
	if (record->type == RECORD_EVENT) {
		tested->has_gone_down |= record->event->type == EVENT_PORT_DOWN;
		ber_meter_event(&tested->meter, record->event);
	}
	if (record->type != RECORD_PHY)
		return;
	ber_meter_phy(&tested->meter, record->phy);
	if (record->phy->page == PHY_STATISTICS && !tested->has_shown_firmware) {
		tested->has_shown_firmware = true;
		show_firmware(&pipeline->output, port, record->phy);
	}
}

static void show_tables(struct pipeline *pipeline)
{
	static void (*const tables[])(struct output *, struct subject,
				      const struct ber_report *) = {
		output_fec,
		output_fec_bins,
		output_ber_lanes,
		output_ber,
	};

	for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
		for_each_port(pipeline, port) {
			const struct tested_port *tested = port->state;

			tables[i](&pipeline->output, subject_of(port), &tested->report);
		}
		if (pipeline->output.table)
			output_blank_line(&pipeline->output);
	}
}

/* Returns the verdict on the link, which other signs of a bad cable can make worse. */
static enum verdict conclude(struct pipeline *pipeline, const struct tracked_port *port)
{
	struct tested_port *tested = port->state;
	g_autofree char *far_end = far_end_take(&tested->far_end);
	const struct ber_result *result = &tested->report.results[tested->report.judged];
	const struct finding about = { .subject = port->port.name, .time_ns = port->pace.last_ns };
	const bool has_faults =
		tested->has_gone_down || error_tally_excess(&tested->errors) & COUNTERS_LINK_FAULTS;
	const enum verdict verdict = MAX(result->verdict, has_faults ? VERDICT_WARN : VERDICT_PASS);
	const bool is_unread = port->port.counters && !port->pace.samples;
	g_autofree char *sentence =
		is_unread ? g_strdup("its counters gave no reading") : ber_result_sentence(result);
	const struct field fields[] = {
		field_text("port", nullptr, port->port.name),
		field_text("verdict", nullptr, verdict_name(verdict)),
		field_bool("link_faults", nullptr, has_faults),
	};

	error_tally_findings(&tested->errors, COUNTERS_ERRORS, &about, &pipeline->findings);
	ber_report_findings(&tested->report, &about, &pipeline->findings);
	if (pipeline->output.format == OUTPUT_JSON)
		output_row(&pipeline->output, "ber_verdict", fields, G_N_ELEMENTS(fields));
	output_line(&pipeline->output, "%s: %s: %s%s", port->port.name, verdict_name(verdict),
		    verdict == result->verdict ? "" : "the link had faults, although ", sentence);
	for_each_counter(counter, port->watch.saturated & COUNTERS_LINK_FAULTS)
		output_line(&pipeline->output, "    This leaves out %s, which is saturated",
			    counter_table[counter].name);
	if (far_end)
		output_line(&pipeline->output, "    The far end is %s", far_end);
	if (!result->errors && result->goal_ns && result->upper > BER_GOAL)
		output_line(&pipeline->output, "    Proving %g would take %s with no error",
			    BER_GOAL, units_ns((double)result->goal_ns).s);
	return verdict;
}

static int finish(struct pipeline *pipeline)
{
	const struct test *test = pipeline->consumer->context;
	unsigned int verdicts = 0;

	progress_clear();
	for_each_port(pipeline, port) {
		struct tested_port *tested = port->state;

		ber_meter_report(&tested->meter, &test->policy, &tested->report);
	}
	show_tables(pipeline);
	for_each_port(pipeline, port) {
		const struct tested_port *tested = port->state;
		const enum verdict verdict = conclude(pipeline, port);

		/* A port that was never cabled matters only to someone who names it. */
		if (tested->meter.has_been_up || test->options->operands)
			verdicts |= VERDICT_BIT(verdict);
	}
	return judging_status(test->options, verdicts);
}

int cmd_ber(char **arguments)
{
	auto_options options = { .interval_ns = INTERVAL_NS };
	const struct usage usage = {
		.name = "ber",
		.operands = "[PORT...]",
		.summary = "Measures the bit error ratio until it can tell whether each link is\n"
			   "clean, for 2 min at most. Nothing is cleared.\n"
			   "Exit status: 0 pass, 1 warn, 2 fail, 3 undecided.",
		.sets = OPTIONS_MEASURE | OPTIONS_LIMITS | OPTIONS_FAIL_ON,
	};
	struct test test = { .options = &options };
	const struct consumer consumer = { .port = take_port,
					   .sample = take_sample,
					   .record = take_record,
					   .finish = finish,
					   .leave = leave,
					   .state_size = sizeof(struct tested_port),
					   .context = &test };
	g_autoptr(GError) error = nullptr;
	struct live_request request;

	if (!options_parse(&options, &usage, arguments, &error))
		return run_fail(error);
	test.policy = options.policy;
	/* A recording is judged to its end. */
	test.stops_itself =
		!options.duration_ns && !options.count && !options.command && !options.from;
	request = options_request(&options);
	/* A run with a count does not wait for a port that has gone silent. */
	if (test.stops_itself)
		request.schedule.count = PATIENCE_NS / options.interval_ns + 1;
	request.counters = ber_meter_counters;
	request.counters_are_optional = true;
	request.phy_interval_ns = BER_SLOT_NS;
	return run_measure(&options, &request, &consumer);
}
