// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads what ibnetdiscover prints. Prompts and warnings among it are passed over:
 * that nothing is missing shows in every cable being listed from both its ends.
 */

#include <inttypes.h>

#include "format/topology.h"
#include "model/error.h"

#define GUID "([0-9a-f]{1,16})"
#define NUMBER "(\\d{1,5})"
#define NODE_ID "\"[SHR]-" GUID "\""
#define PORT "\\[" NUMBER "\\](?:\\[ext \\d+\\])?\\s*(?:\\(" GUID "\\))?\\s*"
#define ADDRESS "lid\\s+" NUMBER "\\s+lmc\\s+(\\d)"
#define RATE "(?:(\\d\\d?)x|\\?+)\\s*([SDQFEHNX]DR(?:10)?|\\?+)(?!\\S)"
#define LISTED_PORT "(CA|SW|RT)\\s+" NUMBER "\\s+" NUMBER "\\s+0x" GUID "\\s+"
/* No line that ibnetdiscover prints is near this long. */
#define LINE_LENGTH_MAX 2048

enum pattern { NODE_START, NODE_LINE, CABLE_LINE, ORIGIN_LINE, LIST_START, LIST_LINE, PATTERNS };

static const char *const patterns[PATTERNS] = {
	[NODE_START] = "(Switch|Ca|Rt)\\s*\\d+\\s*(\"|$)",
	[NODE_LINE] = "(Switch|Ca|Rt)\\s*" NUMBER "\\s*" NODE_ID
		      "\\s*#\\s*\"(.*)\"(?:\\s*(enhanced|base) port 0\\s+" ADDRESS ")?",
	[CABLE_LINE] = PORT NODE_ID PORT "#\\s*(?:" ADDRESS ")?\\s*\".*\"\\s*lid\\s+\\d+\\s+" RATE,
	[ORIGIN_LINE] = "#\\s*Initiated from node " GUID " port " GUID,
	[LIST_START] = "(CA|SW|RT)\\s+\\d+(\\s+\\d+|$)",
	[LIST_LINE] = LISTED_PORT RATE "\\s+(?:'(.*)'|-\\s+" LISTED_PORT
				       "\\(\\s*'(.*?)' - '(.*)'\\s*\\))$",
};

/* One end's word on a cable. */
struct mention {
	struct fabric_port *port;
	uint64_t peer_guid, peer_number;
	uint32_t line;
};

struct reading_state {
	struct fabric *fabric;
	struct lines lines;
	GArray *mentions;
	/* The node whose ports are being listed, and what was said of the next. */
	struct node *node;
	uint64_t vendor, device, system_guid, switch_port_guid;
	uint64_t origin_node, origin_port;
};

static GMatchInfo *match(enum pattern pattern, const char *line)
{
	static GRegex *regexes[PATTERNS];
	g_autoptr(GMatchInfo) found = nullptr;

	if (!regexes[pattern])
		regexes[pattern] = g_regex_new(patterns[pattern],
					       G_REGEX_OPTIMIZE | G_REGEX_RAW | G_REGEX_ANCHORED |
						       G_REGEX_CASELESS,
					       0, nullptr);
	if (strlen(line) > LINE_LENGTH_MAX || !g_regex_match(regexes[pattern], line, 0, &found))
		return nullptr;
	return g_steal_pointer(&found);
}

static bool matches(enum pattern pattern, const char *line)
{
	g_autoptr(GMatchInfo) found = match(pattern, line);

	return found;
}

/* The rest of the line from a group on; empty if the group took no part. */
static const char *group(const GMatchInfo *found, int number)
{
	int start = -1;

	g_match_info_fetch_pos(found, number, &start, nullptr);
	return start < 0 ? "" : g_match_info_get_string(found) + start;
}

static uint64_t decimal(const GMatchInfo *found, int number)
{
	return g_ascii_strtoull(group(found, number), nullptr, 10);
}

static uint64_t hex(const GMatchInfo *found, int number)
{
	return g_ascii_strtoull(group(found, number), nullptr, 16);
}

static enum node_kind kind_at(const GMatchInfo *found, int number)
{
	const char letter = g_ascii_toupper(*group(found, number));

	return letter == 'S' ? NODE_SWITCH : letter == 'R' ? NODE_ROUTER : NODE_CA;
}

static struct link_rate rate_at(const GMatchInfo *found, int number)
{
	g_autofree char *speed = g_match_info_fetch(found, number + 1);

	return (struct link_rate){ link_speed_parse(speed), (unsigned int)decimal(found, number) };
}

static bool malformed(const struct reading_state *state, const char *line, GError **error)
{
	return lines_fail(&state->lines, error, "this is cut short, or not ibnetdiscover's: %.60s",
			  line);
}

