/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_FORMAT_SECTION_H
#define IBSCOPE_FORMAT_SECTION_H

#include "format/lines.h"

/* A row of one of the tables in ibdiagnet2.db_csv. */
struct row;

typedef bool row_taker(void *context, struct row *row, GError **error);

struct table {
	const char *name;
	row_taker *take;
	/* The form of a loose table is not documented, so a row that does not fit is passed over. */
	enum { TABLE_OPTIONAL, TABLE_REQUIRED, TABLE_LOOSE } need;
};

bool section_starts(const char *line);
/* Where each table of the file starts, by its name. */
GHashTable *sections_find(struct lines lines, GError **error);
/* A table that is not there has no rows; one that is repeated has those of each. */
bool section_read(GHashTable *sections, const struct table *table, void *context, GError **error);

/* Columns are named in any case. NULL, or false, if there is no such column or no value. */
const char *row_text(const struct row *row, const char *column);
bool row_number(struct row *row, const char *column, uint64_t max, uint64_t *number);
/* These give 0 for no value; to the second that is an error, which section_read() reports. */
uint64_t row_optional(struct row *row, const char *column, uint64_t max);
uint64_t row_required(struct row *row, const char *column, uint64_t max);

#endif /* IBSCOPE_FORMAT_SECTION_H */
