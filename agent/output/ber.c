// SPDX-License-Identifier: GPL-2.0-only
/* Bit error ratios, and what else is known of a link's physical layer. */

#include <inttypes.h>
#include <math.h>

#include "model/units.h"
#include "output/ber.h"

/* A suggested window allows for the samples at its ends. */
#define SUGGESTION_MARGIN 1.05

static void put_row(struct output *output, const char *type, struct subject subject,
		    const struct field *fields, size_t count)
{
	g_autoptr(GArray) all = g_array_new(false, false, sizeof(struct field));

	g_array_append_vals(all, subject.fields, (guint)subject.count);
	g_array_append_vals(all, fields, (guint)count);
	output_row(output, type, &g_array_index(all, struct field, 0), all->len);
}

static const char *fec_name(const struct ber_report *report)
{
	return report->fec ? fec_mode_name(report->fec) : nullptr;
}

void output_ber_result(struct output *output, struct subject subject,
		       const struct ber_report *report, enum ber_kind kind)
{
	const struct ber_result *result = &report->results[kind];
	const bool has_limit = result->limit.fail > 0, is_measured = result->window_ns;
	const char *verdict = verdict_name(result->verdict);
	g_autofree char *aside = has_limit ? g_strdup_printf("(%s)", verdict) : nullptr;
	const struct field fields[] = {
		field_text("kind", "KIND", ber_kind_name(kind)),
		field_text("source", "SOURCE", ber_source_name(result->source)),
		field_if(is_measured, field_count("errors", "ERRORS", result->errors)),
		field_ratio("bits", nullptr, result->bits),
		field_ns("window_ns", "WINDOW", result->window_ns),
		field_ratio("ber", "BER",
			    result->is_saturated && !result->errors ? NAN : result->ber),
		field_ratio("lower_95", nullptr, result->lower),
		field_ratio("upper_95", "AT MOST", result->upper),
		field_text("bound", nullptr, result->is_sequential ? "sequential" : "fixed"),
		field_if(has_limit, field_ratio("warn_threshold", nullptr, result->limit.warn)),
		field_if(has_limit, field_ratio("threshold", "LIMIT", result->limit.fail)),
		field_share("utilization", "LOAD", report->utilization),
		field_text("verdict", nullptr, verdict),
		field_text(nullptr, "VERDICT", result->is_judged ? verdict : aside),
		field_bool("judged", nullptr, result->is_judged),
		field_text("reason", nullptr, ber_doubt_name(result->doubt)),
		field_if(result->is_saturated, field_bool("saturated", nullptr, true)),
		field_text("fec", nullptr, fec_name(report)),
		field_text("pattern", nullptr, ber_pattern_name(result->pattern)),
		field_if(result->cluster > 1, field_real("cluster", nullptr, result->cluster)),
		field_if(result->settle_ns, field_ns("settle_ns", nullptr, result->settle_ns)),
		field_if(result->goal_ns, field_ns("prove_1e15_ns", nullptr, result->goal_ns)),
	};

	put_row(output, "ber", subject, fields, G_N_ELEMENTS(fields));
}

void output_ber(struct output *output, struct subject subject, const struct ber_report *report)
{
	for (enum ber_kind kind = 0; kind < BER_KIND_COUNT; kind++) {
		if (kind == report->judged || report->results[kind].window_ns)
			output_ber_result(output, subject, report, kind);
	}
}

void output_ber_lanes(struct output *output, struct subject subject,
		      const struct ber_report *report)
{
	for (unsigned int lane = 0; lane < report->lane_count; lane++) {
		const struct field fields[] = {
			field_count("lane", "LANE", lane),
			field_count("errors", "RAW ERRORS", report->lanes[lane]),
			field_ratio("ber", "RAW BER", ber_report_lane(report, lane)),
		};

		put_row(output, "ber_lane", subject, fields, G_N_ELEMENTS(fields));
	}
}

void output_fec(struct output *output, struct subject subject, const struct ber_report *report)
{
	const struct plr_counts *plr = &report->plr;
	const bool has_plr = report->has_plr;
	const struct field fields[] = {
		field_text("mode", "FEC", fec_name(report)),
		field_if(report->margin >= 0,
			 field_count("margin", "SYMBOLS TO SPARE", (uint64_t)report->margin)),
		field_if(has_plr, field_count("plr.received", nullptr, plr->received)),
		field_if(has_plr, field_count("plr.damaged", "BLOCKS DAMAGED", plr->damaged)),
		field_if(has_plr, field_count("plr.uncorrectable", nullptr, plr->uncorrectable)),
		field_if(has_plr, field_count("plr.sent", nullptr, plr->sent)),
		field_if(has_plr, field_count("plr.resent", "RESENT", plr->resent)),
		field_if(has_plr, field_count("plr.retries", "RETRIES", plr->retries)),
		field_ratio("plr.resent_share", "SHARE RESENT",
			    (double)plr->resent / (double)plr->sent),
	};

	if (report->fec || report->bin_count || has_plr)
		put_row(output, "fec", subject, fields, G_N_ELEMENTS(fields));
}

