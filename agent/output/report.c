// SPDX-License-Identifier: GPL-2.0-only
/* The data of the HTML report. assets/report.js lays it out. */

#include <math.h>

#include "output/json.h"
#include "output/page.h"
#include "output/report.h"

/* Counters of one port that get a series; the rest get only their totals. */
#define CHARTED_MAX 10
/* The ports share the totals as they do the cells. */
#define CELLS_A_TOTAL 6

static const char report_html[] = {
#embed "assets/report.html" suffix(, 0)
};

static const char report_css[] = {
#embed "assets/report.css" suffix(, 0)
};

static const char report_units_js[] = {
#embed "assets/report-units.js" suffix(, 0)
};

static const char report_timeline_js[] = {
#embed "assets/report-timeline.js" suffix(, 0)
};

static const char report_js[] = {
#embed "assets/report.js" suffix(, 0)
};

static const char uplot_css[] = {
#embed "../../third_party/uplot/uPlot.min.css" suffix(, 0)
};

static const char uplot_js[] = {
#embed "../../third_party/uplot/uPlot.iife.min.js" suffix(, 0)
};

static const char uplot_licence[] = {
#embed "../../third_party/uplot/LICENSE" suffix(, 0)
};

void report_write_page(FILE *file, const char *host, const char *lines)
{
	const struct page_slot slots[] = {
		{ "host", SLOT_TEXT, host },
		{ "version", SLOT_TEXT, IBSCOPE_VERSION },
		{ "lines", SLOT_JSON, lines },
		{ "report.css", SLOT_MARKUP, report_css },
		{ "report-units.js", SLOT_MARKUP, report_units_js },
		{ "report-timeline.js", SLOT_MARKUP, report_timeline_js },
		{ "report.js", SLOT_MARKUP, report_js },
		{ "uplot.css", SLOT_MARKUP, uplot_css },
		{ "uplot.js", SLOT_MARKUP, uplot_js },
		{ "uplot licence", SLOT_MARKUP, uplot_licence },
		{},
	};

	page_write(file, report_html, slots);
}

void report_axis(struct output *output, const struct timeline *timeline,
		 const struct header *header, bool is_incomplete)
{
	const struct field fields[] = {
		field_time("start_ns", nullptr, timeline->start_ns),
		field_ns("cell_ns", nullptr, timeline->cell_ns),
		field_count("cells", nullptr, timeline->used),
		field_ns("interval_ns", nullptr, header->interval_ns),
		field_bool("incomplete", nullptr, is_incomplete),
	};

	output_row(output, "axis", fields, G_N_ELEMENTS(fields));
}

void report_findings(struct output *output, const struct digest *digest)
{
	for (size_t i = 0; i < digest->count; i++) {
		const struct digest_entry *entry = &digest->entries[i];

		output_finding(output,
			       &(struct finding){
				       .kind = entry->kind,
				       .severity = entry->severity,
				       .time_ns = entry->time_ns,
				       .subject = entry->subject,
				       .message = entry->message,
				       .advice = entry->advice,
				       .evidence = &field_count("times", nullptr, entry->count),
				       .evidence_count = 1,
			       });
	}
	output_row(output, "left_out", &field_count("findings", nullptr, digest->dropped), 1);
}

/* Leaves the line open for its cells. @port is NULL for sends. */
static void begin_series(struct output *output, const char *type, const char *port,
			 const char *name)
{
	g_autofree char *quoted_port = port ? json_quote(port) : g_strdup("null");
	g_autofree char *quoted_name = json_quote(name);

	fprintf(output->file, "{\"type\":\"%s\",\"port\":%s,\"name\":%s", type, quoted_port,
		quoted_name);
}

/* Whole thousandths keep the page small. What is above zero stays so. */
static void put_share(FILE *file, size_t cell, double share)
{
	fputs(cell ? "," : "", file);
	if (isfinite(share))
		fprintf(file, "%ld", share > 0 ? lrint(CLAMP(share * 1000, 1, 1000)) : 0);
	else
		fputs("null", file);
}

