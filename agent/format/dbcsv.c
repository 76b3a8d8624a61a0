// SPDX-License-Identifier: GPL-2.0-only
/* Reads the nodes, ports, cables, counters and bit errors of ibdiagnet2.db_csv. */

#include <inttypes.h>

#include "format/dbcsv.h"
#include "format/section.h"
#include "model/error.h"
#include "model/phy.h"
#include "model/portinfo.h"
#include "model/units.h"
#include "model/wire.h"

/* The file does not date its readings, so they are given this time. */
#define READING_NS (NS_PER_S * 1000000)
#define PAUSE_OPTION "--pm_pause_time"
/* PHY_DB16 has the fields of PPCNT's statistics in their order: counts, and then ratios. */
#define STATISTICS_COUNTS 12
/* The firmware's ratios have one digit. */
#define RATIO_SLACK 3

struct database {
	struct fabric *fabric;
	GHashTable *sections;
	/* Between the two readings of PM_DELTA. */
	uint64_t pause_ns;
};

static bool take_index(void *context, struct row *row, GError **error)
{
	const struct database *database = context;
	g_autofree char *name = g_ascii_strup(row_text(row, "Name") ?: "INDEX_TABLE", -1);

	return g_hash_table_contains(database->sections, name) ||
	       error_set(error, "%.40s is listed, but missing; is the file cut short?", name);
}

static bool take_node(void *context, struct row *row, GError **error)
{
	const struct database *database = context;
	const uint64_t guid = row_required(row, "NodeGUID", UINT64_MAX);
	const enum node_kind kind = row_required(row, "NodeType", UINT8_MAX);
	struct node *node =
		fabric_add(database->fabric, guid, kind,
			   (unsigned int)row_required(row, "NumPorts", UINT8_MAX), error);

	if (!node)
		return false;
	node->description = g_strdup(row_text(row, "NodeDesc"));
	node->system_guid = row_optional(row, "SystemImageGUID", UINT64_MAX);
	node->vendor = (uint32_t)row_optional(row, "VendorID", UINT32_MAX);
	node->device = (uint32_t)row_optional(row, "DeviceID", UINT32_MAX);
	return true;
}

static struct fabric_port *port_at(const struct database *database, struct row *row,
				   const char *guid_column, const char *port_column, GError **error)
{
	const uint64_t guid = row_required(row, guid_column, UINT64_MAX);
	const uint64_t number = row_required(row, port_column, UINT8_MAX);
	struct node *node = fabric_node(database->fabric, guid);

	if (node && number <= node->port_count)
		return &node->ports[number];
	error_set(error, "NODES has no node 0x%016" PRIx64 " with a port %" PRIu64, guid, number);
	return nullptr;
}

static struct fabric_port *port_of(const struct database *database, struct row *row, GError **error)
{
	return port_at(database, row, "NodeGUID",
		       row_text(row, "PortNum") ? "PortNum" : "PortNumber", error);
}

static bool take_port(void *context, struct row *row, GError **error)
{
	struct fabric_port *port = port_of(context, row, error);
	uint64_t fec;

	if (!port)
		return false;
	if (port == end_address(port)) {
		port->guid = row_optional(row, "PortGUID", UINT64_MAX);
		port->lid = (uint16_t)row_optional(row, "LID", UINT16_MAX);
		port->lmc = (uint8_t)row_optional(row, "LMC", 7);
	} else if (!end_address(port)->lid) {
		end_address(port)->lid = (uint16_t)row_optional(row, "LID", UINT16_MAX);
	}
	portinfo_set_state(port, row_optional(row, "PortState", UINT8_MAX),
			   row_optional(row, "PortPhyState", UINT8_MAX));
	port->widths = portinfo_widths((uint32_t)row_optional(row, "LinkWidthEn", UINT32_MAX));
	port->speeds = portinfo_speeds((uint32_t)row_optional(row, "LinkSpeedEn", UINT32_MAX));
	if (row_number(row, "FECActv", UINT8_MAX, &fec))
		port->fec = fec_mode_of_ibdiagnet((unsigned int)fec);
	if (port->state != PORT_DOWN)
		port->rate = portinfo_best(
			portinfo_widths((uint32_t)row_optional(row, "LinkWidthActv", UINT32_MAX)),
			portinfo_speeds((uint32_t)row_optional(row, "LinkSpeedActv", UINT32_MAX)));
	return true;
}

