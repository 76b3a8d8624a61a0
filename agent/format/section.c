// SPDX-License-Identifier: GPL-2.0-only
/* The tables of ibdiagnet2.db_csv: START_NAME, a header, rows, and END_NAME. */

#include <csv.h>

#include "format/section.h"
#include "model/error.h"

#define SEPARATORS ",;\t"
#define SECTIONS_MAX 100000

struct row {
	/* From a column's name to its place, counted from 1. */
	GHashTable *columns;
	GPtrArray *cells;
	/* The memory of the cells. */
	GStringChunk *texts;
	char separator;
	/* The first value that was missing or malformed. */
	GError *problem;
};

/* The name after @prefix in a line's first cell. A spreadsheet may quote it, and add others. */
static char *marker(const char *line, const char *prefix)
{
	const char *name;
	size_t length;

	line += *line == '"';
	if (g_ascii_strncasecmp(line, prefix, strlen(prefix)))
		return nullptr;
	name = line + strlen(prefix);
	length = strspn(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_");
	return strchr(SEPARATORS "\"", name[length]) ? g_ascii_strup(name, (gssize)length) :
						       nullptr;
}

bool section_starts(const char *line)
{
	g_autofree char *name = marker(line, "START_");

	return name;
}

static bool find_end(struct lines *lines, const char *name, GError **error)
{
	for (const char *line; (line = lines_next(lines));) {
		g_autofree char *ended = marker(line, "END_");

		if (!g_strcmp0(ended, name))
			return true;
	}
	return lines_fail(lines, error, "the file ends before END_%s; is it cut short?", name);
}

GHashTable *sections_find(struct lines lines, GError **error)
{
	g_autoptr(GHashTable) sections = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
							       (GDestroyNotify)g_array_unref);
	unsigned int count = 0;

	for (const char *line; (line = lines_next(&lines));) {
		g_autofree char *name = marker(line, "START_");
		GArray *starts;

		if (!name)
			continue;
		if (++count > SECTIONS_MAX) {
			lines_fail(&lines, error, "there are over %d sections", SECTIONS_MAX);
			return nullptr;
		}
		starts = g_hash_table_lookup(sections, name);
		if (!starts) {
			starts = g_array_new(false, false, sizeof(lines));
			g_hash_table_insert(sections, g_strdup(name), starts);
		} else if (!strcmp(name, "NODES")) {
			lines_fail(&lines, error, "START_NODES comes twice; are these two files?");
			return nullptr;
		}
		g_array_append_val(starts, lines);
		if (!find_end(&lines, name, error))
			return nullptr;
	}
	return g_steal_pointer(&sections);
}

static void take_cell(void *text, size_t length, void *context)
{
	struct row *row = context;

	g_ptr_array_add(row->cells,
			g_string_chunk_insert_len(row->texts, text ?: "", (gssize)length));
}

/* Not strict, as ibdiagnet leaves a quote within a name as it is. */
static void split(struct row *row, const char *line)
{
	struct csv_parser parser;

	g_ptr_array_set_size(row->cells, 0);
	g_string_chunk_clear(row->texts);
	csv_init(&parser, 0);
	csv_set_delim(&parser, (unsigned char)row->separator);
	csv_parse(&parser, line, strlen(line), take_cell, nullptr, row);
	csv_fini(&parser, take_cell, nullptr, row);
	csv_free(&parser);
}

static guint name_hash(const void *key)
{
	guint hash = 0;

	for (const char *name = key; *name; name++)
		hash = hash * 33 + (guint)(*name | 0x20);
	return hash;
}

static gboolean name_equal(const void *left, const void *right)
{
	return !g_ascii_strcasecmp(left, right);
}

static bool take_row(struct row *row, guint width, row_taker *take, void *context, GError **error)
{
	g_autoptr(GError) problem = nullptr;

	if (row->cells->len < width)
		return error_set(error, "%u values, where the header has %u", row->cells->len,
				 width);
	if (take(context, row, &problem) && !row->problem)
		return true;
	g_propagate_error(error, g_steal_pointer(&row->problem) ?: g_steal_pointer(&problem));
	return false;
}

static guint take_header(struct row *row, const char *line)
{
	row->separator = *(strpbrk(line, SEPARATORS) ?: ",");
	split(row, line);
	for (guint i = 0; i < row->cells->len; i++)
		g_hash_table_insert(row->columns, g_strdup(row->cells->pdata[i]),
				    GUINT_TO_POINTER(i + 1));
	return row->cells->len;
}

static bool read_rows(struct lines lines, const struct table *table, void *context, GError **error)
{
	g_autoptr(GHashTable) columns =
		g_hash_table_new_full(name_hash, name_equal, g_free, nullptr);
	g_autoptr(GPtrArray) cells = g_ptr_array_new();
	g_autoptr(GStringChunk) texts = g_string_chunk_new(1000);
	struct row row = { columns, cells, texts };
	guint width = 0;

	for (;;) {
		const char *line = lines_next(&lines);
		g_autofree char *ended = marker(line, "END_");

		if (!g_strcmp0(ended, table->name))
			return true;
		if (!line[strspn(line, SEPARATORS "\"")])
			continue;
		if (!width) {
			width = take_header(&row, line);
			continue;
		}
		split(&row, line);
		if (table->need == TABLE_LOOSE) {
			take_row(&row, width, table->take, context, nullptr);
		} else if (!take_row(&row, width, table->take, context, error)) {
			g_prefix_error(error, "in %s, ", table->name);
			return lines_blame(&lines, error);
		}
	}
}

bool section_read(GHashTable *sections, const struct table *table, void *context, GError **error)
{
	const GArray *starts = g_hash_table_lookup(sections, table->name);

	for (guint i = 0; starts && i < starts->len; i++) {
		if (!read_rows(g_array_index(starts, struct lines, i), table, context, error))
			return false;
	}
	return true;
}

const char *row_text(const struct row *row, const char *column)
{
	const guint place = GPOINTER_TO_UINT(g_hash_table_lookup(row->columns, column));

	return place ? row->cells->pdata[place - 1] : nullptr;
}

bool row_number(struct row *row, const char *column, uint64_t max, uint64_t *number)
{
	static const char *const absent[] = { "", "N/A", "NA", "ERR", "-1", "0xfffffffffffffffe" };
	const char *text = row_text(row, column) ?: "";

	for (size_t i = 0; i < G_N_ELEMENTS(absent); i++) {
		if (name_equal(text, absent[i]))
			return false;
	}
	if (lines_number(text, max, number))
		return true;
	return !row->problem && error_set(&row->problem, "%s cannot be '%.40s'", column, text);
}

uint64_t row_optional(struct row *row, const char *column, uint64_t max)
{
	uint64_t number;

	return row_number(row, column, max, &number) ? number : 0;
}

uint64_t row_required(struct row *row, const char *column, uint64_t max)
{
	uint64_t number = 0;

	if (!row_number(row, column, max, &number) && !row->problem)
		error_set(&row->problem, "%s %s", column,
			  row_text(row, column) ? "has no value" : "is not among the columns");
	return number;
}
