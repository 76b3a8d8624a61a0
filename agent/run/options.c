// SPDX-License-Identifier: GPL-2.0-only
/* The arguments that commands share. */

#include "model/error.h"
#include "model/units.h"
#include "run/options.h"

#define DEFAULT_BUDGET 25
#define BURST_MAX 95
#define WAIT_BYTES_MAX 4096
#define DURATION_MAX_NS (NS_PER_MIN * 60 * 24 * 366)

struct parser {
	struct options *options;
	const struct usage *usage;
	gboolean is_json, is_csv;
	char **thresholds;
	char *reciprocal;
};

static void parser_clear(struct parser *parser)
{
	g_strfreev(parser->thresholds);
	g_free(parser->reciprocal);
}

static gboolean parse_interval(const char *option, const char *text, void *data, GError **error)
{
	const struct parser *parser = data;

	/* To ibdiagnet, -i is the device. */
	if (g_ascii_isalpha(*text) && strpbrk(text, "0123456789_"))
		return error_set(error, "%s is the interval; for a port, write `ibscope %s %s`",
				 option, parser->usage->name, text);
	parser->options->has_interval = true;
	return options_time("--interval", text, IBSCOPE_INTERVAL_MIN_NS, IBSCOPE_INTERVAL_MAX_NS,
			    &parser->options->interval_ns, error);
}

static gboolean parse_duration(const char *option, const char *text, void *data, GError **error)
{
	const struct parser *parser = data;

	parser->options->has_duration = true;
	return options_time("--duration", text, NS_PER_MS, DURATION_MAX_NS,
			    &parser->options->duration_ns, error);
}

static gboolean parse_count(const char *option, const char *text, void *data, GError **error)
{
	const struct parser *parser = data;

	return options_number("--count", text, 1, INT64_MAX, &parser->options->count, error);
}

static bool take_percent(const char *option, const char *text, uint64_t max, uint64_t *percent,
			 GError **error)
{
	g_autofree char *number = g_strndup(text, strlen(text) - g_str_has_suffix(text, "%"));

	return options_number(option, number, 1, max, percent, error);
}

static gboolean parse_budget(const char *option, const char *text, void *data, GError **error)
{
	const struct parser *parser = data;
	uint64_t budget;

	if (!take_percent("--budget", text, 100, &budget, error))
		return false;
	parser->options->budget = (uint32_t)budget;
	return true;
}

static gboolean parse_burst(const char *option, const char *text, void *data, GError **error)
{
	const struct parser *parser = data;
	uint64_t percent;

	if (!take_percent("--burst", text, BURST_MAX, &percent, error))
		return false;
	parser->options->congestion.burst_threshold = (double)percent * 0.01;
	return true;
}

static gboolean parse_wait_bytes(const char *option, const char *text, void *data, GError **error)
{
	const struct parser *parser = data;
	uint64_t bytes;

	if (!options_number("--wait-bytes", text, 1, WAIT_BYTES_MAX, &bytes, error))
		return false;
	parser->options->congestion.wait_bytes = (double)bytes;
	return true;
}

static gboolean parse_fail_on(const char *option, const char *text, void *data, GError **error)
{
	const struct parser *parser = data;
	int choice;

	if (!options_choice(option, text, (const char *[]){ "warn", "fail", nullptr }, &choice,
			    error))
		return false;
	parser->options->forgives_warnings = choice;
	return true;
}

/* A threshold overrides the reciprocal, whichever is typed first. */
static bool take_limits(const struct parser *parser, GError **error)
{
	struct ber_policy *policy = &parser->options->policy;

	if (parser->reciprocal && !ber_policy_set_reciprocal(policy, parser->reciprocal, error))
		return false;
	for (char **text = parser->thresholds; text && *text; text++) {
		if (!ber_policy_set_threshold(policy, *text, error))
			return false;
	}
	return true;
}

