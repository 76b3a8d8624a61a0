// SPDX-License-Identifier: GPL-2.0-only

#include <math.h>

#include "model/units.h"
#include "output/congestion.h"
#include "output/roce.h"
#include "output/text.h"

/* Management traffic alone is not worth a row of the chart. */
#define CHART_PEAK_MIN 0.0005

/* A count or a time that is NaN where it is unknown. */
#define field_known(make, key, title, value) \
	field_if(!isnan(value), make(key, title, units_whole(value)))

void output_episode(struct output *output, const char *port, const struct episode *episode)
{
	const bool is_stall = episode->activity == ACTIVITY_STALL;
	const struct field fields[] = {
		field_text("port", nullptr, port),
		field_time("start_ns", "START", episode->start_ns),
		field_text(nullptr, "PORT", port),
		field_text(is_stall ? nullptr : "direction", "WHAT",
			   activity_name(episode->activity)),
		field_ns("duration_ns", "LENGTH", episode->duration_ns),
		field_ns("resolution_ns", "WITHIN", episode->resolution_ns),
		field_share(is_stall ? "stalled" : "utilization", "LEVEL", episode->level),
		field_share("peak", "PEAK", episode->peak),
	};

	output_stream_row(output, is_stall && output->format == OUTPUT_JSON ? "stall" : "burst",
			  fields, G_N_ELEMENTS(fields));
}

static void put_activity(struct output *output, const char *port, enum activity activity,
			 const struct activity_summary *it)
{
	const struct field fields[] = {
		field_text("port", nullptr, port),
		field_text("activity", " ", activity_name(activity)),
		field_bit_rate("bit_rate", "RATE", it->bit_rate),
		field_share("mean", "MEAN", it->mean),
		field_share("busiest_second", "BUSIEST 1 S", it->busiest_second),
		field_share("peak", "PEAK", it->peak),
		field_bool("lower_bound", nullptr, it->is_lower_bound),
		field_known(field_ns, "resolution_ns", "RESOLUTION", it->resolution_ns),
		field_if(!isnan(it->mean), field_count("episodes", "EPISODES", it->episodes)),
		field_known(field_ns, "episode_ns.p50", "LENGTH P50", it->duration_ns.p50),
		field_known(field_ns, "episode_ns.p90", nullptr, it->duration_ns.p90),
		field_known(field_ns, "episode_ns.p99", "P99", it->duration_ns.p99),
		field_known(field_ns, "episode_ns.max", "MAX", it->duration_ns.max),
		field_share("episode_peak.p50", nullptr, it->episode_peak.p50),
		field_share("episode_peak.p90", nullptr, it->episode_peak.p90),
		field_share("episode_peak.p99", nullptr, it->episode_peak.p99),
		field_share("episode_peak.max", nullptr, it->episode_peak.max),
	};

	if (!isnan(it->bit_rate) || !isnan(it->mean))
		output_row(output, "activity", fields, G_N_ELEMENTS(fields));
}

static void put_json(struct output *output, const char *port,
		     const struct congestion_summary *summary)
{
	const struct activity_summary *stall = &summary->activity[ACTIVITY_STALL];
	const bool has_tick = !isnan(summary->wait_bytes);
	const struct field fields[] = {
		field_text("port", nullptr, port),
		field_text("verdict", nullptr, congestion_verdict_name(summary->verdict)),
		field_text("doubt", nullptr, summary->doubt),
		field_if(summary->window_ns, field_time("start_ns", nullptr, summary->start_ns)),
		field_ns("window_ns", nullptr, summary->window_ns),
		field_bit_rate("data_rate", nullptr, summary->data_rate),
		field_share("xmit_utilization", nullptr, summary->activity[ACTIVITY_XMIT].mean),
		field_share("rcv_utilization", nullptr, summary->activity[ACTIVITY_RCV].mean),
		field_bool("traffic_is_partial", nullptr, summary->traffic_is_partial),
		field_share("stalled", nullptr, stall->mean),
		field_bit_rate("lost_bit_rate", nullptr, stall->bit_rate),
		field_bool("stalled_is_lower_bound", nullptr, stall->is_lower_bound),
		field_bool("stalled_is_upper_bound", nullptr, summary->tick_is_too_long),
		field_known(field_count, "xmit_wait", nullptr, summary->wait_ticks),
		field_real("wait_bytes", nullptr, summary->wait_bytes),
		field_real("tick_ns", nullptr, summary->tick_ns),
		field_if(has_tick,
			 field_bool("tick_is_assumed", nullptr, summary->tick_is_assumed)),
		field_real("congestion_index", nullptr, summary->index),
		field_known(field_count, "discards", nullptr, summary->discards),
		field_bool("discards_are_lower_bound", nullptr, summary->discards_are_lower_bound),
	};

	output_row(output, "congestion", fields, G_N_ELEMENTS(fields));
}

