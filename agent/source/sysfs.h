/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_SOURCE_SYSFS_H
#define IBSCOPE_SOURCE_SYSFS_H

#include <glib.h>

#include "model/port.h"

/* An RDMA device's folder. It stays valid through a rename. */
struct sysfs_device {
	/* Stands for /sys. */
	int root;
	int folder;
};

[[gnu::format(printf, 2, 3)]]
int sysfs_open_folder(int parent, const char *format, ...);
GPtrArray *sysfs_list(int parent, const char *path);
bool sysfs_read(int parent, const char *path, char *text, size_t size);
uint32_t sysfs_read_number(int parent, const char *path);
bool sysfs_is_real(int folder);
bool sysfs_is_readable(int folder, const char *subfolder, const char *name);

/* These read only what the kernel has cached, and so cannot hang. */
GArray *sysfs_port_numbers(const struct sysfs_device *device);
void sysfs_identify(const struct sysfs_device *device, struct port *port);
/* Reads the address of every interface of the host. */
void sysfs_find_ipoib(const struct sysfs_device *device, struct port *port);
bool sysfs_is_secondary(const struct sysfs_device *device, const struct port *port);

/* These ask the firmware. */
enum port_state sysfs_port_state(const struct sysfs_device *device, uint32_t number);
void sysfs_describe(const struct sysfs_device *device, struct port *port);

#endif /* IBSCOPE_SOURCE_SYSFS_H */