static void put_activity(struct output *output, const struct timeline *timeline, const char *port,
			 const struct port_chart *chart, enum activity activity)
{
	const double *busy = chart->busy_ns[activity]->cells;
	const double *seen = chart->seen_ns[activity]->cells;

	begin_series(output, "levels", port, activity_name(activity));
	fputs(",\"means\":[", output->file);
	for (size_t i = 0; i < timeline->used; i++)
		put_share(output->file, i, busy[i] / seen[i]);
	fputs("],\"peaks\":[", output->file);
	for (size_t i = 0; i < timeline->used; i++)
		put_share(output->file, i, chart->peak[activity]->cells[i]);
	fputs("]}\n", output->file);
}

/* A counter that has risen. */
struct riser {
	size_t counter;
	size_t cells;
	double total;
};

/* Each value follows the number of cells since the last. */
static void put_points(FILE *file, const struct timeline *timeline, const struct series *series)
{
	const char *comma = "";
	size_t last = 0;

	fputs(",\"points\":[", file);
	for (size_t i = 0; i < timeline->used; i++) {
		if (!(series->cells[i] > 0))
			continue;
		fprintf(file, "%s%zu,%.4g", comma, i - last, series->cells[i]);
		comma = ",";
		last = i;
	}
	fputs("]", file);
}

/* A counter that seldom moves says most by when it does. */
static gint rarest_first(gconstpointer first, gconstpointer second)
{
	const struct riser *a = first, *b = second;

	return (a->cells > b->cells) - (a->cells < b->cells);
}

static GArray *find_risers(const struct timeline *timeline, const struct port_chart *chart)
{
	GArray *risers = g_array_new(false, false, sizeof(struct riser));

	for (size_t counter = 0; counter < CHART_COUNTERS; counter++) {
		const struct series *series = chart->counters[counter];
		struct riser riser = { counter };

		for (size_t i = 0; series && i < timeline->used; i++) {
			riser.cells += series->cells[i] > 0;
			riser.total += fmax(series->cells[i], 0);
		}
		if (series)
			g_array_append_val(risers, riser);
	}
	g_array_sort(risers, rarest_first);
	return risers;
}

static const char *counter_name(const struct port *port, size_t counter)
{
	return counter == CHART_LOST ? "samples lost" : port_counter_name(port, counter);
}

void report_port_chart(struct output *output, const struct timeline *timeline,
		       const struct port *port, const struct port_chart *chart)
{
	g_autoptr(GArray) risers = find_risers(timeline, chart);
	const size_t listed = MIN(risers->len, MAX(timeline->size / CELLS_A_TOTAL, CHARTED_MAX));

	for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++)
		put_activity(output, timeline, port->name, chart, activity);
	for (guint i = 0; i < listed; i++) {
		const struct riser *riser = &g_array_index(risers, struct riser, i);

		begin_series(output, "rises", port->name, counter_name(port, riser->counter));
		fprintf(output->file, ",\"total\":%.0f", riser->total);
		if (i < CHARTED_MAX)
			put_points(output->file, timeline, chart->counters[riser->counter]);
		fputs("}\n", output->file);
	}
	if (listed < risers->len)
		output_row(output, "unlisted",
			   &field_count("counters", nullptr, risers->len - listed), 1);
}

static void put_series(struct output *output, const struct timeline *timeline, const char *type,
		       const char *port, const char *name, const struct series *series)
{
	begin_series(output, type, port, name);
	put_points(output->file, timeline, series);
	fputs("}\n", output->file);
}

void report_events(struct output *output, const struct timeline *timeline, const struct port *port,
		   struct series *const counts[EVENT_TYPE_COUNT])
{
	for (enum event_type type = 0; type < EVENT_TYPE_COUNT; type++) {
		if (counts[type])
			put_series(output, timeline, "events", port->name, event_name(type),
				   counts[type]);
	}
}

void report_send_chart(struct output *output, const struct timeline *timeline,
		       const struct send_chart *chart)
{
	put_series(output, timeline, "sends", nullptr, "completion", chart->completion_ns);
	put_series(output, timeline, "sends", nullptr, "ack", chart->ack_ns);
	put_series(output, timeline, "sends", nullptr, "unsuccessful", chart->unsuccessful);
}
