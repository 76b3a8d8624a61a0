// SPDX-License-Identifier: GPL-2.0-only

#include "format/diags.h"
#include "format/lines.h"
#include "model/fabric.h"

/* As in infiniband-diags: a name ends at a quote or a `#`, or is missing; the first one holds. */
static bool take_name(GHashTable *names, const char *line)
{
	g_autofree char *number = g_strndup(line, strcspn(line, " \t\"#"));
	const char *name = line + strlen(number);
	uint64_t guid;

	name += strspn(name, " \t");
	name += *name == '"';
	if (!lines_number(number, UINT64_MAX, &guid))
		return false;
	if (strcspn(name, "\"#") && !g_hash_table_contains(names, &guid))
		g_hash_table_insert(names, g_memdup2(&guid, sizeof(guid)),
				    g_strndup(name, strcspn(name, "\"#")));
	return true;
}

GHashTable *diags_names(GBytes *bytes, GError **error)
{
	g_autoptr(GHashTable) names =
		g_hash_table_new_full(guid_hash, g_int64_equal, g_free, g_free);
	struct lines lines;
	g_autofree char *text = lines_open(&lines, bytes, error);

	for (const char *line; text && (line = lines_next(&lines));) {
		if (*line != '#' && !take_name(names, line)) {
			lines_fail(&lines, error, "this is not 0xGUID \"NAME\": %.60s", line);
			return nullptr;
		}
	}
	return text ? g_steal_pointer(&names) : nullptr;
}

/* No line is ever quoted, as it may hold a key. */
bool diags_settings(GBytes *bytes, setting_taker *take, void *context, GError **error)
{
	struct lines lines;
	g_autofree char *text = lines_open(&lines, bytes, error);

	for (const char *line; text && (line = lines_next(&lines));) {
		g_autofree char *name = g_strndup(line, strcspn(line, "#"));
		char *value = strchr(name, '=');

		if (!*name)
			continue;
		if (!value)
			return lines_fail(&lines, error, "this is not NAME=VALUE");
		*value++ = 0;
		if (!take(context, g_strstrip(name), g_strstrip(value), error))
			return lines_blame(&lines, error);
	}
	return text;
}

/* NUMBER or NUMBER:PORT, and the spaces after it. NULL if it is neither. */
static const char *take_place(const char *text, uint64_t *number, uint64_t *port)
{
	const size_t length = strcspn(text, " \t");
	g_autofree char *word = g_strndup(text, length);
	char *colon = strchr(word, ':');

	*port = 0;
	if (colon)
		*colon = 0;
	if (!lines_number(word, UINT64_MAX, number) ||
	    (colon && !lines_number(colon + 1, UINT8_MAX, port)))
		return nullptr;
	return text + length + strspn(text + length, " \t");
}

bool diags_keys(GBytes *bytes, struct keyring *keys, enum keyring_table table, GError **error)
{
	struct lines lines;
	g_autofree char *text = lines_open(&lines, bytes, error);

	for (const char *line; text && (line = lines_next(&lines));) {
		uint64_t guid, port, value, far_port;
		const char *rest = take_place(line, &guid, &port);

		if (rest && take_place(rest, &value, &far_port))
			keyring_set(keys, table, guid, (unsigned int)port, value);
		else if (*line != '#')
			return lines_fail(&lines, error, "this is not a GUID and its value");
	}
	return text;
}
