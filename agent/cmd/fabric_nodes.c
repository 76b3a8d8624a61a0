// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/cabling.h"
#include "cmd/fabric.h"
#include "model/lookup.h"
#include "output/fabric.h"
#include "run/survey.h"

static const struct usage usage = {
	.name = "fabric nodes",
	.operands = "[NODE...]",
	.summary = "Lists switches, adapters and routers. A NODE is a name, or a word or glob\n"
		   "that matches some, a LID, a GUID or a GID; its addresses are shown too.",
};

static GPtrArray *choose_nodes(const struct survey *survey)
{
	g_autofree bool *is_named = g_new0(bool, survey->fabric->nodes->len);
	GPtrArray *nodes = g_ptr_array_new();

	for (char **text = survey->options.operands; text && *text; text++) {
		g_autoptr(GPtrArray) found = lookup_all(survey->fabric, *text, nullptr);

		for_each_item(struct fabric_port, match, found)
			is_named[match->node->index] = true;
	}
	for_each_node(survey->fabric, node) {
		if (!survey->is_scoped || is_named[node->index])
			g_ptr_array_add(nodes, node);
	}
	return nodes; /* NOLINT(*.Malloc) */
}

int cmd_fabric_nodes(char **arguments)
{
	g_autoptr(GPtrArray) nodes = nullptr;
	auto_survey survey = {};

	if (!survey_parse(&survey, usage, SURVEY_SCOPE, arguments) || !survey_open(&survey) ||
	    !survey_read_labels(&survey, false) || !survey_begin_output(&survey))
		return survey_fail(&survey);
	nodes = choose_nodes(&survey);
	for_each_item(struct node, node, nodes)
		output_node(&survey.output, node);
	for_each_item(struct node, node, nodes) {
		if (survey.is_scoped || survey.is_full)
			output_addresses(&survey.output, node);
	}
	cabling_gaps(survey.fabric, survey.remarks);
	survey_finish(&survey);
	return survey_close(&survey, STATUS_OK);
}
