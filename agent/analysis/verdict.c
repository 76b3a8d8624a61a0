// SPDX-License-Identifier: GPL-2.0-only
/* What a port's congestion figures mean. */

#include <glib.h>
#include <inttypes.h>
#include <math.h>

#include "analysis/ecn.h"
#include "model/counter.h"
#include "model/units.h"
#include "model/wait.h"

#define LINE_RATE 0.9
/* Sending and waiting cannot take more than all of the time; this allows for timing. */
#define POSSIBLE_SHARE 1.1

static bool is_stalled(const struct congestion_summary *summary)
{
	return summary->activity[ACTIVITY_STALL].mean >= WAIT_SHARE_HIGH;
}

static void scale_stall(struct activity_summary *stall, size_t columns, double scale)
{
	struct spread *peaks = &stall->episode_peak;
	double *const shares[] = { &stall->mean, &stall->busiest_second,
				   &stall->peak, &peaks->p50,
				   &peaks->p90,	 &peaks->p99,
				   &peaks->max };

	stall->bit_rate *= scale;
	for (size_t i = 0; i < G_N_ELEMENTS(shares); i++)
		*shares[i] = *shares[i] * scale > 1 ? 1 : *shares[i] * scale;
	for (size_t i = 0; i < columns; i++) {
		stall->column_means[i] *= scale;
		stall->column_peaks[i] *= scale;
	}
}

/* A port is stalled only while it is not sending, which sets a limit to the tick. */
static void fit_tick(struct congestion_summary *summary)
{
	struct activity_summary *stall = &summary->activity[ACTIVITY_STALL];
	const double sending = fmin(fmax(summary->activity[ACTIVITY_XMIT].mean, 0), 1);
	const bool overfills = is_stalled(summary) && stall->mean + sending > POSSIBLE_SHARE;

	summary->tick_is_too_long = overfills || stall->peak > POSSIBLE_SHARE;
	if (summary->tick_is_too_long)
		scale_stall(stall, summary->columns,
			    fmin(overfills ? (1 - sending) / stall->mean : 1, 1 / stall->peak));
}

static const char *doubt_about(const struct congestion_summary *summary)
{
	const struct activity_summary *stall = &summary->activity[ACTIVITY_STALL];

	if (isnan(summary->wait_ticks))
		return "the port does not give port_xmit_wait";
	if (stall->is_lower_bound)
		return "port_xmit_wait is saturated";
	if (summary->tick_is_too_long)
		return "the port waited, but the tick of port_xmit_wait is wrong";
	if (summary->discards_are_lower_bound)
		return "port_xmit_discards is saturated";
	if (isnan(stall->mean) && summary->wait_ticks > 0)
		return "the port waited, but its rate is unknown";
	return nullptr;
}

static enum congestion_verdict judge_infiniband(struct congestion_summary *summary)
{
	fit_tick(summary);
	summary->doubt = doubt_about(summary);
	if (summary->discards > 0)
		return CONGESTION_DROPPING;
	return is_stalled(summary) ? CONGESTION_STALLED : CONGESTION_CLEAR;
}

static enum congestion_verdict judge_load(struct congestion_summary *summary)
{
	const struct activity_summary *xmit = &summary->activity[ACTIVITY_XMIT];
	const struct activity_summary *rcv = &summary->activity[ACTIVITY_RCV];

	if (fmax(xmit->mean, rcv->mean) >= LINE_RATE)
		return CONGESTION_LINE_RATE;
	if (xmit->is_lower_bound || rcv->is_lower_bound) {
		summary->doubt = "it was not held back, but a data counter is saturated";
		return CONGESTION_UNDECIDED;
	}
	if (xmit->episodes || rcv->episodes || summary->activity[ACTIVITY_STALL].episodes)
		return CONGESTION_BURSTY;
	return CONGESTION_CLEAR;
}

