// SPDX-License-Identifier: GPL-2.0-only
/* Text files as people save them, a line at a time. */

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#include "format/lines.h"
#include "model/error.h"

#define FIRST_BLOCK (LINES_LENGTH_MAX + 2)

static bool is_utf16(const char *data, size_t size)
{
	return size >= 2 && (!memcmp(data, "\xff\xfe", 2) || !memcmp(data, "\xfe\xff", 2));
}

/* lines_open() will refuse a file that starts so, whatever follows. */
static bool is_hopeless(const char *data, size_t size)
{
	return !is_utf16(data, size) &&
	       (memchr(data, 0, size) || !(memchr(data, '\n', size) || memchr(data, '\r', size)));
}

static GBytes *read_all(FILE *file, size_t expected, GError **error)
{
	size_t room = FIRST_BLOCK;
	g_autofree char *data = g_malloc(room);
	size_t size = fread(data, 1, room, file);

	while (size == room && !feof(file) && !ferror(file) &&
	       MAX(size, expected) <= LINES_SIZE_MAX && !is_hopeless(data, FIRST_BLOCK)) {
		char *larger;

		room = MIN(expected >= size ? expected : 2 * size, LINES_SIZE_MAX) + 1;
		larger = g_try_realloc(data, room);
		if (!larger) {
			error_set(error, "there is not enough memory to read it");
			return nullptr;
		}
		data = larger;
		size += fread(data + size, 1, room - size, file);
	}
	if (ferror(file))
		error_set(error, "%s", g_strerror(errno)); /* NOLINT(*.Malloc) */
	else if (MAX(size, expected) > LINES_SIZE_MAX)
		error_set(error, "it is over %d MiB", LINES_SIZE_MAX >> 20);
	else
		return g_bytes_new_take(g_steal_pointer(&data), size);
	return nullptr;
}

GBytes *lines_load(const char *path, GError **error)
{
	FILE *file = strcmp(path, "-") != 0 ? fopen(path, "re") : stdin;
	struct stat status = {};
	GBytes *bytes;

	if (!file) {
		error_set(error, "%s", g_strerror(errno));
		return nullptr;
	}
	fstat(fileno(file), &status);
	bytes = read_all(file, (size_t)status.st_size, error);
	if (file != stdin)
		fclose(file);
	return bytes;
}

/* A carriage return ends a line too, but only line feeds are counted. */
static const char *advance(struct lines *lines, size_t *length)
{
	const char *line = lines->next;
	uint32_t fed = 0;

	for (; line < lines->end && g_ascii_isspace(*line); line++)
		fed += *line == '\n';
	if (line == lines->end)
		return nullptr;
	if (lines->feed <= line)
		lines->feed = memchr(line, '\n', (size_t)(lines->end - line)) ?: lines->end;
	lines->next = memchr(line, '\r', (size_t)(lines->feed - line)) ?: lines->feed;
	lines->number += fed;
	*length = (size_t)(lines->next - line);
	return line;
}

static bool check_text(struct lines lines, GError **error)
{
	size_t length;

	for (const char *line; (line = advance(&lines, &length));) {
		if (memchr(line, 0, length))
			return lines_fail(
				&lines, error,
				"this is not a text file; if it is compressed, unpack it first");
		if (length > LINES_LENGTH_MAX)
			return lines_fail(&lines, error, "this line is over %d KiB",
					  LINES_LENGTH_MAX >> 10);
	}
	return true;
}

/* Windows marks its encodings, and PowerShell's is UTF-16. */
char *lines_open(struct lines *lines, GBytes *bytes, GError **error)
{
	size_t size, kept = 0;
	const char *text = g_bytes_get_data(bytes, &size) ?: "";
	g_autofree char *memory = nullptr;

	if (is_utf16(text, size)) {
		memory = g_convert(text, (gssize)size, "UTF-8", "UTF-16", nullptr, &kept, error);
		if (!memory)
			return nullptr;
		text = memory = g_realloc(memory, kept + LINES_LENGTH_MAX + 1);
		size = kept;
	} else {
		memory = g_malloc(LINES_LENGTH_MAX + 1);
	}
	*lines = (struct lines){ text, text, text + size, memory + kept, 1 };
	if (size >= 3 && !memcmp(text, "\xef\xbb\xbf", 3))
		lines->next += 3;
	return check_text(*lines, error) ? g_steal_pointer(&memory) : nullptr;
}

const char *lines_next(struct lines *lines)
{
	size_t length;
	const char *line = advance(lines, &length);

	if (!line)
		return nullptr;
	while (g_ascii_isspace(line[length - 1]))
		length--;
	memcpy(lines->line, line, length);
	lines->line[length] = 0;
	return lines->line;
}

/* Puts the line's number before an error that is set, and returns false. */
bool lines_blame(const struct lines *lines, GError **error)
{
	g_prefix_error(error, "line %u: ", lines->number);
	return false;
}

bool lines_fail(const struct lines *lines, GError **error, const char *format, ...)
{
	g_autofree char *message = nullptr;
	va_list arguments;

	va_start(arguments, format);
	message = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	return error_set(error, "%s", message) || lines_blame(lines, error);
}

bool lines_number(const char *text, uint64_t max, uint64_t *number)
{
	const bool is_hex = !g_ascii_strncasecmp(text, "0x", 2);

	return g_ascii_string_to_unsigned(is_hex ? text + 2 : text, is_hex ? 16 : 10, 0, max,
					  number, nullptr);
}
