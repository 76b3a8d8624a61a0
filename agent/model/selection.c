// SPDX-License-Identifier: GPL-2.0-only

#include <fnmatch.h>
#include <glib.h>

#include "model/roce.h"
#include "model/selection.h"

#define ROCE_COUNTERS                                                     \
	(COUNTER_BIT(COUNTER_XMIT_DATA) | COUNTER_BIT(COUNTER_RCV_DATA) | \
	 COUNTER_BIT(COUNTER_RCV_PACKETS))

typedef bool hw_test(const struct port *port, const char *name);

/* ethtool is slow and rules out the module, so it is read only when asked for. */
static bool is_driver_hw(const struct port *port, const char *name)
{
	return !is_ethtool_counter(name);
}

static bool is_ethtool_hw(const struct port *port, const char *name)
{
	return is_ethtool_counter(name);
}

static bool is_roce_hw(const struct port *port, const char *name)
{
	struct roce_meaning meaning;

	return port_is_roce(port) && roce_meaning_of(name, &meaning);
}

/* mlx5's IPoIB has ethtool counters too, but only RoCE's analyses need them. */
static bool is_recorded_hw(const struct port *port, const char *name)
{
	return !is_ethtool_counter(name) || port_is_roce(port);
}

static const struct {
	const char *name;
	uint32_t infiniband, roce;
	hw_test *has_hw;
} groups[] = {
	{ "all", COUNTERS_ALL, COUNTERS_ALL, is_driver_hw },
	{ "port", COUNTERS_ALL, COUNTERS_ALL },
	{ "traffic", COUNTERS_TRAFFIC, COUNTERS_TRAFFIC },
	{ "errors", COUNTERS_ERRORS, COUNTERS_ERRORS },
	{ "hw", 0, 0, is_driver_hw },
	{ "ethtool", 0, 0, is_ethtool_hw },
	{ "congestion", COUNTERS_ALL, ROCE_COUNTERS, is_roce_hw },
	{ "record", COUNTERS_ALL, COUNTERS_ALL, is_recorded_hw },
};

static bool matches(const char *pattern, const char *name)
{
	/* In a UTF-8 locale fnmatch() is slow, and most patterns are plain names. */
	return !g_ascii_strcasecmp(pattern, name) ||
	       (strpbrk(pattern, "*?[\\") && !fnmatch(pattern, name, FNM_CASEFOLD));
}

static bool add_one(struct selection *selection, const struct port *port, const char *pattern)
{
	hw_test *has_hw = nullptr;
	bool is_known = false;

	for (size_t i = 0; i < G_N_ELEMENTS(groups); i++) {
		if (!g_ascii_strcasecmp(pattern, groups[i].name)) {
			selection->counters |=
				port_is_roce(port) ? groups[i].roce : groups[i].infiniband;
			has_hw = groups[i].has_hw;
			is_known = true;
		}
	}
	for_each_counter(counter, COUNTERS_ALL) {
		if (matches(pattern, counter_table[counter].name) ||
		    !g_ascii_strcasecmp(pattern, counter_table[counter].mad_name)) {
			selection->counters |= COUNTER_BIT(counter);
			is_known = true;
		}
	}
	for (uint32_t i = 0; i < port->hw_count; i++) {
		if ((has_hw && has_hw(port, port->hw_names[i])) ||
		    matches(pattern, port->hw_names[i])) {
			selection->hw_count += !selection->hw[i];
			selection->hw[i] = true;
			is_known = true;
		}
	}
	return is_known;
}

/* Some drivers have commas in their names, so the whole is tried first. */
static void add_list(struct selection *selection, const struct port *port, const char *list)
{
	g_auto(GStrv) patterns = g_strsplit(list, ",", 0);

	if (add_one(selection, port, list) || !strchr(list, ','))
		return;
	for (char **pattern = patterns; *pattern; pattern++)
		add_one(selection, port, g_strstrip(*pattern));
}

/* With no patterns: the standard counters, or on a port without them, the rest. */
void selection_make(struct selection *selection, const struct port *port,
		    const char *const *patterns)
{
	*selection = (struct selection){};
	if (!patterns)
		add_one(selection, port, port->counters ? "port" : "hw");
	for (; patterns && *patterns; patterns++)
		add_list(selection, port, *patterns);
	selection->counters &= port->counters;
}

void selection_drop_ethtool(struct selection *selection, const struct port *port)
{
	for (uint32_t i = 0; i < port->hw_count; i++) {
		if (selection->hw[i] && is_ethtool_counter(port->hw_names[i])) {
			selection->hw[i] = false;
			selection->hw_count--;
		}
	}
}

/* Whether @pattern is a group, or names a standard counter or one of the port's. */
bool selection_knows(const struct port *port, const char *pattern)
{
	struct selection selection = {};

	return add_one(&selection, port, pattern);
}
