/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_OUTPUT_DISTRIBUTION_H
#define IBSCOPE_OUTPUT_DISTRIBUTION_H

#include "model/histogram.h"
#include "output/output.h"

/* A histogram's figures, under @key in JSON and after @title in a table. */
#define DISTRIBUTION_FIELDS(key, title, h)                                                        \
	field_count(key ".count", nullptr, (h)->count), field_ns(key ".sum", nullptr, (h)->sum),  \
		field_if((h)->count, field_ns(key ".min", nullptr, (h)->min)),                    \
		field_if((h)->count,                                                              \
			 field_ns(key ".p50", title " P50", histogram_percentile(h, 50))),        \
		field_if((h)->count, field_ns(key ".p90", nullptr, histogram_percentile(h, 90))), \
		field_if((h)->count, field_ns(key ".p99", "P99", histogram_percentile(h, 99))),   \
		field_if((h)->count, field_ns(key ".max", "MAX", (h)->max))

struct distribution {
	/* In JSON, and above its bars. */
	const char *name, *title;
	const struct histogram *histogram;
};

void output_distributions(struct output *output, const struct distribution *distributions,
			  size_t count);

#endif /* IBSCOPE_OUTPUT_DISTRIBUTION_H */
