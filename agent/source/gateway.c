// SPDX-License-Identifier: GPL-2.0-only
/* Picks a local port that can carry MADs, or says why none can. */

#include <errno.h>
#include <infiniband/mad.h>
#include <infiniband/umad.h>

#include "model/error.h"
#include "model/fabric.h"
#include "source/gateway.h"

#define CAPABILITY_NO_SMI (1 << 10)
#define CLASS_MELLANOX 0x0a

const uint8_t mad_service_class[SERVICE_COUNT] = {
	[SERVICE_SUBNET] = IB_SMI_DIRECT_CLASS,
	[SERVICE_COUNTERS] = IB_PERFORMANCE_CLASS,
	[SERVICE_VENDOR] = CLASS_MELLANOX,
};

struct candidate {
	char device[UMAD_CA_NAME_LEN];
	int number;
	uint64_t guid;
	bool is_active, has_smi;
	/* Why it cannot serve, or NULL. */
	const char *problem;
};

static struct candidate candidate_of(const umad_port_t *port)
{
	struct candidate candidate = { .number = port->portnum,
				       .guid = port->port_guid,
				       .is_active = port->state == PORT_ACTIVE,
				       .has_smi = !(be32toh(port->capmask) & CAPABILITY_NO_SMI) };

	g_strlcpy(candidate.device, port->ca_name, sizeof(candidate.device));
	if (!g_strv_contains((const char *[]){ "InfiniBand", "IB", nullptr }, port->link_layer))
		candidate.problem = "is not InfiniBand";
	else if (port->state <= PORT_DOWN)
		candidate.problem = "is down";
	return candidate;
}

static void add_candidates(GPtrArray *candidates, const char *device)
{
	struct candidate candidate = { .number = 1, .problem = "cannot be read by libibumad" };
	umad_ca_t ca;

	if (umad_get_ca(device, &ca) < 0) {
		g_strlcpy(candidate.device, device, sizeof(candidate.device));
		g_ptr_array_add(candidates, g_memdup2(&candidate, sizeof(candidate)));
		return;
	}
	for (size_t i = 0; i < G_N_ELEMENTS(ca.ports); i++) {
		if (ca.ports[i]) {
			candidate = candidate_of(ca.ports[i]);
			g_ptr_array_add(candidates, g_memdup2(&candidate, sizeof(candidate)));
		}
	}
	umad_release_ca(&ca);
}

static GPtrArray *list_candidates(void)
{
	struct umad_device_node *devices = umad_get_ca_device_list();
	GPtrArray *candidates = g_ptr_array_new_with_free_func(g_free);

	for (const struct umad_device_node *device = devices; device; device = device->next)
		add_candidates(candidates, device->ca_name);
	umad_free_ca_device_list(devices);
	return candidates;
}

static int by_promise(const void *left, const void *right)
{
	const struct candidate *a = *(void *const *)left, *b = *(void *const *)right;

	return b->is_active - a->is_active		?:
		       strverscmp(a->device, b->device) ?:
							  a->number - b->number;
}

/* A multi-plane port is two devices with one GUID: one for SMPs, one for the rest. */
static const struct candidate *twin_of(const GPtrArray *candidates, const struct candidate *port)
{
	for_each_item(struct candidate, other, candidates) {
		if (other->guid == port->guid && other->has_smi != port->has_smi && !other->problem)
			return other;
	}
	return port;
}

/* Returns why it failed, or NULL. */
static const char *open_agent(struct gateway *gateway, enum mad_service service, const char *device,
			      int number)
{
	struct mad_agent *agent = &gateway->agents[service];

	agent->fd = umad_open_port(device, number);
	if (agent->fd < 0)
		return errno == EACCES || errno == EPERM ?
			       "needs root, or access to /dev/infiniband/umad*" :
			       "has no /dev/infiniband/umad* (try `modprobe ib_umad`)";
	agent->id = umad_register(agent->fd, mad_service_class[service], 1, 0, nullptr);
	return agent->id < 0 ? "may not send management packets, as on a virtual function" :
			       nullptr;
}

static void reset(struct gateway *gateway)
{
	*gateway = (struct gateway){};
	for (enum mad_service service = 0; service < SERVICE_COUNT; service++)
		gateway->agents[service].fd = -1;
}

void gateway_close(struct gateway *gateway)
{
	for (enum mad_service service = 0; service < SERVICE_COUNT; service++) {
		if (gateway->agents[service].fd >= 0)
			umad_close_port(gateway->agents[service].fd);
	}
	reset(gateway);
}

static const char *open_pair(struct gateway *gateway, const struct candidate *port,
			     const struct candidate *twin)
{
	const struct candidate *smi = port->has_smi ? port : twin;
	const struct candidate *gsi = port->has_smi ? twin : port;

	for (enum mad_service service = 0; service < SERVICE_COUNT; service++) {
		const struct candidate *carrier = service == SERVICE_SUBNET ? smi : gsi;
		const char *problem =
			open_agent(gateway, service, carrier->device, carrier->number);

		if (problem) {
			gateway_close(gateway);
			return problem;
		}
	}
	g_snprintf(gateway->name, sizeof(gateway->name), "%s/%d", gsi->device, gsi->number);
	gateway->guid = be64toh(smi->guid);
	gateway->is_active = gsi->is_active;
	return nullptr;
}

bool gateway_open(struct gateway *gateway, const char *device, unsigned int number, GError **error)
{
	g_autoptr(GPtrArray) candidates = list_candidates();
	g_autoptr(GString) reasons = g_string_new(nullptr);
	const struct candidate *chosen = nullptr;

	reset(gateway);
	if (!candidates->len)
		return error_set(error, "this host has no RDMA port; --from reads a saved fabric");
	g_ptr_array_sort(candidates, by_promise);
	for_each_item(struct candidate, port, candidates) {
		const char *problem = port->problem;

		if ((device && strcmp(device, port->device) != 0) ||
		    (number && (int)number != port->number))
			continue;
		if (chosen) {
			gateway->has_rivals |= !problem && port->guid != chosen->guid;
			continue;
		}
		problem = problem ?: open_pair(gateway, port, twin_of(candidates, port));
		if (!problem)
			chosen = port;
		else
			g_string_append_printf(reasons, "%s%s/%d %s", reasons->len ? "; " : "",
					       port->device, port->number, problem);
	}
	if (!chosen && !reasons->len)
		return error_set(error, "no local port matches -C and -P; `ibscope` lists them");
	return chosen || error_set(error, "no port can reach a fabric: %s", reasons->str);
}

/* For subnet management alone, and without a look at any other device. */
bool gateway_open_port(struct gateway *gateway, const char *device, unsigned int number)
{
	reset(gateway);
	return !open_agent(gateway, SERVICE_SUBNET, device, (int)number);
}
