// SPDX-License-Identifier: GPL-2.0-only
/* Fills in a self-contained HTML page. */

#include "output/page.h"
#include "output/text.h"

char *page_escape(const char *text)
{
	g_autofree char *printable = text_printable(text);

	return g_markup_escape_text(printable, -1);
}

/* Only a '<' can end a script element early, and JSON has those only in strings. */
static void put_json(FILE *file, const char *json)
{
	for (; *json; json++) {
		if (*json == '<')
			fputs("\\u003c", file);
		else
			putc_unlocked(*json, file);
	}
}

static void put_slot(FILE *file, const struct page_slot *slot)
{
	g_autofree char *escaped = slot->type == SLOT_TEXT ? page_escape(slot->value) : nullptr;

	if (slot->type == SLOT_JSON)
		put_json(file, slot->value);
	else
		fputs(escaped ? escaped : slot->value, file);
}

void page_write(FILE *file, const char *template, const struct page_slot *slots)
{
	const char *open, *close;

	while ((open = strstr(template, "{{")) && (close = strstr(open, "}}"))) {
		g_autofree char *name = g_strndup(open + 2, (size_t)(close - open - 2));
		const struct page_slot *slot = slots;

		while (slot->name && strcmp(slot->name, name) != 0)
			slot++;
		g_assert(slot->name);
		fwrite(template, 1, (size_t)(open - template), file);
		put_slot(file, slot);
		template = close + 2;
	}
	fputs(template, file);
}
