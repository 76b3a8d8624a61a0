// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "model/error.h"
#include "model/names.h"
#include "source/bond.h"
#include "source/inventory.h"
#include "source/nldev.h"

#define CLASS "class/infiniband"

/* Enough of each port of a device to know it by any of its names. */
static GPtrArray *identify_ports(const struct inventory *inventory,
				 const struct sysfs_device *sysfs, const char *name)
{
	g_autoptr(GArray) numbers = sysfs_port_numbers(sysfs);
	GPtrArray *ports = g_ptr_array_new_with_free_func(g_free);

	for (guint i = 0; i < numbers->len; i++) {
		struct port *port = g_new(struct port, 1);

		memset(port, 0, offsetof(struct port, hw_names));
		port_set_name(port, name, g_array_index(numbers, uint32_t, i));
		sysfs_identify(sysfs, port);
		if (inventory->wanted || inventory->excluded)
			sysfs_find_ipoib(sysfs, port);
		g_ptr_array_add(ports, port);
	}
	return ports;
}

static struct sysfs_device open_device(const struct inventory *inventory, const char *name)
{
	return (struct sysfs_device){ inventory->root,
				      sysfs_open_folder(inventory->root, CLASS "/%s", name) };
}

static void forward(void *context, const struct record *record)
{
	struct device *device = context;
	const struct inventory_hooks *hooks = &device->inventory->hooks;

	hooks->take(hooks->context, device, record);
}

static void claim_names(struct device *device, const struct port *port)
{
	for (const char *const *name = device->inventory->wanted; name && *name; name++) {
		if (port_matches(port, *name))
			g_ptr_array_add(device->claims, (void *)*name);
	}
}

static bool is_claimed(const struct inventory *inventory, const char *name)
{
	for (guint i = 0; i < inventory->devices->len; i++) {
		const struct device *device = inventory->devices->pdata[i];

		if (g_ptr_array_find(device->claims, name, nullptr))
			return true;
	}
	return false;
}

static bool lacks_a_name(const struct inventory *inventory)
{
	for (const char *const *name = inventory->wanted; name && *name; name++) {
		if (!is_claimed(inventory, *name))
			return true;
	}
	return false;
}

static void describe_ports(const struct device *device)
{
	for (guint i = 0; i < device->numbers->len; i++)
		reader_describe(device->reader, g_array_index(device->numbers, uint32_t, i));
}

/* If it fails, the next scan tries again. */
static void revive(struct inventory *inventory, struct device *device)
{
	const struct sysfs_device sysfs = open_device(inventory, device->name);

	if (reader_start(device->reader, &sysfs, device->name, nullptr)) {
		describe_ports(device);
		inventory->hooks.revived(inventory->hooks.context, device);
	}
	close(sysfs.folder);
}

static bool device_add(struct inventory *inventory, const char *name, ino_t inode,
		       bool is_sub_device, GError **error)
{
	const struct sysfs_device sysfs = open_device(inventory, name);
	g_autoptr(GPtrArray) ports = identify_ports(inventory, &sysfs, name);
	struct device *device = g_new0(struct device, 1);
	bool ok = true;

	g_strlcpy(device->name, name, sizeof(device->name));
	device->inode = inode;
	device->is_seen = true;
	device->found_ns = clock_now_ns();
	device->inventory = inventory;
	device->numbers = g_array_new(false, false, sizeof(uint32_t));
	device->claims = g_ptr_array_new();
	for (guint i = 0; i < ports->len; i++) {
		const struct port *port = ports->pdata[i];

		claim_names(device, port);
		if (!names_include(inventory->excluded, port) &&
		    (inventory->wanted ? names_include(inventory->wanted, port) :
					 !is_sub_device && !sysfs_is_secondary(&sysfs, port)))
			g_array_append_val(device->numbers, port->number);
	}
	if (inventory_port_count(inventory) + device->numbers->len > PORTS_MAX) {
		ok = error_set(error, "there are more than %d ports; name those to measure",
			       PORTS_MAX);
		g_array_set_size(device->numbers, 0);
	} else if (device->numbers->len) {
		device->reader = reader_new(&(struct sink){ forward, device });
		ok = reader_start(device->reader, &sysfs, name, error);
	}
	describe_ports(device);
	close(sysfs.folder);

	/* A device that is still registering has no ports yet: look again later. */
	device->is_stale = !ports->len;
	g_ptr_array_add(inventory->devices, device);
	return ok;
}

static void device_free(void *data)
{
	struct device *device = data;

	g_clear_pointer(&device->reader, reader_free);
	g_array_unref(device->numbers);
	g_ptr_array_unref(device->claims);
	g_free(device);
}

static struct device *device_by_inode(const struct inventory *inventory, ino_t inode)
{
	for (guint i = 0; i < inventory->devices->len; i++) {
		struct device *device = inventory->devices->pdata[i];

		if (device->inode == inode && !device->is_stale)
			return device;
	}
	return nullptr;
}

