// SPDX-License-Identifier: GPL-2.0-only
/* Values as a terminal shows them. */

#include <inttypes.h>
#include <math.h>
#include <time.h>

#include "model/digits.h"
#include "output/text.h"

#define TIME_LENGTH ((int)sizeof("00:00:00.") - 1)

static bool is_plain(const char *text)
{
	while (*text >= ' ' && *text <= '~')
		text++;
	return !*text;
}

/* Spells out what a terminal would obey, or could not show. */
char *text_printable(const char *text)
{
	GString *safe;

	if (is_plain(text))
		return g_strdup(text);
	safe = g_string_new(nullptr);
	while (*text) {
		const gunichar letter = g_utf8_get_char_validated(text, -1);

		if (g_unichar_validate(letter) && g_unichar_isprint(letter)) {
			g_string_append_unichar(safe, letter);
			text = g_utf8_next_char(text);
		} else {
			g_string_append_printf(safe, "\\x%02x", (unsigned char)*text++);
		}
	}
	return g_string_free(safe, false);
}

/* The local time of day. */
struct label text_time(const struct output *output, uint64_t time_ns)
{
	static time_t known = -1;
	static struct label second;
	const uint64_t real_ns = time_ns + (uint64_t)output->realtime_offset_ns;
	const time_t seconds = (time_t)(real_ns / NS_PER_S);
	struct label label;

	if (seconds != known) {
		struct tm local = {};

		localtime_r(&seconds, &local);
		strftime(second.s, sizeof(second.s), "%T.", &local);
		known = seconds;
	}
	label = second;
	digits_put_padded(label.s + TIME_LENGTH, real_ns % NS_PER_S, 9);
	label.s[TIME_LENGTH + output->time_digits] = '\0';
	return label;
}

static struct label real_label(const struct field *field)
{
	struct label label = { "0" };

	if (field->type == FIELD_SHARE)
		return units_percent(field->real);
	if (field->type == FIELD_PER_SECOND || field->type == FIELD_BIT_RATE)
		return units_si(field->real, field->type == FIELD_BIT_RATE ? "b/s" : "");
	if (field->type != FIELD_RATIO)
		snprintf(label.s, sizeof(label.s), fabs(field->real) < 999 ? "%.3g" : "%.0f",
			 field->real);
	else if (field->real != 0)
		snprintf(label.s, sizeof(label.s), "%.2e", field->real);
	return label;
}

static const char *fill(struct cell *cell, const struct output *output, const struct field *field)
{
	switch (field->type) {
	case FIELD_ABSENT:
		return "-";
	case FIELD_TEXT:
		if (!field->text || is_plain(field->text))
			return field->text ? field->text : "-";
		return cell->owned = text_printable(field->text);
	case FIELD_NAMES:
		if (*field->names) {
			g_autofree char *joined = g_strjoinv(", ", (char **)field->names);

			return cell->owned = text_printable(joined);
		}
		return "-";
	case FIELD_BOOL:
		return field->integer ? "yes" : "no";
	case FIELD_COUNT:
		*digits_put(cell->label.s, field->integer) = '\0';
		break;
	case FIELD_GUID:
		snprintf(cell->label.s, sizeof(cell->label.s), "0x%016" PRIx64, field->integer);
		break;
	case FIELD_NS:
		cell->label = units_ns((double)field->integer);
		break;
	case FIELD_TIME:
		cell->label = text_time(output, field->integer);
		break;
	default:
		if (!isfinite(field->real))
			return "-";
		cell->label = real_label(field);
	}
	return cell->label.s;
}

void text_cell(struct cell *cell, const struct output *output, const struct field *field)
{
	cell->owned = nullptr;
	cell->text = fill(cell, output, field);
}

/* Adds to a list that has commas between its items. */
void text_add_item(GString *list, const char *format, ...)
{
	va_list arguments;

	if (list->len)
		g_string_append(list, ", ");
	va_start(arguments, format);
	g_string_append_vprintf(list, format, arguments);
	va_end(arguments);
}
