// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <net/if.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>
#include <sys/ioctl.h>

#include "model/roce.h"
#include "model/units.h"
#include "source/ethtool.h"
#include "source/nldev.h"

/* Last, since they define SPEED_UNKNOWN as a macro. */
#include <linux/ethtool_netlink.h>
#include <linux/sockios.h>

/* The kernel writes as many as the driver has just then. Pages it leaves alone cost nothing. */
#define STATISTICS_MAX (1 << 20)
/* mlx5 renames its pause counters when PFC moves to another priority. */
#define NAMES_LAST_NS (5 * NS_PER_S)

static const struct {
	int attribute;
	const char *name;
} fec_statistics[] = {
	{ ETHTOOL_A_FEC_STAT_CORR_BITS, "fec_corrected_bits" },
	{ ETHTOOL_A_FEC_STAT_CORRECTED, "fec_corrected_blocks" },
	{ ETHTOOL_A_FEC_STAT_UNCORR, "fec_uncorrectable_blocks" },
};

#define FEC_COUNT G_N_ELEMENTS(fec_statistics)

struct ethtool {
	const struct port *port;
	/* Unlike its name, this stays through a rename. */
	unsigned int ifindex;
	struct nl_sock *socket;
	int family;
	struct ethtool_gstrings *names;
	struct ethtool_stats *values;
	uint64_t names_due_ns;

	bool wanted[HW_COUNTERS_MAX];
	bool wants_driver, wants_fec;
	/* Where each hw counter is among the driver's statistics, or -1. */
	int places[HW_COUNTERS_MAX];
	uint64_t fec[FEC_COUNT];
};

void ethtool_close(struct ethtool *ethtool)
{
	nl_socket_free(ethtool->socket);
	g_free(ethtool->names);
	g_free(ethtool->values);
	g_free(ethtool);
}

/* In a container, /sys may show another namespace's interface of the same name. */
static unsigned int index_of(const struct sysfs_device *device, const char *name)
{
	g_autofree char *path = g_strconcat("class/net/", name, "/ifindex", nullptr);
	const unsigned int ifindex = if_nametoindex(name);
	char text[16];

	sysfs_read(device->root, path, text, sizeof(text));
	return strtoul(text, nullptr, 10) == ifindex ? ifindex : 0;
}

/* A VLAN or a child interface comes later than the one that it rests on. */
static struct ethtool *attach(const struct sysfs_device *device, const struct port *port)
{
	struct ethtool *ethtool;
	unsigned int first = 0;

	for (uint32_t i = 0; sysfs_is_real(device->root) && i < port->netdev_count; i++) {
		const unsigned int ifindex = index_of(device, port->netdevs[i].name);

		if (ifindex && (!first || ifindex < first))
			first = ifindex;
	}
	if (!first)
		return nullptr;
	ethtool = g_new0(struct ethtool, 1);
	ethtool->port = port;
	ethtool->ifindex = first;
	/* Not zeroed, which would touch every page of memory that has been used before. */
	ethtool->names =
		g_malloc(sizeof(*ethtool->names) + (size_t)STATISTICS_MAX * ETH_GSTRING_LEN);
	ethtool->names->len = 0;
	ethtool->values = g_malloc(sizeof(*ethtool->values) + STATISTICS_MAX * sizeof(uint64_t));
	ethtool->socket = nl_socket_alloc();
	if (!ethtool->socket || genl_connect(ethtool->socket)) {
		ethtool_close(ethtool);
		return nullptr;
	}
	ethtool->family = genl_ctrl_resolve(ethtool->socket, ETHTOOL_GENL_NAME);
	nl_socket_disable_auto_ack(ethtool->socket);
	return ethtool;
}

/* A driver's own statistics have no netlink interface. Returns 0 or an errno. */
static int call(const struct ethtool *ethtool, void *command)
{
	struct ifreq request = { .ifr_data = command };

	if (!if_indextoname(ethtool->ifindex, request.ifr_name) ||
	    ioctl(nl_socket_get_fd(ethtool->socket), SIOCETHTOOL, &request))
		return errno;
	return 0;
}

/* Asking for an empty list, of names or of values, is a kernel warning. */
static bool has_statistics(const struct ethtool *ethtool)
{
	union {
		struct ethtool_sset_info info;
		uint8_t room[sizeof(struct ethtool_sset_info) + sizeof(uint32_t)];
	} sets = { .room = {} };

	sets.info.cmd = ETHTOOL_GSSET_INFO;
	sets.info.sset_mask = 1U << ETH_SS_STATS;
	return !call(ethtool, &sets) && sets.info.data[0];
}

static int read_names(struct ethtool *ethtool)
{
	*ethtool->names =
		(struct ethtool_gstrings){ .cmd = ETHTOOL_GSTRINGS, .string_set = ETH_SS_STATS };
	return call(ethtool, ethtool->names);
}

static char *name_at(const struct ethtool *ethtool, size_t place)
{
	return g_strndup((const char *)ethtool->names->data + place * ETH_GSTRING_LEN,
			 ETH_GSTRING_LEN);
}

