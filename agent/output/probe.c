// SPDX-License-Identifier: GPL-2.0-only

#include <inttypes.h>

#include "model/units.h"
#include "output/distribution.h"
#include "output/probe.h"

static struct field queueing(const char *key, const char *title, const struct probe_report *report,
			     double percent)
{
	return field_if(
		report->tally->completion.count,
		field_ns(key, title, probe_queueing_ns(report->tally, percent, report->floor_ns)));
}

static void put_row(struct output *output, const char *type, const struct probe_report *report)
{
	const struct probe_tally *tally = report->tally;
	const struct field fields[] = {
		field_text("port", nullptr, report->port->name),
		field_text("peer", nullptr, report->peer),
		field_count("size", nullptr, report->size),
		field_time("time_ns", "TIME", report->end_ns),
		field_ns("window_ns", nullptr, report->end_ns - report->start_ns),
		field_count("sent", "SENT", tally->sent),
		field_count("unanswered", nullptr, tally->sent - tally->echo.count),
		field_count("skipped", nullptr, tally->skipped),
		DISTRIBUTION_FIELDS("completion_ns", "COMPLETION", &tally->completion),
		DISTRIBUTION_FIELDS("echo_ns", "ECHO", &tally->echo),
		queueing("queueing_ns.p50", "QUEUEING P50", report, 50),
		queueing("queueing_ns.p99", "P99", report, 99),
		field_share("xmit_utilization", "XMIT",
			    probe_utilization(tally->xmit, report->port)),
		field_share("rcv_utilization", "RCV", probe_utilization(tally->rcv, report->port)),
	};

	output_stream_row(output, type, fields, G_N_ELEMENTS(fields));
}

void output_probe_window(struct output *output, const struct probe_report *report)
{
	put_row(output, "probe", report);
}

static void put_times(struct output *output, const char *name, const struct histogram *histogram,
		      uint64_t less_ns)
{
	const struct field fields[] = {
		field_text(nullptr, "TIME", name),
		field_ns(nullptr, "MIN", histogram->min - less_ns),
		field_ns(nullptr, "P50", histogram_percentile(histogram, 50) - less_ns),
		field_ns(nullptr, "P90", histogram_percentile(histogram, 90) - less_ns),
		field_ns(nullptr, "P99", histogram_percentile(histogram, 99) - less_ns),
		field_ns(nullptr, "MAX", histogram->max - less_ns),
	};

	if (histogram->count)
		output_row(output, "times", fields, G_N_ELEMENTS(fields));
}

static void put_utilization(struct output *output, const struct probe_report *report)
{
	const struct probe_tally *tally = report->tally;
	const struct port *port = report->port;
	const char *problem = probe_utilization_problem(port);

	if (!problem && !(tally->xmit.ns && tally->rcv.ns))
		problem = "no two readings of its byte counters could be compared";
	if (problem)
		output_line(output, "The utilisation of %s is unknown: %s.", port->name, problem);
	else
		output_line(output, "%s sent at %s of its rate, and received at %s.", port->name,
			    units_percent(probe_utilization(tally->xmit, port)).s,
			    units_percent(probe_utilization(tally->rcv, port)).s);
}

static void put_prose(struct output *output, const struct probe_report *report)
{
	const struct probe_tally *tally = report->tally;

	output_blank_line(output);
	output_line(output,
		    "%s to %s, %" PRIu32 " bytes: %" PRIu64 " sent, %" PRIu64
		    " unanswered, %" PRIu64 " skipped in %s.",
		    report->port->name, report->peer, report->size, tally->sent,
		    tally->sent - tally->echo.count, tally->skipped,
		    units_ns((double)(report->end_ns - report->start_ns)).s);
	put_utilization(output, report);
	if (!tally->completion.count)
		return;
	output_blank_line(output);
	put_times(output, "completion (the peer's adapter)", &tally->completion, 0);
	put_times(output, "echo (the peer's program)", &tally->echo, 0);
	put_times(output, "queueing (completion above its least)", &tally->completion,
		  report->floor_ns);
	output_blank_line(output);
}

void output_probe_summary(struct output *output, const struct probe_report *report)
{
	const struct distribution distributions[] = {
		{ "completion", "COMPLETION", &report->tally->completion },
		{ "echo", "ECHO", &report->tally->echo },
	};

	if (output->format == OUTPUT_JSON)
		put_row(output, "probe_summary", report);
	else
		put_prose(output, report);
	output_distributions(output, distributions, G_N_ELEMENTS(distributions));
}
