/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_ANALYSIS_CARRIER_H
#define IBSCOPE_ANALYSIS_CARRIER_H

#include <glib.h>

#include "model/finding.h"
#include "model/record.h"

/* What a port's own counters say about the time in which sends were timed. */
struct carrier {
	const struct port *port;
	/* Some wait or error counter was absent, full or reset in an interval. */
	bool has_counters, was_blind;
	double stalled_ns;
	uint64_t wait, errors;
	uint64_t sent_bytes, received_bytes;
	/* The most that IPoIB's sends can have added to those bytes. */
	uint64_t ipoib_bytes;
};

/* Starts zeroed. It points to the ports that it is given. */
struct carriers {
	GPtrArray *all;
	/* Of interfaces in other network namespaces, whose port is not known. */
	uint64_t stray_bytes;
	/* What a port could send in a tick of PortXmitWait; 0 assumes the usual. */
	double wait_bytes;
};

void carriers_take_sample(struct carriers *carriers, uint32_t index, const struct port *port,
			  const struct delta *delta);
void carriers_take_flow(struct carriers *carriers, const struct flow_report *report);
struct carrier *carriers_find(const struct carriers *carriers, const char *netdev);
void carriers_report(const struct carriers *carriers, const struct finding_sink *sink,
		     uint64_t time_ns);
void carriers_clear(struct carriers *carriers);

#endif /* IBSCOPE_ANALYSIS_CARRIER_H */
