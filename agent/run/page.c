// SPDX-License-Identifier: GPL-2.0-only
/* Gathers a run of any length, in a fixed space, for the HTML report. */

#include <math.h>

#include "output/ber.h"
#include "output/congestion.h"
#include "output/flows.h"
#include "output/port.h"
#include "output/report.h"
#include "run/report.h"
#include "run/suite.h"

/* The ports share these cells, which sets the page's size. */
#define CELLS_IN_ALL 24576
#define CELLS_MAX 16384
#define CELLS_MIN 16
#define FLOWS_MAX 100

struct charted_port {
	struct suite_port analysed;
	struct port_chart chart;
	/* NULL for a type that has not come. */
	struct series *events[EVENT_TYPE_COUNT];
};

/* The suite comes first, so that a port of it leads back here. */
struct page {
	struct suite suite;
	struct timeline timeline;
	struct send_chart sends;
	/* The JSON Lines that the page will hold. */
	struct output lines;
	char *text;
	struct digest digest;
};

#define page_of(port) ((struct page *)(port)->suite)
#define instant(time_ns) ((struct span){ time_ns, time_ns })

/* Waits for its first use, by when the ports are known. */
static struct timeline *timeline_of(struct page *page)
{
	const struct pipeline *pipeline = page->suite.pipeline;
	struct timeline *timeline = &page->timeline;
	size_t ports = 0;

	if (G_LIKELY(timeline->series))
		return timeline;
	for_each_port(pipeline, port)
		ports++;
	timeline_init(timeline, pipeline->header.start_ns, pipeline->header.interval_ns,
		      CLAMP(CELLS_IN_ALL / MAX(ports, 1), CELLS_MIN, CELLS_MAX));
	page->sends = (struct send_chart){ timeline_add(timeline, BLEND_MAX),
					   timeline_add(timeline, BLEND_MAX),
					   timeline_add(timeline, BLEND_SUM) };
	return timeline;
}

static struct port_chart *chart_of(struct suite_port *port)
{
	struct port_chart *chart = &((struct charted_port *)port)->chart;
	struct timeline *timeline = timeline_of(page_of(port));

	for (size_t i = 0; i < ACTIVITY_COUNT && !chart->peak[i]; i++) {
		chart->busy_ns[i] = timeline_add(timeline, BLEND_SUM);
		chart->seen_ns[i] = timeline_add(timeline, BLEND_SUM);
		chart->peak[i] = timeline_add(timeline, BLEND_MAX);
	}
	return chart;
}

static void take_moment(struct suite_port *port, const struct moment *moment)
{
	const double length_ns = (double)(moment->span.end_ns - moment->span.start_ns);
	const struct port_chart *chart = chart_of(port);
	struct timeline *timeline = timeline_of(page_of(port));

	for (size_t i = 0; i < ACTIVITY_COUNT; i++) {
		timeline_put(timeline, chart->peak[i], moment->span, moment->peak[i]);
		if (isnan(moment->mean[i]))
			continue;
		timeline_put(timeline, chart->busy_ns[i], moment->span,
			     moment->mean[i] * length_ns);
		timeline_put(timeline, chart->seen_ns[i], moment->span, length_ns);
	}
	port->suite->moment_ns = timeline->cell_ns;
}

static void take_episode(struct suite_port *port, const struct episode *episode)
{
	struct series *peaks = chart_of(port)->peak[episode->activity];

	timeline_put(timeline_of(page_of(port)), peaks,
		     (struct span){ episode->start_ns, episode->start_ns + episode->duration_ns },
		     episode->level);
}

/* A series is made when it first has something to count. */
static void count(struct page *page, struct series **series, uint64_t time_ns, uint64_t amount)
{
	struct timeline *timeline = timeline_of(page);

	if (!*series)
		*series = timeline_add(timeline, BLEND_SUM);
	timeline_put(timeline, *series, instant(time_ns), (double)amount);
}

static void take_rise(struct suite_port *port, size_t counter, uint64_t rise)
{
	count(page_of(port), &chart_of(port)->counters[counter], port->tracked->pace.last_ns, rise);
}

static void take_event(struct page *page, struct charted_port *port, const struct event *event)
{
	count(page, &port->events[event->type], event->time_ns, 1);
}

