// SPDX-License-Identifier: GPL-2.0-only

#include <unistd.h>

#include "model/error.h"
#include "run/books.h"
#include "run/config.h"
#include "run/settings.h"

#define CONFIG_PATH "/etc/ibscope.conf"
#define QUOTA_MIN (64 << 10)

/* What is parsed further once the options have been. */
enum text {
	CONFIG,
	FAST_INTERVAL,
	FAST_EVERY,
	BUDGET,
	WINDOW,
	FABRIC,
	QUOTA,
	AFTER,
	HOLD_OFF,
	ERROR_BURST,
	LONG_STALL,
	SLOW_SEND,
	TEXT_COUNT
};

struct given {
	char *texts[TEXT_COUNT];
};

static void given_clear(struct given *given)
{
	for (size_t i = 0; i < TEXT_COUNT; i++)
		g_free(given->texts[i]);
}

static bool is_off(const char *text)
{
	return !g_ascii_strcasecmp(text, "off");
}

/* Takes over @text. */
static char *path_or(char *text, const char *fallback)
{
	if (!text)
		return g_strdup(fallback);
	if (is_off(text))
		g_clear_pointer(&text, g_free);
	return text;
}

static bool take_times(struct settings *settings, char *const *texts, GError **error)
{
	/* NOLINTNEXTLINE(*.Padding): in the order that reads best. */
	const struct {
		enum text text;
		const char *option, *fallback;
		uint64_t *ns, min_ns, max_ns;
		bool may_be_off;
	} times[] = {
		{ FAST_INTERVAL, "--fast-interval", "1ms", &settings->fast_interval_ns,
		  IBSCOPE_INTERVAL_MIN_NS, 100 * NS_PER_MS, true },
		{ FAST_EVERY, "--fast-every", "1m", &settings->fast_every_ns, 2 * NS_PER_S,
		  LEDGER_SPAN_NS, true },
		{ WINDOW, "--window", "10m", &settings->window_ns, NS_PER_S, LEDGER_SPAN_NS },
		{ FABRIC, "--fabric", "off", &settings->fabric_ns, NS_PER_S, LEDGER_SPAN_NS, true },
		{ AFTER, "--after", "10s", &settings->after_ns, 0, 10 * NS_PER_MIN },
		{ HOLD_OFF, "--hold-off", "1m", &settings->hold_off_ns, 0, NS_PER_MIN },
		{ LONG_STALL, "--long-stall", "1s", &settings->long_stall_ns, NS_PER_MS,
		  10 * NS_PER_MIN, true },
		{ SLOW_SEND, "--slow-send", "100ms", &settings->slow_send_ns, NS_PER_US, NS_PER_MIN,
		  true },
	};

	for (const typeof(*times) *it = times; it < times + G_N_ELEMENTS(times); it++) {
		const char *text = texts[it->text] ?: it->fallback;

		if (!(it->may_be_off && is_off(text)) &&
		    !options_time(it->option, text, it->min_ns, it->max_ns, it->ns, error))
			return false;
	}
	if (settings->fast_interval_ns >= settings->options.interval_ns)
		settings->fast_interval_ns = 0;
	return true;
}

static bool take_quota(const char *text, uint64_t *bytes, GError **error)
{
	static const char prefixes[] = "KMGT";
	g_autofree char *upper = g_ascii_strup(text, -1);
	char *unit;
	double size = g_ascii_strtod(upper, &unit);
	const char *prefix = *g_strchug(unit) ? strchr(prefixes, *unit) : nullptr;

	if (prefix)
		size *= (double)(UINT64_C(1) << 10 * (prefix - prefixes + 1));
	if (!g_strv_contains((const char *[]){ "", "B", "IB", nullptr }, unit + !!prefix) ||
	    !(size >= QUOTA_MIN && size < 0x1p62))
		return error_set(error, "--quota takes a size from 64K up, such as 256M, not '%s'",
				 text);
	*bytes = (uint64_t)size;
	return true;
}

static bool take_numbers(struct settings *settings, char *const *texts, GError **error)
{
	const char *burst = texts[ERROR_BURST] ?: "10";
	g_autofree char *percent = g_strdelimit(g_strdup(texts[BUDGET] ?: "2"), "%", ' ');
	uint64_t budget;

	if (!options_number("--budget", g_strstrip(percent), 1, 100, &budget, error))
		return false;
	settings->options.budget = (uint32_t)budget;
	return take_quota(texts[QUOTA] ?: "256M", &settings->quota, error) &&
	       (is_off(burst) || options_number("--error-burst", burst, 1, INT64_MAX,
						&settings->error_burst, error));
}

static void take_paths(struct settings *settings)
{
	g_autofree char *history = books_default_path("history");
	g_autofree char *folder = geteuid() ? g_build_filename(g_get_user_data_dir(), "ibscope",
							       g_get_host_name(), nullptr) :
					      g_strdup("/var/lib/ibscope");

	settings->listen = path_or(settings->listen, "127.0.0.1:9684");
	settings->textfile = path_or(settings->textfile, nullptr);
	settings->history = path_or(settings->history, history);
	settings->recordings = path_or(settings->recordings, folder);
}

