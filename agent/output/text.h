/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_OUTPUT_TEXT_H
#define IBSCOPE_OUTPUT_TEXT_H

#include "model/units.h"
#include "output/output.h"

/* A field as a table shows it. The text is the field's own, the label, or what is owned. */
struct cell {
	const char *text;
	struct label label;
	/* For the caller to free. */
	char *owned;
};

/* For the caller to free. */
char *text_printable(const char *text);
void text_cell(struct cell *cell, const struct output *output, const struct field *field);
struct label text_time(const struct output *output, uint64_t time_ns);
[[gnu::format(printf, 2, 3)]]
void text_add_item(GString *list, const char *format, ...);

#endif /* IBSCOPE_OUTPUT_TEXT_H */
