// SPDX-License-Identifier: GPL-2.0-only
/* ibdiagnet's BER report, for the scripts that parse it. */

#include <inttypes.h>

#include "format/ibdiagnet.h"
#include "model/census.h"

#define PLAIN G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "-_.+"

/* NULL unless the port failed. */
static char *complaint_of(const struct port_ber *ber)
{
	static const char *const kinds[] = { "Raw", "Effective", "Symbol" };
	const struct ber_result *result = port_ber_result(ber);
	const struct fabric_port *port = ber->port;

	if (result->verdict == VERDICT_FAIL)
		return g_strdup_printf(
			"BER exceeds threshold - BER type: %s BER, FEC mode: %s, BER value = %e / threshold = %e",
			kinds[result->kind], fec_mode_ibdiagnet_name(ber->report.fec) ?: "N/A",
			result->ber, result->limit.fail);
	if (!port->ber_complaint || port->is_complaint_mild)
		return nullptr;
	/* A summary that came from a file must stay one cell, and no formula. */
	return g_strcanon(g_strdup(port->ber_complaint + strspn(port->ber_complaint, "=+-@ ")),
			  PLAIN " :,=/", '_');
}

/* "node17 HCA-2" is node17/U2, and "MF0;leaf3:MQM8700/U1" is leaf3/U1. */
static void put_system(FILE *file, const struct node *node)
{
	const char *name = node_name(node), *hca = strstr(name, " HCA-"),
		   *unit = strstr(name, "/U");
	const char *start = g_str_has_prefix(name, "MF0;") ? name + strlen("MF0;") : name;
	g_autofree char *system = g_strndup(start, strcspn(start, " :"));
	const char *number = hca ? hca + strlen(" HCA-") : unit ? unit + strlen("/U") : "1";

	if (node->has_namesake || !*system)
		fprintf(file, "S%016" PRIx64 "/N%016" PRIx64, node->system_guid, node->guid);
	else
		fprintf(file, "%s/U%" PRIu64, g_strcanon(system, PLAIN, '_'),
			(uint64_t)g_ascii_strtoull(number, nullptr, 10));
}

static void put_summary(FILE *file, const struct fabric *fabric)
{
	static const char *const lane_rates[SPEED_COUNT] = {
		"UNKNOWN", "2.5", "5", "10", "FDR10", "14", "25", "50", "100", "200",
	};
	const struct census census = census_take(fabric);

	fprintf(file,
		"\nFabric Summary\n\n"
		"Total Nodes             : %u\n"
		"IB Switches             : %u\n"
		"IB Channel Adapters     : %u\n"
		"IB Aggregation Nodes    : %u\n"
		"IB Routers              : %u\n\n"
		"Total number of links   : %u\n",
		fabric->nodes->len, census.nodes[NODE_SWITCH],
		census.nodes[NODE_CA] - census.aggregation_nodes, census.aggregation_nodes,
		census.nodes[NODE_ROUTER], census.links);
	for (unsigned int width = 1; width <= LINK_WIDTH_MAX; width++) {
		for (enum link_speed speed = 0; speed < SPEED_COUNT; speed++) {
			g_autofree char *rate = g_strdup_printf("%ux%s", width, lane_rates[speed]);

			if (census.rates[speed][width])
				fprintf(file, "Links at %-15s: %u\n", rate,
					census.rates[speed][width]);
		}
	}
}

void ibdiagnet_write_log(FILE *file, const struct fabric *fabric, const GPtrArray *results)
{
	unsigned int failed = 0, undecided = 0;

	for_each_item(struct port_ber, ber, results) {
		g_autofree char *complaint = complaint_of(ber);

		if (!complaint) {
			undecided += port_ber_result(ber)->verdict == VERDICT_UNDECIDED;
			continue;
		}
		if (!failed++)
			fputs("-E- Symbol BER Check finished with errors\n", file);
		fputs("-E- ", file);
		put_system(file, ber->port->node);
		fprintf(file, "/P%u - %s\n", ber->port->number, complaint);
	}
	if (undecided)
		fprintf(file, "-W- Symbol BER Check could not decide on %u ports\n", undecided);
	else if (!failed)
		fputs("-I- Symbol BER Check finished successfully\n", file);
	put_summary(file, fabric);
	if (failed)
		fprintf(file, "\nHigh BER reported by %u ports\n", failed);
}

void ibdiagnet_write_section(FILE *file, const struct fabric *fabric, const GPtrArray *results)
{
	fputs("START_ERRORS_SYMBOL_BER_CHECK\n"
	      "Scope,NodeGUID,PortGUID,PortNumber,EventName,Summary\n",
	      file);
	for_each_item(struct port_ber, ber, results) {
		g_autofree char *complaint = complaint_of(ber);

		if (complaint)
			fprintf(file,
				"PORT,0x%016" PRIx64 ",0x%016" PRIx64
				",%u,BER_EXCEEDS_THRESHOLD,\"%s \"\n",
				ber->port->node->guid, end_address(ber->port)->guid,
				ber->port->number, complaint);
	}
	fputs("END_ERRORS_SYMBOL_BER_CHECK\n", file);
}
