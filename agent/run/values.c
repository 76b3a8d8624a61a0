// SPDX-License-Identifier: GPL-2.0-only
/* The kinds of value that options take. */

#include <inttypes.h>

#include "model/error.h"
#include "model/units.h"
#include "run/options.h"

bool options_time(const char *option, const char *text, uint64_t min_ns, uint64_t max_ns,
		  uint64_t *ns, GError **error)
{
	if (!units_parse_ns(text, ns))
		return error_set(error,
				 "%s takes a time such as 50us, 10ms, 1.5s, 5m or 1h, not '%s'",
				 option, text);
	if (*ns < min_ns || *ns > max_ns)
		return error_set(error, "%s must be from %s to %s, not '%s'", option,
				 units_ns((double)min_ns).s, units_ns((double)max_ns).s, text);
	return true;
}

bool options_number(const char *option, const char *text, uint64_t min, uint64_t max,
		    uint64_t *number, GError **error)
{
	if (g_ascii_string_to_unsigned(text, 10, min, max, number, nullptr))
		return true;
	if (max >= INT64_MAX)
		return error_set(error, "%s takes a whole number from %" PRIu64 " up, not '%s'",
				 option, min, text);
	return error_set(error, "%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
			 option, min, max, text);
}

bool options_choice(const char *option, const char *text, const char *const *choices, int *choice,
		    GError **error)
{
	g_autofree char *list = g_strjoinv(", ", (char **)choices);

	for (*choice = 0; choices[*choice]; (*choice)++) {
		if (!g_ascii_strcasecmp(text, choices[*choice]))
			return true;
	}
	return error_set(error, "%s takes one of %s, not '%s'", option, list, text);
}