static bool parse_options(struct settings *settings, struct given *given, char **arguments,
			  GError **error)
{
	const GOptionArg text = G_OPTION_ARG_FILENAME;
	char **texts = given->texts;
	const GOptionEntry entries[] = {
		{ "config", 0, 0, text, &texts[CONFIG], "In place of " CONFIG_PATH, "FILE" },
		{ "listen", 0, 0, text, &settings->listen,
		  "Serve /metrics here (127.0.0.1:9684), or off", "ADDRESS" },
		{ "textfile", 0, 0, text, &settings->textfile,
		  "Write the metrics for node_exporter to this file", "FILE" },
		{ "fast-interval", 0, 0, text, &texts[FAST_INTERVAL],
		  "How often in a fast second (1ms), or off", "TIME" },
		{ "fast-every", 0, 0, text, &texts[FAST_EVERY],
		  "From one fast second to the next (1m), or off", "TIME" },
		{ "budget", 0, 0, text, &texts[BUDGET],
		  "Share of a minute that a card's driver may be kept busy (2)", "PERCENT" },
		{ "sends", 0, 0, G_OPTION_ARG_NONE, &settings->times_sends, "Time IPoIB sends" },
		{ "window", 0, 0, text, &texts[WINDOW], "Judge BER and errors over this long (10m)",
		  "TIME" },
		{ "history", 0, 0, text, &settings->history,
		  "For `ibscope check` (" DAEMON_HISTORY "), or off", "FILE" },
		{ "recordings", 0, 0, text, &settings->recordings,
		  "The flight recorder's folder (/var/lib/ibscope), or off", "DIR" },
		{ "quota", 0, 0, text, &texts[QUOTA], "What its recordings may take (256M)",
		  "SIZE" },
		{ "after", 0, 0, text, &texts[AFTER], "Record for so long after a trigger (10s)",
		  "TIME" },
		{ "hold-off", 0, 0, text, &texts[HOLD_OFF],
		  "The least time between two triggers of one cause (1m)", "TIME" },
		{ "error-burst", 0, 0, text, &texts[ERROR_BURST],
		  "Trigger on so many errors in a second (10), or off", "N" },
		{ "long-stall", 0, 0, text, &texts[LONG_STALL],
		  "Trigger on a stall this long (1s), or off", "TIME" },
		{ "slow-send", 0, 0, text, &texts[SLOW_SEND],
		  "Trigger on a send this slow (100ms), or off", "TIME" },
		{ "fabric", 0, 0, text, &texts[FABRIC], "Sweep the whole subnet this often (off)",
		  "TIME" },
		{ "fabric-port", 0, 0, text, &settings->fabric_port, "Sweep through this port",
		  "PORT" },
		{ "exclude", 'x', 0, G_OPTION_ARG_FILENAME_ARRAY, &settings->options.excluded,
		  "Leave this port or device alone", "PORT" },
		{ "sysfs", 0, 0, text, &settings->options.sysfs,
		  "Read this folder for /sys, without the module", "DIR" },
		{},
	};
	const struct usage usage = {
		.name = "daemon",
		.operands = "[PORT...]",
		.summary = "Samples every 100 ms, and every 1 ms for a second each minute. Serves\n"
			   "Prometheus, keeps the history for `ibscope check`, and saves the last\n"
			   "minute as a recording when something goes wrong, or on SIGUSR1.",
		.sets = OPTIONS_INTERVAL | OPTIONS_COUNTERS | OPTIONS_THRESHOLD |
			OPTIONS_OWN_OUTPUT,
		.entries = entries,
	};

	return options_parse(&settings->options, &usage, arguments, error);
}

/* Starts afresh. @config, if not NULL, gets the value of --config. */
static bool parse(struct settings *settings, char **arguments, char **config, GError **error)
{
	[[gnu::cleanup(given_clear)]] struct given given = {};

	settings_clear(settings);
	*settings = (struct settings){ .options.interval_ns = 100 * NS_PER_MS };
	if (!parse_options(settings, &given, arguments, error))
		return false;
	if (config)
		*config = g_steal_pointer(&given.texts[CONFIG]);
	take_paths(settings);
	return take_times(settings, given.texts, error) &&
	       take_numbers(settings, given.texts, error);
}

/* The options have been found sound, so whatever is wrong now is the file's fault. */
static bool parse_with(struct settings *settings, const char *config, char **arguments,
		       GError **error)
{
	g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GPtrArray) operands = g_ptr_array_new_with_free_func(g_free);

	g_ptr_array_add(all, g_strdup(*arguments));
	if (!config_read(config, all, operands, error))
		return false;
	if (!settings->options.operands)
		g_ptr_array_extend_and_steal(all, g_steal_pointer(&operands));
	while (*++arguments)
		g_ptr_array_add(all, g_strdup(*arguments));
	g_ptr_array_add(all, nullptr);
	return parse(settings, (char **)all->pdata, nullptr, error);
}

bool settings_parse(struct settings *settings, char **arguments, GError **error)
{
	g_autofree char *config = nullptr;

	if (!parse(settings, arguments, &config, error))
		return false;
	if ((!config && access(CONFIG_PATH, F_OK)) ||
	    parse_with(settings, config ?: CONFIG_PATH, arguments, error))
		return true;
	g_prefix_error(error, "%s: ", config ?: CONFIG_PATH);
	return false;
}

void settings_clear(struct settings *settings)
{
	options_clear(&settings->options);
	g_free(settings->listen);
	g_free(settings->textfile);
	g_free(settings->history);
	g_free(settings->fabric_port);
	g_free(settings->recordings);
}
