/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_FORMAT_LINES_H
#define IBSCOPE_FORMAT_LINES_H

#include <glib.h>
#include <stdint.h>

#define LINES_SIZE_MAX (1 << 30)
#define LINES_LENGTH_MAX (256 << 10)

/* A place in a text. It may be copied, but the copies share the room for one line. */
struct lines {
	const char *next, *feed, *end;
	char *line;
	/* Of the line that was last given. */
	uint32_t number;
};

/* A whole file, or standard input for "-". */
GBytes *lines_load(const char *path, GError **error);
/* Returns the memory behind @lines, for the caller to free. @bytes must last as long. */
char *lines_open(struct lines *lines, GBytes *bytes, GError **error);
/* The next that is not blank, without the spaces around it; NULL at the end. */
const char *lines_next(struct lines *lines);
bool lines_blame(const struct lines *lines, GError **error);
[[gnu::format(printf, 3, 4)]]
bool lines_fail(const struct lines *lines, GError **error, const char *format, ...);

/* Decimal, or hexadecimal after 0x. */
bool lines_number(const char *text, uint64_t max, uint64_t *number);

#endif /* IBSCOPE_FORMAT_LINES_H */
