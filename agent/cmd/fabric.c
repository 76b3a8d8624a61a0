// SPDX-License-Identifier: GPL-2.0-only

#include "cmd/commands.h"
#include "cmd/fabric.h"
#include "run/options.h"

static const struct {
	const char *name;
	int (*run)(char **arguments);
	const char *summary;
} commands[] = {
	{ "nodes", cmd_fabric_nodes, "Switches, adapters and routers; look one up" },
	{ "links", cmd_fabric_links, "Each cable, and those that are not as they should be" },
	{ "errors", cmd_fabric_errors, "The cables with errors, worst first" },
	{ "ber", cmd_fabric_ber, "Every port's bit error ratio" },
	{ "congestion", cmd_fabric_congestion, "Stalled links, and the roots of their stalls" },
	{ "path", cmd_fabric_path, "A route, hop by hop; a switch's forwarding table" },
	{ "save", cmd_fabric_save, "A snapshot, for --since and --from" },
};

static int list_commands(void)
{
	printf("Usage: ibscope fabric COMMAND [OPTION...]\n\n"
	       "Asks a whole InfiniBand subnet, and changes nothing in it.\n\n");
	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
		printf("  %-12s%s\n", commands[i].name, commands[i].summary);
	printf("\n`ibscope fabric COMMAND --help` lists a command's options.\n");
	return STATUS_OK;
}

int cmd_fabric(char **arguments)
{
	const char *name = arguments[1] ?: "";
	g_autoptr(GString) names = g_string_new(nullptr);

	if (g_strv_contains((const char *[]){ "help", "-h", "--help", nullptr }, name))
		return list_commands();
	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
		if (!strcmp(name, commands[i].name))
			return commands[i].run(arguments + 1);
		g_string_append_printf(names, "%s%s", i ? ", " : "", commands[i].name);
	}
	output_notice("`ibscope fabric` must be followed by one of %s", names->str);
	return STATUS_UNKNOWN;
}
