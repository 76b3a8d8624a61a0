// SPDX-License-Identifier: GPL-2.0-only

#include "format/lines.h"
#include "model/error.h"
#include "run/config.h"

#define GROUP "daemon"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static bool is_among(const char *word, const char *const *words)
{
	g_autofree char *lower = g_ascii_strdown(word, -1);

	return g_strv_contains(words, lower);
}

static bool add_switch(const char *name, const char *value, GPtrArray *arguments, GError **error)
{
	if (is_among(value, (const char *[]){ "yes", "on", "true", "1", nullptr }))
		g_ptr_array_add(arguments, g_strconcat("--", name, nullptr));
	else if (!is_among(value, (const char *[]){ "no", "off", "false", "0", nullptr }))
		return error_set(error, "%s takes yes or no, not '%s'", name, value);
	return true;
}

static bool add_setting(const char *name, char *value, GPtrArray *arguments, GPtrArray *operands,
			GError **error)
{
	const bool is_list = is_among(
		name, (const char *[]){ "ports", "exclude", "counters", "threshold", nullptr });
	g_auto(GStrv) words = g_strsplit_set(value, is_list ? " \t" : "", 0);

	if (!strcmp(name, "sends"))
		return add_switch(name, value, arguments, error);
	if (!strcmp(name, "config") || !strcmp(name, "help"))
		return error_set(error, "%s is no setting", name);
	for (char **word = words; *word; word++) {
		if (**word && !strcmp(name, "ports"))
			g_ptr_array_add(operands, g_strdup(*word));
		else if (**word)
			g_ptr_array_add(arguments, g_strconcat("--", name, "=", *word, nullptr));
	}
	return true;
}

/* Without its comment, and the quotes that a shell would want. */
static char *bare(char *value)
{
	char *comment = strstr(g_strdelimit(value, "\t", ' '), " #");

	if (comment)
		*comment = '\0';
	g_strstrip(value);
	if (strlen(value) < 2 || !strchr("\"'", *value) || value[strlen(value) - 1] != *value)
		return value;
	value[strlen(value) - 1] = '\0';
	return value + 1;
}

static bool add_group(GKeyFile *file, const char *group, GPtrArray *arguments, GPtrArray *operands,
		      GError **error)
{
	g_auto(GStrv) keys = g_key_file_get_keys(file, group, nullptr, nullptr);

	for (char **key = keys; *key; key++) {
		g_autofree char *name = g_strdelimit(g_ascii_strdown(*key, -1), "_", '-');
		g_autofree char *value = g_key_file_get_value(file, group, *key, nullptr);

		if (!add_setting(name, bare(value), arguments, operands, error))
			return false;
	}
	return true;
}

gboolean config_read(const char *path, GPtrArray *arguments, GPtrArray *operands, GError **error)
{
	g_autoptr(GBytes) bytes = lines_load(path, error);
	g_autoptr(GString) text = g_string_new("[" GROUP "]\n");
	g_autoptr(GKeyFile) file = g_key_file_new();
	g_auto(GStrv) groups = nullptr;

	if (!bytes)
		return false;
	g_string_append_len(text, g_bytes_get_data(bytes, nullptr),
			    (gssize)g_bytes_get_size(bytes));
	if (strlen(text->str) != text->len)
		return error_set(error, "it is not text; save it as UTF-8");
	g_string_replace(text, BYTE_ORDER_MARK, "", 1);
	if (!g_key_file_load_from_data(file, text->str, text->len, G_KEY_FILE_NONE, error))
		return false;
	/* Headings in brackets mean nothing. */
	groups = g_key_file_get_groups(file, nullptr);
	for (char **group = groups; *group; group++) {
		if (!add_group(file, *group, arguments, operands, error))
			return false;
	}
	return true;
}
