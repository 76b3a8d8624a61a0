// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <net/if_arp.h>
#include <unistd.h>

#include "source/bond.h"
#include "source/sysfs.h"

/* All that the kernel writes of a list of slaves. */
#define SLAVES_SIZE 4096

static void add_slaves_or_name(GStrvBuilder *builder, const char *name)
{
	const int folder = sysfs_open_folder(AT_FDCWD, "/sys/class/net/%s", name);
	char text[SLAVES_SIZE];

	if (sysfs_read_number(folder, "type") == ARPHRD_INFINIBAND &&
	    sysfs_read(folder, "bonding/slaves", text, sizeof(text))) {
		g_auto(GStrv) slaves = g_strsplit(text, " ", 0);

		for (char **slave = slaves; *slave; slave++)
			g_strv_builder_add(builder, *slave);
	} else {
		g_strv_builder_add(builder, name);
	}
	close(folder);
}

void bond_replace_with_slaves(char ***names)
{
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	g_auto(GStrv) given = *names;

	for (char **name = given; name && *name; name++)
		add_slaves_or_name(builder, *name);
	*names = given ? g_strv_builder_end(builder) : NULL;
}
