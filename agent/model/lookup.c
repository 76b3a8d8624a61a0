// SPDX-License-Identifier: GPL-2.0-only
/* Finds the nodes and ports that a user names. */

#include <arpa/inet.h>
#include <fnmatch.h>
#include <inttypes.h>

#include "model/error.h"
#include "model/lookup.h"
#include "model/panel.h"

#define GUID_DIGITS 16
#define CANDIDATES_SHOWN 3

typedef bool name_test(const char *name, const char *text);

static bool is_equal(const char *name, const char *text)
{
	return !strcmp(name, text);
}

/* "node17" for "node17 mlx5_0", and "leaf3" for "MF0;leaf3:MQM8700/U1". */
static bool is_word(const char *name, const char *text)
{
	for (const char *at = name; (at = strcasestr(at, text)); at++) {
		if ((at == name || strchr(" ;", at[-1])) && strchr(" :.", at[strlen(text)]))
			return true;
	}
	return false;
}

static bool is_glob(const char *name, const char *text)
{
	return !fnmatch(text, name, FNM_CASEFOLD);
}

static bool is_part(const char *name, const char *text)
{
	return strcasestr(name, text);
}

static void add_named(GPtrArray *found, const struct fabric *fabric, name_test *test,
		      const char *text)
{
	for_each_node(fabric, node) {
		if (test(node_name(node), text) ||
		    (node->description && test(node->description, text)))
			g_ptr_array_add(found, node->ports);
	}
}

/* A LID, a GUID, or a GID, which ends in a GUID. */
static bool parse_address(const char *text, uint64_t *address)
{
	const bool has_prefix = !g_ascii_strncasecmp(text, "0x", 2);
	g_autofree char *gid = g_strconcat("::", text, nullptr);
	uint64_t halves[2];

	/* The second form is a GUID as sysfs writes it. */
	if (inet_pton(AF_INET6, text, halves) == 1 ||
	    (strchr(text, ':') && inet_pton(AF_INET6, gid, halves) == 1)) {
		*address = GUINT64_FROM_BE(halves[1]);
		return true;
	}
	return g_ascii_string_to_unsigned(has_prefix ? text + 2 : text,
					  has_prefix || strlen(text) == GUID_DIGITS ? 16 : 10, 0,
					  UINT64_MAX, address, nullptr);
}

static bool has_address(const struct fabric_port *port, uint64_t address)
{
	return (port->guid && port->guid == address) || (port->lid && end_has_lid(port, address));
}

static void add_addressed(GPtrArray *found, const struct fabric *fabric, uint64_t address)
{
	struct node *owner = fabric_node(fabric, address);

	if (owner) {
		g_ptr_array_add(found, owner->ports);
		return;
	}
	for_each_node(fabric, node) {
		for (unsigned int number = 0; number <= node->port_count; number++) {
			if (has_address(&node->ports[number], address))
				g_ptr_array_add(found, &node->ports[number]);
		}
	}
}

/* Each way of matching is tried only if the stricter ones find nothing. */
static void add_nodes(GPtrArray *found, const struct fabric *fabric, const char *text)
{
	static name_test *const tests[] = { is_equal, is_word, is_glob, is_part };
	uint64_t address;
	const bool is_address = parse_address(text, &address);

	if (is_address)
		add_addressed(found, fabric, address);
	for (size_t i = 0; *text && !found->len && i < (is_address ? 1 : G_N_ELEMENTS(tests)); i++)
		add_named(found, fabric, tests[i], text);
}

/* A bare number is the port's own, not the one on the panel. */
static struct fabric_port *port_called(const struct node *node, const char *text)
{
	guint64 number;

	if (g_ascii_string_to_unsigned(text, 10, 0, UINT64_MAX, &number, nullptr))
		return node_port(node, number);
	for_each_node_port(node, port) {
		if (*text && !strcmp(panel_label(port).s, text))
			return port;
	}
	return nullptr;
}

/* Returns a node that the text before @slash names, whether or not it has that port. */
static const struct node *add_ports(GPtrArray *found, const struct fabric *fabric, const char *text,
				    const char *slash)
{
	g_autofree char *name = g_strndup(text, (size_t)(slash - text));
	g_autoptr(GPtrArray) nodes = g_ptr_array_new();

	add_nodes(nodes, fabric, name);
	for_each_item(struct fabric_port, match, nodes) {
		struct fabric_port *port = port_called(match->node, slash + 1);

		if (port)
			g_ptr_array_add(found, port);
	}
	return nodes->len ? ((struct fabric_port *)nodes->pdata[0])->node : nullptr;
}

static bool has_silent_end(const struct fabric *fabric)
{
	for_each_end(fabric, port) {
		if (end_is_silent(fabric, port))
			return true;
	}
	return false;
}

/* NULL if nothing matches. Names and labels may hold slashes of their own. */
GPtrArray *lookup_all(const struct fabric *fabric, const char *text, GError **error)
{
	g_autoptr(GPtrArray) found = g_ptr_array_new();
	const struct node *near = nullptr;

	add_nodes(found, fabric, text);
	for (const char *at = text; !found->len && (at = strchr(at, '/')); at++)
		near = add_ports(found, fabric, text, at) ?: near;
	if (found->len)
		return g_steal_pointer(&found);
	if (near)
		error_set(error, "'%s' names no port; %s has ports 1 to %u", text,
			  node_title(near).s, near->port_count);
	else
		error_set(error, "no node has the name, LID, GUID or GID '%s'%s", text,
			  has_silent_end(fabric) ?
				  ", but some do not answer: see `ibscope fabric links`" :
				  "");
	return nullptr;
}

const struct fabric_port *lookup_one(const struct fabric *fabric, const char *text, GError **error)
{
	g_autoptr(GPtrArray) found = lookup_all(fabric, text, error);
	g_autoptr(GString) names = g_string_new(nullptr);

	if (!found || found->len == 1)
		return found ? found->pdata[0] : nullptr;
	for (guint i = 0; i < MIN(found->len, CANDIDATES_SHOWN); i++)
		g_string_append_printf(names, "%s%s", i ? ", " : "",
				       node_title(((struct fabric_port *)found->pdata[i])->node).s);
	error_set(error, "'%s' matches %u nodes (%s%s); give a whole name, a LID or a GUID", text,
		  found->len, names->str, found->len > CANDIDATES_SHOWN ? ", ..." : "");
	return nullptr;
}
