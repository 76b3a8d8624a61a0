// SPDX-License-Identifier: GPL-2.0-only

#include "output/port.h"
#include "run/options.h"
#include "run/pipeline.h"

static void print_finding(void *context, const struct finding *finding)
{
	struct pipeline *pipeline = context;

	if (!pipeline->consumer->is_quiet)
		output_finding(&pipeline->output, finding);
	if (pipeline->consumer->finding)
		pipeline->consumer->finding(pipeline, finding);
}

void pipeline_init(struct pipeline *pipeline, const struct consumer *consumer)
{
	*pipeline =
		(struct pipeline){ .consumer = consumer, .findings = { print_finding, pipeline } };
}

static void take_port(struct pipeline *pipeline, const struct record *record)
{
	struct tracked_port *port = pipeline->ports[record->port_index];
	const struct consumer *consumer = pipeline->consumer;
	const bool is_same = port && !port->is_gone &&
			     !memcmp(&port->port, record->port, port_size(record->port));

	/* After a short flap, only the description says that the link is as it was. */
	if (is_same && !port->has_had_event)
		return;
	if (!port) {
		port = g_new0(struct tracked_port, 1);
		port->index = record->port_index;
		port->pace.requested_ns = pipeline->header.interval_ns;
		port->watch = (struct watch){ .port = &port->port, .sink = &pipeline->findings };
		port->state = g_malloc0(consumer->state_size);
		pipeline->ports[port->index] = port;
		pipeline->port_count = MAX(pipeline->port_count, port->index + 1);
	}
	memcpy(&port->port, record->port, port_size(record->port));
	port->is_gone = port->has_had_event = false;
	port->differ.hw_wraps = port->port.hw_wraps;
	if (!consumer->is_quiet && !is_same)
		output_port(&pipeline->output, &port->port);
	if (consumer->port)
		consumer->port(pipeline, port);
}

static bool has_values(const struct sample *sample)
{
	for (uint32_t i = 0; !sample->present && i < sample->hw_count; i++) {
		if (sample->hw[i] != HW_ABSENT)
			return true;
	}
	return sample->present;
}

static bool has_enough(const struct pipeline *pipeline, const struct pace *pace)
{
	/* The sample that is due at the very end may come a little early. */
	const uint64_t slack_ns = MIN(pace->requested_ns, pipeline->duration_ns / 4) / 8;

	if (pipeline->count && pace->samples + pace->refused + pace->loss.lost >= pipeline->count)
		return true;
	return pipeline->duration_ns &&
	       pace->last_ns - pace->first_ns + slack_ns >= pipeline->duration_ns;
}

static void take_sample(struct pipeline *pipeline, struct tracked_port *port,
			const struct sample *sample)
{
	static const struct delta nothing;
	struct pace *pace = &port->pace;

	/* A read that gave nothing is no sample: the next one's change spans it. */
	if (G_LIKELY(has_values(sample))) {
		differ_take(&port->differ, sample);
		pace_add_sample(pace, sample);
		if (G_UNLIKELY(!port->differ.delta.elapsed_ns))
			pace_note_return(pace);
		watch_sample(&port->watch, sample, &port->differ.delta);
		if (pipeline->consumer->sample)
			pipeline->consumer->sample(pipeline, port, sample);
	} else {
		pace->refused++;
		pace->error = sample->error;
		watch_sample(&port->watch, sample, &nothing);
	}
	port->is_done = has_enough(pipeline, pace);
	port->is_silent = false;
}

static void take_unanswered(struct pipeline *pipeline, const char *device)
{
	for_each_port(pipeline, port) {
		port->is_newly_silent = !port->is_silent && !port->is_gone && !port->is_done &&
					!strcmp(port->port.device, device);
		port->is_silent |= port->is_newly_silent;
	}
}

static void take_event(struct pipeline *pipeline, struct tracked_port *port,
		       const struct event *event)
{
	if (!pipeline->consumer->is_quiet)
		output_event(&pipeline->output, &port->port, event);
	watch_event(&port->watch, event);
	port->has_had_event = true;
	if (event->type == EVENT_REMOVED) {
		port->is_gone = true;
		differ_restart(&port->differ);
	}
}

/* A replay need not know the limits of its run, as what lay past them is not recorded. */
static bool is_past_limits(const struct tracked_port *port, const struct record *record)
{
	return (record->type == RECORD_SAMPLE || record->type == RECORD_LOSS ||
		record->type == RECORD_PHY) &&
	       port->is_done;
}

/* Has the shape of a sink's function. */
void pipeline_take(void *context, const struct record *record)
{
	struct pipeline *pipeline = context;
	struct tracked_port *port = pipeline->ports[record->port_index];

	if (pipeline->is_done || is_past_limits(port, record))
		return;
	if (pipeline->recorder)
		recorder_put(pipeline->recorder, record);
	if (G_LIKELY(record->type == RECORD_SAMPLE)) {
		take_sample(pipeline, port, record->sample);
		return;
	}
	switch (record->type) {
	case RECORD_HEADER:
		pipeline->header = *record->header;
		output_header(&pipeline->output, record->header);
		break;
	case RECORD_PORT:
		take_port(pipeline, record);
		return;
	case RECORD_EVENT:
		take_event(pipeline, port, record->event);
		break;
	case RECORD_LOSS:
		loss_add(&port->pace.loss, record->loss);
		break;
	case RECORD_UNANSWERED:
		take_unanswered(pipeline, record->device);
		break;
	case RECORD_NOTICE:
		if (!pipeline->consumer->is_quiet)
			output_notice("%s", record->notice);
		break;
	default:
		break;
	}
	if (pipeline->consumer->record)
		pipeline->consumer->record(pipeline, record);
}

int pipeline_finish(struct pipeline *pipeline)
{
	for_each_port(pipeline, port)
		watch_finish(&port->watch);
	return pipeline->consumer->finish ? pipeline->consumer->finish(pipeline) : STATUS_OK;
}

/* Says how each port's sampling went. Fails if none gave a sample. */
int pipeline_summarise(struct pipeline *pipeline)
{
	bool has_samples = false;

	for_each_port(pipeline, port) {
		output_summary(&pipeline->output, &port->port, &port->pace);
		has_samples |= port->pace.samples > 0;
	}
	if (has_samples)
		return STATUS_OK;
	output_flush(&pipeline->output, nullptr);
	output_notice("no port gave any of the counters");
	return STATUS_UNKNOWN;
}

void pipeline_clear(struct pipeline *pipeline)
{
	for_each_port(pipeline, port) {
		if (pipeline->consumer->free_state)
			pipeline->consumer->free_state(port->state);
		g_free(port->state);
		g_free(port);
	}
}