static bool take_link(void *context, struct row *row, GError **error)
{
	struct fabric_port *from = port_at(context, row, "NodeGuid1", "PortNum1", error);
	struct fabric_port *to =
		from ? port_at(context, row, "NodeGuid2", "PortNum2", error) : nullptr;

	if (!to)
		return false;
	if (!from->number || !to->number)
		return error_set(error, "port 0 takes no cable");
	fabric_connect(from, to);
	return true;
}

/* The widest column that has a value. Gives the value at which that one stops. */
static bool counter_in(struct row *row, enum counter counter, uint64_t *value, uint64_t *full)
{
	static const char *const suffixes[] = { "Extended", "Ext", "" };

	for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
		char column[NAME_SIZE];

		g_strlcpy(column, counter_table[counter].mad_name, sizeof(column));
		g_strlcat(column, suffixes[i], sizeof(column));
		*full = *suffixes[i] ? UINT64_MAX : counter_narrow_max(counter);
		if (row_number(row, column, UINT64_MAX, value))
			return true;
	}
	return false;
}

static struct sample *sample_at(struct fabric_port *port, enum reading reading, uint64_t time_ns)
{
	struct sample *sample = end_sample(port, reading);

	sample->time_ns = time_ns;
	sample->data = sample->wait = (struct span){ time_ns, time_ns };
	return sample;
}

static bool take_counters(void *context, struct row *row, GError **error)
{
	struct fabric_port *port = port_of(context, row, error);
	uint64_t value, full;

	for_each_counter(counter, port && port->number ? COUNTERS_ALL : 0) {
		if (counter_in(row, counter, &value, &full)) {
			struct sample *sample = sample_at(port, READING_LAST, READING_NS);

			sample->value[counter] = value;
			sample->present |= COUNTER_BIT(counter);
			sample->saturated &= ~COUNTER_BIT(counter);
			sample->saturated |= value == full ? COUNTER_BIT(counter) : 0;
		}
	}
	return port;
}

static bool take_changes(void *context, struct row *row, GError **error)
{
	const struct database *database = context;
	struct fabric_port *port = port_of(database, row, error);
	const struct sample *last = port ? port->samples[READING_LAST] : nullptr;
	uint64_t change, full;

	for_each_counter(counter, last ? last->present : 0) {
		if (counter_in(row, counter, &change, &full) && change <= last->value[counter]) {
			struct sample *first =
				sample_at(port, READING_FIRST, READING_NS - database->pause_ns);

			first->value[counter] = last->value[counter] - change;
			first->present |= COUNTER_BIT(counter);
		}
	}
	return port;
}

static bool take_cable(void *context, struct row *row, GError **error)
{
	struct fabric_port *port = port_of(context, row, error);

	if (port && g_ascii_strcasecmp(row_text(row, "SN") ?: "", "N/A") &&
	    g_ascii_strcasecmp(row_text(row, "SN") ?: "", "NA"))
		end_set_cable(port, row_text(row, "Vendor"), row_text(row, "PN"),
			      row_text(row, "SN"));
	return port;
}

static bool get_field(const struct row *row, unsigned int number, uint64_t max, uint64_t *value)
{
	char column[NAME_SIZE];

	g_snprintf(column, sizeof(column), "field%u", number);
	return lines_number(row_text(row, column) ?: "", max, value);
}

static bool fill_statistics(const struct row *row, uint8_t *group)
{
	unsigned int field = 0;
	uint64_t value, magnitude;

	for (; field < STATISTICS_COUNTS; field++, group += sizeof(value)) {
		if (!get_field(row, field, UINT64_MAX, &value))
			return false;
		value = GUINT64_TO_BE(value);
		memcpy(group, &value, sizeof(value));
	}
	for (enum ber_kind kind = 0; kind < BER_KIND_COUNT; kind++, group += sizeof(uint32_t)) {
		if (!get_field(row, field, 15, &value) ||
		    !get_field(row, field + 1, UINT8_MAX, &magnitude))
			return false;
		field += 2;
		group[2] = (uint8_t)magnitude;
		group[3] = (uint8_t)value;
	}
	return true;
}

