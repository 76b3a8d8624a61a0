/* SPDX-License-Identifier: GPL-2.0-only */
/* A scratch folder for each test, which tests/fake_sysfs.sh fills. Run from the top of the tree. */
#ifndef IBSCOPE_TESTS_FAKE_SYSFS_H
#define IBSCOPE_TESTS_FAKE_SYSFS_H

#include <glib.h>

static char *scratch, *fake_sysfs;

/* $devices is the folder of the RDMA devices. */
static void fake_run(const char *script)
{
	g_autofree char *whole =
		g_strconcat(". tests/fake_sysfs.sh; cd \"$0\"; devices=sys/class/infiniband; ",
			    script, nullptr);
	int status = -1;

	g_spawn_sync(nullptr, (char *[]){ "bash", "-ec", whole, scratch, nullptr }, nullptr,
		     G_SPAWN_SEARCH_PATH, nullptr, nullptr, nullptr, nullptr, &status, nullptr);
	assert_int_equal(status, 0);
}

static void fake_make(const char *script)
{
	scratch = g_dir_make_tmp(nullptr, nullptr);
	assert_non_null(scratch);
	fake_sysfs = g_build_filename(scratch, "sys", nullptr);
	fake_run(script);
}

static void fake_remove(void)
{
	fake_run("rm -r \"$0\"");
	g_free(fake_sysfs);
	g_free(scratch);
}

#endif /* IBSCOPE_TESTS_FAKE_SYSFS_H */
