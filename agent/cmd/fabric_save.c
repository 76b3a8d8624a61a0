// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/cabling.h"
#include "cmd/fabric.h"
#include "format/snapshot.h"
#include "format/topology.h"
#include "model/error.h"
#include "output/map.h"
#include "run/survey.h"
#include "source/discover.h"

/* Tables grow as switches times LIDs. Up to this they cost about 4,000 SMPs. */
#define ROUTES_UNASKED_MAX (4096 * 64)

static bool read_routes(struct survey *survey, bool is_asked)
{
	uint64_t switches = 0, top_lid = 0;

	for_each_node(survey->fabric, node) {
		switches += node_is_switch(node);
		top_lid = MAX(top_lid, node_address(node)->lid);
	}
	if (is_asked || switches * top_lid <= ROUTES_UNASKED_MAX)
		return discover_routes(survey->subnet, survey->fabric->nodes, 0, &survey->error);
	output_notice("the forwarding tables are left out, as they are large; --routes keeps them");
	return discover_switch_info(survey->subnet, &survey->error);
}

static bool gather(struct survey *survey, bool is_topology, bool has_routes)
{
	struct subnet *subnet = survey->subnet;

	if (!subnet)
		return true;
	if (!is_topology && !subnet->gateway.is_active)
		output_notice("no counters are saved, as no subnet manager has set up %s",
			      subnet->gateway.name);
	if (is_topology || !subnet->gateway.is_active)
		return discover_switch_info(subnet, &survey->error);
	return survey_read(survey, COUNTERS_ALL, true) && read_routes(survey, has_routes) &&
	       survey_read_labels(survey, true);
}

static void tell_gaps(struct survey *survey)
{
	cabling_gaps(survey->fabric, survey->remarks);
	for_each_item(struct remark, remark, survey->remarks) {
		g_autofree char *subject = remark_subject(remark);

		output_notice("%s: %s%s%s", subject, remark->message, remark->detail ? ": " : "",
			      remark->detail ?: "");
	}
}

int cmd_fabric_save(char **arguments)
{
	gboolean is_topology = false, has_routes = false;
	const struct usage usage = {
		.name = "fabric save",
		.operands = "",
		.summary =
			"Writes a snapshot of the fabric and its counters, as JSON Lines. With -d it\n"
			"holds two readings, so that `ber` and `congestion` can judge it by itself.",
		.sets = OPTIONS_DURATION,
		.entries =
			(const GOptionEntry[]){
				{ "topology", 't', 0, G_OPTION_ARG_NONE, &is_topology,
				  "Write the topology alone, as ibnetdiscover does", nullptr },
				{ "routes", 0, 0, G_OPTION_ARG_NONE, &has_routes,
				  "Keep the forwarding tables, however large", nullptr },
				{},
			},
	};
	auto_survey survey = {};

	if (!survey_parse(&survey, usage, 0, arguments))
		return survey_fail(&survey);
	if (survey.options.output_path && map_is_named(survey.options.output_path))
		error_set(&survey.error, "for a map, write `ibscope fabric links -o %s`",
			  survey.options.output_path);
	survey.parts = is_topology ? 0 : PARTS_ALL;
	survey.options.format = is_topology ? OUTPUT_TEXT : OUTPUT_JSON;
	/* The file is opened last, so that a failure leaves an earlier snapshot whole. */
	if (survey.error || !survey_open(&survey) ||
	    !gather(&survey, is_topology, has_routes || survey.is_full) ||
	    !survey_begin_output(&survey))
		return survey_fail(&survey);
	(is_topology ? topology_write : snapshot_write)(survey.output.file, survey.fabric);
	tell_gaps(&survey);
	return survey_close(&survey, STATUS_OK);
}
