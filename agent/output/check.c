// SPDX-License-Identifier: GPL-2.0-only

#include <inttypes.h>
#include <math.h>

#include "model/wait.h"
#include "output/check.h"
#include "output/text.h"

/* Slurm's reasons and Nagios's lines are short. */
#define PROBLEMS_SHOWN 6

struct problem {
	enum severity severity;
	char *subject, *message, *far_end;
};

static void problem_free(void *data)
{
	struct problem *problem = data;

	g_free(problem->subject);
	g_free(problem->message);
	g_free(problem->far_end);
	g_free(problem);
}

void sheet_init(struct check_sheet *sheet)
{
	*sheet = (struct check_sheet){ .problems = g_ptr_array_new_with_free_func(problem_free),
				       .slowest_gbps = INFINITY };
}

void sheet_clear(struct check_sheet *sheet)
{
	g_clear_pointer(&sheet->problems, g_ptr_array_unref);
}

static uint64_t span_of(const struct period *sum)
{
	return sum->start_ns ? sum->end_ns - sum->start_ns : 0;
}

void sheet_add_port(struct check_sheet *sheet, const struct account *account,
		    const struct statement *statement)
{
	const struct ber_result *ber = &statement->ber[statement->judged];
	const uint64_t span_ns = statement->sum.known ? span_of(&statement->sum) : 0;

	sheet->ports += !account->standing.is_gone;
	if (!account_is_active(account))
		return;
	sheet->active++;
	sheet->has_counters |= account->port.counters || statement->sum.known;
	sheet->span_ns = MAX(sheet->span_ns, span_ns);
	sheet->slowest_gbps = MIN(sheet->slowest_gbps, account->port.rate_gbps);
	sheet->fastest_gbps = MAX(sheet->fastest_gbps, account->port.rate_gbps);
	if (ber->verdict == VERDICT_UNDECIDED)
		sheet->undecided++;
	else
		sheet->ber_upper = fmax(sheet->ber_upper, ber->upper);
}

void sheet_add_problem(struct check_sheet *sheet, const struct finding *finding,
		       const char *far_end)
{
	const struct problem problem = { finding->severity, g_strdup(finding->subject),
					 g_strdup(finding->message), g_strdup(far_end) };

	g_ptr_array_add(sheet->problems, g_memdup2(&problem, sizeof(problem)));
}

enum severity sheet_severity(const struct check_sheet *sheet)
{
	enum severity gravest = SEVERITY_INFO;

	for (guint i = 0; i < sheet->problems->len; i++)
		gravest = MAX(gravest, ((struct problem *)sheet->problems->pdata[i])->severity);
	return gravest;
}

static void add_problems(GString *line, const struct check_sheet *sheet)
{
	const char *named = nullptr;
	guint shown = 0;

	for (enum severity severity = SEVERITY_ERROR; severity > SEVERITY_INFO; severity--) {
		for (guint i = 0; i < sheet->problems->len && shown < PROBLEMS_SHOWN; i++) {
			const struct problem *problem = sheet->problems->pdata[i];

			if (problem->severity != severity)
				continue;
			g_string_append_printf(line, "%s%s", shown++ ? "; " : "", problem->subject);
			if (problem->far_end && g_strcmp0(problem->subject, named))
				g_string_append_printf(line, " (to %s)", problem->far_end);
			g_string_append_printf(line, " %s", problem->message);
			named = problem->subject;
		}
	}
	if (shown < sheet->problems->len)
		g_string_append_printf(line, "; and %u more", sheet->problems->len - shown);
}

static void add_all_clear(GString *line, const struct check_sheet *sheet)
{
	g_string_append_printf(line, "%u of %u port%s ACTIVE at %g", sheet->active, sheet->ports,
			       sheet->ports == 1 ? "" : "s", sheet->slowest_gbps);
	if (sheet->fastest_gbps > sheet->slowest_gbps)
		g_string_append_printf(line, " to %g", sheet->fastest_gbps);
	g_string_append(line, " Gb/s");
	if (!sheet->span_ns)
		return;
	g_string_append_printf(line, "; no flaps or excess errors in %s",
			       units_ns((double)sheet->span_ns).s);
	if (!sheet->undecided)
		g_string_append_printf(line, "; BER below %.2g", sheet->ber_upper);
}

static char *line_of(const struct check_sheet *sheet)
{
	GString *line = g_string_new(nullptr);

	if (sheet->problems->len)
		add_problems(line, sheet);
	else
		add_all_clear(line, sheet);
	if (sheet->active && !sheet->has_counters)
		g_string_append(line, "; no standard counters, so errors and BER are not judged");
	else if (sheet->active && !sheet->span_ns)
		g_string_append(line, "; no history yet, so flaps, errors and BER are not judged");
	else if (sheet->undecided)
		g_string_append_printf(line, "; BER undecided on %u port%s", sheet->undecided,
				       sheet->undecided == 1 ? "" : "s");
	if (sheet->remark)
		g_string_append_printf(line, "; %s", sheet->remark);
	/* To Nagios, what follows a bar is performance data. */
	return g_strdelimit(g_string_free(line, false), "|", '!');
}

