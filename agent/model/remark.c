// SPDX-License-Identifier: GPL-2.0-only

#include "model/panel.h"
#include "model/remark.h"

static void remark_free(void *data)
{
	struct remark *remark = data;

	g_free(remark->message);
	g_free(remark->detail);
	g_free(remark);
}

GPtrArray *remarks_new(void)
{
	return g_ptr_array_new_with_free_func(remark_free);
}

struct remark *remark_add(GPtrArray *remarks, const struct remark_kind *kind,
			  const struct fabric_port *port, const char *format, ...)
{
	struct remark *remark = g_new(struct remark, 1);
	va_list arguments;

	va_start(arguments, format);
	*remark = (struct remark){ *kind, port, g_strdup_vprintf(format, arguments) };
	va_end(arguments);
	g_ptr_array_add(remarks, remark);
	return remark;
}

char *remark_subject(const struct remark *remark)
{
	const struct fabric_port *port = remark->port;

	if (!port)
		return g_strdup("the fabric");
	if (!port->number)
		return g_strdup(node_title(port->node).s);
	if (!port->peer)
		return g_strdup(end_title(port).s);
	return g_strconcat(end_title(port).s, remark->kind.is_of_cable ? " <-> " : " -> ",
			   end_title(port->peer).s, nullptr);
}

const struct remark **remarks_by_cable(const GPtrArray *remarks, const struct fabric *fabric)
{
	const struct remark **gravest = g_new0(const struct remark *, fabric->ports->len);

	for_each_item(struct remark, remark, remarks) {
		const struct fabric_port *port = remark->port;

		/* A node that has gone belongs to an earlier fabric. */
		if (!port || !port->number || !fabric_has(fabric, port->node))
			continue;
		if (gravest[port->index] &&
		    gravest[port->index]->kind.severity >= remark->kind.severity)
			continue;
		gravest[port->index] = remark;
		if (port->peer)
			gravest[port->peer->index] = remark;
	}
	return gravest;
}
