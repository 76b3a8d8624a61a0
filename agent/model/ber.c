// SPDX-License-Identifier: GPL-2.0-only
/* The limits that bit error ratios are held to, and how users change them. */

#include "model/ber.h"
#include "model/error.h"

#define THRESHOLD_MIN 1e-30

static const struct ber_limit strict = { 1e-13, 5e-12 };

/* Raw, then effective. Modes that are missing have no raw limit, and the strict one. */
static const struct ber_limit limits[FEC_MODE_COUNT][BER_SYMBOL] = {
	[FEC_NONE] = { { 1e-13, 5e-12 } },
	[FEC_RS_528] = { { 1e-6, 1e-5 } },
	[FEC_RS_271] = { { 1e-5, 5e-5 }, { 1e-12, 1e-11 } },
	[FEC_RS_272] = { { 1e-5, 5e-5 }, { 1e-12, 1e-11 } },
	[FEC_RS_271_PLR] = { { 1e-5, 5e-5 }, { 1e-12, 1e-11 } },
	[FEC_RS_272_PLR] = { { 1e-5, 5e-5 }, { 1e-12, 1e-11 } },
	[FEC_RS_544] = { { 5e-5, 1e-4 }, { 1e-13, 1e-11 } },
	[FEC_RS_544_PLR] = { { 5e-5, 1e-4 }, { 1e-13, 1e-11 } },
};

struct ber_limit ber_policy_limit(const struct ber_policy *policy, enum fec_mode fec,
				  enum ber_kind kind)
{
	if (policy->overrides[fec][kind].fail)
		return policy->overrides[fec][kind];
	if (kind == BER_RAW || (kind == BER_EFFECTIVE && limits[fec][kind].fail))
		return limits[fec][kind];
	return strict;
}

/* FEC_UNKNOWN stands for every mode. */
static void override(struct ber_policy *policy, enum fec_mode only, unsigned int kinds,
		     struct ber_limit limit)
{
	for (enum fec_mode fec = 0; fec < FEC_MODE_COUNT; fec++) {
		for (enum ber_kind kind = 0; kind < BER_KIND_COUNT; kind++) {
			if ((!only || fec == only) && kinds & BER_BIT(kind))
				policy->overrides[fec][kind] = limit;
		}
	}
}

/* Returns what precedes @separator, if it is there, and moves past both. */
static char *take_prefix(const char **text, char separator)
{
	const char *start = *text, *end = strchr(start, separator);

	if (!end)
		return nullptr;
	*text = end + 1;
	return g_strndup(start, (size_t)(end - start));
}

static bool parse_ratio(const char *text, double *ratio, GError **error)
{
	char *end;

	*ratio = g_ascii_strtod(text, &end);
	if (!*end && *ratio >= THRESHOLD_MIN && *ratio < 1)
		return true;
	return error_set(error, "--threshold takes a ratio such as 1e-12, not '%s'%s", text,
			 *ratio > 1 ? "; --ber_thresh takes the reciprocal" : "");
}

static bool refuse_mode(const char *name, GError **error)
{
	g_autoptr(GString) names = g_string_new(fec_mode_name(FEC_NONE));

	for (enum fec_mode fec = FEC_NONE + 1; fec < FEC_MODE_COUNT; fec++)
		g_string_append_printf(names, ", %s", fec_mode_name(fec));
	return error_set(error, "there is no FEC mode '%s'; choose from %s", name, names->str);
}

/* [MODE:][KIND=][WARN,]FAIL */
bool ber_policy_set_threshold(struct ber_policy *policy, const char *text, GError **error)
{
	g_autofree char *mode = take_prefix(&text, ':');
	g_autofree char *kind_name = take_prefix(&text, '=');
	g_autofree char *warn = take_prefix(&text, ',');
	const enum fec_mode fec = mode ? fec_mode_parse(mode) : FEC_UNKNOWN;
	unsigned int kinds = 0;
	struct ber_limit limit;

	for (enum ber_kind kind = 0; kind < BER_KIND_COUNT; kind++) {
		if (kind_name ? !g_ascii_strcasecmp(kind_name, ber_kind_name(kind)) :
				kind != BER_RAW)
			kinds |= BER_BIT(kind);
	}
	if (mode && !fec)
		return refuse_mode(mode, error);
	if (!kinds)
		return error_set(error, "there is no BER '%s'; choose from raw, effective, symbol",
				 kind_name);
	if (!parse_ratio(warn ? warn : text, &limit.warn, error) ||
	    !parse_ratio(text, &limit.fail, error))
		return false;
	if (limit.warn > limit.fail)
		return error_set(error, "the warning limit, %g, is above the failure limit, %g",
				 limit.warn, limit.fail);
	override(policy, fec, kinds, limit);
	return true;
}

bool ber_policy_set_reciprocal(struct ber_policy *policy, const char *text, GError **error)
{
	const bool is_hex = !g_ascii_strncasecmp(text, "0x", 2);
	guint64 bits;

	if (!g_ascii_string_to_unsigned(is_hex ? text + 2 : text, is_hex ? 16 : 10, 0, G_MAXUINT64,
					&bits, nullptr))
		return error_set(error,
				 "--ber_thresh takes bits per error, such as 1000000000000 or "
				 "0xe8d4a51000, not '%s'; --threshold takes a ratio",
				 text);
	policy->lists_all = !bits;
	if (bits)
		override(policy, FEC_UNKNOWN, BER_BIT(BER_EFFECTIVE) | BER_BIT(BER_SYMBOL),
			 (struct ber_limit){ 1 / (double)bits, 1 / (double)bits });
	return true;
}

/* The raw ratio of one lane, which carries its share of the bits. */
double ber_report_lane(const struct ber_report *report, unsigned int lane)
{
	return (double)report->lanes[lane] * report->lane_count / report->results[BER_RAW].bits;
}

const char *ber_kind_name(enum ber_kind kind)
{
	static const char *const names[] = { "raw", "effective", "symbol" };

	return names[kind];
}

const char *ber_source_name(enum ber_source source)
{
	static const char *const names[] = {
		[BER_FROM_REGISTERS] = "ppcnt", [BER_FROM_FEC_COUNTERS] = "fec_counters",
		[BER_FROM_ETHTOOL] = "ethtool", [BER_FROM_SYMBOL_COUNTER] = "symbol_error",
		[BER_SOURCE_COUNT] = "none",
	};

	return names[source];
}

const char *verdict_name(enum verdict verdict)
{
	static const char *const names[] = { "pass", "undecided", "warn", "fail" };

	return names[verdict];
}

const char *ber_doubt_name(enum ber_doubt doubt)
{
	static const char *const names[] = {
		[DOUBT_TOO_SHORT] = "too_short", [DOUBT_NO_LIMIT] = "no_limit",
		[DOUBT_SATURATED] = "saturated", [DOUBT_NO_SOURCE] = "no_source",
		[DOUBT_NO_RATE] = "no_rate",	 [DOUBT_LINK_DOWN] = "link_down",
	};

	return names[doubt];
}

const char *ber_pattern_name(enum ber_pattern pattern)
{
	static const char *const names[] = { nullptr, "steady", "bursts" };

	return names[pattern];
}
