// SPDX-License-Identifier: GPL-2.0-only

#include "cmd/commands.h"
#include "model/units.h"
#include "output/counters.h"
#include "output/rates.h"
#include "output/samples.h"
#include "run/run.h"

struct sampling {
	const char *const *counters;
	struct sample_writer *writer;
	int name_width;
};

static void take_port(struct pipeline *pipeline, struct tracked_port *port)
{
	struct sampling *sampling = pipeline->consumer->context;

	selection_make(port->state, &port->port, sampling->counters);
	sampling->name_width = MAX(sampling->name_width, (int)strlen(port->port.name));
	if (pipeline->output.format == OUTPUT_TEXT)
		return;
	if (!sampling->writer)
		sampling->writer = sample_writer_new(&pipeline->output);
	sample_writer_describe(sampling->writer, port->index, &port->port, port->state);
}

static void take_sample(struct pipeline *pipeline, struct tracked_port *port,
			const struct sample *sample)
{
	const struct sampling *sampling = pipeline->consumer->context;
	const struct delta *delta = &port->differ.delta;

	if (sampling->writer)
		sample_writer_put(sampling->writer, port->index, sample, delta);
	else if (delta->elapsed_ns)
		output_rates(&pipeline->output, &port->port, sampling->name_width, port->state,
			     sample, delta);
}

static int finish_list(struct pipeline *pipeline)
{
	uint32_t counters = 0;

	for_each_port(pipeline, port)
		counters |= port->port.counters;
	output_standard_counters(&pipeline->output, counters);
	for_each_port(pipeline, port)
		output_hw_counters(&pipeline->output, &port->port);
	return STATUS_OK;
}

int cmd_sample(char **arguments)
{
	gboolean is_list = false;
	const struct usage usage = {
		.name = "sample",
		.operands = "[PORT...]",
		.summary = "Reads the port counters every second, until Ctrl-C.\n"
			   "The table shows rates; JSON and CSV hold the raw values.",
		.sets = OPTIONS_MEASURE | OPTIONS_COUNTERS | OPTIONS_CSV,
		.entries =
			(const GOptionEntry[]){
				{ "list", 'l', 0, G_OPTION_ARG_NONE, &is_list,
				  "List the counters and what they mean", nullptr },
				{},
			},
	};
	auto_options options = { .interval_ns = NS_PER_S };
	struct sampling sampling = {};
	const struct consumer consumer = { .port = take_port,
					   .sample = take_sample,
					   .finish = pipeline_summarise,
					   .state_size = sizeof(struct selection),
					   .context = &sampling };
	g_autoptr(GError) error = nullptr;
	struct live_request request;
	int status;

	if (!options_parse(&options, &usage, arguments, &error))
		return run_fail(error);
	options.count = is_list ? 1 : options.count;
	request = options_request(&options);
	if (is_list)
		return run_measure(&options, &request,
				   &(struct consumer){ .finish = finish_list, .is_quiet = true });
	/* A row of rates takes two samples. */
	if (options.count && options.format == OUTPUT_TEXT)
		request.schedule.count++;
	sampling.counters = request.counters;
	status = run_measure(&options, &request, &consumer);
	g_clear_pointer(&sampling.writer, sample_writer_free);
	return status;
}