/* The bars are logarithmic, a mark for each digit. */
void output_fec_bins(struct output *output, struct subject subject, const struct ber_report *report)
{
	for (const struct fec_bin *bin = report->bins; bin < report->bins + report->bin_count;
	     bin++) {
		g_autofree char *range = bin->low == bin->high ?
						 g_strdup_printf("%u", bin->low) :
						 g_strdup_printf("%u-%u", bin->low, bin->high);
		g_autofree char *bar =
			g_strnfill(bin->blocks ? (size_t)log10((double)bin->blocks) + 1 : 0, '#');
		const struct field fields[] = {
			field_text(nullptr, "BAD SYMBOLS", range),
			field_count("low", nullptr, bin->low),
			field_count("high", nullptr, bin->high),
			field_count("blocks", "BLOCKS", bin->blocks),
			field_text(nullptr, "", bar),
		};

		put_row(output, "fec_bin", subject, fields, G_N_ELEMENTS(fields));
	}
}

void output_ber_since_clear(struct output *output, struct subject subject,
			    const struct phy_statistics *statistics)
{
	const struct ber_counts *counts = &statistics->counts;

	for (enum ber_kind kind = 0; kind < BER_KIND_COUNT; kind++) {
		const bool has_count = !((counts->unproven | counts->saturated) & BER_BIT(kind));
		const struct field fields[] = {
			field_text("kind", "KIND", ber_kind_name(kind)),
			field_ns("window_ns", "SINCE CLEAR", statistics->since_clear_ns),
			field_if(has_count, field_count("errors", "ERRORS", counts->errors[kind])),
			field_count("bits", nullptr, counts->bits),
			field_ratio("ber", "FIRMWARE'S BER", statistics->ber[kind]),
		};

		if (has_count || !isnan(statistics->ber[kind]))
			put_row(output, "ber_since_clear", subject, fields, G_N_ELEMENTS(fields));
	}
}

static char *too_short(const struct ber_result *result)
{
	const double seconds = ceil((double)result->settle_ns * SUGGESTION_MARGIN / NS_PER_S);
	const bool is_long = seconds > 600;
	g_autofree char *advice = result->settle_ns ?
					  g_strdup_printf("-d %.0f%s would settle it at this rate",
							  is_long ? ceil(seconds / 60) : seconds,
							  is_long ? "m" : "s") :
					  g_strdup("no practical window would settle it");

	if (!result->window_ns)
		return g_strdup("it takes two readings of a link that stays up");
	return g_strdup_printf("the %s BER is from %.2g to %.2g so far; %s",
			       ber_kind_name(result->kind), result->lower, result->upper, advice);
}

char *ber_result_sentence(const struct ber_result *result)
{
	static const char *const obstacles[] = {
		[DOUBT_NO_LIMIT] = "no limit is known for this FEC mode",
		[DOUBT_SATURATED] = "the error counter is saturated",
		[DOUBT_NO_SOURCE] = "nothing that can be read on this port counts bit errors",
		[DOUBT_NO_RATE] = "the port has no known rate, so its bits cannot be counted",
		[DOUBT_LINK_DOWN] = "the link is down",
	};
	const char *kind = ber_kind_name(result->kind);
	const bool has_failed = result->verdict == VERDICT_FAIL;

	if (result->verdict == VERDICT_UNDECIDED)
		return result->doubt == DOUBT_TOO_SHORT ? too_short(result) :
							  g_strdup(obstacles[result->doubt]);
	if (result->verdict == VERDICT_PASS)
		return g_strdup_printf("the %s BER is below %.3g, within the limit of %.3g", kind,
				       result->upper, result->limit.fail);
	return g_strdup_printf("the %s BER is %s%.3g, over the %s limit of %.3g%s", kind,
			       result->is_saturated ? "at least " : "", result->ber,
			       has_failed ? "failure" : "warning",
			       has_failed ? result->limit.fail : result->limit.warn,
			       result->pattern == PATTERN_STEADY ? "; the errors are steady" : "");
}
