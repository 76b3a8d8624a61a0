// SPDX-License-Identifier: GPL-2.0-only

#include "model/fabric.h"
#include "model/keyring.h"

struct entry {
	uint64_t guid;
	enum keyring_table table;
	unsigned int port;
	uint64_t value;
};

static guint entry_hash(const void *data)
{
	const struct entry *entry = data;

	return guid_hash(&entry->guid) + entry->port;
}

static gboolean entry_equal(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return a->guid == b->guid && a->table == b->table && a->port == b->port;
}

void keyring_clear(struct keyring *keys)
{
	g_clear_pointer(&keys->entries, g_hash_table_unref);
}

void keyring_set(struct keyring *keys, enum keyring_table table, uint64_t guid, unsigned int port,
		 uint64_t value)
{
	const struct entry entry = { guid, table, port, value };

	if (!keys->entries)
		keys->entries = g_hash_table_new_full(entry_hash, entry_equal, g_free, nullptr);
	g_hash_table_add(keys->entries, g_memdup2(&entry, sizeof(entry)));
}

uint64_t keyring_get(const struct keyring *keys, enum keyring_table table, uint64_t guid,
		     unsigned int port)
{
	const struct entry wanted = { guid, table, port }, *entry;

	if (!keys)
		return 0;
	entry = keys->entries ? g_hash_table_lookup(keys->entries, &wanted) : nullptr;
	return entry ? entry->value : keys->defaults[table];
}
