// SPDX-License-Identifier: GPL-2.0-only
/* What all `fabric` commands do: get a fabric, pick a part of it, and report. */

#include "format/lines.h"
#include "format/saved.h"
#include "model/error.h"
#include "model/lookup.h"
#include "output/fabric.h"
#include "output/map.h"
#include "output/remarks.h"
#include "run/job.h"
#include "run/run.h"
#include "run/survey.h"
#include "source/discover.h"

static GArray *gather_entries(struct survey *survey, const GOptionEntry *own, enum survey_set sets)
{
	const struct {
		enum survey_set set;
		GOptionEntry entry;
	} shared[] = {
		{ 0,
		  { "all", 'a', 0, G_OPTION_ARG_NONE, &survey->is_full, "Leave nothing out",
		    nullptr } },
		{ 0,
		  { "from", 0, 0, G_OPTION_ARG_FILENAME, &survey->from,
		    "Read a snapshot, ibnetdiscover's output or ibdiagnet2.db_csv", "FILE" } },
		{ SURVEY_SINCE,
		  { "since", 0, 0, G_OPTION_ARG_FILENAME, &survey->since,
		    "Compare with such a file", "FILE" } },
	};
	GArray *entries = g_array_new(true, true, sizeof(GOptionEntry));

	for (; own && own->long_name; own++)
		g_array_append_vals(entries, own, 1);
	for (size_t i = 0; i < G_N_ELEMENTS(shared); i++) {
		if (!shared[i].set || shared[i].set & sets)
			g_array_append_vals(entries, &shared[i].entry, 1);
	}
	access_add_entries(&survey->access, entries);
	return entries;
}

bool survey_may_write(struct survey *survey, const char *path)
{
	const char *const inputs[] = { survey->from, survey->since, survey->access.names };

	for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++) {
		const struct options files = { .from = (char *)inputs[i],
					       .output_path = (char *)path };

		if (!options_check_recordings(&files, &survey->error))
			return false;
	}
	return true;
}

bool survey_parse(struct survey *survey, struct usage usage, enum survey_set sets, char **arguments)
{
	g_autoptr(GArray) entries = gather_entries(survey, usage.entries, sets);
	const struct options *options = &survey->options;

	usage.entries = (const GOptionEntry *)entries->data;
	if (!options_parse(&survey->options, &usage, arguments, &survey->error))
		return false;
	survey->is_scoped = sets & SURVEY_SCOPE && options->operands;
	if (options->operands && !*usage.operands)
		return error_set(&survey->error, "%s takes no operand such as '%s'", usage.name,
				 *options->operands);
	if (options->has_duration && (survey->from || survey->since))
		return error_set(&survey->error, "-d measures from now on, so it cannot go with %s",
				 survey->from ? "--from" : "--since");
	return survey_may_write(survey, options->output_path);
}

static struct fabric *load(const struct survey *survey, const char *path, GError **error)
{
	g_autoptr(GBytes) bytes = lines_load(path, error);
	const enum fabric_part parts = survey->parts & ~(survey->since ? PART_FIRST : 0);
	struct fabric *fabric = bytes ? saved_parse(bytes, parts, error) : nullptr;

	if (!fabric)
		g_prefix_error(error, "%s: ", path);
	return fabric;
}

static bool discover(struct survey *survey)
{
	struct mad_settings settings;

	if (!access_settings(&survey->access, &settings, &survey->error))
		return false;
	settings.progress = survey_show_progress;
	survey->subnet = subnet_new(&settings);
	survey->fabric = survey->subnet->fabric;
	return access_open(&survey->access, &survey->subnet->gateway, &survey->error) &&
	       discover_fabric(survey->subnet, false, &survey->error);
}

static void name_and_settle(struct fabric *fabric, GHashTable *names)
{
	for_each_node(fabric, node) {
		const char *name = g_hash_table_lookup(names, &node->guid);

		if (name) {
			g_free(node->alias);
			node->alias = g_strdup(name);
		}
	}
	fabric_settle(fabric);
}

static void want(struct survey *survey, const struct fabric_port *port)
{
	if (port)
		survey->is_named[port->index] = true;
}

static bool is_wanted(const struct survey *survey, const struct fabric_port *port)
{
	return survey->is_named[port->index] || (port->peer && survey->is_named[port->peer->index]);
}

/* A port of the earlier fabric stands for itself now, and for the one that it led to. */
static void want_match(struct survey *survey, const struct fabric_port *match)
{
	const bool is_earlier = !fabric_has(survey->fabric, match->node);

	if (is_earlier)
		g_hash_table_add(survey->named_earlier, match->node);
	for_each_node_port(match->node, port) {
		if (match->number && port != match)
			continue;
		want(survey, is_earlier ? changes_counterpart(survey->changes, port) : port);
		if (is_earlier)
			want(survey, changes_counterpart(survey->changes, port->peer));
	}
}

void survey_narrow(struct survey *survey, const GPtrArray *ports)
{
	memset(survey->is_named, 0, survey->fabric->ports->len);
	for_each_item(struct fabric_port, match, ports)
		want_match(survey, match);
	g_ptr_array_set_size(survey->ports, 0);
	for_each_end(survey->fabric, port) {
		if (is_wanted(survey, port))
			g_ptr_array_add(survey->ports, port);
	}
	survey->is_scoped = true;
}

