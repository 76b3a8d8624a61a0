// SPDX-License-Identifier: GPL-2.0-only
/* The counters that there are, and what they mean. */

#include "output/counters.h"

void output_standard_counters(struct output *output, uint32_t counters)
{
	for_each_counter(counter, counters) {
		const struct counter_info *info = &counter_table[counter];
		const struct field fields[] = {
			field_text("name", "COUNTER", info->name),
			field_text("mad_name", nullptr, info->mad_name),
			field_text("layer", "LAYER", counter_layer_name(info->layer)),
			field_text("meaning", "MEANING", info->meaning),
			field_text("cause", nullptr, info->cause),
			field_text("remedy", nullptr, info->remedy),
		};

		output_row(output, "counter", fields, G_N_ELEMENTS(fields));
	}
}

void output_hw_counters(struct output *output, const struct port *port)
{
	for (uint32_t i = 0; i < port->hw_count; i++) {
		const struct field fields[] = {
			field_text("port", "PORT", port->name),
			field_text("name", "HW COUNTER", port->hw_names[i]),
		};

		output_row(output, "hw_counter", fields, G_N_ELEMENTS(fields));
	}
}
