// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/congestion.h"
#include "analysis/verdict.h"
#include "cmd/commands.h"
#include "model/units.h"
#include "output/congestion.h"
#include "output/roce.h"
#include "run/run.h"

#define DEFAULT_INTERVAL_NS (100 * NS_PER_US)
#define DEFAULT_DURATION_NS (10 * NS_PER_S)
#define LONGEST_SHOWN 5

static const char *const default_counters[] = { "congestion", nullptr };

struct choices {
	const struct congestion_settings *settings;
	gboolean lists_all;
};

struct observer {
	struct pipeline *pipeline;
	const struct port *port;
	struct congestion *congestion;
	/* The longest first. */
	struct episode longest[LONGEST_SHOWN];
};

static void keep_if_long(struct observer *state, struct episode episode)
{
	for (struct episode *kept = state->longest; kept < state->longest + LONGEST_SHOWN; kept++) {
		const struct episode displaced = *kept;

		if (episode.duration_ns > displaced.duration_ns) {
			*kept = episode;
			episode = displaced;
		}
	}
}

static void take_episode(void *context, const struct episode *episode)
{
	struct observer *state = context;
	struct output *output = &state->pipeline->output;
	const struct choices *choices = state->pipeline->consumer->context;

	if (choices->lists_all || output->format == OUTPUT_JSON)
		output_episode(output, state->port->name, episode);
	else
		keep_if_long(state, *episode);
}

static void take_port(struct pipeline *pipeline, struct tracked_port *port)
{
	const struct choices *choices = pipeline->consumer->context;
	struct observer *state = port->state;

	if (state->congestion) {
		congestion_port_changed(state->congestion);
		return;
	}
	state->pipeline = pipeline;
	state->port = &port->port;
	state->congestion = congestion_new(&port->port, choices->settings,
					   (struct episode_sink){ take_episode, state });
}

static struct congestion *congestion_of(const struct tracked_port *port)
{
	return ((const struct observer *)port->state)->congestion;
}

static void take_sample(struct pipeline *pipeline, struct tracked_port *port,
			const struct sample *sample)
{
	congestion_sample(congestion_of(port), sample, &port->differ.delta);
}

static void take_record(struct pipeline *pipeline, const struct record *record)
{
	if (pipeline->ports[record->port_index])
		congestion_record(congestion_of(pipeline->ports[record->port_index]), record);
}

static void report(struct pipeline *pipeline, const struct observer *state)
{
	struct output *output = &pipeline->output;
	const char *name = state->port->name;
	struct congestion_summary summary;

	congestion_summarise(state->congestion, &summary);
	output_congestion(output, name, &summary);
	output_dcqcn(output, state->port);
	if (state->longest->duration_ns)
		output_line(output, "The longest episodes (--all lists each):");
	for (size_t i = 0; i < LONGEST_SHOWN && state->longest[i].duration_ns; i++)
		output_episode(output, name, &state->longest[i]);
	verdict_raise(&summary, name, &pipeline->findings);
}

static int finish(struct pipeline *pipeline)
{
	for_each_port(pipeline, port)
		congestion_finish(congestion_of(port));
	for_each_port(pipeline, port)
		report(pipeline, port->state);
	output_line(&pipeline->output, "%s", "");
	return pipeline_summarise(pipeline);
}

static void free_state(void *state)
{
	congestion_free(((struct observer *)state)->congestion);
}

int cmd_congestion(char **arguments)
{
	auto_options options = { .interval_ns = DEFAULT_INTERVAL_NS };
	struct choices choices = { &options.congestion };
	const struct usage usage = {
		.name = "congestion",
		.operands = "[PORT...]",
		.summary =
			"Says whether a port is held back, when, and by what. Samples for 10 s,\n"
			"as fast as the budget allows, down to 100 us.",
		.sets = OPTIONS_MEASURE | OPTIONS_COUNTERS | OPTIONS_CONGESTION,
		.entries =
			(const GOptionEntry[]){
				{ "all", 'a', 0, G_OPTION_ARG_NONE, &choices.lists_all,
				  "List each burst and stall as it ends", nullptr },
				{},
			},
	};
	const struct consumer consumer = { .port = take_port,
					   .sample = take_sample,
					   .record = take_record,
					   .finish = finish,
					   .free_state = free_state,
					   .state_size = sizeof(struct observer),
					   .context = &choices };
	g_autoptr(GError) error = nullptr;
	struct live_request request;

	if (!options_parse(&options, &usage, arguments, &error))
		return run_fail(error);
	if (!options.duration_ns && !options.count && !options.command)
		options.duration_ns = DEFAULT_DURATION_NS;
	request = options_request(&options);
	request.counters = request.counters ? request.counters : default_counters;
	request.phy_interval_ns = IBSCOPE_INTERVAL_MAX_NS;
	request.phy_is_for_tick = true;
	return run_measure(&options, &request, &consumer);
}
