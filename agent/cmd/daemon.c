// SPDX-License-Identifier: GPL-2.0-only

#include "cmd/commands.h"
#include "run/daemon.h"
#include "run/run.h"

int cmd_daemon(char **arguments)
{
	g_autofree struct daemon *daemon = g_new0(struct daemon, 1);
	g_autoptr(GError) error = nullptr;
	const bool ok =
		settings_parse(&daemon->settings, arguments, &error) && daemon_run(daemon, &error);

	settings_clear(&daemon->settings);
	return ok ? STATUS_OK : run_fail(error);
}
