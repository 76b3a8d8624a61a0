// SPDX-License-Identifier: GPL-2.0-only

#include <inttypes.h>
#include <math.h>

#include "output/exposition.h"
#include "output/text.h"

#define PREFIX "ibscope_"

void exposition_init(struct exposition *page)
{
	*page = (struct exposition){ .text = g_string_sized_new(1 << 16),
				     .labels = g_string_new(nullptr) };
}

GString *exposition_finish(struct exposition *page)
{
	g_string_free(page->labels, true);
	return page->text;
}

void exposition_family(struct exposition *page, const char *name, const char *help)
{
	page->name = name;
	page->type = g_str_has_suffix(name, "_total") ? "counter" : "gauge";
	page->help = help;
	g_string_truncate(page->labels, 0);
}

void exposition_histogram_family(struct exposition *page, const char *name, const char *help)
{
	exposition_family(page, name, help);
	page->type = "histogram";
}

size_t exposition_label(struct exposition *page, size_t depth, const char *name, const char *value)
{
	GString *labels = g_string_append(g_string_truncate(page->labels, depth), name);
	g_autofree char *printable = nullptr;
	const char *at = value;

	while (g_ascii_isprint(*at))
		at++;
	if (*at)
		value = printable = text_printable(value);
	g_string_append(labels, "=\"");
	for (; *value; value++) {
		if (*value == '"' || *value == '\\')
			g_string_append_c(labels, '\\');
		g_string_append_c(labels, *value);
	}
	return g_string_append(labels, "\",")->len;
}

static void put(struct exposition *page, const char *suffix, const char *value)
{
	GString *text = page->text;

	if (page->help)
		g_string_append_printf(text, "# HELP " PREFIX "%s %s\n# TYPE " PREFIX "%s %s\n",
				       page->name, page->help, page->name, page->type);
	page->help = nullptr;
	g_string_append(g_string_append(g_string_append(text, PREFIX), page->name), suffix);
	if (page->labels->len) {
		g_string_append_c(text, '{');
		g_string_append_len(text, page->labels->str, (gssize)page->labels->len - 1);
		g_string_append_c(text, '}');
	}
	g_string_append_c(text, ' ');
	g_string_append(text, value);
	g_string_append_c(text, '\n');
}

static struct label real_text(double value)
{
	struct label label = { "0" };

	if (value)
		snprintf(label.s, sizeof(label.s), "%.15g", value);
	return label;
}

void exposition_count(struct exposition *page, uint64_t value)
{
	struct label label = { "0" };

	if (value)
		snprintf(label.s, sizeof(label.s), "%" PRIu64, value);
	put(page, "", label.s);
}

void exposition_real(struct exposition *page, double value)
{
	if (isfinite(value))
		put(page, "", real_text(value).s);
}

/* Counts are whole, as OpenMetrics demands and as node_exporter would make them. */
void exposition_histogram(struct exposition *page, const struct buckets *buckets,
			  const struct scale *scale)
{
	const size_t depth = page->labels->len;
	struct label text = { "0" };
	double total = 0;

	for (unsigned int step = 0; step <= scale->count; step++) {
		total += buckets->weights[step];
		if (buckets->weights[step])
			text = real_text(round(total));
		exposition_label(page, depth, "le",
				 step < scale->count ? scale->steps[step].name : "+Inf");
		put(page, "_bucket", text.s);
	}
	g_string_truncate(page->labels, depth);
	put(page, "_sum", real_text(buckets->sum).s);
	put(page, "_count", text.s);
}