static bool take_node(struct reading_state *state, const char *line, GError **error)
{
	g_autoptr(GMatchInfo) found = match(NODE_LINE, line);
	struct node *node;

	if (!found)
		return malformed(state, line, error);
	node = fabric_add(state->fabric, hex(found, 3), kind_at(found, 1),
			  (unsigned int)decimal(found, 2), error);
	if (!node)
		return lines_blame(&state->lines, error);
	node->description = g_match_info_fetch(found, 4);
	node->vendor = (uint32_t)state->vendor;
	node->device = (uint32_t)state->device;
	node->system_guid = state->system_guid;
	if (node_is_switch(node)) {
		node->has_enhanced_port0 = g_ascii_tolower(*group(found, 5)) == 'e';
		node->ports->guid = state->switch_port_guid ?: node->guid;
		node->ports->lid = (uint16_t)decimal(found, 6);
		node->ports->lmc = (uint8_t)decimal(found, 7);
	}
	state->vendor = state->device = state->system_guid = state->switch_port_guid = 0;
	state->node = node;
	return true;
}

static bool take_cable(struct reading_state *state, const char *line, GError **error)
{
	g_autoptr(GMatchInfo) found = match(CABLE_LINE, line);
	struct mention mention = { .line = state->lines.number };

	if (!found)
		return malformed(state, line, error);
	if (!state->node)
		return lines_fail(&state->lines, error,
				  "a port comes before any node; is the start cut off?");
	mention.port = node_port(state->node, decimal(found, 1));
	if (!mention.port || mention.port->physical)
		return lines_fail(&state->lines, error, "port %" PRIu64 " %s", decimal(found, 1),
				  mention.port ? "comes twice" : "is not one of its node's");
	mention.port->physical = PHYSICAL_UP;
	/* Some versions repeat a switch's port number where an adapter has its GUID. */
	mention.port->guid = node_is_switch(state->node) ? 0 : hex(found, 2);
	mention.port->lid = (uint16_t)decimal(found, 6);
	mention.port->lmc = (uint8_t)decimal(found, 7);
	mention.port->rate = rate_at(found, 8);
	mention.peer_guid = hex(found, 3);
	mention.peer_number = decimal(found, 4);
	g_array_append_val(state->mentions, mention);
	return true;
}

static void take_aside(struct reading_state *state, const char *line)
{
	const char *value = strpbrk(line, "=");
	g_autoptr(GMatchInfo) origin = *line == '#' ? match(ORIGIN_LINE, line) : nullptr;

	if (origin) {
		state->origin_node = hex(origin, 1);
		state->origin_port = hex(origin, 2);
	} else if (g_str_has_prefix(line, "vendid=")) {
		state->vendor = g_ascii_strtoull(value + 1, nullptr, 16);
	} else if (g_str_has_prefix(line, "devid=")) {
		state->device = g_ascii_strtoull(value + 1, nullptr, 16);
	} else if (g_str_has_prefix(line, "sysimgguid=")) {
		state->system_guid = g_ascii_strtoull(value + 1, nullptr, 16);
	} else if (g_str_has_prefix(line, "switchguid=") && strchr(line, '(')) {
		state->switch_port_guid = g_ascii_strtoull(strchr(line, '(') + 1, nullptr, 16);
	}
}

static struct fabric_port *peer_of(const struct fabric *fabric, const struct mention *mention)
{
	const struct node *node = fabric_node(fabric, mention->peer_guid);

	return node ? node_port(node, mention->peer_number) : nullptr;
}

static bool join_mentions(struct reading_state *state, GError **error)
{
	struct mention *const mentions = (struct mention *)state->mentions->data;

	for (guint i = 0; i < state->mentions->len; i++)
		mentions[i].port->peer = peer_of(state->fabric, &mentions[i]);
	for (guint i = 0; i < state->mentions->len; i++) {
		const struct fabric_port *port = mentions[i].port;

		state->lines.number = mentions[i].line;
		if (!port->peer || port->peer->peer != port)
			return lines_fail(&state->lines, error,
					  "this cable is not listed at its far end, port %" PRIu64
					  " of 0x%016" PRIx64 "; is the file cut short?",
					  mentions[i].peer_number, mentions[i].peer_guid);
	}
	return state->mentions->len ||
	       lines_fail(&state->lines, error, "no cable follows; is the file cut short?");
}

static void find_origin(const struct reading_state *state)
{
	struct node *node = fabric_node(state->fabric, state->origin_node);

	/* Only a switch has a port 0. */
	for (int number = node ? node->port_count : -1; number >= (node && !node_is_switch(node));
	     number--) {
		if (node->ports[number].guid == state->origin_port)
			state->fabric->origin = &node->ports[number];
	}
}

