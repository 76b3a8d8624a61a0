// SPDX-License-Identifier: GPL-2.0-only

#include <sys/stat.h>

#include "cmd/commands.h"
#include "model/error.h"
#include "run/report.h"

static const struct form {
	const char *extension;
	int (*run)(const struct options *options, const struct live_request *request);
} forms[] = { { ".html", run_page }, { ".htm", run_page }, { ".json", run_trace } };

static const struct form *form_of(const char *path, GError **error)
{
	const char *extension = path ? strrchr(path, '.') : nullptr;

	for (size_t i = 0; extension && i < G_N_ELEMENTS(forms); i++) {
		if (!g_ascii_strcasecmp(extension, forms[i].extension))
			return &forms[i];
	}
	error_set(error, "name the report: -o NAME.html for a page, or -o NAME.json for a Perfetto "
			 "trace");
	return nullptr;
}

/* The first operand is the recording, unless --from has named it. */
static bool take_recording(struct options *options, GError **error)
{
	char **operands = options->operands;

	if (options->from)
		return true;
	if (!operands)
		return error_set(error, "name the recording: `ibscope report FILE -o OUT.html`");
	options->from = g_strdup(operands[0]);
	options->operands = operands[1] ? g_strdupv(operands + 1) : nullptr;
	g_strfreev(operands);
	return true;
}

int cmd_report(char **arguments)
{
	auto_options options = {};
	const GOptionEntry entries[] = {
		{ "output", 'o', 0, G_OPTION_ARG_FILENAME, &options.output_path,
		  "A page (.html) or a Perfetto trace (.json)", "OUT" },
		{ "from", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME, &options.from },
		{},
	};
	const struct usage usage = {
		.name = "report",
		.operands = "FILE -o OUT [PORT...]",
		.summary = "Turns a recording into a web page or a Perfetto trace.",
		.sets = OPTIONS_INTERVAL | OPTIONS_DURATION | OPTIONS_COUNTERS |
			OPTIONS_CONGESTION | OPTIONS_LIMITS | OPTIONS_OWN_OUTPUT,
		.entries = entries,
	};
	g_autoptr(GError) error = nullptr;
	struct live_request request;
	const struct form *form;

	if (!options_parse(&options, &usage, arguments, &error) ||
	    !take_recording(&options, &error))
		return run_fail(error);
	form = form_of(options.output_path, &error);
	if (!form)
		return run_fail(error);
	request = options_request_all(&options);
	/* It holds the recording's addresses. */
	umask(0077);
	return form->run(&options, &request);
}
