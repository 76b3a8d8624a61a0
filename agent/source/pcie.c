// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <unistd.h>

#include "source/pcie.h"
#include "source/sysfs.h"

/* Above this, the register was not read or is not filled in. */
#define WIDTH_MAX 32

/* The speed reads "16.0 GT/s PCIe", or on a virtual function, "Unknown". */
static struct pcie_link read_link(int folder, const char *speed_file, const char *width_file)
{
	char text[32];
	double speed;
	unsigned long width;

	sysfs_read(folder, speed_file, text, sizeof(text));
	speed = g_ascii_strtod(text, nullptr);
	if (!(speed > 0 && speed < 1e3))
		return (struct pcie_link){};
	sysfs_read(folder, width_file, text, sizeof(text));
	width = strtoul(text, nullptr, 10);
	if (!width || width > WIDTH_MAX)
		return (struct pcie_link){};
	return (struct pcie_link){ (uint32_t)(speed * 1000), (uint32_t)width };
}

struct pcie pcie_read(const char *sysfs, const char *device)
{
	const int folder =
		sysfs_open_folder(AT_FDCWD, "%s/class/infiniband/%s/device", sysfs, device);
	struct pcie pcie = {};

	if (folder < 0)
		return pcie;
	pcie.now = read_link(folder, "current_link_speed", "current_link_width");
	if (pcie.now.speed)
		pcie.card = read_link(folder, "max_link_speed", "max_link_width");
	if (pcie_data_rate(pcie.now) < pcie_data_rate(pcie.card))
		pcie.slot = read_link(folder, "../max_link_speed", "../max_link_width");
	close(folder);
	return pcie;
}