static bool agrees(const struct phy_statistics *statistics, enum ber_kind kind)
{
	const double errors = (double)statistics->counts.errors[kind];
	const double expected = statistics->ber[kind] * (double)statistics->counts.bits;

	return errors <= (expected + 1) * RATIO_SLACK && expected <= (errors + 1) * RATIO_SLACK;
}

/* The columns have no names, so a row is believed only if its counts give its ratios. */
static bool take_statistics(void *context, struct row *row, GError **error)
{
	const struct database *database = context;
	struct fabric_port *port = port_of(database, row, error);
	uint8_t page[PHY_PAGE_SIZE] = {};
	struct phy_statistics statistics;
	const bool is_whole = fill_statistics(row, page + WIRE_PPCNT_HEADER);

	if (!port || !port->number || !end_is_up(port))
		return port;
	phy_statistics(page, &statistics);
	if (is_whole && statistics.since_clear_ns && statistics.counts.bits &&
	    agrees(&statistics, BER_RAW) && agrees(&statistics, BER_SYMBOL))
		end_set_phy(port, READING_LAST, PHY_STATISTICS, READING_NS, page, sizeof(page));
	else
		database->fabric->unsound_rows++;
	return true;
}

static bool complain(void *context, struct row *row, bool is_mild, GError **error)
{
	struct fabric_port *port;

	if (g_ascii_strcasecmp(row_text(row, "EventName") ?: "", "BER_EXCEEDS_THRESHOLD"))
		return true;
	port = port_of(context, row, error);
	if (port && port->number && !port->ber_complaint) {
		port->ber_complaint = g_strchomp(g_strdup(row_text(row, "Summary") ?: ""));
		port->is_complaint_mild = is_mild;
	}
	return port;
}

static bool take_ber_error(void *context, struct row *row, GError **error)
{
	return complain(context, row, false, error);
}

static bool take_ber_warning(void *context, struct row *row, GError **error)
{
	return complain(context, row, true, error);
}

/* The comments at the top repeat ibdiagnet's command line. */
static uint64_t find_pause(struct lines lines)
{
	for (const char *line; (line = lines_next(&lines)) && !section_starts(line);) {
		const char *option = strstr(line, PAUSE_OPTION);

		if (option) {
			option += strlen(PAUSE_OPTION);
			return NS_PER_S *
			       MIN(g_ascii_strtoull(option + strspn(option, " ="), nullptr, 10),
				   READING_NS / NS_PER_S - 1);
		}
	}
	return NS_PER_S;
}

bool dbcsv_read(struct fabric *fabric, struct lines lines, enum fabric_part parts, GError **error)
{
	static const struct {
		struct table table;
		enum fabric_part parts;
	} tables[] = {
		{ { "INDEX_TABLE", take_index } },
		{ { "NODES", take_node, TABLE_REQUIRED } },
		{ { "PORTS", take_port, TABLE_REQUIRED } },
		{ { "LINKS", take_link, TABLE_REQUIRED } },
		{ { "CABLE_INFO", take_cable, TABLE_LOOSE } },
		{ { "PM_INFO", take_counters }, PART_COUNTERS },
		{ { "PM_DELTA", take_changes }, PART_COUNTERS | PART_FIRST },
		{ { "PHY_DB16", take_statistics, TABLE_LOOSE }, PART_PHY },
		{ { "ERRORS_SYMBOL_BER_CHECK", take_ber_error }, PART_PHY },
		{ { "WARNINGS_SYMBOL_BER_CHECK", take_ber_warning }, PART_PHY },
	};
	g_autoptr(GHashTable) sections = sections_find(lines, error);
	struct database database = { fabric, sections, find_pause(lines) };

	while (lines_next(&lines))
		;
	for (size_t i = 0; sections && i < G_N_ELEMENTS(tables); i++) {
		const struct table *table = &tables[i].table;

		if (table->need == TABLE_REQUIRED && !g_hash_table_contains(sections, table->name))
			return lines_fail(&lines, error,
					  "the file ends with no START_%s; is it cut short?",
					  table->name);
		if (!(tables[i].parts & ~parts) && !section_read(sections, table, &database, error))
			return false;
	}
	return sections;
}
