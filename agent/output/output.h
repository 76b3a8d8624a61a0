/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_OUTPUT_OUTPUT_H
#define IBSCOPE_OUTPUT_OUTPUT_H

#include <glib.h>
#include <stdio.h>

#include "model/finding.h"
#include "model/record.h"

#define OUTPUT_SCHEMA 1
#define OUTPUT_COLUMNS_MAX 32

enum output_format { OUTPUT_TEXT, OUTPUT_JSON, OUTPUT_CSV };

/* Where results go. Whatever names it is given come out as plain text. */
struct output {
	FILE *file;
	enum output_format format;
	int64_t realtime_offset_ns;
	/* Digits of a second that times are shown with. */
	int time_digits;

	struct libscols_table *table;
	const char *table_type;
	const char *stream_type;
	unsigned int stream_rows;
	size_t stream_widths[OUTPUT_COLUMNS_MAX];
};

void output_open(struct output *output, FILE *file, enum output_format format);
bool output_flush(struct output *output, GError **error);
bool output_close(struct output *output, GError **error);

/*
 * A line of JSON, or a row of a table. Rows of one type gather until other
 * output comes; streamed ones are printed at once. CSV has neither.
 */
void output_row(struct output *output, const char *type, const struct field *fields, size_t count);
void output_stream_row(struct output *output, const char *type, const struct field *fields,
		       size_t count);

/* A line for people, which JSON leaves out and CSV sends to standard error. */
[[gnu::format(printf, 2, 3)]]
void output_line(struct output *output, const char *format, ...);
void output_blank_line(struct output *output);
/* A line on standard error, after the program's name. */
[[gnu::format(printf, 1, 2)]]
void output_notice(const char *format, ...);

void output_header(struct output *output, const struct header *header);
void output_finding(struct output *output, const struct finding *finding);

#endif /* IBSCOPE_OUTPUT_OUTPUT_H */
