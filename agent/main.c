// SPDX-License-Identifier: GPL-2.0-only

#include <locale.h>

#include "cmd/commands.h"
#include "run/options.h"

static const struct {
	const char *name;
	int (*run)(char **arguments);
	const char *summary;
} commands[] = {
	{ "status", cmd_status, "Which ports are here, and what can be measured on each" },
	{ "sample", cmd_sample, "The port counters, as rates or raw" },
	{ "rtt", cmd_rtt, "How long IPoIB sends take, and why" },
	{ "ber", cmd_ber, "Whether a link is clean" },
	{ "congestion", cmd_congestion, "Whether a port is held back, when, and by what" },
	{ "probe", cmd_probe, "The RDMA round trip to a peer" },
	{ "top", cmd_top, "All of it, live" },
	{ "check", cmd_check, "One line and an exit status, for NHC, Slurm and Nagios" },
	{ "daemon", cmd_daemon, "Prometheus metrics and the flight recorder" },
	{ "record", cmd_record, "Keep a run in a file" },
	{ "report", cmd_report, "Turn a recording into a web page or a Perfetto trace" },
	{ "fabric", cmd_fabric, "The same questions for the whole subnet" },
};

static int list_commands(void)
{
	printf("Usage: ibscope [COMMAND] [OPTION...] [PORT...]\n\n"
	       "An oscilloscope for InfiniBand and RoCE.\n\n");
	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
		printf("  %-12s%s\n", commands[i].name, commands[i].summary);
	printf("\n`ibscope COMMAND --help` lists a command's options.\n");
	return STATUS_OK;
}

static int unknown(const char *name)
{
	g_autoptr(GString) names = g_string_new(nullptr);

	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
		g_string_append_printf(names, "%s%s", i ? ", " : "", commands[i].name);
	output_notice("there is no command '%s'; choose from %s", name, names->str);
	return STATUS_UNKNOWN;
}

int main(int argc, char **argv)
{
	const char *first = argc > 1 ? argv[1] : "";

	setlocale(LC_CTYPE, "C.UTF-8");
	if (g_strv_contains((const char *[]){ "help", "-h", "--help", nullptr }, first))
		return list_commands();
	if (g_strv_contains((const char *[]){ "version", "-V", "--version", nullptr }, first))
		return puts("ibscope " IBSCOPE_VERSION) < 0 ? STATUS_UNKNOWN : STATUS_OK;
	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
		if (!strcmp(first, commands[i].name))
			return commands[i].run(argv + 1);
	}
	/* An option or a port's name with no command before it is for `status`. */
	if (!*first || *first == '-' || strpbrk(first, "0123456789"))
		return cmd_status(argv);
	return unknown(first);
}
