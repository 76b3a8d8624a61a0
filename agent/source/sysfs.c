// SPDX-License-Identifier: GPL-2.0-only
/* What /sys/class/infiniband says about a port. A missing file leaves a zero. */

#include <arpa/inet.h>
#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <linux/magic.h>
#include <net/if.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "model/counter.h"
#include "source/quirks.h"
#include "source/sysfs.h"

/* Four bytes of flags and QPN, then the GID, each byte as "xx:". */
#define IPOIB_ADDRESS_LENGTH (20 * 3 - 1)
#define IPOIB_GUID_OFFSET (12 * 3)
#define IPOIB_CAN_CONNECT 0x80
#define ROCE_GIDS_SCANNED 32

int sysfs_open_folder(int parent, const char *format, ...)
{
	g_autofree char *path = nullptr;
	va_list arguments;

	va_start(arguments, format);
	path = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	return openat(parent, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

static int compare_names(const void *a, const void *b)
{
	return strverscmp(*(char *const *)a, *(char *const *)b);
}

/* The names in a folder, with mlx5_2 before mlx5_10; none if it is missing. */
GPtrArray *sysfs_list(int parent, const char *path)
{
	GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
	const int fd = sysfs_open_folder(parent, "%s", path);
	DIR *folder = fd < 0 ? nullptr : fdopendir(fd);
	const struct dirent *entry;

	if (!folder)
		return names;
	while ((entry = readdir(folder))) {
		if (entry->d_name[0] != '.')
			g_ptr_array_add(names, g_strdup(entry->d_name));
	}
	closedir(folder);
	g_ptr_array_sort(names, compare_names);
	return names;
}

bool sysfs_read(int parent, const char *path, char *text, size_t size)
{
	const int fd = openat(parent, path, O_RDONLY | O_CLOEXEC);
	const ssize_t length = fd < 0 ? -1 : read(fd, text, size - 1);

	if (fd >= 0)
		close(fd);
	text[MAX(length, 0)] = '\0';
	return *g_strstrip(text);
}

/* Whether it is the kernel's own, and no copy. */
bool sysfs_is_real(int folder)
{
	struct statfs system;

	return !fstatfs(folder, &system) && system.f_type == SYSFS_MAGIC;
}

uint32_t sysfs_read_number(int parent, const char *path)
{
	char text[32];

	sysfs_read(parent, path, text, sizeof(text));
	return (uint32_t)strtoul(text, nullptr, 0);
}

/* The last 64 bits of hex digits with colons among them. */
static uint64_t parse_guid(const char *text)
{
	uint64_t guid = 0;

	for (; *text; text++) {
		if (g_ascii_isxdigit(*text))
			guid = guid << 4 | (uint64_t)g_ascii_xdigit_value(*text);
	}
	return guid;
}

static uint64_t read_guid(int parent, const char *path)
{
	char text[32];

	sysfs_read(parent, path, text, sizeof(text));
	return parse_guid(text);
}

GArray *sysfs_port_numbers(const struct sysfs_device *device)
{
	g_autoptr(GPtrArray) names = sysfs_list(device->folder, "ports");
	GArray *numbers = g_array_new(false, false, sizeof(uint32_t));
	guint64 parsed;

	for (guint i = 0; i < names->len; i++) {
		if (g_ascii_string_to_unsigned(names->pdata[i], 10, 0, 9999, &parsed, nullptr))
			g_array_append_vals(numbers, &(uint32_t){ (uint32_t)parsed }, 1);
	}
	return numbers;
}

static void add_netdev(const struct sysfs_device *device, struct port *port, const char *name)
{
	struct netdev *netdev = &port->netdevs[port->netdev_count];
	char text[64];
	int folder;

	for (uint32_t i = 0; i < port->netdev_count; i++) {
		if (!strcmp(port->netdevs[i].name, name))
			return;
	}
	if (port->netdev_count == PORT_NETDEVS_MAX)
		return;
	port->netdev_count++;
	folder = sysfs_open_folder(device->root, "class/net/%s", name);
	g_strlcpy(netdev->name, name, sizeof(netdev->name));
	netdev->mtu = sysfs_read_number(folder, "mtu");
	netdev->is_up = sysfs_read_number(folder, "flags") & IFF_UP;
	if (sysfs_read(folder, "address", text, sizeof(text)) &&
	    strlen(text) == IPOIB_ADDRESS_LENGTH) {
		netdev->can_connect = strtoul(text, nullptr, 16) & IPOIB_CAN_CONNECT;
		sysfs_read(folder, "mode", text, sizeof(text));
		netdev->mode = strcmp(text, "connected") ? IPOIB_DATAGRAM : IPOIB_CONNECTED;
	}
	close(folder);
}

/* An IPoIB address ends in its port's GUID; a bond's copy of one is no match. */
void sysfs_find_ipoib(const struct sysfs_device *device, struct port *port)
{
	g_autoptr(GPtrArray) names = nullptr;
	char text[64];

	if (port->link_layer != LINK_INFINIBAND)
		return;
	names = sysfs_list(device->root, "class/net");
	for (guint i = 0; port->guid && i < names->len; i++) {
		g_autofree char *address =
			g_strconcat("class/net/", names->pdata[i], "/address", nullptr);
		g_autofree char *bond =
			g_strconcat("class/net/", names->pdata[i], "/bonding", nullptr);

		if (sysfs_read(device->root, address, text, sizeof(text)) &&
		    strlen(text) == IPOIB_ADDRESS_LENGTH &&
		    parse_guid(&text[(size_t)IPOIB_GUID_OFFSET]) == port->guid &&
		    faccessat(device->root, bond, F_OK, 0))
			add_netdev(device, port, names->pdata[i]);
	}
}

static void find_roce_netdevs(const struct sysfs_device *device, struct port *port, int folder)
{
	char path[32], name[sizeof(port->netdevs[0].name) + 1];

	for (unsigned int i = 0; i < ROCE_GIDS_SCANNED; i++) {
		snprintf(path, sizeof(path), "gid_attrs/ndevs/%u", i);
		if (sysfs_read(folder, path, name, sizeof(name)))
			add_netdev(device, port, name);
	}
}

/* Fills in the link layer, the GID and any RoCE interfaces of the numbered port. */
void sysfs_identify(const struct sysfs_device *device, struct port *port)
{
	const int folder = sysfs_open_folder(device->folder, "ports/%u", port->number);
	char text[64];
	uint64_t gid[2];

	sysfs_read(folder, "link_layer", text, sizeof(text));
	port->link_layer = !g_ascii_strcasecmp(text, "InfiniBand") ? LINK_INFINIBAND :
			   !g_ascii_strcasecmp(text, "Ethernet")   ? LINK_ETHERNET :
								     LINK_UNKNOWN;
	if (sysfs_read(folder, "gids/0", text, sizeof(text)) &&
	    inet_pton(AF_INET6, text, gid) > 0) {
		port->gid_prefix = be64toh(gid[0]);
		port->guid = be64toh(gid[1]);
	}
	if (port->link_layer != LINK_INFINIBAND)
		find_roce_netdevs(device, port, folder);
	close(folder);
}

/* A VF or sub-function whose PF is here, or a representor: another port counts its link. */
bool sysfs_is_secondary(const struct sysfs_device *device, const struct port *port)
{
	g_autoptr(GPtrArray) parents = sysfs_list(device->folder, "device/physfn/infiniband");
	g_autoptr(GPtrArray) hosts = sysfs_list(device->folder, "device/../infiniband");
	g_autofree char *label = nullptr;
	char text[32];

	if (parents->len || hosts->len)
		return true;
	if (port->link_layer != LINK_ETHERNET)
		return false;
	if (port->netdev_count) {
		label = g_strconcat("class/net/", port->netdevs[0].name, "/phys_port_name",
				    nullptr);
		return sysfs_read(device->root, label, text, sizeof(text)) &&
		       !fnmatch("*pf[0-9]*[vs]f[0-9]*", text, 0);
	}
	/* In switchdev mode mlx5 adds a port with no GIDs for each representor. */
	return port->number > 1 && !port->guid &&
	       !faccessat(device->folder, "device/driver/module/holders/mlx5_ib", F_OK, 0);
}

enum port_state sysfs_port_state(const struct sysfs_device *device, uint32_t number)
{
	g_autofree char *path = g_strdup_printf("ports/%u/state", number);
	const uint32_t state = sysfs_read_number(device->folder, path);

	return state <= PORT_DEFERRED ? state : PORT_UNKNOWN;
}

/* "400 Gb/sec (4X NDR)"; an empty cage may give "0 GB/sec", or nothing. */
static void read_rate(int folder, struct port *port)
{
	char text[64], *rest;

	sysfs_read(folder, "rate", text, sizeof(text));
	port->rate_gbps = g_ascii_strtod(text, &rest);
	rest = strchr(rest, '(');
	if (!(port->rate_gbps > 0 && port->rate_gbps < 1e6)) {
		port->rate_gbps = 0;
	} else if (rest) {
		port->rate.width = (unsigned int)strtoul(rest + 1, &rest, 10);
		rest = g_strstrip(g_strdelimit(rest + (*rest != '\0'), ")", ' '));
		/* Older kernels leave out the name of the first speed. */
		port->rate.speed = !*rest && port->rate_gbps == 2.5 * port->rate.width ?
					   SPEED_SDR :
					   link_speed_parse(rest);
	}
}

/* The kernel rounds an Ethernet speed to an InfiniBand one; older ones stop at 100 Gb/s. */
static void correct_rate(const struct sysfs_device *device, struct port *port)
{
	const int folder = port->netdev_count ? sysfs_open_folder(device->root, "class/net/%s",
								  port->netdevs[0].name) :
						-1;
	double gbps;

	if (folder < 0)
		return;
	gbps = (int32_t)sysfs_read_number(folder, "speed") / 1e3;
	if (gbps > 0 && faccessat(folder, "bonding", F_OK, 0) &&
	    (gbps != port->rate_gbps || port->rate.speed == SPEED_SDR)) {
		port->rate_gbps = gbps;
		port->rate = (struct link_rate){};
	}
	close(folder);
}

bool sysfs_is_readable(int folder, const char *subfolder, const char *name)
{
	g_autofree char *path = g_build_filename(subfolder, name, nullptr);
	struct stat status;

	return !fstatat(folder, path, &status, 0) && S_ISREG(status.st_mode) &&
	       status.st_mode & 0400;
}

static void list_counters(int folder, struct port *port)
{
	g_autoptr(GPtrArray) names = sysfs_list(folder, "hw_counters");

	for_each_counter(counter, COUNTERS_ALL) {
		if (sysfs_is_readable(folder, "counters", counter_table[counter].name))
			port->counters |= COUNTER_BIT(counter);
	}
	for (guint i = 0; i < names->len && port->hw_count < HW_COUNTERS_MAX; i++) {
		const char *name = names->pdata[i];

		if (strcmp(name, "lifespan") != 0 && strlen(name) < NAME_SIZE &&
		    sysfs_is_readable(folder, "hw_counters", name))
			g_strlcpy(port->hw_names[port->hw_count++], name, NAME_SIZE);
	}
}

static void describe_device(int folder, struct port *port)
{
	char link[PATH_MAX] = "";

	if (readlinkat(folder, "device/driver", link, sizeof(link) - 1) > 0)
		g_strlcpy(port->driver, basename(link), sizeof(port->driver));
	sysfs_read(folder, "node_desc", port->description, sizeof(port->description));
	sysfs_read(folder, "hca_type", port->model, sizeof(port->model));
	sysfs_read(folder, "fw_ver", port->firmware, sizeof(port->firmware));
	port->node_guid = read_guid(folder, "node_guid");
	port->system_guid = read_guid(folder, "sys_image_guid");
}

/* mlx5 keeps them in debugfs, which only root can read, under its PCI address. */
static void read_dcqcn(const struct sysfs_device *device, struct port *port)
{
	g_autoptr(GPtrArray) names = nullptr;
	char link[PATH_MAX] = "", text[32];
	guint64 value;
	int folder;

	if (readlinkat(device->folder, "device", link, sizeof(link) - 1) <= 0)
		return;
	folder = sysfs_open_folder(device->root, "kernel/debug/mlx5/%s/cc_params", basename(link));
	if (folder < 0)
		return;
	names = sysfs_list(folder, ".");
	for (guint i = 0; i < names->len && port->dcqcn_count < PORT_PARAMETERS_MAX; i++) {
		struct parameter *next = &port->dcqcn[port->dcqcn_count];

		if (!sysfs_read(folder, names->pdata[i], text, sizeof(text)) ||
		    !g_ascii_string_to_unsigned(text, 10, 0, UINT32_MAX, &value, nullptr))
			continue;
		g_strlcpy(next->name, names->pdata[i], sizeof(next->name));
		next->value = (uint32_t)value;
		port->dcqcn_count++;
	}
	close(folder);
}

/* Fills in all but the name and the source of the numbered port. */
void sysfs_describe(const struct sysfs_device *device, struct port *port)
{
	const int folder = sysfs_open_folder(device->folder, "ports/%u", port->number);
	char text[64];

	sysfs_identify(device, port);
	sysfs_find_ipoib(device, port);
	describe_device(device->folder, port);
	port->state = sysfs_port_state(device, port->number);
	if (sysfs_read(folder, "phys_state", text, sizeof(text)))
		g_strlcpy(port->physical_state, text + strspn(text, "0123456789: "),
			  sizeof(port->physical_state));
	read_rate(folder, port);
	port->has_lids = sysfs_read(folder, "lid", text, sizeof(text));
	port->lid = (uint32_t)strtoul(text, nullptr, 0);
	port->lmc = sysfs_read_number(folder, "lid_mask_count");
	port->sm_lid = sysfs_read_number(folder, "sm_lid");
	port->capabilities = sysfs_read_number(folder, "cap_mask");
	list_counters(folder, port);
	quirks_apply(device->folder, port);
	if (port->link_layer == LINK_ETHERNET) {
		correct_rate(device, port);
		read_dcqcn(device, port);
	}
	close(folder);
}