void verdict_reach(struct congestion_summary *summary)
{
	summary->verdict = summary->is_roce ? ecn_judge(summary) : judge_infiniband(summary);
	if (summary->is_down)
		summary->doubt = "the link is down";
	else if (!summary->window_ns)
		summary->doubt = "it takes two samples to see a change";
	if (summary->verdict != CONGESTION_CLEAR)
		summary->doubt = nullptr;
	else
		summary->verdict = summary->doubt ? CONGESTION_UNDECIDED : judge_load(summary);
}

static const char *stall_qualifier(const struct congestion_summary *summary)
{
	if (summary->tick_is_too_long)
		return "up to ";
	return summary->activity[ACTIVITY_STALL].is_lower_bound ? "at least " : "";
}

static void raise_stalls(const struct verdict_report *report)
{
	const struct congestion_summary *summary = report->summary;
	const struct activity_summary *stall = &summary->activity[ACTIVITY_STALL];
	const struct counter_info *wait = &counter_table[COUNTER_XMIT_WAIT];
	g_autofree char *advice =
		g_strdup_printf("%s; `ibscope fabric congestion` finds it", wait->remedy);

	if (summary->tick_is_too_long)
		verdict_say(
			report, "wait_tick_wrong", SEVERITY_WARNING,
			"The share stalled is overstated; give the true tick with --wait-bytes",
			"with a tick of %g bytes, sending and waiting take more than all of the time",
			summary->wait_bytes);
	if (is_stalled(summary))
		verdict_say(report, "xmit_stalled", SEVERITY_WARNING, advice,
			    "the far end gave no credits for %s%s of the time, which lost %s",
			    stall_qualifier(summary), units_percent(stall->mean).s,
			    units_si(stall->bit_rate, "b/s").s);
	else if (stall->episodes && !stall->is_lower_bound && !summary->tick_is_too_long)
		verdict_say(report, "brief_stalls", SEVERITY_INFO, advice,
			    "%" PRIu64 " stall%s of up to %s, %s of the time in all",
			    stall->episodes, stall->episodes == 1 ? "" : "s",
			    units_ns(stall->duration_ns.max).s, units_percent(stall->mean).s);
}

static void raise_discards(const struct verdict_report *report)
{
	const struct congestion_summary *summary = report->summary;
	const struct counter_info *info = &counter_table[COUNTER_XMIT_DISCARDS];
	g_autofree char *advice = g_strdup_printf("%s. %s", info->cause, info->remedy);

	if (summary->discards > 0)
		verdict_say(report, "xmit_discards", SEVERITY_WARNING, advice,
			    "discarded %s%.0f packet%s in %s",
			    summary->discards_are_lower_bound ? "at least " : "", summary->discards,
			    summary->discards == 1 ? "" : "s",
			    units_ns((double)summary->window_ns).s);
}

static void raise_traffic(const struct verdict_report *report, enum activity activity)
{
	const struct activity_summary *it = &report->summary->activity[activity];
	const char *verb = activity == ACTIVITY_XMIT ? "sent" : "received";

	if (it->mean >= LINE_RATE)
		verdict_say(report, "line_rate", SEVERITY_INFO,
			    "The link itself is the limit: only more or faster links give more",
			    "%s at %s of the data rate", verb, units_percent(it->mean).s);
	else if (it->episodes && it->episode_peak.max > 2 * it->busiest_second)
		verdict_say(
			report, "microbursts", SEVERITY_INFO,
			"Harmless by themselves; bursts from many ports at once fill switch buffers",
			"%s %" PRIu64 " burst%s at up to %s, where a 1 s monitor shows at most %s",
			verb, it->episodes, it->episodes == 1 ? "" : "s",
			units_percent(it->episode_peak.max).s, units_percent(it->busiest_second).s);
}

void verdict_raise(const struct congestion_summary *summary, const char *subject,
		   const struct finding_sink *sink)
{
	const struct verdict_report report = { summary, sink, subject,
					       summary->start_ns + summary->window_ns };

	if (summary->is_roce) {
		ecn_raise(&report);
	} else {
		raise_discards(&report);
		raise_stalls(&report);
	}
	raise_traffic(&report, ACTIVITY_XMIT);
	raise_traffic(&report, ACTIVITY_RCV);
}
