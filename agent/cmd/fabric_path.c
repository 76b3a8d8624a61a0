// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/cabling.h"
#include "analysis/faults.h"
#include "analysis/route.h"
#include "cmd/fabric.h"
#include "format/lines.h"
#include "model/error.h"
#include "model/lookup.h"
#include "model/panel.h"
#include "output/fabric.h"
#include "run/survey.h"
#include "source/discover.h"

#define TABLE_ADVICE "`ibscope fabric save --routes` keeps the tables"

static const struct remark_kind rerouted = {
	"route_changed", SEVERITY_INFO,
	"The subnet manager reroutes when links or nodes come and go"
};

struct path {
	/* The port by which each hop leaves. */
	GPtrArray *exits;
	/* NULL for a directed route. */
	const struct fabric_port *from, *to;
	/* Why it ends short of its destination, or NULL. */
	GError *obstacle;
};

static bool read_table(struct survey *survey, struct node *node, unsigned int lid)
{
	g_autoptr(GPtrArray) switches = g_ptr_array_new();

	g_ptr_array_add(switches, node);
	if (survey->subnet && !discover_routes(survey->subnet, switches, lid, &survey->error))
		return false;
	if (node->routes)
		return true;
	return error_set(&survey->error,
			 survey->from ? "the file has no forwarding table of %s; " TABLE_ADVICE :
					"%s does not give its forwarding table",
			 node_title(node).s);
}

static void compare_tables(struct survey *survey, const struct node *node)
{
	const struct fabric_port *twin = changes_counterpart(survey->changes, node->ports);

	if (!twin || !twin->node->routes) {
		output_notice("%s has no table of this switch to compare with", survey->since);
		return;
	}
	for (unsigned int lid = 1; lid < MAX(node->route_count, twin->node->route_count); lid++) {
		const unsigned int now = node_output(node, lid),
				   then = node_output(twin->node, lid);

		if (now == then)
			continue;
		remark_add(survey->remarks, &rerouted, node->ports, "the table has changed")
			->detail = then == NO_ROUTE ?
					   g_strdup_printf("LID %u had no route", lid) :
					   g_strdup_printf("LID %u left by port %u", lid, then);
	}
}

static enum status show_table(struct survey *survey, struct node *node)
{
	if (!read_table(survey, node, 0) || !survey_begin_output(survey))
		return STATUS_UNKNOWN;
	output_routes(&survey->output, survey->fabric, node);
	if (survey->changes)
		compare_tables(survey, node);
	if (survey->map || survey->changes)
		survey_finish(survey);
	return STATUS_OK;
}

static const struct fabric_port *end_called(struct survey *survey, const char *text)
{
	const struct fabric_port *match = lookup_one(survey->fabric, text, &survey->error);

	return !match ? nullptr : match->number ? end_address(match) : node_address(match->node);
}

/* With an LMC a port has several LIDs, and each its own route. */
static bool trace(struct survey *survey, struct path *path, const char *destination)
{
	struct node *unread;
	uint64_t lid;

	if (!lines_number(destination, LID_MAX, &lid) || !end_has_lid(path->to, lid))
		lid = path->to->lid;
	if (!lid)
		return error_set(&survey->error, "%s has no LID; is a subnet manager running?",
				 node_title(path->to->node).s);
	while (!route_trace(path->from, (unsigned int)lid, path->exits, &unread, &path->obstacle) &&
	       unread) {
		g_clear_error(&path->obstacle);
		if (!read_table(survey, unread, (unsigned int)lid))
			return false;
	}
	return true;
}

static bool is_directed(const char *text)
{
	return strchr(text, ',') && !text[strspn(text, G_CSET_DIGITS ", ")];
}

static bool find_path(struct survey *survey, struct path *path, bool is_direct)
{
	char **operands = survey->options.operands;
	const char *destination = operands[1] ?: operands[0];

	if (is_direct) {
		route_follow(survey->fabric, operands[0], path->exits, &path->obstacle);
		return true;
	}
	path->from = operands[1] ? end_called(survey, operands[0]) : survey->fabric->origin;
	if (!path->from)
		return survey->error ?
			       false :
			       error_set(&survey->error, "the file does not say where it was "
							 "made; name both ends");
	path->to = end_called(survey, destination);
	return path->to && trace(survey, path, destination);
}

