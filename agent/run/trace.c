// SPDX-License-Identifier: GPL-2.0-only
/* Passes a run on to a Perfetto trace as it comes. */

#include <math.h>

#include "output/perfetto.h"
#include "run/report.h"
#include "run/suite.h"

struct traced_port {
	struct suite_port analysed;
	/* As last written, since a track keeps its level until it is told another. */
	double percent[ACTIVITY_COUNT];
	bool has_percent[ACTIVITY_COUNT];
	struct span gaps[ACTIVITY_COUNT];
	uint64_t last_moment_ns;
	uint64_t totals[PORT_COUNTERS_MAX];
};

struct trace {
	struct suite suite;
	uint64_t sends;
};

static FILE *file_of(const struct suite_port *port)
{
	return port->suite->pipeline->output.file;
}

static void end_gap(struct traced_port *port, enum activity activity)
{
	if (port->gaps[activity].end_ns)
		perfetto_gap(file_of(&port->analysed), port->analysed.tracked->index, activity,
			     port->gaps[activity]);
	port->gaps[activity] = (struct span){};
}

static void widen_gap(struct span *gap, struct span unknown)
{
	*gap = (struct span){ gap->end_ns ? gap->start_ns : unknown.start_ns, unknown.end_ns };
}

static void take_moment(struct suite_port *analysed, const struct moment *moment)
{
	struct traced_port *port = (struct traced_port *)analysed;
	const struct span absence = { port->last_moment_ns, moment->span.start_ns };

	port->last_moment_ns = moment->span.end_ns;
	for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++) {
		const double percent = fmin(round(moment->mean[activity] * 1000) / 10, 100);
		struct span *gap = &port->gaps[activity];

		if (absence.start_ns && absence.start_ns < absence.end_ns)
			widen_gap(gap, absence);
		if (isnan(moment->mean[activity])) {
			widen_gap(gap, moment->span);
			continue;
		}
		end_gap(port, activity);
		if (!port->has_percent[activity] || percent != port->percent[activity])
			perfetto_level(file_of(analysed), analysed->tracked->index,
				       moment->span.start_ns, activity_name(activity),
				       field_real("%", nullptr, percent));
		port->percent[activity] = percent;
		port->has_percent[activity] = true;
	}
}

static void take_episode(struct suite_port *port, const struct episode *episode)
{
	perfetto_episode(file_of(port), port->tracked->index, episode);
}

static void take_port(struct pipeline *pipeline, struct tracked_port *port)
{
	suite_take_port(pipeline, port);
	perfetto_port(pipeline->output.file, port->index, &port->port);
}

/* A counter gets its track, from zero at the start, when it first rises. */
static void take_rise(struct suite_port *analysed, size_t counter, uint64_t rise)
{
	const struct tracked_port *tracked = analysed->tracked;
	const char *name = port_counter_name(&tracked->port, counter);
	struct traced_port *port = tracked->state;
	FILE *file = file_of(analysed);

	if (!port->totals[counter])
		perfetto_level(file, tracked->index, tracked->pace.first_ns, name,
			       field_count("since start", nullptr, 0));
	port->totals[counter] += rise;
	perfetto_level(file, tracked->index, tracked->pace.last_ns, name,
		       field_count("since start", nullptr, port->totals[counter]));
}

static void take_record(struct pipeline *pipeline, const struct record *record)
{
	const struct tracked_port *port = pipeline->ports[record->port_index];
	struct trace *trace = pipeline->consumer->context;
	FILE *file = pipeline->output.file;

	suite_take_record(pipeline, record);
	if (record->type == RECORD_HEADER)
		perfetto_begin(file, record->header);
	else if (record->type == RECORD_SEND)
		perfetto_send(file, ++trace->sends, record->send);
	else if (record->type == RECORD_EVENT)
		perfetto_mark(file, port->index, record->event->time_ns,
			      event_name(record->event->type));
	else if (record->type == RECORD_LOSS && record->loss->lost && port->pace.samples)
		perfetto_mark(file, port->index, port->pace.last_ns, "samples lost");
}

static void take_finding(struct pipeline *pipeline, const struct finding *finding)
{
	perfetto_finding(pipeline->output.file, finding);
}

static int finish(struct pipeline *pipeline)
{
	struct congestion_summary summary;
	struct ber_report ber;

	suite_finish(pipeline->consumer->context);
	for_each_port(pipeline, port) {
		for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++)
			end_gap(port->state, activity);
		suite_judge(port->state, &summary, &ber);
	}
	perfetto_end(pipeline->output.file, &pipeline->header, pipeline->is_incomplete);
	return STATUS_OK;
}

int run_trace(const struct options *options, const struct live_request *request)
{
	struct trace trace = { { &options->congestion, &options->policy, .moment = take_moment,
				 .episode = take_episode, .rise = take_rise } };
	const struct consumer consumer = { .port = take_port,
					   .sample = suite_take_sample,
					   .record = take_record,
					   .finding = take_finding,
					   .finish = finish,
					   .free_state = suite_free_port,
					   .state_size = sizeof(struct traced_port),
					   .context = &trace,
					   .is_quiet = true,
					   .can_do_without_sends = true };
	const int status = run_measure(options, request, &consumer);

	suite_clear(&trace.suite);
	return status;
}