/* Adds those of @names that have an inode. */
static void add_devices(struct inventory *inventory, const GPtrArray *names, const ino_t *inodes,
			GError **error)
{
	g_autoptr(GPtrArray) smi = nullptr;
	bool ok = true;

	for (guint i = 0; ok && i < names->len; i++) {
		if (!inodes[i])
			continue;
		if (!smi && inventory->is_this_kernel && !inventory->wanted)
			smi = nldev_list_smi();
		ok = device_add(inventory, names->pdata[i], inodes[i],
				smi && g_ptr_array_find_with_equal_func(smi, names->pdata[i],
									g_str_equal, nullptr),
				error);
	}
}

bool inventory_rescan(struct inventory *inventory, GError **error)
{
	g_autoptr(GPtrArray) names = sysfs_list(inventory->root, CLASS);
	ino_t *newcomers = g_new0(ino_t, names->len);
	const struct inventory_hooks *hooks = &inventory->hooks;
	struct device *device;

	for (guint i = 0; i < names->len; i++) {
		g_autofree char *path = g_strconcat(CLASS "/", names->pdata[i], nullptr);
		struct stat status;

		if (fstatat(inventory->root, path, &status, 0) || !S_ISDIR(status.st_mode))
			continue;
		device = device_by_inode(inventory, status.st_ino);
		if (!device) {
			newcomers[i] = status.st_ino;
			continue;
		}
		device->is_seen = true;
		if (strncmp(device->name, names->pdata[i], sizeof(device->name) - 1) != 0) {
			g_strlcpy(device->name, names->pdata[i], sizeof(device->name));
			hooks->renamed(hooks->context, device);
		}
	}
	for (guint i = inventory->devices->len; i--;) {
		device = inventory->devices->pdata[i];
		if (!device->is_seen) {
			hooks->removed(hooks->context, device);
			g_ptr_array_remove_index(inventory->devices, i);
		} else if (device->reader && !reader_is_running(device->reader)) {
			revive(inventory, device);
		}
	}
	add_devices(inventory, names, newcomers, error);
	for (guint i = 0; i < inventory->devices->len; i++) {
		device = inventory->devices->pdata[i];
		device->is_seen = false;
		/* An interface comes after its device, which may then be the missing one. */
		device->is_stale |= !device->numbers->len && lacks_a_name(inventory);
	}
	g_free(newcomers);
	return !error || !*error;
}

static bool check_names(const struct inventory *inventory, const GPtrArray *devices, GError **error)
{
	g_autoptr(GPtrArray) ports = g_ptr_array_new_with_free_func(g_free);

	for (guint i = 0; i < devices->len; i++) {
		const struct sysfs_device sysfs = open_device(inventory, devices->pdata[i]);

		g_ptr_array_extend_and_steal(ports,
					     identify_ports(inventory, &sysfs, devices->pdata[i]));
		close(sysfs.folder);
	}
	if (!ports->len)
		return error_set(error, "nothing in %s/" CLASS " has a port", inventory->path);
	if (!names_check_ports(inventory->wanted, ports, error))
		return false;
	for (const char *const *name = inventory->excluded; name && *name; name++) {
		/* A bond may have lost the slaves that it stood for. */
		if (!bond_exists(inventory->path, *name) &&
		    !names_check_ports((const char *[]){ *name, nullptr }, ports, error))
			return false;
	}
	return true;
}

/* The members above the gap in the structure are the caller's to set first. */
bool inventory_open(struct inventory *inventory, GError **error)
{
	g_autoptr(GPtrArray) names = nullptr;

	inventory->devices = g_ptr_array_new_with_free_func(device_free);
	inventory->root = sysfs_open_folder(AT_FDCWD, "%s", inventory->path);
	if (inventory->root < 0)
		return error_set(error, "cannot open %s: %s", inventory->path, g_strerror(errno));
	names = sysfs_list(inventory->root, CLASS);
	if (names->len && (inventory->wanted || inventory->excluded) &&
	    !check_names(inventory, names,
			 inventory->may_lack_ports ? &inventory->absence : error) &&
	    !inventory->may_lack_ports)
		return false;
	return inventory_rescan(inventory, error);
}

void inventory_close(struct inventory *inventory)
{
	if (!inventory->devices)
		return;
	g_clear_error(&inventory->absence);
	g_clear_pointer(&inventory->devices, g_ptr_array_unref);
	if (inventory->root >= 0)
		close(inventory->root);
}

uint32_t inventory_port_count(const struct inventory *inventory)
{
	uint32_t count = 0;

	for (guint i = 0; i < inventory->devices->len; i++)
		count += ((const struct device *)inventory->devices->pdata[i])->numbers->len;
	return count;
}
