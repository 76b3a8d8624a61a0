// SPDX-License-Identifier: GPL-2.0-only
/* What a fabric is made of. */

#include "model/census.h"
#include "model/panel.h"
#include "output/fabric.h"

static void list_rates(GString *text, const struct census *census)
{
	for (enum link_speed speed = SPEED_COUNT; speed-- > 0;) {
		for (unsigned int width = LINK_WIDTH_MAX; width > 0; width--) {
			if (census->rates[speed][width])
				g_string_append_printf(
					text, "%s%u at %s", text->len ? ", " : " (",
					census->rates[speed][width],
					rate_title((struct link_rate){ speed, width }).s);
		}
	}
	g_string_append(text, text->len ? ")" : "");
}

static const char *ending(unsigned int count, const char *plural)
{
	return count == 1 ? "" : plural;
}

void output_census(struct output *output, const struct fabric *fabric, const char *source)
{
	const struct census census = census_take(fabric);
	const unsigned int switches = census.nodes[NODE_SWITCH], adapters = census.nodes[NODE_CA];
	const unsigned int routers = census.nodes[NODE_ROUTER];
	g_autoptr(GString) rates = g_string_new(nullptr);
	const struct field fields[] = {
		field_text("source", nullptr, source),
		field_count("switches", nullptr, switches),
		field_count("adapters", nullptr, adapters),
		field_count("routers", nullptr, routers),
		field_count("links", nullptr, census.links),
	};

	if (output->format == OUTPUT_JSON)
		output_row(output, "fabric", fields, G_N_ELEMENTS(fields));
	list_rates(rates, &census);
	output_line(output, "From %s: %u switch%s, %u adapter%s, %u router%s, %u link%s%s", source,
		    switches, ending(switches, "es"), adapters, ending(adapters, "s"), routers,
		    ending(routers, "s"), census.links, ending(census.links, "s"), rates->str);
}
