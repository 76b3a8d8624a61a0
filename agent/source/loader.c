// SPDX-License-Identifier: GPL-2.0-only
/* Loads the installed ibscope.ko, or says why it cannot be. */

#include <linux/capability.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "ibscope.h"
#include "model/error.h"
#include "source/loader.h"

#define DKMS_NAME IBSCOPE_FAMILY_NAME "/" IBSCOPE_VERSION
#define REBUILD "`dkms remove " DKMS_NAME " -k $(uname -r); dkms install " DKMS_NAME "`"
#define UNSIGNED                                                                        \
	"is not signed with a key that this kernel trusts (Secure Boot); enrol DKMS's " \
	"with `mokutil --import /var/lib/dkms/mok.pub` and reboot, or sign it with your site's"

/* modprobe gives the kernel's errno only as text. */
static const struct {
	const char *complaint, *diagnosis;
} failures[] = {
	{ "Error running install command",
	  "is blocked by an `install` line in modprobe.d; `modprobe -c` shows it" },
	{ "not found in directory",
	  "is not built for this kernel; install ibscope-dkms and the kernel's headers, "
	  "or run `dkms install " DKMS_NAME "`" },
	{ "Key was rejected by service", UNSIGNED },
	{ "Required key not available", UNSIGNED },
	{ "Operation not permitted",
	  "may not be loaded: under lockdown (Secure Boot) it must be signed, and neither a "
	  "container nor a kernel with modules_disabled loads any" },
	{ "Exec format error", "was built for another kernel; rebuild it with " REBUILD },
	{ "Invalid argument",
	  "was built against other symbol versions, as after a change of MLNX_OFED or DOCA; "
	  "rebuild it with " REBUILD },
	{ "Unknown symbol",
	  "needs symbols that the loaded RDMA modules lack, as after a change of MLNX_OFED or "
	  "DOCA; rebuild it with " REBUILD },
};

/* @complaint is what modprobe printed. Returns false. */
bool loader_explain(const char *complaint, GError **error)
{
	for (size_t i = 0; i < G_N_ELEMENTS(failures); i++) {
		if (strstr(complaint, failures[i].complaint))
			return error_set(error, "the ibscope module %s", failures[i].diagnosis);
	}
	return error_set(error, "the ibscope module could not be loaded (%.*s); dmesg may say why",
			 (int)strcspn(complaint, "\n"), complaint);
}

bool loader_load(GError **error)
{
	const char *const command[] = { "/sbin/modprobe", IBSCOPE_FAMILY_NAME, nullptr };
	g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LC_ALL", "C", true);
	g_autofree char *complaint = nullptr;
	int status;

	if (!access("/sys/module/" IBSCOPE_FAMILY_NAME, F_OK))
		return true;
	if (geteuid())
		return error_set(error,
				 "the ibscope module is not loaded, and only root can load it");
	/* The daemon's unit also hides the modules, so modprobe would call this one not built. */
	if (!prctl(PR_CAPBSET_READ, CAP_SYS_MODULE))
		return error_set(
			error,
			"the ibscope module is not loaded, and a service or container may not "
			"load it; `ibscope status` on the host does, or says why it cannot");
	if (!g_spawn_sync(nullptr, (char **)command, environment, G_SPAWN_STDOUT_TO_DEV_NULL,
			  nullptr, nullptr, nullptr, &complaint, &status, nullptr))
		return error_set(error,
				 "the ibscope module is not loaded, and there is no modprobe");
	return !status || loader_explain(complaint, error);
}
