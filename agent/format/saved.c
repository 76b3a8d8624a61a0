// SPDX-License-Identifier: GPL-2.0-only

#include "format/dbcsv.h"
#include "format/saved.h"
#include "format/section.h"
#include "format/snapshot.h"
#include "format/topology.h"
#include "model/error.h"

static const struct {
	bool (*claims)(const char *line);
	bool (*read)(struct fabric *fabric, struct lines lines, enum fabric_part parts,
		     GError **error);
} formats[] = {
	{ snapshot_claims, snapshot_read },
	{ topology_claims, topology_read },
	{ topology_ports_claims, topology_ports_read },
	{ section_starts, dbcsv_read },
};

/* The first line that some format knows decides. */
static bool read_any(struct fabric *fabric, struct lines start, enum fabric_part parts,
		     GError **error)
{
	struct lines lines = start;

	for (const char *line; (line = lines_next(&lines));) {
		for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
			if (formats[i].claims(line))
				return formats[i].read(fabric, start, parts, error);
		}
	}
	if (!lines_next(&start))
		return error_set(error, "it is empty");
	return lines_fail(&start, error,
			  "this is not a snapshot, ibnetdiscover's output or ibdiagnet2.db_csv");
}

struct fabric *saved_parse(GBytes *bytes, enum fabric_part parts, GError **error)
{
	struct lines lines;
	g_autofree char *text = lines_open(&lines, bytes, error);
	struct fabric *fabric = fabric_new();

	if (text && read_any(fabric, lines, parts, error) &&
	    (fabric->nodes->len || error_set(error, "it lists no node")))
		return fabric;
	fabric_free(fabric);
	return nullptr;
}
