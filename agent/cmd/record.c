// SPDX-License-Identifier: GPL-2.0-only

#include "cmd/commands.h"
#include "model/error.h"
#include "model/units.h"
#include "run/run.h"

#define DEFAULT_INTERVAL_NS NS_PER_MS
#define DEFAULT_TRACE_NS NS_PER_MS

static int finish(struct pipeline *pipeline)
{
	const struct options *options = pipeline->consumer->context;
	const int status = pipeline_summarise(pipeline);

	if (recorder_flush(pipeline->recorder, nullptr))
		output_line(&pipeline->output, "%s: %s", options->record_path,
			    units_si((double)recorder_size(pipeline->recorder), "B").s);
	return status;
}

static bool take_trace(const char *slower_than, uint64_t *trace_ns, GError **error)
{
	return !slower_than ||
	       options_time("--slower-than", slower_than, 0, NS_PER_MIN, trace_ns, error);
}

static bool check_path(const struct options *options, GError **error)
{
	return options->record_path ||
	       error_set(error, "name the recording: `ibscope record -o FILE`");
}

int cmd_record(char **arguments)
{
	auto_options options = { .interval_ns = DEFAULT_INTERVAL_NS };
	gboolean is_trace = false, has_no_sends = false;
	g_autofree char *slower_than = nullptr;
	const GOptionEntry entries[] = {
		{ "output", 'o', 0, G_OPTION_ARG_FILENAME, &options.record_path,
		  "The recording to make; - is standard output", "FILE" },
		{ "slower-than", 0, 0, G_OPTION_ARG_STRING, &slower_than,
		  "Keep each send that took this long (1ms), or failed", "TIME" },
		{ "trace", 't', 0, G_OPTION_ARG_NONE, &is_trace, "Keep each send" },
		{ "no-sends", 0, 0, G_OPTION_ARG_NONE, &has_no_sends, "Do not time sends" },
		{},
	};
	const struct usage usage = {
		.name = "record",
		.operands = "-o FILE [PORT...]",
		.summary = "Keeps all counters, every 1 ms, with PHY readings, send times and\n"
			   "events, until Ctrl-C. Read the file with --from, or `ibscope report`.",
		.sets = OPTIONS_MEASURE | OPTIONS_COUNTERS | OPTIONS_OWN_OUTPUT,
		.entries = entries,
	};
	const struct consumer consumer = { .finish = finish,
					   .context = &options,
					   .can_do_without_sends = true };
	uint64_t trace_ns = DEFAULT_TRACE_NS;
	g_autoptr(GError) error = nullptr;
	struct live_request request;

	if (!options_parse(&options, &usage, arguments, &error) || !check_path(&options, &error) ||
	    !take_trace(slower_than, &trace_ns, &error))
		return run_fail(error);
	request = options_request_all(&options);
	if (has_no_sends)
		request.timing_ns = 0;
	request.trace_ns = is_trace || (options.from && !slower_than) ? 0 : trace_ns;
	return run_measure(&options, &request, &consumer);
}
