// SPDX-License-Identifier: GPL-2.0-only

#include "model/error.h"
#include "run/expectations.h"
#include "run/options.h"

static bool parse_ports(struct expectations *expectations, const char *text, GError **error)
{
	uint64_t count;

	if (!g_ascii_isalpha(*text)) {
		if (!options_number("--expect-ports", text, 1, PORTS_MAX, &count, error))
			return false;
		expectations->count = (unsigned int)count;
		return true;
	}
	expectations->names = g_strsplit(text, ",", 0);
	for (char **name = expectations->names; *name; name++) {
		if (!*g_strstrip(*name))
			return error_set(error, "--expect-ports has an empty name in '%s'", text);
	}
	return true;
}

/* "200", "200G", "200 Gb/sec", "HDR", "4X" or "4X HDR". */
static bool parse_rate(struct expectation *expected, const char *text)
{
	static const char *const units[] = { "", "G", "GB", "GBPS", "GB/S", "GB/SEC", nullptr };
	g_autofree char *upper = g_ascii_strup(text, -1);
	char *rest;
	const double number = g_ascii_strtod(upper, &rest);

	if (rest == upper)
		return (expected->rate.speed = link_speed_parse(g_strstrip(upper)));
	if (!(number >= 1 && number < 1e6))
		return false;
	if (*g_strstrip(rest) != 'X') {
		expected->rate_gbps = number;
		return g_strv_contains(units, rest);
	}
	expected->rate.width = (unsigned int)number;
	rest = g_strstrip(rest + 1);
	expected->rate.speed = link_speed_parse(rest);
	return number <= BER_LANES_MAX && (!*rest || expected->rate.speed);
}

bool expectations_parse(struct expectations *expectations, const char *ports, const char *rate,
			GError **error)
{
	if (rate && !parse_rate(&expectations->each, rate))
		return error_set(
			error, "--expect-rate takes Gb/s or a link, such as 200 or 4xHDR, not '%s'",
			rate);
	return !ports || parse_ports(expectations, ports, error);
}
