// SPDX-License-Identifier: GPL-2.0-only
/* Judges the error counters by how fast they rise, and says what each means. */

#include <glib.h>
#include <inttypes.h>

#include "analysis/errors.h"
#include "analysis/poisson.h"
#include "model/units.h"

/* The arguments of "%c%s". */
#define IN_SENTENCE(text) g_ascii_tolower(*(text)), (text) + 1

void error_tally_add(struct error_tally *tally, const struct delta *delta)
{
	tally->window_ns += delta->elapsed_ns;
	tally->risen |= delta->changed & COUNTERS_ERRORS;
	tally->filled |= delta->filled & COUNTERS_ERRORS;
	for_each_counter(counter, delta->changed & COUNTERS_ERRORS)
		tally->counts[counter] += delta->value[counter];
}

static double per_hour(const struct error_tally *tally, double count)
{
	return count * 60 * NS_PER_MIN / (double)tally->window_ns;
}

uint32_t error_tally_excess(const struct error_tally *tally)
{
	uint32_t excess = 0;

	for_each_counter(counter, tally->risen) {
		const double least = poisson_exact((double)tally->counts[counter]).lower;

		if (per_hour(tally, least) > counter_table[counter].hourly_limit)
			excess |= COUNTER_BIT(counter);
	}
	return excess;
}

static void explain(const struct error_tally *tally, enum counter counter, struct finding finding,
		    const struct finding_sink *sink)
{
	const struct counter_info *info = &counter_table[counter];
	const uint64_t count = tally->counts[counter];
	g_autofree char *advice =
		g_strdup_printf("Likely cause: %c%s. Next step: %c%s", IN_SENTENCE(info->cause),
				IN_SENTENCE(info->remedy));
	const struct field evidence[] = {
		field_text("counter", nullptr, info->name),
		field_text("layer", nullptr, counter_layer_name(info->layer)),
		field_count("count", nullptr, count),
		field_real("per_hour", nullptr, per_hour(tally, (double)count)),
		field_real("limit_per_hour", nullptr, info->hourly_limit),
	};

	finding.kind = "error_counter";
	finding.advice = advice;
	finding.evidence = evidence;
	finding.evidence_count = G_N_ELEMENTS(evidence);
	finding_raise(sink, &finding, "%s rose by %s%" PRIu64 " in %s (%s layer): %c%s", info->name,
		      tally->filled & COUNTER_BIT(counter) ? "at least " : "", count,
		      units_ns((double)tally->window_ns).s, counter_layer_name(info->layer),
		      IN_SENTENCE(info->meaning));
}

void error_tally_findings(const struct error_tally *tally, uint32_t counters,
			  const struct finding *about, const struct finding_sink *sink)
{
	const uint32_t excess = error_tally_excess(tally);
	struct finding finding = *about;

	for_each_counter(counter, tally->risen & counters) {
		finding.severity = excess & COUNTER_BIT(counter) ? SEVERITY_WARNING : SEVERITY_INFO;
		explain(tally, counter, finding, sink);
	}
}