void output_check(struct output *output, const struct check_sheet *sheet)
{
	static const char *const statuses[] = { "OK", "WARNING", "CRITICAL" };
	const char *status = statuses[sheet_severity(sheet)];
	g_autofree char *line = line_of(sheet);
	const struct field fields[] = {
		field_text("status", nullptr, status),
		field_text("message", nullptr, line),
		field_text("history", nullptr, sheet->source),
		field_if(sheet->span_ns, field_ns("window_ns", nullptr, sheet->span_ns)),
		field_count("ports", nullptr, sheet->ports),
		field_count("active", nullptr, sheet->active),
	};

	if (output->format == OUTPUT_JSON)
		output_row(output, "check", fields, G_N_ELEMENTS(fields));
	output_line(output, "%s: %s", status, line);
}

static struct field bytes_field(const char *title, const struct period *sum, enum counter counter,
				struct label *label)
{
	*label = units_si((double)sum->counts[counter] * COUNTER_WORD_BITS / 8, "B");
	if (sum->short_counted & COUNTER_BIT(counter)) {
		const struct label least = *label;

		g_snprintf(label->s, sizeof(label->s), ">= %.28s", least.s);
	}
	return field_if(sum->known & COUNTER_BIT(counter), field_text(nullptr, title, label->s));
}

static double stalled_share(const struct port *port, const struct period *sum)
{
	if (!(sum->known & ~sum->short_counted & COUNTER_BIT(COUNTER_XMIT_WAIT)) ||
	    port->link_layer != LINK_INFINIBAND)
		return NAN;
	return wait_stalled_share((double)sum->counts[COUNTER_XMIT_WAIT],
				  wait_default_bytes(port->rate), port->rate, (double)span_of(sum));
}

static char *errors_text(const struct period *sum)
{
	GString *list = g_string_new(nullptr);

	for_each_counter(counter, COUNTERS_ERRORS & ~COUNTER_BIT(COUNTER_LINK_DOWNED)) {
		if (sum->short_counted & COUNTER_BIT(counter) || sum->counts[counter])
			text_add_item(list, "%s %s%" PRIu64, counter_table[counter].name,
				      sum->short_counted & COUNTER_BIT(counter) ? ">= " : "",
				      sum->counts[counter]);
	}
	if (!list->len)
		g_string_append(list, sum->known & COUNTERS_ERRORS ? "none" : "-");
	return g_string_free(list, false);
}

static void add_counts(GArray *fields, GPtrArray *keys, const struct period *sum)
{
	for_each_counter(counter, sum->known) {
		char *key = g_strconcat(sum->short_counted & COUNTER_BIT(counter) ? "at_least." :
										    "counters.",
					counter_table[counter].name, nullptr);

		g_ptr_array_add(keys, key);
		g_array_append_vals(fields, &field_count(key, nullptr, sum->counts[counter]), 1);
	}
}

void output_statement(struct output *output, const struct account *account,
		      const struct statement *statement)
{
	const struct standing *standing = &account->standing;
	const struct ber_result *ber = &statement->ber[statement->judged];
	const struct period *sum = &statement->sum;
	const bool has_span = span_of(sum);
	g_autoptr(GArray) fields = g_array_new(false, false, sizeof(struct field));
	g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *errors = errors_text(sum);
	struct label sent, received;
	const struct field common[] = {
		field_text("port", "PORT", account->port.name),
		field_text("state", "STATE",
			   standing->is_gone ? "GONE" : port_state_name(account->port.state)),
		field_text("far_end", nullptr, *standing->far_end ? standing->far_end : nullptr),
		field_if(has_span, field_ns("window_ns", "WINDOW", span_of(sum))),
		bytes_field("SENT", sum, COUNTER_XMIT_DATA, &sent),
		bytes_field("RECEIVED", sum, COUNTER_RCV_DATA, &received),
		field_share("stalled", "STALLED", stalled_share(&account->port, sum)),
		field_if(has_span, field_count("flaps", "FLAPS", sum->flaps)),
		field_ratio("ber", "BER", ber->ber),
		field_ratio("upper_95", nullptr, ber->upper),
		field_text("verdict", "VERDICT", verdict_name(ber->verdict)),
		field_text("doubt", nullptr, ber_doubt_name(ber->doubt)),
		field_text(nullptr, "ERRORS", errors),
	};

	g_array_append_vals(fields, common, G_N_ELEMENTS(common));
	add_counts(fields, keys, sum);
	output_row(output, "port_history", (struct field *)fields->data, fields->len);
}
