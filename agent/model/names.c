// SPDX-License-Identifier: GPL-2.0-only
/* Holds the names that a user typed against the ports that there are. */

#include "model/error.h"
#include "model/names.h"
#include "model/selection.h"

#define CHOICES_MAX 16

bool names_include(const char *const *names, const struct port *port)
{
	for (; names && *names; names++) {
		if (port_matches(port, *names))
			return true;
	}
	return false;
}

static bool check_port(const char *name, const GPtrArray *ports, GError **error)
{
	g_autoptr(GString) choices = g_string_new(nullptr);

	for (guint i = 0; i < ports->len; i++) {
		const struct port *port = ports->pdata[i];

		if (port_matches(port, name))
			return true;
		g_string_append_printf(choices, "%s%s", i ? ", " : "", port->name);
		if (port->netdev_count)
			g_string_append_printf(choices, " (%s)", port->netdevs[0].name);
	}
	if (ports->len > CHOICES_MAX)
		return error_set(error, "there is no port '%s'; `ibscope status` lists them", name);
	return error_set(error, "there is no port '%s'; choose from %s", name, choices->str);
}

bool names_check_ports(const char *const *names, const GPtrArray *ports, GError **error)
{
	for (; names && *names; names++) {
		if (!check_port(*names, ports, error))
			return false;
	}
	return true;
}

static bool check_counter(const char *pattern, const GPtrArray *ports, GError **error)
{
	for (guint i = 0; i < ports->len; i++) {
		if (selection_knows(ports->pdata[i], pattern))
			return true;
	}
	return error_set(
		error,
		"no port here has a counter '%s'; take all, port, traffic, errors, hw, "
		"ethtool, congestion, record, or a name or glob from `ibscope sample --list`",
		pattern);
}

bool names_check_counters(const char *const *lists, const GPtrArray *ports, GError **error)
{
	for (; lists && *lists; lists++) {
		g_auto(GStrv) patterns = g_strsplit(*lists, ",", 0);

		if (check_counter(*lists, ports, *patterns ? nullptr : error))
			continue;
		for (char **pattern = patterns; *pattern; pattern++) {
			if (!check_counter(g_strstrip(*pattern), ports, error))
				return false;
		}
		if (!*patterns)
			return false;
	}
	return true;
}
