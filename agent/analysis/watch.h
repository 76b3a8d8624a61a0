/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_ANALYSIS_WATCH_H
#define IBSCOPE_ANALYSIS_WATCH_H

#include "model/finding.h"
#include "model/record.h"

/* What any command must say about a port: flaps, and counters gone blind. */
struct watch {
	const struct port *port;
	const struct finding_sink *sink;
	uint32_t saturated;
	/* Its adapter was removed during the outage, and is there again. */
	bool has_come_back;
	uint64_t refused_ns, reset_ns;
	uint64_t down_since_ns;
	/* Link-downs that the counter has shown, less those that events have. */
	int64_t unexplained_downs;
	struct span unexplained;
};

void watch_sample(struct watch *watch, const struct sample *sample, const struct delta *delta);
void watch_event(struct watch *watch, const struct event *event);
void watch_finish(struct watch *watch);

#endif /* IBSCOPE_ANALYSIS_WATCH_H */
