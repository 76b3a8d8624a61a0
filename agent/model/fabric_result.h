/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_MODEL_FABRIC_RESULT_H
#define IBSCOPE_MODEL_FABRIC_RESULT_H

#include "model/ber.h"
#include "model/fabric.h"
#include "model/finding.h"

/* A port's counters: in total, or their change between its two readings. */
struct port_counts {
	/* NULL for the far end of a port that has none. */
	const struct fabric_port *port;
	/* Those that have a value; a saturated one's is a lower bound. */
	uint32_t known;
	uint32_t saturated, reset;
	/* Those that reached their threshold. */
	uint32_t over;
	/* 0 for totals, and where the readings are not dated. */
	uint64_t window_ns;
	uint64_t value[COUNTER_COUNT];
};

struct cable_errors {
	struct port_counts ends[2];
	/* Whether any counter reached its threshold; if not, the rest is 0. */
	bool is_faulty;
	enum severity severity;
	/* The one that says most about the cause. */
	enum counter worst;
	/* Errors that arose on this cable, and all of them. */
	double own, total;
};

/* What one port receives. */
struct port_ber {
	const struct fabric_port *port;
	bool has_flapped;
	struct ber_report report;
};

enum load_role { ROLE_NONE, ROLE_UNKNOWN, ROLE_VICTIM, ROLE_ROOT };
enum root_cause { CAUSE_SLOW_HOST, CAUSE_SLOW_LINK, CAUSE_OVERSUBSCRIBED, CAUSE_BURSTS };

/* What one port sent, and how it was held back. Shares are NaN if unknown. */
struct link_load {
	const struct fabric_port *port;
	double bit_rate, utilization, stalled;
	bool is_wait_saturated;
	enum load_role role;
	/* The nearest root downstream; itself for a root, and NULL if none was found. */
	const struct link_load *root;

	/* The rest is for roots. */
	enum root_cause cause;
	/* The counters would fit another port as well, or are not all known. */
	bool is_doubtful;
	/* Stalled links that feed it directly, and at any distance. */
	unsigned int feeders, victims;
};

static inline const struct ber_result *port_ber_result(const struct port_ber *ber)
{
	return &ber->report.results[ber->report.judged];
}

static inline const char *load_role_name(enum load_role role)
{
	static const char *const names[] = { nullptr, "unknown", "victim", "root" };

	return names[role];
}

static inline const char *root_cause_name(enum root_cause cause)
{
	static const char *const names[] = { "slow_host", "slow_link", "oversubscribed", "bursts" };

	return names[cause];
}

#endif /* IBSCOPE_MODEL_FABRIC_RESULT_H */