static void compare_routes(struct survey *survey, const struct path *path)
{
	const struct fabric_port *from = changes_counterpart(survey->changes, path->from);
	const struct fabric_port *to = changes_counterpart(survey->changes, path->to);
	g_autoptr(GPtrArray) exits = g_ptr_array_new();
	struct node *unread;

	if (!from || !to || !route_trace(from, to->lid, exits, &unread, nullptr))
		return;
	for (guint hop = 0; hop < MIN(exits->len, path->exits->len); hop++) {
		const struct fabric_port *exit = path->exits->pdata[hop];

		if (changes_counterpart(survey->changes, exit) != exits->pdata[hop]) {
			remark_add(survey->remarks, &rerouted, exit, "the route has changed here")
				->detail =
				g_strdup_printf("it left by %s", end_title(exits->pdata[hop]).s);
			return;
		}
	}
}

static const struct cable_errors *cable_of(const GArray *cables, const struct fabric_port *port)
{
	const struct cable_errors *cable = (const struct cable_errors *)cables->data;

	while (cable->ends[0].port != end_first(port))
		cable++;
	return cable;
}

static void list_hops(struct survey *survey, const struct path *path)
{
	const struct thresholds thresholds = faults_default_thresholds();
	g_autoptr(GArray) cables =
		faults_review(survey->ports, &thresholds, survey_is_total(survey), survey->remarks);
	g_autofree const struct remark **remarks = nullptr;

	cabling_gaps(survey->fabric, survey->remarks);
	cabling_review(survey->fabric, survey->remarks);
	if (survey->changes)
		compare_routes(survey, path);
	remarks = remarks_by_cable(survey->remarks, survey->fabric);
	for (guint hop = 0; hop < path->exits->len; hop++) {
		const struct fabric_port *exit = path->exits->pdata[hop];

		output_hop(&survey->output, hop + 1, exit, cable_of(cables, exit),
			   remarks[exit->index]);
	}
}

/* A directed route is of most use when no subnet manager has made counters readable. */
static bool show_path(struct survey *survey, struct path *path, bool is_direct)
{
	if (!find_path(survey, path, is_direct) || (path->obstacle && !path->exits->len))
		return false;
	survey_narrow(survey, path->exits);
	if (!survey_begin_output(survey) ||
	    ((!survey->subnet || survey->subnet->gateway.is_active) &&
	     !survey_read(survey, COUNTERS_WATCHED, false)))
		return false;
	list_hops(survey, path);
	if (!path->exits->len)
		output_line(&survey->output, "The route ends where it starts, so it has no hop");
	survey_finish(survey);
	return true;
}

static enum status answer(struct survey *survey, bool is_direct)
{
	char **operands = survey->options.operands;
	g_autoptr(GPtrArray) exits = g_ptr_array_new();
	const struct fabric_port *only = is_direct || operands[1] ?
						 nullptr :
						 lookup_one(survey->fabric, operands[0], nullptr);
	struct path path = { exits };

	if (only && node_is_switch(only->node))
		return show_table(survey, only->node);
	show_path(survey, &path, is_direct);
	if (path.obstacle)
		g_propagate_error(survey->error ? nullptr : &survey->error, path.obstacle);
	return STATUS_OK;
}

int cmd_fabric_path(char **arguments)
{
	gboolean is_direct = false;
	const struct usage usage = {
		.name = "fabric path",
		.operands = "[FROM] TO | ROUTE | SWITCH",
		.summary =
			"Shows, with each hop's health, the route between two nodes, from here to an\n"
			"adapter, or along a directed route such as 1,1,19,10. Given a switch alone,\n"
			"it shows that switch's forwarding table.",
		.sets = OPTIONS_DURATION,
		.entries =
			(const GOptionEntry[]){
				{ "Direct", 'D', 0, G_OPTION_ARG_NONE, &is_direct,
				  "It is a directed route, even with no comma", nullptr },
				{},
			},
	};
	auto_survey survey = { .parts = PART_COUNTERS };
	guint count;

	if (!survey_parse(&survey, usage, SURVEY_SINCE, arguments))
		return survey_fail(&survey);
	count = survey.options.operands ? g_strv_length(survey.options.operands) : 0;
	is_direct |= count && is_directed(survey.options.operands[0]);
	if (!count || count > (is_direct ? 1 : 2))
		error_set(&survey.error, "give two nodes, one node, or one directed route");
	if (survey.error || !survey_open(&survey))
		return survey_fail(&survey);
	return survey_close(&survey, answer(&survey, is_direct));
}
