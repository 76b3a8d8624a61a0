// SPDX-License-Identifier: GPL-2.0-only

#include "cmd/commands.h"
#include "model/error.h"
#include "model/units.h"
#include "run/probe.h"
#include "run/run.h"

#define DEFAULT_PORT 18620
#define DEFAULT_SIZE 64
#define DEFAULT_INTERVAL_NS (10 * NS_PER_MS)
#define DEFAULT_TIMEOUT_NS (10 * NS_PER_S)

/* The command's own options, as they were typed. */
struct words {
	gboolean is_listener;
	char *port, *size, *window, *timeout, *source;
};

static void words_clear(struct words *words)
{
	g_free(words->port);
	g_free(words->size);
	g_free(words->window);
	g_free(words->timeout);
	g_free(words->source);
}

static bool check_usage(const struct options *options, const struct words *words, GError **error)
{
	if (!options->operands || options->operands[1])
		return error_set(error, "give one address: `ibscope probe --listen ADDRESS` on the "
					"peer, then `ibscope probe ADDRESS` here");
	if (words->is_listener &&
	    (options->interval_ns || options->count || options->sysfs || options->output_path ||
	     options->format != OUTPUT_TEXT || words->size || words->window || words->source))
		return error_set(error, "--listen measures nothing, and takes only --port, "
					"--timeout and --duration");
	return true;
}

static bool make_plan(struct probe_plan *plan, const struct options *options,
		      const struct words *words, GError **error)
{
	uint64_t port = DEFAULT_PORT, size = DEFAULT_SIZE, timeout_ns = DEFAULT_TIMEOUT_NS;

	plan->window_ns = NS_PER_S;
	if ((words->port && !options_number("--port", words->port, 1, UINT16_MAX, &port, error)) ||
	    (words->size &&
	     !options_number("--size", words->size, 1, PROBE_SIZE_MAX, &size, error)) ||
	    (words->window && !options_time("--window", words->window, 10 * NS_PER_MS,
					    10 * NS_PER_MIN, &plan->window_ns, error)) ||
	    (words->timeout && !options_time("--timeout", words->timeout, 100 * NS_PER_MS,
					     10 * NS_PER_MIN, &timeout_ns, error)))
		return false;
	plan->request = (struct dial_request){
		.peer = options->operands[0],
		.source = words->source,
		.port = (uint16_t)port,
		.size = (uint32_t)size,
		.interval_ns = options->interval_ns ? options->interval_ns : DEFAULT_INTERVAL_NS,
		.timeout_ns = timeout_ns,
	};
	return true;
}

int cmd_probe(char **arguments)
{
	[[gnu::cleanup(words_clear)]] struct words words = {};
	auto_options options = {};
	const struct usage usage = {
		.name = "probe",
		.operands = "ADDRESS",
		.summary =
			"Times small RDMA sends to a peer that runs `ibscope probe --listen`,\n"
			"one every 10 ms, until Ctrl-C. ADDRESS is the peer's IPoIB or RoCE one.",
		.sets = OPTIONS_INTERVAL | OPTIONS_DURATION | OPTIONS_COUNT,
		.entries =
			(const GOptionEntry[]){
				{ "listen", 'l', 0, G_OPTION_ARG_NONE, &words.is_listener,
				  "Be the peer: echo the probes that come to ADDRESS", nullptr },
				{ "port", 'p', 0, G_OPTION_ARG_STRING, &words.port,
				  "The listener's RDMA CM port (" G_STRINGIFY(DEFAULT_PORT) ")",
				  "N" },
				{ "size", 's', 0, G_OPTION_ARG_STRING, &words.size,
				  "Bytes in a probe (" G_STRINGIFY(DEFAULT_SIZE) ")", "N" },
				{ "window", 'w', 0, G_OPTION_ARG_STRING, &words.window,
				  "Print a row this often (1s)", "TIME" },
				{ "timeout", 0, 0, G_OPTION_ARG_STRING, &words.timeout,
				  "Give up on a peer that is silent this long (10s)", "TIME" },
				{ "source", 0, 0, G_OPTION_ARG_STRING, &words.source,
				  "Probe from this local address, and so its port", "ADDRESS" },
				{ "sysfs", 0, 0, G_OPTION_ARG_FILENAME, &options.sysfs,
				  "Read the counters from this folder for /sys", "DIR" },
				{},
			},
	};
	g_autoptr(GError) error = nullptr;
	struct probe_plan plan;

	if (!options_parse(&options, &usage, arguments, &error) ||
	    !check_usage(&options, &words, &error) || !make_plan(&plan, &options, &words, &error))
		return run_fail(error);
	return words.is_listener ? probe_listen(&options, &plan) : probe_measure(&options, &plan);
}
