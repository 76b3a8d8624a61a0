/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_ANALYSIS_CAUSES_H
#define IBSCOPE_ANALYSIS_CAUSES_H

#include "analysis/carrier.h"
#include "analysis/symptoms.h"

/* One cause of slow sends. */
struct cause {
	const char *kind;
	enum severity severity;
	/* How often it struck and the time lost; a count of 0 if it is no finding. */
	struct total (*weigh)(const struct symptoms *symptoms, uint64_t run_ns);
	/* Adds the evidence in words and as fields, and returns the advice. */
	const char *(*explain)(const struct symptoms *symptoms, struct total total,
			       const struct carriers *carriers, GString *message, GArray *fields);
	/* Weighs flows that are each too short to show it; may be NULL. */
	struct total (*weigh_together)(const struct symptoms *symptoms, uint64_t run_ns);
};

#define CAUSE_COUNT 9
extern const struct cause causes[CAUSE_COUNT];

#endif /* IBSCOPE_ANALYSIS_CAUSES_H */