static int take_fec(struct nl_msg *message, void *context)
{
	const struct nlattr *group =
		nlmsg_find_attr(nlmsg_hdr(message), GENL_HDRLEN, ETHTOOL_A_FEC_STATS);
	struct ethtool *ethtool = context;

	for (size_t i = 0; group && i < FEC_COUNT; i++) {
		const struct nlattr *list =
			nla_find(nla_data(group), nla_len(group), fec_statistics[i].attribute);

		/* The total comes before the lanes; an empty list is one that is not kept. */
		if (list && nla_len(list) >= (int)sizeof(uint64_t))
			ethtool->fec[i] = nla_get_u64(list);
	}
	return NL_OK;
}

static bool read_fec(struct ethtool *ethtool)
{
	struct nl_msg *request = ethtool->family > 0 ? nlmsg_alloc() : nullptr;
	struct nlattr *header;

	for (size_t i = 0; i < FEC_COUNT; i++)
		ethtool->fec[i] = HW_ABSENT;
	if (!request)
		return false;
	genlmsg_put(request, NL_AUTO_PORT, NL_AUTO_SEQ, ethtool->family, 0, 0, ETHTOOL_MSG_FEC_GET,
		    ETHTOOL_GENL_VERSION);
	header = nla_nest_start(request, ETHTOOL_A_FEC_HEADER | NLA_F_NESTED);
	nla_put_u32(request, ETHTOOL_A_HEADER_DEV_INDEX, ethtool->ifindex);
	nla_put_u32(request, ETHTOOL_A_HEADER_FLAGS,
		    ETHTOOL_FLAG_STATS | ETHTOOL_FLAG_COMPACT_BITSETS);
	nla_nest_end(request, header);
	return netlink_ask(ethtool->socket, request, take_fec, ethtool);
}

static void add_name(struct port *port, const char *name)
{
	if (is_ethtool_counter(name) && port->hw_count < HW_COUNTERS_MAX &&
	    port_hw_index(port, name) < 0)
		g_strlcpy(port->hw_names[port->hw_count++], name, NAME_SIZE);
}

void ethtool_add_names(const struct sysfs_device *device, struct port *port)
{
	struct ethtool *ethtool = attach(device, port);

	if (!ethtool)
		return;
	if (has_statistics(ethtool))
		read_names(ethtool);
	for (uint32_t i = 0; i < ethtool->names->len; i++) {
		g_autofree char *name = name_at(ethtool, i);

		add_name(port, name);
	}
	read_fec(ethtool);
	for (size_t i = 0; i < FEC_COUNT; i++) {
		if (ethtool->fec[i] != HW_ABSENT)
			add_name(port, fec_statistics[i].name);
	}
	ethtool_close(ethtool);
}

struct ethtool *ethtool_open(const struct sysfs_device *device, const struct port *port,
			     const bool *wanted)
{
	struct ethtool *ethtool = nullptr;

	for (uint32_t i = 0; i < port->hw_count; i++) {
		if (!wanted[i])
			continue;
		ethtool = ethtool ? ethtool : attach(device, port);
		if (!ethtool)
			break;
		ethtool->wanted[i] = true;
		if (g_str_has_prefix(port->hw_names[i], "fec_"))
			ethtool->wants_fec = true;
		else
			ethtool->wants_driver = true;
	}
	return ethtool;
}

static int find_places(struct ethtool *ethtool, uint64_t now_ns)
{
	const int error = read_names(ethtool);

	for (uint32_t i = 0; i < ethtool->port->hw_count; i++)
		ethtool->places[i] = -1;
	for (uint32_t place = 0; place < ethtool->names->len; place++) {
		g_autofree char *name = name_at(ethtool, place);
		const int index = port_hw_index(ethtool->port, name);

		if (index >= 0 && ethtool->wanted[index])
			ethtool->places[index] = (int)place;
	}
	ethtool->names_due_ns = error ? 0 : now_ns + NAMES_LAST_NS;
	return error;
}

static int read_driver(struct ethtool *ethtool, struct sample *sample)
{
	struct ethtool_stats *values = ethtool->values;
	int error;

	*values = (struct ethtool_stats){ .cmd = ETHTOOL_GSTATS };
	error = has_statistics(ethtool) ? call(ethtool, values) : ENODATA;
	if (!error &&
	    (values->n_stats != ethtool->names->len || sample->time_ns >= ethtool->names_due_ns))
		error = find_places(ethtool, sample->time_ns);
	if (error || values->n_stats != ethtool->names->len)
		return error;
	for (uint32_t i = 0; i < ethtool->port->hw_count; i++) {
		if (ethtool->places[i] >= 0)
			sample->hw[i] = values->data[ethtool->places[i]];
	}
	return 0;
}

/* Leaves alone what it cannot read. Returns 0 or an errno. */
int ethtool_read(struct ethtool *ethtool, struct sample *sample)
{
	const int driver_error = ethtool->wants_driver ? read_driver(ethtool, sample) : 0;
	const int fec_error = ethtool->wants_fec && !read_fec(ethtool) ? EIO : 0;

	for (size_t i = 0; ethtool->wants_fec && i < FEC_COUNT; i++) {
		const int index = port_hw_index(ethtool->port, fec_statistics[i].name);

		if (index >= 0 && ethtool->wanted[index])
			sample->hw[index] = ethtool->fec[i];
	}
	return driver_error ? driver_error : fec_error;
}
