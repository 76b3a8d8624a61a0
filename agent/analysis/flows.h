/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_ANALYSIS_FLOWS_H
#define IBSCOPE_ANALYSIS_FLOWS_H

#include <glib.h>

#include "model/flow.h"
#include "model/record.h"

/* Which sends to look at. Zeroed, it passes all. */
struct flow_filter {
	/* Interface names, if not NULL. */
	GHashTable *netdevs;
	uint8_t address[16];
	/* How much of the address counts, in bits of its IPv6 form. */
	unsigned int prefix;
	uint16_t port;
};

bool flow_filter_set_address(struct flow_filter *filter, const char *text);
bool flow_filter_passes(const struct flow_filter *filter, const struct ibscope_flow_id *id,
			const char netdev[16]);

/* Adds up the module's reports, in IBSCOPE_FLOWS_MAX groups at most. */
struct flow_table {
	enum grouping grouping;
	GHashTable *groups;
	uint64_t report;
	/* Sends whose group did not fit. */
	uint64_t overflow;
	/* By size: the sends that are still out, as the module tells no size for those. */
	struct flow_group unsized;
	struct completions completions;
};

void flow_table_init(struct flow_table *table, enum grouping grouping);
void flow_table_clear(struct flow_table *table);
void flow_table_reset(struct flow_table *table);
void flow_table_take(struct flow_table *table, const struct flow_report *report);
void flow_table_tick(struct flow_table *table);
GPtrArray *flow_table_sorted(const struct flow_table *table);

#endif /* IBSCOPE_ANALYSIS_FLOWS_H */