/* The command's own, and the shared ones that it takes. */
static GArray *list_entries(struct parser *parser)
{
	GArray *entries = g_array_new(true, true, sizeof(GOptionEntry));
	struct options *options = parser->options;
	const struct { /* NOLINT(*.Padding): it is in the order in which it reads best. */
		enum option_set set;
		GOptionEntry entry;
		enum option_set unless;
	} all[] = {
		{ OPTIONS_THRESHOLD,
		  { "threshold", 't', 0, G_OPTION_ARG_STRING_ARRAY, &parser->thresholds,
		    "The BER limit, such as 1e-12: [FEC:][KIND=][WARN,]FAIL", "LIMIT" } },
		{ OPTIONS_RECIPROCAL,
		  { "ber_thresh", 0, 0, G_OPTION_ARG_STRING, &parser->reciprocal,
		    "The limit's reciprocal, as ibdiagnet takes it", "BITS" } },
		{ OPTIONS_FAIL_ON,
		  { "fail-on", 0, 0, G_OPTION_ARG_CALLBACK, parse_fail_on,
		    "With fail, a warning gives the exit status 0", "warn|fail" } },
		{ OPTIONS_BURST,
		  { "burst", 0, 0, G_OPTION_ARG_CALLBACK, parse_burst,
		    "The utilisation at which a burst begins (50)", "PERCENT" } },
		{ OPTIONS_WAIT_BYTES,
		  { "wait-bytes", 0, 0, G_OPTION_ARG_CALLBACK, parse_wait_bytes,
		    "What the port could send in one tick of PortXmitWait", "N" } },
		{ OPTIONS_INTERVAL,
		  { "interval", 'i', 0, G_OPTION_ARG_CALLBACK, parse_interval,
		    "How often, such as 50us or 1.5s", "TIME" } },
		{ OPTIONS_DURATION,
		  { "duration", 'd', 0, G_OPTION_ARG_CALLBACK, parse_duration,
		    "Stop after this long", "TIME" } },
		{ OPTIONS_COUNT,
		  { "count", 'n', 0, G_OPTION_ARG_CALLBACK, parse_count, "Stop after this many",
		    "N" } },
		{ OPTIONS_COUNTERS,
		  { "counters", 'c', 0, G_OPTION_ARG_FILENAME_ARRAY, &options->counters,
		    "Names, globs, or all, port, traffic, errors, hw, ethtool, congestion, record",
		    "LIST" } },
		{ OPTIONS_PORTS,
		  { "budget", 0, 0, G_OPTION_ARG_CALLBACK, parse_budget,
		    "Share of the time that a card's driver may be kept busy", "PERCENT" } },
		{ OPTIONS_PORTS,
		  { "exclude", 'x', 0, G_OPTION_ARG_FILENAME_ARRAY, &options->excluded,
		    "Leave this port or device alone", "PORT" } },
		{ OPTIONS_PORTS,
		  { "sysfs", 0, 0, G_OPTION_ARG_FILENAME, &options->sysfs,
		    "Read this folder for /sys, without the module", "DIR" } },
		{ OPTIONS_PORTS,
		  { "from", 0, 0, G_OPTION_ARG_FILENAME, &options->from,
		    "Read this recording in place of the ports", "FILE" } },
		{ OPTIONS_PORTS,
		  { "record", 0, 0, G_OPTION_ARG_FILENAME, &options->record_path,
		    "Also keep the run in this recording", "FILE" } },
		{ OPTIONS_PORTS,
		  { "force", 0, 0, G_OPTION_ARG_NONE, &options->may_replace,
		    "Replace a recording that exists", nullptr } },
		{ 0,
		  { "json", 'j', 0, G_OPTION_ARG_NONE, &parser->is_json, "Print JSON Lines",
		    nullptr },
		  OPTIONS_OWN_OUTPUT },
		{ OPTIONS_CSV,
		  { "csv", 0, 0, G_OPTION_ARG_NONE, &parser->is_csv, "Print CSV", nullptr } },
		{ 0,
		  { "output", 'o', 0, G_OPTION_ARG_FILENAME, &options->output_path,
		    "Write the results to this file", "FILE" },
		  OPTIONS_OWN_OUTPUT },
	};

	for (const GOptionEntry *own = parser->usage->entries; own && own->long_name; own++)
		g_array_append_vals(entries, own, 1);
	for (size_t i = 0; i < G_N_ELEMENTS(all); i++) {
		if ((!all[i].set || all[i].set & parser->usage->sets) &&
		    !(all[i].unless & parser->usage->sets))
			g_array_append_vals(entries, &all[i].entry, 1);
	}
	return entries;
}

