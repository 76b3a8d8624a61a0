// SPDX-License-Identifier: GPL-2.0-only
/* The options and files that ibscope shares with infiniband-diags. */

#include <errno.h>

#include "format/diags.h"
#include "format/lines.h"
#include "model/error.h"
#include "model/units.h"
#include "run/access.h"
#include "run/options.h"

#define CONFIG_PATH "/etc/infiniband-diags/ibdiag.conf"
#define NAMES_PATH "/etc/rdma/ib-node-name-map"
#define RETRIES_MAX 20
#define SERVICE_LEVEL_MAX 15

static gboolean refuse_device(const char *option, const char *text, void *data, GError **error)
{
	return error_set(error, "to choose the local port, write `-C %s`; for a window, -d", text);
}

void access_add_entries(struct access *access, GArray *entries)
{
	const GOptionArg text = G_OPTION_ARG_FILENAME;
	const GOptionEntry own[] = {
		{ "node-name-map", 0, 0, text, &access->names, "Names for GUIDs", "FILE" },
		{ "Ca", 'C', 0, text, &access->device, "The local device, or port, to ask through",
		  "DEVICE" },
		{ "Port", 'P', 0, text, &access->port, "Its port", "N" },
		{ "m_key", 'y', 0, text, &access->m_key, "The M_Key; with a word, prompt for it",
		  "KEY" },
		{ "vs_key", 0, 0, text, &access->vendor_key, "The key for registers, likewise",
		  "KEY" },
		{ "keys", 0, 0, text, &access->key_folder,
		  "Each port's own keys, from the subnet manager's cache", "FOLDER" },
		{ "config", 'z', 0, text, &access->config, "Read after " CONFIG_PATH, "FILE" },
		{ "timeout", 0, 0, text, &access->timeout,
		  "For each try; a bare number is ms (500)", "TIME" },
		{ "retries", 0, 0, text, &access->retries, "Further tries (2)", "N" },
		{ "smp-window", 0, 0, text, &access->smp_window,
		  "Subnet management packets in flight (16)", "N" },
		{ "gmp-window", 0, 0, text, &access->gmp_window, "Other MADs in flight (128)",
		  "N" },
		{ "sl", 0, 0, text, &access->service_level, "Their service level (0)", "N" },
		{ "pkey-idx", 'Y', 0, text, &access->pkey_index, "Their P_Key's index (0)", "N" },
		{ "no-registers", 0, 0, G_OPTION_ARG_NONE, &access->skips_registers,
		  "Read no vendor's registers", nullptr },
		/* An unknown option is quoted in full, so the likely slips are known. */
		{ "mkey", 0, G_OPTION_FLAG_HIDDEN, text, &access->m_key },
		{ "m-key", 0, G_OPTION_FLAG_HIDDEN, text, &access->m_key },
		{ "vs-key", 0, G_OPTION_FLAG_HIDDEN, text, &access->vendor_key },
		{ "device", 'i', G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_CALLBACK, refuse_device },
	};

	g_array_append_vals(entries, own, G_N_ELEMENTS(own));
}

void access_clear(struct access *access)
{
	char *const texts[] = { access->device,	    access->port,	   access->config,
				access->names,	    access->m_key,	   access->vendor_key,
				access->timeout,    access->retries,	   access->smp_window,
				access->gmp_window, access->service_level, access->pkey_index,
				access->key_folder };

	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
		g_free(texts[i]);
	keyring_clear(&access->keys);
}

/* A file that the user did not name need not be there. */
static GBytes *load(const char *path, const char *default_path, GError **error)
{
	if (!path && access(default_path, R_OK))
		return g_bytes_new_static("", 0);
	return lines_load(path ?: default_path, error);
}

static bool take_setting(void *settings, const char *name, const char *value, GError **error)
{
	g_hash_table_insert(settings, g_ascii_strdown(name, -1), g_strdup(value));
	return true;
}

static bool read_config(GHashTable *config, const char *path, GError **error)
{
	g_autoptr(GBytes) bytes = load(path, CONFIG_PATH, error);

	if (bytes && diags_settings(bytes, take_setting, config, error))
		return true;
	g_prefix_error(error, "%s: ", path ?: CONFIG_PATH);
	return false;
}

static void unless_typed(char **text, GHashTable *config, const char *name)
{
	*text = *text ?: g_strdup(g_hash_table_lookup(config, name));
}

/* As in C, like infiniband-diags. */
static bool parse_key(const char *text, uint64_t *key)
{
	char *end;

	errno = 0;
	*key = g_ascii_strtoull(text, &end, 0);
	return g_ascii_isdigit(*text) && !*end && !errno;
}

/* A word, such as the `x` that infiniband-diags suggests, asks for a prompt. */
static bool take_key(const char *option, const char *text, uint64_t *key, GError **error)
{
	g_autofree char *prompt = g_strconcat(option, ": ", nullptr);

	if (text && !g_ascii_isdigit(*text))
		text = getpass(prompt) ?: "";
	return !text || parse_key(text, key) ||
	       error_set(error, "%s takes a number of 64 bits, or `ask`", option);
}