static bool choose_ports(struct survey *survey)
{
	g_autoptr(GPtrArray) matches = g_ptr_array_new();

	survey->is_named = g_new0(bool, survey->fabric->ports->len);
	survey->named_earlier = g_hash_table_new(nullptr, nullptr);
	survey->ports = g_ptr_array_copy(survey->fabric->ports, nullptr, nullptr);
	if (!survey->is_scoped)
		return true;
	for (char **text = survey->options.operands; *text; text++) {
		GPtrArray *found = lookup_all(survey->fabric, *text, &survey->error);

		if (!found && survey->earlier)
			found = lookup_all(survey->earlier, *text, nullptr);
		if (!found)
			return false;
		g_clear_error(&survey->error);
		g_ptr_array_extend_and_steal(matches, found);
	}
	survey_narrow(survey, matches);
	return true;
}

static bool is_out_of_order(const struct fabric *now, const struct fabric *then)
{
	return now->is_dated && then->is_dated &&
	       then->header.start_ns + (uint64_t)then->header.realtime_offset_ns >
		       now->header.start_ns + (uint64_t)now->header.realtime_offset_ns;
}

bool survey_open(struct survey *survey)
{
	g_autoptr(GHashTable) names = access_names(&survey->access, &survey->error);

	survey->remarks = remarks_new();
	if (names && survey->since)
		survey->earlier = load(survey, survey->since, &survey->error);
	if (!survey->error && survey->from)
		survey->fabric = load(survey, survey->from, &survey->error);
	if (survey->error || (!survey->from && !discover(survey)))
		return false;
	name_and_settle(survey->fabric, names);
	if (!survey->earlier)
		return choose_ports(survey);
	if (is_out_of_order(survey->fabric, survey->earlier))
		return error_set(&survey->error, "%s is from a later time than %s", survey->since,
				 survey->from ?: "this host's clock");
	if (survey->earlier->partial_line)
		output_notice("%s holds only a part of its fabric; see line %u", survey->since,
			      survey->earlier->partial_line);
	name_and_settle(survey->earlier, names);
	survey->changes = changes_new(survey->fabric, survey->earlier);
	changes_review(survey->changes, survey->remarks);
	return choose_ports(survey);
}

/* With a map to write, the rest goes to standard output. */
bool survey_begin_output(struct survey *survey)
{
	const char *path = survey->options.output_path;

	if (path && map_is_named(path)) {
		survey->map = job_fopen(path, &survey->error);
		if (!survey->map)
			return false;
	}
	if (!job_open_output(&survey->output, survey->map ? nullptr : path, survey->options.format,
			     &survey->error))
		return false;
	output_header(&survey->output, &survey->fabric->header);
	return true;
}

static bool is_in_scope(const struct survey *survey, const struct fabric_port *subject)
{
	if (!survey->is_scoped || !subject)
		return true;
	if (!fabric_has(survey->fabric, subject->node))
		return g_hash_table_contains(survey->named_earlier, subject->node);
	for_each_node_port(subject->node, port) {
		if ((port == subject || !subject->number) && is_wanted(survey, port))
			return true;
	}
	return false;
}

static const char *source_of(const struct survey *survey)
{
	return survey->from ?: survey->subnet->gateway.name;
}

static void write_map(struct survey *survey, const GPtrArray *remarks)
{
	struct output page = { .file = g_steal_pointer(&survey->map) };

	map_write(page.file, &(struct map){ g_get_prgname(), source_of(survey), survey->fabric,
					    remarks, survey->loads });
	output_close(&page, &survey->error);
}

enum status survey_finish(struct survey *survey)
{
	g_autoptr(GPtrArray) shown = g_ptr_array_new();
	enum severity gravest = SEVERITY_INFO;

	for_each_item(struct remark, remark, survey->remarks) {
		if (is_in_scope(survey, remark->port)) {
			g_ptr_array_add(shown, remark);
			gravest = MAX(gravest, remark->kind.severity);
		}
	}
	output_remarks(&survey->output, shown, survey->fabric->header.start_ns, survey->is_full);
	output_blank_line(&survey->output);
	output_census(&survey->output, survey->fabric, source_of(survey));
	if (survey->map)
		write_map(survey, shown);
	if (gravest == SEVERITY_ERROR)
		return STATUS_FAILURE;
	return gravest == SEVERITY_WARNING && !survey->options.forgives_warnings ? STATUS_WARNING :
										   STATUS_OK;
}

enum status survey_close(struct survey *survey, enum status status)
{
	output_close(&survey->output, survey->error ? nullptr : &survey->error);
	if (!survey->error && survey->subnet && survey->subnet->vendor_silences)
		output_notice("nodes whose registers are unread, for want of an answer: %u; "
			      "if they have VS keys, give --keys or --vs_key",
			      survey->subnet->vendor_silences);
	return survey->error ? (enum status)run_fail(survey->error) : status;
}

enum status survey_fail(struct survey *survey)
{
	return survey_close(survey, STATUS_UNKNOWN);
}

void survey_clear(struct survey *survey)
{
	g_clear_pointer(&survey->map, fclose);
	g_clear_pointer(&survey->remarks, g_ptr_array_unref);
	g_clear_pointer(&survey->ports, g_ptr_array_unref);
	g_clear_pointer(&survey->named_earlier, g_hash_table_unref);
	g_clear_pointer(&survey->changes, changes_free);
	g_clear_pointer(&survey->earlier, fabric_free);
	if (survey->subnet)
		subnet_free(survey->subnet);
	else if (survey->fabric)
		fabric_free(survey->fabric);
	g_clear_error(&survey->error);
	g_free(survey->loads);
	g_free(survey->is_named);
	g_free(survey->from);
	g_free(survey->since);
	access_clear(&survey->access);
	options_clear(&survey->options);
}
