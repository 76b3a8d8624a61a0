// SPDX-License-Identifier: GPL-2.0-only
/* A sample as a row of rates, for people. */

#include <math.h>

#include "model/units.h"
#include "output/rates.h"

#define MAIN_COLUMNS                                                            \
	(COUNTER_BIT(COUNTER_XMIT_DATA) | COUNTER_BIT(COUNTER_RCV_DATA) |       \
	 COUNTER_BIT(COUNTER_XMIT_PACKETS) | COUNTER_BIT(COUNTER_RCV_PACKETS) | \
	 COUNTER_BIT(COUNTER_XMIT_WAIT))

/* Each counter is timed by the query that read it. */
static double per_second(enum counter counter, const struct sample *sample,
			 const struct delta *delta)
{
	const uint64_t elapsed_ns =
		COUNTER_BIT(counter) & COUNTERS_TRAFFIC ?
			span_middle(sample->data) - span_middle(delta->data_before) :
		counter == COUNTER_XMIT_WAIT ?
			span_middle(sample->wait) - span_middle(delta->wait_before) :
			delta->elapsed_ns;

	if (!(delta->known & COUNTER_BIT(counter)))
		return NAN;
	return (double)delta->value[counter] * NS_PER_S / (double)elapsed_ns;
}

/* Most rows have none, so @text is made by the first. */
static void add_change(GString **text, const char *name, const char *change, const char *unit)
{
	*text = *text ? g_string_append(*text, ", ") : g_string_new(nullptr);
	g_string_append(g_string_append_c(g_string_append(*text, name), ' '), change);
	g_string_append(*text, unit);
}

static char *other_changes(const struct port *port, const struct selection *selection,
			   const struct sample *sample, const struct delta *delta)
{
	/* Unicast and multicast counts repeat the packet columns, if those are shown. */
	const uint32_t shown =
		MAIN_COLUMNS | (selection->counters & MAIN_COLUMNS ? COUNTERS_CAST : 0);
	GString *text = nullptr;

	for_each_counter(counter, selection->counters & (sample->saturated | delta->reset |
							 (delta->changed & ~shown))) {
		const char *name = counter_table[counter].name;

		if (sample->saturated & COUNTER_BIT(counter))
			add_change(&text, name, "saturated", "");
		else if (delta->reset & COUNTER_BIT(counter))
			add_change(&text, name, "reset", "");
		else
			add_change(&text, name, units_si(per_second(counter, sample, delta), "").s,
				   "/s");
	}
	for (uint32_t i = 0; i < sample->hw_count; i++) {
		const double rate = (double)delta->hw[i] * NS_PER_S / (double)delta->elapsed_ns;

		if (selection->hw[i] && delta->hw_reset[i])
			add_change(&text, port->hw_names[i], "reset", "");
		else if (selection->hw[i] && delta->hw[i] && delta->hw[i] != HW_ABSENT)
			add_change(&text, port->hw_names[i], units_si(rate, "").s, "/s");
	}
	return text ? g_string_free(text, false) : nullptr;
}

void output_rates(struct output *output, const struct port *port, int name_width,
		  const struct selection *selection, const struct sample *sample,
		  const struct delta *delta)
{
	const double xmit = per_second(COUNTER_XMIT_DATA, sample, delta) * COUNTER_WORD_BITS;
	const double rcv = per_second(COUNTER_RCV_DATA, sample, delta) * COUNTER_WORD_BITS;
	g_autofree char *others = other_changes(port, selection, sample, delta);
	char name[NAME_SIZE];
	const struct field fields[] = {
		field_time(nullptr, "TIME", sample->time_ns),
		field_text(nullptr, "PORT", name),
		field_bit_rate(nullptr, "XMIT", xmit),
		field_bit_rate(nullptr, "RCV", rcv),
		field_share(nullptr, "BUSY", fmax(xmit, rcv) / port_data_rate(port)),
		field_per_second(nullptr, "XMIT PK/S",
				 per_second(COUNTER_XMIT_PACKETS, sample, delta)),
		field_per_second(nullptr, "RCV PK/S",
				 per_second(COUNTER_RCV_PACKETS, sample, delta)),
		field_per_second(nullptr, "WAIT/S", per_second(COUNTER_XMIT_WAIT, sample, delta)),
		field_text(nullptr, "OTHER CHANGES", others),
	};

	memset(name, ' ', sizeof(name));
	memcpy(name, port->name, strlen(port->name));
	name[name_width] = '\0';
	output_stream_row(output, "rates", fields, G_N_ELEMENTS(fields));
}
