/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_MODEL_REMARK_H
#define IBSCOPE_MODEL_REMARK_H

#include "model/fabric.h"
#include "model/finding.h"

#define REMARK_EVIDENCE_MAX 5

struct remark_kind { /* NOLINT(*.Padding): in the order that reads best */
	const char *name;
	enum severity severity;
	const char *advice;
	/* It is about the cable, rather than one end of it. */
	bool is_of_cable;
};

/* A finding about a place in a fabric. Those with one message are shown together. */
struct remark {
	struct remark_kind kind;
	/* Port 0 for a node, and NULL for the whole fabric. */
	const struct fabric_port *port;
	char *message;
	/* What sets it apart from others with that message, or NULL. */
	char *detail;
	/* Unused ones have no key. */
	struct field evidence[REMARK_EVIDENCE_MAX];
};

GPtrArray *remarks_new(void);
[[gnu::format(printf, 4, 5)]]
struct remark *remark_add(GPtrArray *remarks, const struct remark_kind *kind,
			  const struct fabric_port *port, const char *format, ...);
char *remark_subject(const struct remark *remark);
/* For each port of @fabric, the gravest remark on its cable, or NULL. */
const struct remark **remarks_by_cable(const GPtrArray *remarks, const struct fabric *fabric);

#endif /* IBSCOPE_MODEL_REMARK_H */
