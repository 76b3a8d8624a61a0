/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_OUTPUT_FABRIC_H
#define IBSCOPE_OUTPUT_FABRIC_H

#include "model/fabric_result.h"
#include "model/remark.h"
#include "output/output.h"

/* The keys by which JSON names a port, after @prefix. It may be NULL. */
#define END_FIELDS(prefix, end)                                                                \
	field_if(end, field_guid(prefix "guid", nullptr, (end) ? (end)->node->guid : 0)),      \
		field_if(end, field_count(prefix "port", nullptr, (end) ? (end)->number : 0)), \
		field_text(prefix "name", nullptr, (end) ? node_name((end)->node) : nullptr)

void output_node(struct output *output, const struct node *node);
void output_split_mode(struct output *output, const struct node *node);
void output_addresses(struct output *output, const struct node *node);
/* @remark is the gravest on the cable, or NULL. */
void output_link(struct output *output, const struct fabric_port *port, const struct remark *remark,
		 bool has_labels);
void output_cable_errors(struct output *output, const struct cable_errors *cable, bool is_full);
void output_hop(struct output *output, unsigned int number, const struct fabric_port *exit,
		const struct cable_errors *cable, const struct remark *remark);
void output_routes(struct output *output, const struct fabric *fabric, const struct node *node);
void output_load(struct output *output, const struct link_load *load);
void output_census(struct output *output, const struct fabric *fabric, const char *source);

#endif /* IBSCOPE_OUTPUT_FABRIC_H */
