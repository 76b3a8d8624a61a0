/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_MODEL_LEDGER_H
#define IBSCOPE_MODEL_LEDGER_H

#include "model/ber.h"
#include "model/fabric.h"
#include "model/pcie.h"
#include "model/units.h"

#define PERIODS_MAX 64
#define LEDGER_SPAN_NS (NS_PER_MIN * 60 * 24)

/* What a port went through between two times. */
struct period {
	uint64_t start_ns, end_ns;
	/* When an error or a change for the worse was last seen in it; 0 if none was. */
	uint64_t fault_ns;
	uint64_t flaps;
	/* The highest at which it was active; negative if it never was. */
	double rate_gbps;
	/* Counters that were compared, and those whose count is only a lower bound. */
	uint32_t known, short_counted;
	uint64_t counts[COUNTER_COUNT];
	struct {
		uint64_t errors, window_ns;
		double bits;
	} ber[BER_KIND_COUNT];
};

/* How a port stood when it was last looked at. It holds no pointer. */
struct standing {
	uint8_t is_gone, is_silent, is_refused;
	/* Since the link last came up. */
	uint8_t far_end_tries;
	/* It outlasts the link, since a dead one cannot be asked. */
	char far_end[256];
	struct pcie pcie;
	uint64_t flaps;

	enum fec_mode fec;
	enum ber_kind judged;
	/* Why nothing of a kind was measured. */
	enum ber_doubt obstacles[BER_KIND_COUNT];
	uint32_t saturated_kinds;
	/* The last of each page that holds error counts; no time if none came. */
	struct phy_reading statistics, fec_counters;
	uint32_t period_count;
};

/* One port's history. */
struct account {
	struct standing standing;
	/* Oldest first. They grow longer with age, and the last is still open. */
	struct period periods[PERIODS_MAX];
	struct sample last;
	struct port port;
};

/* The history of this host's ports, since it booted. */
struct ledger {
	uint64_t written_ns;
	/* A daemon is keeping it up to date. */
	bool is_live;
	GPtrArray *accounts;
};

/* The periods of a window, added up and judged. */
struct statement {
	struct period sum;
	/* Error counters that rose faster than their limits. */
	uint32_t excess;
	struct ber_result ber[BER_KIND_COUNT];
	enum ber_kind judged;
	/* At any time, which only a recording can tell. */
	bool was_silent;
};

static inline bool account_is_active(const struct account *account)
{
	return !account->standing.is_gone && account->port.state == PORT_ACTIVE;
}

static inline struct period *account_open_period(struct account *account)
{
	return &account->periods[account->standing.period_count - 1];
}

/* Takes in @later. */
void period_merge(struct period *period, const struct period *later);
/* Closes the open period, and opens the next. */
void account_turn(struct account *account);
/* Finds the port's account, by its GUID if it was renamed. Those @taken are passed over. */
struct account *ledger_find(const struct ledger *ledger, const struct port *port,
			    GHashTable *taken);
struct account *ledger_add(struct ledger *ledger, const struct port *port);

#endif /* IBSCOPE_MODEL_LEDGER_H */