static void take_send(struct page *page, const struct ibscope_send_record *send)
{
	struct timeline *timeline = timeline_of(page);
	const struct span when = instant(send->time_ns);

	timeline_put(timeline, page->sends.completion_ns, when, (double)send->completion_ns);
	timeline_put(timeline, page->sends.ack_ns, when, (double)send->ack_ns);
	timeline_put(timeline, page->sends.unsuccessful, when,
		     send->outcome > IBSCOPE_TALLY_OFFLOADED &&
			     send->outcome != IBSCOPE_TALLY_UNTRACKED);
}

static void take_record(struct pipeline *pipeline, const struct record *record)
{
	const struct tracked_port *port = pipeline->ports[record->port_index];
	struct page *page = pipeline->consumer->context;

	suite_take_record(pipeline, record);
	if (record->type == RECORD_HEADER)
		output_header(&page->lines, record->header);
	else if (record->type == RECORD_SEND)
		take_send(page, record->send);
	else if (record->type == RECORD_EVENT)
		take_event(page, port->state, record->event);
	else if (record->type == RECORD_LOSS && record->loss->lost)
		take_rise(port->state, CHART_LOST, record->loss->lost);
}

static void take_finding(struct pipeline *pipeline, const struct finding *finding)
{
	digest_add(&((struct page *)pipeline->consumer->context)->digest, finding);
}

static void put_port(struct page *page, const struct tracked_port *tracked)
{
	const struct port *port = &tracked->port;
	const struct subject subject = { &field_text("port", nullptr, port->name), 1 };
	struct congestion_summary summary;
	struct ber_report ber;

	suite_judge(tracked->state, &summary, &ber);
	output_port(&page->lines, port);
	output_summary(&page->lines, port, &tracked->pace);
	output_congestion(&page->lines, port->name, &summary);
	output_ber(&page->lines, subject, &ber);
	report_port_chart(&page->lines, timeline_of(page), port, chart_of(tracked->state));
	report_events(&page->lines, timeline_of(page), port,
		      ((struct charted_port *)tracked->state)->events);
}

static void put_sends(struct page *page)
{
	const struct suite *suite = &page->suite;
	g_autoptr(GPtrArray) groups = flow_table_sorted(&suite->flows);
	struct flow_view view = { .grouping = BY_FLOW,
				  .start_ns = suite->first_tick.time_ns,
				  .end_ns = suite->last_tick.time_ns,
				  .rows_max = FLOWS_MAX,
				  .stats = suite->last_tick.stats };

	view.stats.overflow_sends += suite->flows.overflow;
	output_flows(&page->lines, &view, groups, &suite->flows.completions);
	report_send_chart(&page->lines, timeline_of(page), &page->sends);
}

static int finish(struct pipeline *pipeline)
{
	struct page *page = pipeline->consumer->context;

	suite_finish(&page->suite);
	for_each_port(pipeline, port)
		put_port(page, port);
	if (page->suite.last_tick.time_ns)
		put_sends(page);
	report_axis(&page->lines, timeline_of(page), &pipeline->header, pipeline->is_incomplete);
	report_findings(&page->lines, &page->digest);
	fflush(page->lines.file);
	report_write_page(pipeline->output.file, pipeline->header.host, page->text);
	return STATUS_OK;
}

int run_page(const struct options *options, const struct live_request *request)
{
	g_autofree struct page *page = g_new0(struct page, 1);
	const struct consumer consumer = { .port = suite_take_port,
					   .sample = suite_take_sample,
					   .record = take_record,
					   .finding = take_finding,
					   .finish = finish,
					   .free_state = suite_free_port,
					   .state_size = sizeof(struct charted_port),
					   .context = page,
					   .is_quiet = true,
					   .can_do_without_sends = true };
	size_t size;
	int status;

	page->suite = (struct suite){ &options->congestion, &options->policy, .moment = take_moment,
				      .episode = take_episode, .rise = take_rise };
	page->lines = (struct output){ open_memstream(&page->text, &size), OUTPUT_JSON };
	status = run_measure(options, request, &consumer);
	fclose(page->lines.file);
	free(page->text);
	timeline_clear(&page->timeline);
	suite_clear(&page->suite);
	return status;
}