static bool takes_value(const GOptionEntry *entry, const char *argument)
{
	if (*argument != '-' || !argument[1])
		return false;
	for (; entry->long_name; entry++) {
		if (argument[1] == '-' ? !strcmp(argument + 2, entry->long_name) :
					 argument[1] == entry->short_name)
			return entry->arg != G_OPTION_ARG_NONE;
	}
	return false;
}

/* GLib takes -n1 for two options, and would give -n the argument after it. */
static char **part_values(char **arguments, const GOptionEntry *entries)
{
	GPtrArray *parted = g_ptr_array_new();
	bool is_value = false;

	for (; *arguments && strcmp(*arguments, "--") != 0; arguments++) {
		const char *argument = *arguments;

		is_value = !is_value && takes_value(entries, argument);
		if (is_value && argument[1] != '-' && argument[2]) {
			g_ptr_array_add(parted, g_strndup(argument, 2));
			argument += 2;
			is_value = false;
		}
		g_ptr_array_add(parted, g_strdup(argument));
	}
	do
		g_ptr_array_add(parted, g_strdup(*arguments));
	while (*arguments++);
	return (char **)g_ptr_array_free(parted, false);
}

/* Cuts `-- COMMAND` off the end of @arguments. */
static bool take_command(const struct parser *parser, char **arguments, GError **error)
{
	while (*arguments && strcmp(*arguments, "--") != 0)
		arguments++;
	if (!*arguments)
		return true;
	if (!(parser->usage->sets & OPTIONS_COMMAND))
		return error_set(error, "%s cannot run a command", parser->usage->name);
	if (!arguments[1])
		return error_set(error, "a command must follow --");
	parser->options->command = g_strdupv(arguments + 1);
	for (; *arguments; arguments++)
		g_clear_pointer(arguments, g_free);
	return true;
}

/* @arguments begin with the command's name. --help prints and exits. */
bool options_parse(struct options *options, const struct usage *usage, char **arguments,
		   GError **error)
{
	[[gnu::cleanup(parser_clear)]] struct parser parser = { options, usage };
	g_autofree char *synopsis = g_strconcat(
		usage->operands, usage->sets & OPTIONS_COMMAND ? " [-- COMMAND...]" : "", nullptr);
	g_autofree char *program = g_strconcat("ibscope ", usage->name, nullptr);
	g_autoptr(GOptionContext) context = g_option_context_new(synopsis);
	GOptionGroup *group = g_option_group_new("main", "", "", &parser, nullptr);
	g_autoptr(GError) problem = nullptr;
	g_autoptr(GArray) entries = list_entries(&parser);
	g_auto(GStrv) left = part_values(arguments, (GOptionEntry *)entries->data);

	g_set_prgname(program);
	g_option_context_set_summary(context, usage->summary);
	g_option_context_set_main_group(context, group);
	g_option_group_add_entries(group, (GOptionEntry *)entries->data);
	options->budget = options->budget ? options->budget : DEFAULT_BUDGET;
	if (!take_command(&parser, left, error))
		return false;
	if (!g_option_context_parse_strv(context, &left, &problem))
		return problem->domain == G_OPTION_ERROR ?
			       error_set(error, "%s; `%s --help` lists the options",
					 problem->message, program) :
			       error_set(error, "%s", problem->message);
	if (parser.is_json && parser.is_csv)
		return error_set(error, "choose one of --json and --csv");
	options->format = parser.is_json ? OUTPUT_JSON : parser.is_csv ? OUTPUT_CSV : OUTPUT_TEXT;
	if (left[1])
		options->operands = g_strdupv(left + 1);
	options->typed = g_strdupv(left + 1);
	if (usage->sets & OPTIONS_PORTS &&
	    (!options_replace_bonds(options, &options->operands, EMPTY_BOND_REFUSED, error) ||
	     !options_replace_bonds(options, &options->excluded, EMPTY_BOND_KEPT, error)))
		return false;
	return take_limits(&parser, error);
}

void options_clear(struct options *options)
{
	g_strfreev(options->operands);
	g_strfreev(options->typed);
	g_strfreev(options->excluded);
	g_strfreev(options->counters);
	g_strfreev(options->command);
	g_free(options->sysfs);
	g_free(options->output_path);
	g_free(options->from);
	g_free(options->record_path);
}
