// SPDX-License-Identifier: GPL-2.0-only

#include <libsmartcols.h>

#include "output/line.h"
#include "output/table.h"
#include "output/text.h"

#define ROWS_BETWEEN_TITLES 40
#define NUMBER_WIDTH 9
#define GAP "  "

static bool is_left_aligned(const struct field *field)
{
	return field->type == FIELD_TEXT || field->type == FIELD_NAMES ||
	       field->type == FIELD_TIME || field->type == FIELD_GUID;
}

static void table_begin(struct output *output, const char *type, const struct field *fields,
			size_t count)
{
	output->table = scols_new_table();
	output->table_type = type;
	output->stream_type = nullptr;
	scols_table_set_stream(output->table, output->file);
	/* Never cut a value to fit the terminal. */
	scols_table_set_termforce(output->table, SCOLS_TERMFORCE_NEVER);
	scols_table_set_column_separator(output->table, GAP);
	scols_table_enable_noencoding(output->table, true);
	for (const struct field *field = fields; field < fields + count; field++) {
		if (field->title)
			scols_table_new_column(output->table, field->title, 0,
					       is_left_aligned(field) ? 0 : SCOLS_FL_RIGHT);
	}
}

void table_add(struct output *output, const char *type, const struct field *fields, size_t count)
{
	struct libscols_line *line;
	size_t column = 0;

	if (output->table && strcmp(output->table_type, type) != 0) {
		table_end(output);
		fputc('\n', output->file);
	}
	if (!output->table)
		table_begin(output, type, fields, count);
	line = scols_table_new_line(output->table, nullptr);
	for (const struct field *field = fields; field < fields + count; field++) {
		struct cell cell;

		if (!field->title)
			continue;
		text_cell(&cell, output, field);
		scols_line_set_data(line, column++, cell.text);
		g_free(cell.owned);
	}
}

void table_end(struct output *output)
{
	if (!output->table)
		return;
	scols_print_table(output->table);
	scols_unref_table(output->table);
	output->table = nullptr;
}

struct column {
	const struct field *field;
	struct cell cell;
	size_t length;
};

static void put_spaces(struct line *line, size_t count)
{
	for (; count; count--)
		line_char(line, ' ');
}

static void stream_row(struct output *output, const struct column *columns, size_t count,
		       bool is_titles)
{
	struct line line;

	line_begin(&line, output->file);
	for (size_t i = 0; i < count; i++) {
		const char *text = is_titles ? columns[i].field->title : columns[i].cell.text;
		const size_t length = is_titles ? strlen(text) : columns[i].length;
		const size_t spare = MAX(output->stream_widths[i], length) - length;
		const size_t before = is_left_aligned(columns[i].field) ? 0 : spare;

		put_spaces(&line, before);
		line_put(&line, text, length);
		if (i + 1 < count)
			put_spaces(&line, spare - before + strlen(GAP));
	}
	line_end(&line);
}

static size_t least_width(const struct field *field)
{
	const bool is_wide = !is_left_aligned(field) && field->type != FIELD_COUNT;

	return MAX(strlen(field->title), is_wide ? NUMBER_WIDTH : 0);
}

/* Columns only ever widen, and the titles come again when they do. */
void table_stream(struct output *output, const char *type, const struct field *fields, size_t count)
{
	struct column columns[OUTPUT_COLUMNS_MAX];
	size_t used = 0;

	table_end(output);
	if (g_strcmp0(output->stream_type, type)) {
		memset(output->stream_widths, 0, sizeof(output->stream_widths));
		output->stream_type = type;
		output->stream_rows = 0;
	}
	for (size_t i = 0; i < count && used < OUTPUT_COLUMNS_MAX; i++) {
		if (fields[i].title)
			columns[used++].field = &fields[i];
	}
	for (size_t i = 0; i < used; i++) {
		struct column *column = &columns[i];
		size_t width;

		text_cell(&column->cell, output, column->field);
		column->length = strlen(column->cell.text);
		width = MAX(column->length, least_width(column->field));
		if (width > output->stream_widths[i] &&
		    (i + 1 < used || !is_left_aligned(column->field))) {
			output->stream_widths[i] = width;
			output->stream_rows = 0;
		}
	}
	if (output->stream_rows++ % ROWS_BETWEEN_TITLES == 0)
		stream_row(output, columns, used, true);
	stream_row(output, columns, used, false);
	while (used)
		g_free(columns[--used].cell.owned);
}
