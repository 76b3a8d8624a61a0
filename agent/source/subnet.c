// SPDX-License-Identifier: GPL-2.0-only

#include "model/units.h"
#include "source/subnet.h"

const struct mad_settings mad_defaults = {
	.timeout_ns = 500 * NS_PER_MS,
	.retries = 2,
	.smp_window = 16,
	.gmp_window = 128,
};

struct subnet *subnet_new(const struct mad_settings *settings)
{
	struct subnet *subnet = g_new0(struct subnet, 1);
	struct header *header;

	subnet->settings = *settings;
	subnet->fabric = fabric_new();
	header = &subnet->fabric->header;
	g_strlcpy(header->host, g_get_host_name(), sizeof(header->host));
	header->start_ns = clock_now_ns();
	header->realtime_offset_ns = g_get_real_time() * 1000 - (int64_t)header->start_ns;
	subnet->fabric->is_dated = true;
	for (enum mad_service service = 0; service < SERVICE_COUNT; service++) {
		subnet->gateway.agents[service].fd = -1;
		subnet->notes[service] = g_hash_table_new_full(nullptr, nullptr, nullptr, g_free);
	}
	return subnet;
}

void subnet_free(struct subnet *subnet)
{
	gateway_close(&subnet->gateway);
	for (enum mad_service service = 0; service < SERVICE_COUNT; service++)
		g_hash_table_unref(subnet->notes[service]);
	fabric_free(subnet->fabric);
	g_free(subnet);
}

/* Room, zeroed at first, for what is known of the agent that answers for @port. */
void *subnet_note(struct subnet *subnet, enum mad_service service, const struct fabric_port *port,
		  size_t size)
{
	void *note = g_hash_table_lookup(subnet->notes[service], end_address(port));

	if (!note) {
		note = g_malloc0(size);
		g_hash_table_insert(subnet->notes[service], (void *)end_address(port), note);
	}
	return note;
}
