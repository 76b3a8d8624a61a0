// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>

#include "model/fec.h"

#define CODE(n) (1U << (n))

/* PDDR and ibdiagnet number the modes differently. Interleaving is not told apart. */
static const struct {
	const char *name, *ibdiagnet_name;
	unsigned int register_codes, ibdiagnet_codes;
} modes[FEC_MODE_COUNT] = {
	[FEC_UNKNOWN] = { "unknown" },
	[FEC_NONE] = { "none", "NO-FEC", CODE(0), CODE(0) },
	[FEC_FIRECODE] = { "firecode", nullptr, CODE(1), CODE(1) },
	[FEC_RS_528] = { "rs528", "STD-RS", CODE(2), CODE(2) },
	[FEC_RS_271] = { "rs271", "STD-LL-RS", CODE(3), CODE(3) },
	[FEC_RS_272] = { "rs272", nullptr, CODE(9) | CODE(10) },
	[FEC_RS_544] = { "rs544", "RS_FEC_544_514", CODE(4) | CODE(6) | CODE(7), CODE(4) },
	[FEC_RS_271_PLR] = { "rs271+plr", "MLNX_RS_271_257_PLR", CODE(13), CODE(14) },
	[FEC_RS_272_PLR] = { "rs272+plr", nullptr, CODE(14) | CODE(15) },
	[FEC_RS_288_PLR] = { "rs288+plr", nullptr, CODE(16) | CODE(17) | CODE(18) },
	[FEC_RS_544_PLR] = { "rs544+plr", "MLNX_RS_544_514_PLR", CODE(11) | CODE(12), CODE(13) },
	[FEC_RS_546_PLR] = { "rs546+plr", nullptr, CODE(5) | CODE(8) },
};

const char *fec_mode_name(enum fec_mode mode)
{
	return modes[mode].name;
}

const char *fec_mode_ibdiagnet_name(enum fec_mode mode)
{
	return modes[mode].ibdiagnet_name;
}

bool fec_mode_retransmits(enum fec_mode mode)
{
	return mode >= FEC_RS_271_PLR;
}

enum fec_mode fec_mode_parse(const char *name)
{
	for (enum fec_mode mode = FEC_NONE; mode < FEC_MODE_COUNT; mode++) {
		const char *alias = modes[mode].ibdiagnet_name;

		if (!g_ascii_strcasecmp(name, modes[mode].name) ||
		    (alias && !g_ascii_strcasecmp(name, alias)))
			return mode;
	}
	return FEC_UNKNOWN;
}

static enum fec_mode find_code(unsigned int code, bool is_ibdiagnet)
{
	for (enum fec_mode mode = FEC_NONE; code < 32 && mode < FEC_MODE_COUNT; mode++) {
		if (CODE(code) &
		    (is_ibdiagnet ? modes[mode].ibdiagnet_codes : modes[mode].register_codes))
			return mode;
	}
	return FEC_UNKNOWN;
}

enum fec_mode fec_mode_of_register(unsigned int code)
{
	return find_code(code, false);
}

enum fec_mode fec_mode_of_ibdiagnet(unsigned int code)
{
	return find_code(code, true);
}