bool topology_claims(const char *line)
{
	return strchr("SCRscr", *line) && matches(NODE_START, line);
}

bool topology_read(struct fabric *fabric, struct lines lines, enum fabric_part parts,
		   GError **error)
{
	g_autoptr(GArray) mentions = g_array_new(false, false, sizeof(struct mention));
	struct reading_state state = { fabric, lines, mentions };
	bool ok = true;

	for (const char *line; ok && (line = lines_next(&state.lines));) {
		if (line[0] == '[' && g_ascii_isdigit(line[1]))
			ok = take_cable(&state, line, error);
		else if (topology_claims(line))
			ok = take_node(&state, line, error);
		else
			take_aside(&state, line);
	}
	find_origin(&state);
	return ok && join_mentions(&state, error);
}

bool topology_ports_claims(const char *line)
{
	return strchr("SCRscr", *line) && matches(LIST_START, line);
}

/* A list of ports does not say how many a node has, so the highest is looked for. */
static void count_port(GHashTable *counts, const GMatchInfo *found, int first)
{
	const uint64_t guid = hex(found, first + 3);
	const uint64_t known = GPOINTER_TO_UINT(g_hash_table_lookup(counts, &guid));

	if (*group(found, first))
		g_hash_table_insert(counts, g_memdup2(&guid, sizeof(guid)),
				    GUINT_TO_POINTER(MAX(known, decimal(found, first + 2))));
}

static struct fabric_port *listed_port(struct fabric *fabric, GHashTable *counts,
				       const GMatchInfo *found, int first, int name, GError **error)
{
	const uint64_t guid = hex(found, first + 3);
	struct node *node =
		fabric_node(fabric, guid) ?:
			fabric_add(fabric, guid, kind_at(found, first),
				   GPOINTER_TO_UINT(g_hash_table_lookup(counts, &guid)), error);
	struct fabric_port *port = node ? node_port(node, decimal(found, first + 2)) : nullptr;

	if (node && !port)
		error_set(error, "port 0 takes no cable");
	if (!port)
		return nullptr;
	node->description = node->description ?: g_match_info_fetch(found, name);
	end_address(port)->guid = guid;
	end_address(port)->lid = (uint16_t)decimal(found, first + 1);
	return port;
}

static bool take_listed(struct reading_state *state, GHashTable *counts, const char *line,
			GError **error)
{
	g_autoptr(GMatchInfo) found = match(LIST_LINE, line);
	const bool has_peer = *group(found, 8);
	struct mention mention = { .line = state->lines.number };
	struct fabric_port *peer;

	mention.port = listed_port(state->fabric, counts, found, 1, has_peer ? 12 : 7, error);
	if (!mention.port || !has_peer)
		return mention.port || lines_blame(&state->lines, error);
	peer = listed_port(state->fabric, counts, found, 8, 13, error);
	if (!peer)
		return lines_blame(&state->lines, error);
	mention.port->rate = rate_at(found, 5);
	mention.peer_guid = peer->node->guid;
	mention.peer_number = peer->number;
	fabric_connect(mention.port, peer);
	g_array_append_val(state->mentions, mention);
	return true;
}

/* Each line stands by itself, so a part of the list is taken, and marked as one. */
bool topology_ports_read(struct fabric *fabric, struct lines lines, enum fabric_part parts,
			 GError **error)
{
	g_autoptr(GHashTable) counts =
		g_hash_table_new_full(guid_hash, g_int64_equal, g_free, nullptr);
	g_autoptr(GArray) mentions = g_array_new(false, false, sizeof(struct mention));
	struct reading_state state = { fabric, lines, mentions };

	fabric->has_port_guids_only = true;
	for (const char *line; (line = lines_next(&state.lines));) {
		g_autoptr(GMatchInfo) found = match(LIST_LINE, line);

		if (!found && topology_ports_claims(line))
			return malformed(&state, line, error);
		if (found) {
			count_port(counts, found, 1);
			count_port(counts, found, 8);
		}
	}
	state.lines = lines;
	for (const char *line; (line = lines_next(&state.lines));) {
		if (topology_ports_claims(line) && !take_listed(&state, counts, line, error))
			return false;
	}
	for (guint i = mentions->len; i-- > 0;) {
		const struct mention *mention = &g_array_index(mentions, struct mention, i);
		struct fabric_port *peer = peer_of(fabric, mention);

		if (!peer->rate.width && mention->port->rate.width) {
			peer->rate = mention->port->rate;
			fabric->partial_line = mention->line;
		}
	}
	return true;
}
