// SPDX-License-Identifier: GPL-2.0-only
/* What a meter's sums say of the link. */

#include <math.h>

#include "analysis/ber_meter.h"
#include "analysis/poisson.h"

/* Healthy lanes of one cable differ by several times. */
#define BAD_LANE_FACTOR 10

static bool has_count(const struct ber_meter *meter, enum ber_source source, enum ber_kind kind)
{
	const struct ber_gauge *gauge = &meter->gauges[source];

	if (gauge->last.unproven & BER_BIT(kind))
		return gauge->tallies[kind].errors;
	return gauge->last.present & BER_BIT(kind) || gauge->tallies[kind].window_ns;
}

static const struct ber_tally *tally_of(const struct ber_meter *meter, enum ber_source source,
					enum ber_kind kind)
{
	static const struct ber_tally nothing;

	if (source == BER_SOURCE_COUNT || !has_count(meter, source, kind))
		return &nothing;
	return &meter->gauges[source].tallies[kind];
}

/* The best source that has seen at least half as much as any. */
static enum ber_source source_of(const struct ber_meter *meter, enum ber_kind kind)
{
	uint64_t longest_ns = 0;
	enum ber_source source;

	for (source = 0; source < BER_SOURCE_COUNT; source++)
		longest_ns = MAX(longest_ns, tally_of(meter, source, kind)->window_ns);
	for (source = 0; source < BER_SOURCE_COUNT; source++) {
		if (has_count(meter, source, kind) &&
		    tally_of(meter, source, kind)->window_ns * 2 >= longest_ns)
			break;
	}
	return source;
}

static const struct ber_tally *best_tally(const struct ber_meter *meter, enum ber_kind kind)
{
	return tally_of(meter, source_of(meter, kind), kind);
}

/* What applications meet: retransmission, which came with HDR, hides effective errors. */
static enum ber_kind judged_kind(const struct ber_meter *meter)
{
	const struct ber_tally *effective = best_tally(meter, BER_EFFECTIVE);
	const struct ber_tally *symbol = best_tally(meter, BER_SYMBOL);

	if (!effective->window_ns || !symbol->window_ns)
		return effective->window_ns ? BER_EFFECTIVE : BER_SYMBOL;
	/* Every symbol error is an effective one, so a smaller count has missed some. */
	if (meter->rate.speed >= SPEED_HDR || effective->errors < symbol->errors ||
	    effective->window_ns * 2 < symbol->window_ns)
		return BER_SYMBOL;
	return BER_EFFECTIVE;
}

/* Why nothing at all has been measured. */
static enum ber_doubt obstacle(const struct ber_meter *meter, enum ber_kind kind)
{
	if (!meter->is_up)
		return DOUBT_LINK_DOWN;
	if (source_of(meter, kind) == BER_SOURCE_COUNT &&
	    source_of(meter, BER_EFFECTIVE) == BER_SOURCE_COUNT)
		return DOUBT_NO_SOURCE;
	if (!meter->bits_per_ns && !meter->gauges[BER_FROM_REGISTERS].last.has_bits)
		return DOUBT_NO_RATE;
	return best_tally(meter, kind)->is_saturated ? DOUBT_SATURATED : DOUBT_TOO_SHORT;
}

bool ber_meter_is_settled(const struct ber_meter *meter, const struct ber_policy *policy)
{
	const enum ber_kind kind = judged_kind(meter);
	const struct ber_tally *tally = best_tally(meter, kind);

	/* A link that was up may well come back. */
	if (!meter->is_up && meter->has_been_up)
		return false;
	if (!tally->window_ns)
		return obstacle(meter, kind) != DOUBT_TOO_SHORT;
	return tally->is_saturated ||
	       ber_is_settled(tally, ber_policy_limit(policy, meter->fec, kind));
}

static void report_lanes(const struct ber_meter *meter, struct ber_report *report)
{
	const struct ber_result *raw = &report->results[BER_RAW];
	const struct ber_gauge *gauge;

	if (!raw->window_ns)
		return;
	gauge = &meter->gauges[raw->source];
	if (gauge->lane_count)
		report->lane_count = MAX(gauge->lane_count, MIN(meter->rate.width, BER_LANES_MAX));
	memcpy(report->lanes, gauge->lanes, sizeof(report->lanes));
}

/* The last bin ends at the most that the code can correct. */
static void report_histogram(const struct ber_meter *meter, struct ber_report *report)
{
	const struct fec_bin *bins = meter->bins;

	for (unsigned int bin = 0; bin < meter->bin_count; bin++) {
		if (!bins[bin].blocks || bins[bin].high > bins[meter->bin_count - 1].high)
			continue;
		report->bin_count = meter->bin_count;
		report->margin = (int)(bins[meter->bin_count - 1].high - bins[bin].high);
	}
	memcpy(report->bins, bins, sizeof(report->bins));
}

