// SPDX-License-Identifier: GPL-2.0-only

#include "output/fabric.h"
#include "output/remarks.h"

#define SUBJECTS_SHOWN 10

static void put_finding(struct output *output, const struct remark *remark, uint64_t time_ns)
{
	const struct fabric_port *port = remark->port, *peer = port ? port->peer : nullptr;
	g_autofree char *subject = remark_subject(remark);
	g_autofree char *message = g_strjoin(": ", remark->message, remark->detail, nullptr);
	const struct field place[] = { END_FIELDS("", port), END_FIELDS("peer.", peer) };
	struct field evidence[G_N_ELEMENTS(place) + REMARK_EVIDENCE_MAX];

	memcpy(evidence, place, sizeof(place));
	memcpy(evidence + G_N_ELEMENTS(place), remark->evidence, sizeof(remark->evidence));
	output_finding(output, &(struct finding){ remark->kind.name, remark->kind.severity, time_ns,
						  subject, message, remark->kind.advice, evidence,
						  G_N_ELEMENTS(evidence) });
}

static void put_group(struct output *output, const GPtrArray *group, bool is_full)
{
	const struct remark *first = group->pdata[0];
	const guint shown = is_full ? group->len : MIN(group->len, SUBJECTS_SHOWN);
	g_autofree char *count =
		group->len > 1 ? g_strdup_printf(" (%u times)", group->len) : nullptr;

	output_blank_line(output);
	output_line(output, "%s%s: %s [%s]", severity_name(first->kind.severity), count ?: "",
		    first->message, first->kind.name);
	for (guint i = 0; i < shown; i++) {
		const struct remark *remark = group->pdata[i];
		g_autofree char *subject = remark_subject(remark);

		output_line(output, "    %s%s%s", subject, remark->detail ? ": " : "",
			    remark->detail ?: "");
	}
	if (shown < group->len)
		output_line(output, "    and %u more; --all lists them", group->len - shown);
	output_line(output, "  %s", first->kind.advice);
}

static GPtrArray *gather(const GPtrArray *remarks, enum severity severity)
{
	GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
	g_autoptr(GHashTable) by_message = g_hash_table_new(g_str_hash, g_str_equal);

	for_each_item(struct remark, remark, remarks) {
		GPtrArray *group = g_hash_table_lookup(by_message, remark->message);

		if (remark->kind.severity != severity)
			continue;
		if (!group) {
			group = g_ptr_array_new();
			g_ptr_array_add(groups, group);
			g_hash_table_insert(by_message, remark->message, group);
		}
		g_ptr_array_add(group, remark);
	}
	return groups;
}

void output_remarks(struct output *output, const GPtrArray *remarks, uint64_t time_ns, bool is_full)
{
	for (int severity = SEVERITY_ERROR; severity >= SEVERITY_INFO; severity--) {
		g_autoptr(GPtrArray) groups = gather(remarks, severity);

		for_each_item(GPtrArray, group, groups) {
			if (output->format == OUTPUT_TEXT)
				put_group(output, group, is_full);
			for (guint i = 0; output->format == OUTPUT_JSON && i < group->len; i++)
				put_finding(output, group->pdata[i], time_ns);
		}
	}
}