static bool read_key_folder(struct keyring *keys, const char *folder, GError **error)
{
	static const struct {
		const char *name;
		enum keyring_table table;
	} files[] = {
		{ "guid2mkey", KEYRING_M_KEYS },
		{ "guid2vskey", KEYRING_VENDOR_KEYS },
		{ "guid2vs_key", KEYRING_VENDOR_KEYS },
		{ "neighbors", KEYRING_NEIGHBOURS },
	};
	bool has_keys = false;

	for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
		g_autofree char *path = g_build_filename(folder, files[i].name, nullptr);
		g_autoptr(GBytes) bytes = nullptr;

		if (access(path, F_OK) && errno == ENOENT)
			continue;
		bytes = lines_load(path, error);
		if (!bytes || !diags_keys(bytes, keys, files[i].table, error)) {
			g_prefix_error(error, "%s: ", path);
			return false;
		}
		has_keys |= files[i].table != KEYRING_NEIGHBOURS;
	}
	return has_keys || error_set(error, "%s has no guid2mkey or guid2vskey", folder);
}

static bool take_keys(struct access *access, const char *configured, GError **error)
{
	uint64_t *defaults = access->keys.defaults;

	if (configured && !access->m_key && !parse_key(configured, &defaults[KEYRING_M_KEYS]))
		return error_set(error, "the m_key in %s is not a number of 64 bits",
				 access->config ?: CONFIG_PATH);
	return take_key("--m_key", access->m_key, &defaults[KEYRING_M_KEYS], error) &&
	       take_key("--vs_key", access->vendor_key, &defaults[KEYRING_VENDOR_KEYS], error) &&
	       (!access->key_folder || read_key_folder(&access->keys, access->key_folder, error));
}

static bool take_number(const char *option, const char *text, unsigned int min, unsigned int max,
			unsigned int *value, GError **error)
{
	uint64_t number = *value;

	if (text && !options_number(option, text, min, max, &number, error))
		return false;
	*value = (unsigned int)number;
	return true;
}

static bool take_timeout(const char *text, uint64_t *ns, GError **error)
{
	g_autofree char *time =
		text ? g_strconcat(text, text[strspn(text, G_CSET_DIGITS)] ? "" : "ms", nullptr) :
		       nullptr;

	return !time || options_time("--timeout", time, NS_PER_MS, NS_PER_MIN, ns, error);
}

bool access_settings(struct access *access, struct mad_settings *settings, GError **error)
{
	g_autoptr(GHashTable) config =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);

	if (!read_config(config, nullptr, error) ||
	    (access->config && !read_config(config, access->config, error)))
		return false;
	unless_typed(&access->device, config, "ca");
	unless_typed(&access->port, config, "port");
	unless_typed(&access->timeout, config, "timeout");
	*settings = mad_defaults;
	settings->keys = &access->keys;
	settings->skips_fdr10 =
		g_ascii_strcasecmp(g_hash_table_lookup(config, "mlx_epi") ?: "true", "true");
	return take_keys(access, g_hash_table_lookup(config, "m_key"), error) &&
	       take_number("-Y", access->pkey_index, 0, UINT16_MAX, &settings->pkey_index, error) &&
	       take_timeout(access->timeout, &settings->timeout_ns, error) &&
	       take_number("--retries", access->retries, 0, RETRIES_MAX, &settings->retries,
			   error) &&
	       take_number("--smp-window", access->smp_window, 1, MAD_WINDOW_MAX,
			   &settings->smp_window, error) &&
	       take_number("--gmp-window", access->gmp_window, 1, MAD_WINDOW_MAX,
			   &settings->gmp_window, error) &&
	       take_number("--sl", access->service_level, 0, SERVICE_LEVEL_MAX,
			   &settings->service_level, error);
}

bool access_open(const struct access *access, struct gateway *gateway, GError **error)
{
	const char *slash = access->device ? strpbrk(access->device, "/:") : nullptr;
	g_autofree char *device =
		slash ? g_strndup(access->device, (size_t)(slash - access->device)) :
			g_strdup(access->device);
	unsigned int number = 0;

	if (!take_number("-P", slash ? slash + 1 : access->port, 0, NODE_PORTS_MAX, &number,
			 error) ||
	    !gateway_open(gateway, device, number, error))
		return false;
	if (gateway->has_rivals)
		output_notice("asking through %s; -C and -P choose another port", gateway->name);
	return true;
}

GHashTable *access_names(const struct access *access, GError **error)
{
	g_autoptr(GBytes) bytes = load(access->names, NAMES_PATH, error);
	GHashTable *names = bytes ? diags_names(bytes, error) : nullptr;

	if (!names)
		g_prefix_error(error, "%s: ", access->names ?: NAMES_PATH);
	return names;
}