void ber_meter_report(const struct ber_meter *meter, const struct ber_policy *policy,
		      struct ber_report *report)
{
	const double received = (double)meter->received_words * COUNTER_WORD_BITS;

	*report = (struct ber_report){
		.judged = judged_kind(meter),
		.fec = meter->fec,
		.utilization = meter->receivable_bits ? received / meter->receivable_bits : NAN,
		.margin = -1,
		.has_plr = meter->plr.received || meter->plr.sent,
		.plr = meter->plr,
	};
	for (enum ber_kind kind = 0; kind < BER_KIND_COUNT; kind++) {
		struct ber_result *result = &report->results[kind];

		*result = ber_judge(best_tally(meter, kind),
				    ber_policy_limit(policy, meter->fec, kind),
				    policy->is_sequential);
		result->kind = kind;
		result->source = source_of(meter, kind);
		result->is_judged = kind == report->judged;
		if (!result->window_ns)
			result->doubt = obstacle(meter, kind);
	}
	report_lanes(meter, report);
	report_histogram(meter, report);
}

static struct finding finding_about(const struct finding *about, const char *kind, bool is_warning,
				    const char *advice)
{
	return (struct finding){ .kind = kind,
				 .severity = is_warning ? SEVERITY_WARNING : SEVERITY_INFO,
				 .time_ns = about->time_ns,
				 .subject = about->subject,
				 .advice = advice };
}

static void find_bad_lane(const struct ber_report *report, const struct finding *about,
			  const struct finding_sink *sink)
{
	const struct ber_result *raw = &report->results[BER_RAW];
	unsigned int worst = 0;
	struct finding finding;
	double others = 0;

	for (unsigned int lane = 1; lane < report->lane_count; lane++) {
		others += (double)MIN(report->lanes[lane], report->lanes[worst]);
		worst = report->lanes[lane] > report->lanes[worst] ? lane : worst;
	}
	if (report->lane_count < 2 || raw->is_saturated ||
	    poisson_exact((double)report->lanes[worst]).lower * (report->lane_count - 1) <=
		    BAD_LANE_FACTOR * poisson_exact(others).upper)
		return;
	finding = finding_about(about, "bad_lane",
				ber_compare(ber_report_lane(report, worst), raw->limit) >=
					VERDICT_WARN,
				"One fibre or contact is at fault: clean and reseat both ends; "
				"if it stays with the cable, replace that");
	finding.evidence = &field_count("lane", nullptr, worst);
	finding.evidence_count = 1;
	finding_raise(sink, &finding, "lane %u has %s of the raw errors, at a ratio of %.1e", worst,
		      units_percent((double)report->lanes[worst] /
				    (others + (double)report->lanes[worst]))
			      .s,
		      ber_report_lane(report, worst));
}

static void find_thin_margin(const struct ber_report *report, const struct finding *about,
			     const struct finding_sink *sink)
{
	const unsigned int most = report->bin_count ? report->bins[report->bin_count - 1].high : 0;
	struct finding finding =
		finding_about(about, "fec_margin", !fec_mode_retransmits(report->fec),
			      counter_table[COUNTER_SYMBOL_ERROR].remedy);

	if (!most || (unsigned int)report->margin > most / 4)
		return;
	finding.evidence = &field_count("margin", nullptr, (unsigned int)report->margin);
	finding.evidence_count = 1;
	finding_raise(sink, &finding, "a block had up to %u bad symbols, and FEC mends %u at most",
		      most - (unsigned int)report->margin, most);
}

static void find_bursts(const struct ber_report *report, const struct finding *about,
			const struct finding_sink *sink)
{
	const struct ber_result *result = &report->results[report->judged];
	const struct finding finding =
		finding_about(about, "error_bursts", result->verdict != VERDICT_PASS,
			      "Look for what comes and goes: a loose connector, vibration, "
			      "heat, or load on the power supply");

	if (result->pattern == PATTERN_BURSTS)
		finding_raise(sink, &finding, "%s errors come in bursts of about %.0f",
			      ber_kind_name(result->kind), result->cluster);
}

void ber_report_findings(const struct ber_report *report, const struct finding *about,
			 const struct finding_sink *sink)
{
	find_bad_lane(report, about, sink);
	find_thin_margin(report, about, sink);
	find_bursts(report, about, sink);
}
