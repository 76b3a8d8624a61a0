// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <net/if_arp.h>
#include <unistd.h>

#include "model/error.h"
#include "source/bond.h"
#include "source/sysfs.h"

/* All that the kernel writes of a list of slaves. */
#define SLAVES_SIZE 4096

bool bond_exists(const char *sysfs, const char *name)
{
	g_autofree char *path = g_strdup_printf("%s/class/net/%s/bonding/slaves", sysfs, name);

	return !access(path, F_OK);
}

static bool add_slaves_or_name(GStrvBuilder *builder, const char *sysfs, const char *name,
			       enum empty_bond empty, GError **error)
{
	const int folder = sysfs_open_folder(AT_FDCWD, "%s/class/net/%s", sysfs, name);
	const bool is_ipoib = sysfs_read_number(folder, "type") == ARPHRD_INFINIBAND;
	g_auto(GStrv) slaves = nullptr;
	char text[SLAVES_SIZE];

	sysfs_read(folder, "bonding/slaves", text, sizeof(text));
	close(folder);
	slaves = g_strsplit(text, " ", 0);
	if (!*slaves && empty == EMPTY_BOND_REFUSED && bond_exists(sysfs, name))
		return error_set(error, "%s is a bond with no slaves", name);
	if (*slaves && is_ipoib)
		g_strv_builder_addv(builder, (const char **)slaves);
	else
		g_strv_builder_add(builder, name);
	return true;
}

bool bond_replace_with_slaves(const char *sysfs, char ***names, enum empty_bond empty,
			      GError **error)
{
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

	if (!*names)
		return true;
	for (char **name = *names; *name; name++) {
		if (!add_slaves_or_name(builder, sysfs, *name, empty, error))
			return false;
	}
	g_strfreev(*names);
	*names = g_strv_builder_end(builder);
	return true;
}
