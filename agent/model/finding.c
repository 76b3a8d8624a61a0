// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>

#include "model/finding.h"

/* Passes @finding on, with the message that @format makes. */
void finding_raise(const struct finding_sink *sink, const struct finding *finding,
		   const char *format, ...)
{
	struct finding complete = *finding;
	g_autofree char *message = nullptr;
	va_list arguments;

	va_start(arguments, format);
	message = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	complete.message = message;
	sink->take(sink->context, &complete);
}

const char *severity_name(enum severity severity)
{
	static const char *const names[] = {
		[SEVERITY_INFO] = "info",
		[SEVERITY_WARNING] = "warning",
		[SEVERITY_ERROR] = "error",
	};

	return names[severity];
}
