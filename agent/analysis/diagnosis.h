/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_ANALYSIS_DIAGNOSIS_H
#define IBSCOPE_ANALYSIS_DIAGNOSIS_H

#include "analysis/causes.h"

/* Says why sends were slow: each finding once when found, and again if it grows. */
struct diagnosis {
	const struct finding_sink *sink;
	struct carriers carriers;
	GHashTable *patients;
	/* The completions of flows that have shown nothing yet. */
	GHashTable *healthy;
	/* Those with news since the last look. Time alone makes no flow a sufferer. */
	GHashTable *changed;
	uint64_t start_ns, now_ns;
	unsigned int reported[CAUSE_COUNT];
	/* Sufferers that went quiet, and made room for others. */
	uint64_t left[CAUSE_COUNT];
};

void diagnosis_init(struct diagnosis *diagnosis, const struct finding_sink *sink,
		    double wait_bytes);
void diagnosis_clear(struct diagnosis *diagnosis);
/* One diagnosis names each flow once and only a few in all, so a long run needs many. */
void diagnosis_restart(struct diagnosis *diagnosis);
void diagnosis_take(struct diagnosis *diagnosis, const struct flow_report *report);
void diagnosis_tick(struct diagnosis *diagnosis, uint64_t time_ns);
void diagnosis_finish(struct diagnosis *diagnosis);

#endif /* IBSCOPE_ANALYSIS_DIAGNOSIS_H */