static void put_verdict(struct output *output, const char *port,
			const struct congestion_summary *summary)
{
	static const char *const meanings[] = {
		[CONGESTION_CLEAR] = "nothing held it back",
		[CONGESTION_BURSTY] = "not held back for long, but the load comes in bursts",
		[CONGESTION_LINE_RATE] = "held back only by the link's own rate",
		[CONGESTION_CONGESTED] = "there is congestion on its paths",
		[CONGESTION_STALLED] = "held back by the far end",
		[CONGESTION_DROPPING] = "packets are being lost",
	};
	const double resolution_ns = fmin(summary->activity[ACTIVITY_XMIT].resolution_ns,
					  summary->activity[ACTIVITY_RCV].resolution_ns);
	g_autofree char *caveat =
		summary->verdict == CONGESTION_CLEAR && !isnan(resolution_ns) ?
			g_strdup_printf(", and no burst showed at a resolution of %s",
					units_ns(resolution_ns).s) :
			nullptr;

	output_line(output, "%s", "");
	output_line(output, "%s: %s: %s%s", port, congestion_verdict_name(summary->verdict),
		    summary->doubt ? summary->doubt : meanings[summary->verdict],
		    caveat ? caveat : "");
}

static void put_bars(struct output *output, const char *name, const char *kind,
		     const double *shares, size_t count)
{
	static const char *const bars[] = { "·", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
	g_autoptr(GString) line = g_string_new(nullptr);

	for (size_t i = 0; i < count; i++) {
		const double height = shares[i] > 0 ? CLAMP(round(shares[i] * 8), 1, 8) : 0;

		g_string_append(line, isnan(shares[i]) ? " " : bars[(int)height]);
	}
	output_line(output, "%-5s %s |%s|", name, kind, line->str);
}

static void put_chart(struct output *output, const struct congestion_summary *summary)
{
	bool has_rows = false;

	for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++) {
		const struct activity_summary *it = &summary->activity[activity];

		if (!(it->peak >= CHART_PEAK_MIN) || summary->columns < 2)
			continue;
		put_bars(output, activity_name(activity), "mean", it->column_means,
			 summary->columns);
		if (it->episodes)
			put_bars(output, "", "peak", it->column_peaks, summary->columns);
		has_rows = true;
	}
	if (has_rows)
		output_line(output, "%11s from %s, %s a column; █ is 100 %%", "",
			    text_time(output, summary->start_ns).s,
			    units_ns((double)summary->column_ns).s);
}

static void put_wait(struct output *output, const struct congestion_summary *summary)
{
	const bool is_full = summary->activity[ACTIVITY_STALL].is_lower_bound;
	g_autoptr(GString) line = g_string_new(nullptr);

	if (isnan(summary->wait_ticks))
		return;
	g_string_printf(line, "PortXmitWait %s%s ticks", is_full ? "at least " : "",
			units_si(summary->wait_ticks, "").s);
	if (!isnan(summary->tick_ns))
		g_string_append_printf(
			line, " of %.4g ns (%g bytes%s)", summary->tick_ns, summary->wait_bytes,
			summary->tick_is_assumed ? ", assumed: see --wait-bytes" : "");
	if (!isnan(summary->index))
		g_string_append_printf(line, "; congestion index %s",
				       units_si(summary->index, "").s);
	if (!isnan(summary->discards))
		g_string_append_printf(line, "; discards %s%.0f",
				       summary->discards_are_lower_bound ? "at least " : "",
				       summary->discards);
	output_line(output, "%s", line->str);
}

static void put_caveats(struct output *output, const struct congestion_summary *summary)
{
	for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++) {
		if (summary->activity[activity].is_lower_bound)
			output_line(output,
				    "The %s figures are lower bounds: their counter is saturated",
				    activity_name(activity));
	}
	if (summary->tick_is_too_long)
		output_line(output, "The stall figures are upper bounds: the true tick is shorter");
	if (summary->traffic_is_partial)
		output_line(output, "Traffic is this PCI function's alone; others share the port");
}

void output_congestion(struct output *output, const char *port,
		       const struct congestion_summary *summary)
{
	if (output->format == OUTPUT_JSON)
		put_json(output, port, summary);
	else
		put_verdict(output, port, summary);
	if (!summary->window_ns)
		return;
	for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++)
		put_activity(output, port, activity, &summary->activity[activity]);
	put_chart(output, summary);
	if (summary->is_roce)
		output_roce(output, port, &summary->roce);
	put_wait(output, summary);
	put_caveats(output, summary);
}
