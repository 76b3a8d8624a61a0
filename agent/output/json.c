// SPDX-License-Identifier: GPL-2.0-only
/*
 * JSON is written straight from its fields, and json-c escapes what needs it.
 * Building an object for each line would cost many times what measuring does.
 */

#include <inttypes.h>
#include <json.h>
#include <math.h>

#include "output/json.h"

#define REAL_DIGITS 10

/* Longer text is left to the library. There is room for its quotes and a byte on either side. */
#define PLAIN_MAX 512
#define PLAIN_ROOM (PLAIN_MAX + 4)

enum plainness { PLAIN_IN_TEXT = 1, PLAIN_IN_KEY = 2, PLAIN = 3 };

/* Quotes @text at @out, and returns the end; NULL unless all of it is plain. */
static inline char *quote_plain(char *out, const char *text, enum plainness wanted)
{
	static const uint8_t plainness[256] = { [' ' ... '!'] = PLAIN,
						['#' ... '-'] = PLAIN,
						['.'] = PLAIN_IN_TEXT,
						['/' ... '['] = PLAIN,
						[']' ... '~'] = PLAIN };

	*out++ = '"';
#pragma GCC unroll 8
	for (size_t i = 0; i < PLAIN_MAX; i++) {
		const unsigned char letter = (unsigned char)text[i];

		if (!(plainness[letter] & wanted)) {
			out[i] = '"';
			return letter ? nullptr : out + i + 1;
		}
		out[i] = (char)letter;
	}
	return nullptr;
}

static char *escape(const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);
	json_object *string = json_object_new_string(valid);
	char *quoted =
		g_strdup(json_object_to_json_string_ext(string, JSON_C_TO_STRING_NOSLASHESCAPE));

	json_object_put(string);
	return quoted;
}

char *json_quote(const char *text)
{
	char quoted[PLAIN_ROOM];
	const char *end = quote_plain(quoted, text, PLAIN_IN_TEXT);

	return end ? g_strndup(quoted, (size_t)(end - quoted)) : escape(text);
}

static void put_escaped(struct line *line, const char *text)
{
	g_autofree char *quoted = escape(text);

	line_text(line, quoted);
}

void json_put_string(struct line *line, const char *text)
{
	char *end = quote_plain(line_room(line, PLAIN_ROOM), text, PLAIN_IN_TEXT);

	if (G_LIKELY(end))
		line->at = end;
	else
		put_escaped(line, text);
}

/* It must be finite. */
static void put_real(struct line *line, double real)
{
	char *out = line_room(line, G_ASCII_DTOSTR_BUF_SIZE);
	unsigned int decimals = 0;
	double scale = 1;
	uint64_t digits;

	/* Whatever takes a sign or an exponent is rare. */
	if (real != 0 && (real < 1e-4 || real >= 1e9)) {
		line->at += strlen(g_ascii_formatd(out, G_ASCII_DTOSTR_BUF_SIZE,
						   "%." G_STRINGIFY(REAL_DIGITS) "g", real));
		return;
	}
	for (; real != 0 && real * scale < 1e9; decimals++)
		scale *= 10;
	for (digits = (uint64_t)llrint(real * scale); decimals && digits % 10 == 0; decimals--)
		digits /= 10;
	line->at = digits_put_fixed(out, digits, decimals);
}

static void put_names(struct line *line, const char *const *names)
{
	line_char(line, '[');
	for (const char *const *name = names; *name; name++) {
		if (name != names)
			line_char(line, ',');
		json_put_string(line, *name);
	}
	line_char(line, ']');
}

static inline void put_value(struct line *line, const struct field *field)
{
	switch (field->type) {
	case FIELD_TEXT:
		json_put_string(line, field->text);
		break;
	case FIELD_NAMES:
		put_names(line, field->names);
		break;
	case FIELD_BOOL:
		line_text(line, field->integer ? "true" : "false");
		break;
	case FIELD_COUNT:
	case FIELD_NS:
	case FIELD_TIME:
		line_number(line, field->integer);
		break;
	case FIELD_GUID:
		line->at += sprintf(line_room(line, DIGITS_ROOM), "\"0x%016" PRIx64 "\"",
				    field->integer);
		break;
	default:
		put_real(line, field->real);
	}
}

static inline bool is_shown(const struct field *field)
{
	if (!field->key || field->type == FIELD_ABSENT)
		return false;
	if (field->type == FIELD_TEXT)
		return field->text;
	return field->type < FIELD_REAL || isfinite(field->real);
}

static inline void put_key(struct line *line, char separator, const char *key)
{
	line_char(line, separator);
	json_put_string(line, key);
	line_char(line, ':');
}

static bool is_under(const struct field *field, const char *outer, size_t length)
{
	return field->key && *field->key == *outer && !strncmp(field->key, outer, length) &&
	       is_shown(field);
}

/* The first field under a name brings all the others with it. */
static void put_nested(struct line *line, char separator, const struct field *fields,
		       const struct field *first, const struct field *end)
{
	const size_t length = strcspn(first->key, ".") + 1;

	for (const struct field *field = first; field-- > fields;) {
		if (is_under(field, first->key, length))
			return;
	}
	line_char(line, separator);
	line_char(line, '"');
	line_put(line, first->key, length - 1);
	line_text(line, "\":");
	for (const struct field *field = first; field < end; field++) {
		if (!is_under(field, first->key, length))
			continue;
		put_key(line, field == first ? '{' : ',', field->key + length);
		put_value(line, field);
	}
	line_char(line, '}');
}

/* @separator goes before the first. Returns what would go before one more. */
static char put_members(struct line *line, char separator, const struct field *fields, size_t count)
{
	for (const struct field *field = fields; field < fields + count; field++) {
		char *start, *end;

		if (!is_shown(field))
			continue;
		start = line_room(line, PLAIN_ROOM);
		end = quote_plain(start + 1, field->key, PLAIN_IN_KEY);
		if (G_LIKELY(end)) {
			*start = separator;
			*end = ':';
			line->at = end + 1;
			put_value(line, field);
		} else if (strchr(field->key, '.')) {
			put_nested(line, separator, fields, field, fields + count);
		} else {
			put_key(line, separator, field->key);
			put_value(line, field);
		}
		separator = ',';
	}
	return separator;
}

void json_put_object(struct line *line, const struct field *fields, size_t count)
{
	line_text(line, put_members(line, '{', fields, count) == '{' ? "{}" : "}");
}

void json_line(FILE *file, const char *type, const struct field *fields, size_t count)
{
	struct line line;

	line_begin(&line, file);
	line_text(&line, "{\"type\":");
	json_put_string(&line, type);
	put_members(&line, ',', fields, count);
	line_char(&line, '}');
	line_end(&line);
}

void json_header(FILE *file, int schema, const struct header *header)
{
	g_autofree char *host = json_quote(header->host);

	fprintf(file,
		"{\"type\":\"header\",\"schema\":%d,\"host\":%s,\"realtime_offset_ns\":%" PRId64
		"}\n",
		schema, host, header->realtime_offset_ns);
}
