// SPDX-License-Identifier: GPL-2.0-only
/* A process of its own asks, since opening a sick device can block for good. */

#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>

#include "model/panel.h"
#include "model/units.h"
#include "run/access.h"
#include "run/far_end.h"
#include "source/discover.h"

#define PATIENCE_NS (100 * NS_PER_MS)
#define ANSWER_FD 3

static void answer(const struct port *port)
{
	struct access access = {};
	g_autoptr(GHashTable) names = access_names(&access, nullptr);
	const struct fabric_port *peer;
	struct mad_settings settings;
	struct subnet *subnet;

	if (!names || !access_settings(&access, &settings, nullptr))
		return;
	subnet = subnet_new(&settings);
	if (!gateway_open_port(&subnet->gateway, port->device, port->number) ||
	    !discover_fabric(subnet, true, nullptr))
		return;
	peer = subnet->fabric->origin->peer;
	if (!peer)
		return;
	peer->node->alias = g_strdup(g_hash_table_lookup(names, &peer->node->guid));
	dprintf(ANSWER_FD, "%s, LID %u, GUID 0x%016" PRIx64, end_title(peer).s,
		end_address(peer)->lid, peer->node->guid);
}

/* It must not keep the agent's pipes open. The run reaps it. */
[[noreturn]] static void become_asker(int pipe, const struct port *port)
{
	const int null = open("/dev/null", O_RDWR | O_CLOEXEC);

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	for (int fd = 0; fd <= ANSWER_FD; fd++)
		dup2(fd == ANSWER_FD ? pipe : null, fd);
	closefrom(ANSWER_FD + 1);
	answer(port);
	_exit(0);
}

void far_end_ask(struct far_end *far_end, const struct options *options, const struct port *port)
{
	int ends[2];

	if (far_end->deadline_ns || options->sysfs || options->from || options->record_path ||
	    port->link_layer != LINK_INFINIBAND || port->state < PORT_INIT ||
	    pipe2(ends, O_CLOEXEC | O_NONBLOCK))
		return;
	if (!fork())
		become_asker(ends[1], port);
	close(ends[1]);
	*far_end = (struct far_end){ clock_now_ns() + PATIENCE_NS, ends[0] };
}

char *far_end_take(struct far_end *far_end)
{
	const uint64_t now_ns = MIN(clock_now_ns(), far_end->deadline_ns);
	char text[2 * sizeof(struct title)];
	ssize_t length;

	if (!far_end->deadline_ns)
		return nullptr;
	poll(&(struct pollfd){ far_end->pipe, POLLIN }, 1,
	     (int)((far_end->deadline_ns - now_ns) / NS_PER_MS));
	length = read(far_end->pipe, text, sizeof(text));
	close(far_end->pipe);
	*far_end = (struct far_end){};
	return length > 0 ? g_strndup(text, (size_t)length) : nullptr;
}
