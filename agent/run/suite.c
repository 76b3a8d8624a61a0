// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/verdict.h"
#include "output/ber.h"
#include "run/suite.h"

static void take_episode(void *context, const struct episode *episode)
{
	struct suite_port *port = context;

	if (port->suite->episode)
		port->suite->episode(port, episode);
}

void suite_take_port(struct pipeline *pipeline, struct tracked_port *tracked)
{
	struct suite_port *port = tracked->state;

	ber_meter_port(&port->meter, &tracked->port);
	if (port->suite) {
		congestion_port_changed(port->congestion);
		congestion_port_changed(port->moments.congestion);
		return;
	}
	port->suite = pipeline->consumer->context;
	port->tracked = tracked;
	port->congestion = congestion_new(&tracked->port, port->suite->settings,
					  (struct episode_sink){ take_episode, port });
	port->moments.congestion =
		congestion_new(&tracked->port, port->suite->settings, (struct episode_sink){});
}

void suite_take_sample(struct pipeline *pipeline, struct tracked_port *tracked,
		       const struct sample *sample)
{
	struct suite_port *port = tracked->state;
	const struct delta *delta = &tracked->differ.delta;
	struct suite *suite = port->suite;

	congestion_sample(port->congestion, sample, delta);
	ber_meter_sample(&port->meter, sample, delta);
	error_tally_add(&port->errors, delta);
	carriers_take_sample(&suite->diagnosis.carriers, tracked->index, &tracked->port, delta);
	for_each_counter(counter, delta->changed & COUNTERS_ERRORS)
		suite->rise(port, counter, delta->value[counter]);
	for (uint32_t i = 0; i < sample->hw_count; i++) {
		if (delta->hw[i] && delta->hw[i] != HW_ABSENT)
			suite->rise(port, COUNTER_COUNT + i, delta->hw[i]);
	}
	if (moments_take(&port->moments, sample, delta, suite->moment_ns))
		suite->moment(port, &port->moments.last);
}

static void end_moment(struct suite_port *port)
{
	if (moments_flush(&port->moments))
		port->suite->moment(port, &port->moments.last);
}

static void take_port_record(struct suite_port *port, const struct record *record)
{
	congestion_record(port->congestion, record);
	congestion_record(port->moments.congestion, record);
	if (record->type == RECORD_EVENT)
		ber_meter_event(&port->meter, record->event);
	else if (record->type == RECORD_PHY)
		ber_meter_phy(&port->meter, record->phy);
	if (record_is_removal(record))
		end_moment(port);
}

static void raise_silence(const struct pipeline *pipeline, const char *device)
{
	struct finding finding = { "no_answer", SEVERITY_ERROR,
				   .advice = "The kernel log may say why" };
	uint64_t latest_ns = pipeline->header.start_ns;
	bool has_port = false;

	for_each_port(pipeline, port) {
		latest_ns = MAX(latest_ns, port->pace.last_ns);
		has_port |= !port->is_gone && !strcmp(port->port.device, device);
		if (!port->is_newly_silent)
			continue;
		finding.subject = port->port.name;
		finding.time_ns = MAX(port->pace.last_ns, pipeline->header.start_ns);
		finding_raise(&pipeline->findings, &finding, "the adapter stopped answering");
	}
	finding.subject = device;
	finding.time_ns = latest_ns;
	if (!has_port)
		finding_raise(&pipeline->findings, &finding, "the adapter did not answer at first");
}

void suite_take_record(struct pipeline *pipeline, const struct record *record)
{
	struct suite *suite = pipeline->consumer->context;

	switch (record->type) {
	case RECORD_HEADER:
		suite->pipeline = pipeline;
		flow_table_init(&suite->flows, BY_FLOW);
		diagnosis_init(&suite->diagnosis, &pipeline->findings, suite->settings->wait_bytes);
		break;
	case RECORD_UNANSWERED:
		raise_silence(pipeline, record->device);
		break;
	case RECORD_FLOW:
		carriers_take_flow(&suite->diagnosis.carriers, record->flow);
		flow_table_take(&suite->flows, record->flow);
		diagnosis_take(&suite->diagnosis, record->flow);
		break;
	case RECORD_TICK:
		suite->last_tick = *record->tick;
		if (!suite->first_tick.time_ns)
			suite->first_tick = *record->tick;
		flow_table_tick(&suite->flows);
		diagnosis_tick(&suite->diagnosis, record->tick->time_ns);
		break;
	case RECORD_EVENT:
	case RECORD_LOSS:
	case RECORD_PHY:
		take_port_record(pipeline->ports[record->port_index]->state, record);
		break;
	default:
		break;
	}
}

void suite_finish(struct suite *suite)
{
	for_each_port(suite->pipeline, tracked) {
		struct suite_port *port = tracked->state;

		congestion_finish(port->congestion);
		end_moment(port);
	}
	diagnosis_finish(&suite->diagnosis);
}

/* `ber` has a line for its verdict. Here only a finding would be seen at a glance. */
static void raise_ber(const struct ber_result *result, struct finding finding,
		      const struct finding_sink *sink)
{
	g_autofree char *sentence = nullptr;

	if (result->verdict < VERDICT_WARN)
		return;
	sentence = ber_result_sentence(result);
	finding.kind = "high_ber";
	finding.severity = result->verdict == VERDICT_FAIL ? SEVERITY_ERROR : SEVERITY_WARNING;
	finding.advice = counter_table[COUNTER_SYMBOL_ERROR].remedy;
	finding_raise(sink, &finding, "%s", sentence);
}

/* A consumer that judges again and again needs bounds that hold at every look. */
void suite_judge(struct suite_port *port, struct congestion_summary *summary,
		 struct ber_report *ber)
{
	const struct pipeline *pipeline = port->suite->pipeline;
	struct ber_policy policy = *port->suite->policy;
	const struct finding about = { .subject = port->tracked->port.name,
				       .time_ns = port->tracked->pace.last_ns };

	policy.is_sequential = pipeline->consumer->is_paced || !pipeline->has_set_end;
	congestion_summarise(port->congestion, summary);
	verdict_raise(summary, about.subject, &pipeline->findings);
	error_tally_findings(&port->errors, COUNTERS_ERRORS, &about, &pipeline->findings);
	ber_meter_report(&port->meter, &policy, ber);
	raise_ber(&ber->results[ber->judged], about, &pipeline->findings);
	ber_report_findings(ber, &about, &pipeline->findings);
}

void suite_free_port(void *state)
{
	struct suite_port *port = state;

	congestion_free(port->congestion);
	congestion_free(port->moments.congestion);
}

void suite_clear(struct suite *suite)
{
	if (!suite->pipeline)
		return;
	diagnosis_clear(&suite->diagnosis);
	flow_table_clear(&suite->flows);
}
