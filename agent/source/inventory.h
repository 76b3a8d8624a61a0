/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_SOURCE_INVENTORY_H
#define IBSCOPE_SOURCE_INVENTORY_H

#include "source/reader.h"

struct device {
	char name[NAME_SIZE];
	/* Tells a renamed device from a new one. */
	ino_t inode;
	bool is_seen;
	/* The next scan takes it for gone, and finds it anew. */
	bool is_stale;
	/* It has described a port, or was said not to answer. */
	bool is_accounted_for;
	uint64_t found_ns;
	/* The numbers of the ports to measure. With none, it is never touched. */
	GArray *numbers;
	/* Those of the wanted names that are of its ports. */
	GPtrArray *claims;
	struct inventory *inventory;
	struct reader *reader;
};

struct inventory_hooks {
	/* A reader's record; see reader_new(). */
	void (*take)(void *context, struct device *device, const struct record *record);
	void (*renamed)(void *context, struct device *device);
	void (*removed)(void *context, struct device *device);
	/* Its reader had died, and has been asked to describe its ports anew. */
	void (*revived)(void *context, struct device *device);
	void *context;
};

/* The RDMA devices of this host, and a reader for each that the user wants. */
struct inventory {
	const char *path;
	bool is_this_kernel;
	const char *const *wanted;
	const char *const *excluded;
	bool may_lack_ports;
	struct inventory_hooks hooks;

	/* Of a name that no port had at first; or NULL. */
	GError *absence;
	int root;
	GPtrArray *devices;
};

bool inventory_open(struct inventory *inventory, GError **error);
void inventory_close(struct inventory *inventory);
bool inventory_rescan(struct inventory *inventory, GError **error);
uint32_t inventory_port_count(const struct inventory *inventory);

#endif /* IBSCOPE_SOURCE_INVENTORY_H */
