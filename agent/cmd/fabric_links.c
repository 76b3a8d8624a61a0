// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/cabling.h"
#include "cmd/fabric.h"
#include "model/panel.h"
#include "output/fabric.h"
#include "run/survey.h"

static const struct usage usage = {
	.name = "fabric links",
	.operands = "[NODE[/PORT]...]",
	.summary = "Lists each cable, and flags those that are slow, inactive or silent.\n"
		   "Exit status: 0 fine, 1 warning, 2 failure, 3 could not look.",
	.sets = OPTIONS_FAIL_ON,
};

/* A cable is shown from the end that the user named. */
static bool leads_row(const struct survey *survey, const struct fabric_port *port)
{
	const bool is_named = survey->is_named[port->index];

	return port->peer && is_named != survey->is_named[port->peer->index] ? is_named :
									       end_is_first(port);
}

static void list_links(struct survey *survey)
{
	g_autofree const struct remark **remarks =
		remarks_by_cable(survey->remarks, survey->fabric);
	bool has_labels = false;

	for_each_item(struct fabric_port, port, survey->ports)
		has_labels |= port->cable != nullptr;
	for_each_item(struct fabric_port, port, survey->ports) {
		const bool is_spare = !end_is_up(port) && !remarks[port->index];

		/* An adapter's other ports are not seen, so they may well be up. */
		if (is_spare && (!(survey->is_full || survey->is_scoped) ||
				 (!port->state && !node_is_switch(port->node))))
			continue;
		if (leads_row(survey, port))
			output_link(&survey->output, port, remarks[port->index], has_labels);
	}
}

/* Of the switches that were asked about, or else of those that can split. */
static void list_split_modes(struct survey *survey)
{
	const struct node *last = nullptr;

	for_each_item(struct fabric_port, port, survey->ports) {
		const enum split_mode mode = panel_split_mode(port->node);

		if (port->node != last &&
		    (mode == SPLIT_2X || (mode && (survey->is_scoped || survey->is_full))))
			output_split_mode(&survey->output, port->node);
		last = port->node;
	}
}

int cmd_fabric_links(char **arguments)
{
	auto_survey survey = {};

	if (!survey_parse(&survey, usage, SURVEY_SCOPE | SURVEY_SINCE, arguments) ||
	    !survey_open(&survey) || !survey_read_labels(&survey, true) ||
	    !survey_begin_output(&survey))
		return survey_fail(&survey);
	cabling_gaps(survey.fabric, survey.remarks);
	cabling_review(survey.fabric, survey.remarks);
	list_links(&survey);
	list_split_modes(&survey);
	return survey_close(&survey, survey_finish(&survey));
}
