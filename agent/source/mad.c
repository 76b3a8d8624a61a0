// SPDX-License-Identifier: GPL-2.0-only
/*
 * The MAD engine. Each switch, and each port of an adapter, has a queue, and the
 * queues take turns at a window of requests in flight. A request that is overdue
 * leaves the window, so that the time-outs of silent nodes overlap.
 */

#include <errno.h>
#include <infiniband/mad.h>
#include <infiniband/umad.h>

#include "model/error.h"
#include "model/units.h"
#include "source/mad.h"

#define SMPS_PER_TARGET 2
#define GMPS_PER_TARGET 4
#define OVERDUE_NS (10 * NS_PER_MS)
#define OVERDUE_MAX 128
/* The kernel reports a time-out, but not a send that failed. */
#define UNREPORTED_NS NS_PER_S
#define PATIENCE_MS 100
#define REPLIES_PER_TURN 1024
/* The low bits of a transaction's number are its flight's. */
#define FLIGHT_BITS 11
#define PERMISSIVE_LID 0xffff
#define ROUTE_OFFSET 128
#define VENDOR_DATA_OFFSET 32

struct queued {
	struct mad_request request;
	struct queued *next;
};

struct address {
	uint32_t lid, qp, qkey, service_level;
};

struct target {
	/* In the run's ready list, if it has data. */
	GList turn;
	struct queued *first, *last;
	unsigned int in_flight;
	uint64_t heard_ns;
	bool is_silent;
	/* Where its agent has said that it listens; a LID of 0 if it has not. */
	struct address redirection;
};

struct flight {
	/* In the run's idle, timely or overdue list. */
	GList link;
	GQueue *list;
	struct mad_request request;
	struct target *target;
	uint32_t transaction;
	unsigned int tries;
	/* Whether it counts against its target. */
	bool holds_target;
	bool was_redirected;
};

/* libibumad's header, and then the MAD. */
struct packet {
	uint64_t words[(sizeof(struct ib_user_mad) + IB_MAD_SIZE) / sizeof(uint64_t)];
};

struct mad_run {
	struct subnet *subnet;
	enum mad_service service;
	void *context;
	unsigned int window, per_target;
	/* By the port that holds the address. */
	GHashTable *targets;
	GQueue ready, idle, timely, overdue;
	uint64_t asked, done;
	struct flight flights[MAD_WINDOW_MAX + OVERDUE_MAX];
};

static_assert(MAD_WINDOW_MAX + OVERDUE_MAX <= 1 << FLIGHT_BITS);

static void move_to(struct flight *flight, GQueue *list)
{
	if (flight->list)
		g_queue_unlink(flight->list, &flight->link);
	flight->list = list;
	flight->link.data = flight;
	g_queue_push_tail_link(list, &flight->link);
}

static void target_free(void *data)
{
	struct target *target = data;

	for (struct queued *next; target->first; target->first = next) {
		next = target->first->next;
		g_free(target->first);
	}
	g_free(target);
}

struct mad_run *mad_begin(struct subnet *subnet, enum mad_service service, void *context)
{
	struct mad_run *run = g_new0(struct mad_run, 1);
	const bool is_smp = service == SERVICE_SUBNET;

	run->subnet = subnet;
	run->service = service;
	run->context = context;
	run->window = is_smp ? subnet->settings.smp_window : subnet->settings.gmp_window;
	run->per_target = is_smp ? SMPS_PER_TARGET : GMPS_PER_TARGET;
	run->targets = g_hash_table_new_full(nullptr, nullptr, nullptr, target_free);
	for (unsigned int i = 0; i < run->window + OVERDUE_MAX; i++)
		move_to(&run->flights[i], &run->idle);
	return run;
}

void *mad_context(const struct mad_run *run)
{
	return run->context;
}

static void offer_turn(struct mad_run *run, struct target *target)
{
	if (target->turn.data || !target->first || target->in_flight >= run->per_target)
		return;
	target->turn.data = target;
	g_queue_push_tail_link(&run->ready, &target->turn);
}

/* May be called from a query's take(). */
void mad_ask(struct mad_run *run, const struct mad_query *query, const struct fabric_port *port,
	     uint32_t modifier)
{
	const struct fabric_port *address = port ? end_address(port) : nullptr;
	struct target *target = g_hash_table_lookup(run->targets, address);
	struct queued *queued = g_new(struct queued, 1);

	if (!target) {
		target = g_new0(struct target, 1);
		g_hash_table_insert(run->targets, (void *)address, target);
	}
	*queued = (struct queued){ { query, (struct fabric_port *)port, modifier } };
	*(target->first ? &target->last->next : &target->first) = queued;
	target->last = queued;
	run->asked++;
	offer_turn(run, target);
}

static uint8_t *data_of(const struct mad_run *run, uint8_t *mad)
{
	return mad + (run->service == SERVICE_VENDOR ? VENDOR_DATA_OFFSET : IB_SMP_DATA_OFFS);
}

static uint64_t m_key_for(const struct subnet *subnet, const struct mad_request *request)
{
	const struct keyring *keys = subnet->settings.keys;
	const struct fabric_port *port = request->port;
	uint64_t guid = port ? end_address(port)->guid : subnet->gateway.guid;

	if (port && request->query->is_probe)
		guid = keyring_get(keys, KEYRING_NEIGHBOURS, guid, port->number);
	return keyring_get(keys, KEYRING_M_KEYS, guid, 0);
}

static bool address_by_route(const struct mad_run *run, const struct flight *flight,
			     struct packet *packet)
{
	const struct mad_request *request = &flight->request;
	uint8_t *mad = umad_get_mad(packet);
	struct directed_route route = {};

	if (request->port && !fabric_route(run->subnet->fabric, request->port, &route))
		return false;
	if (request->port && request->query->is_probe) {
		if (route.length == ROUTE_HOPS_MAX)
			return false;
		route.ports[route.length++] = request->port->number;
	}
	mad_set_field(mad, 0, IB_DRSMP_HOPCNT_F, route.length);
	mad_set_field(mad, 0, IB_DRSMP_DRSLID_F, PERMISSIVE_LID);
	mad_set_field(mad, 0, IB_DRSMP_DRDLID_F, PERMISSIVE_LID);
	mad_set_field64(mad, 0, IB_MAD_MKEY_F, m_key_for(run->subnet, request));
	memcpy(mad + ROUTE_OFFSET + 1, route.ports, route.length);
	umad_set_addr(packet, PERMISSIVE_LID, 0, 0, 0);
	return true;
}

static bool address_by_lid(const struct mad_run *run, const struct flight *flight,
			   struct packet *packet)
{
	const struct mad_settings *settings = &run->subnet->settings;
	const struct fabric_port *port = end_address(flight->request.port);
	struct address to = flight->target->redirection;

	if (!to.lid)
		to = (struct address){ port->lid, 1, IB_DEFAULT_QP1_QKEY, settings->service_level };
	/* The vendor's key lies where an SMP has its M_Key. */
	if (run->service == SERVICE_VENDOR)
		mad_set_field64(umad_get_mad(packet), 0, IB_MAD_MKEY_F,
				keyring_get(settings->keys, KEYRING_VENDOR_KEYS, port->guid, 0));
	umad_set_addr(packet, (int)to.lid, (int)to.qp, (int)to.service_level, (int)to.qkey);
	umad_set_pkey(packet, (int)settings->pkey_index);
	return to.lid && to.lid <= LID_MAX;
}

static void release_target(struct mad_run *run, struct flight *flight)
{
	flight->target->in_flight -= flight->holds_target;
	flight->holds_target = false;
	offer_turn(run, flight->target);
}

static void retire(struct mad_run *run, struct flight *flight)
{
	release_target(run, flight);
	move_to(flight, &run->idle);
	run->done++;
}

static void land(struct mad_run *run, struct flight *flight, uint8_t *data)
{
	flight->request.query->take(run, &flight->request, data);
	retire(run, flight);
}

static void transmit(struct mad_run *run, struct flight *flight)
{
	const struct mad_agent *agent = &run->subnet->gateway.agents[run->service];
	struct mad_request *request = &flight->request;
	struct packet packet = {};
	uint8_t *mad = umad_get_mad(&packet);

	if (request->query->prepare && !request->query->prepare(request, data_of(run, mad))) {
		retire(run, flight);
		return;
	}
	/* The kernel refuses a number that it still holds, as it may just after the reply. */
	flight->transaction =
		++run->subnet->serial << FLIGHT_BITS | (uint32_t)(flight - run->flights);
	mad_set_field(mad, 0, IB_MAD_BASEVER_F, 1);
	mad_set_field(mad, 0, IB_MAD_MGMTCLASS_F, mad_service_class[run->service]);
	mad_set_field(mad, 0, IB_MAD_CLASSVER_F, 1);
	mad_set_field(mad, 0, IB_MAD_METHOD_F, IB_MAD_METHOD_GET);
	mad_set_field64(mad, 0, IB_MAD_TRID_F, flight->transaction);
	mad_set_field(mad, 0, IB_MAD_ATTRID_F, request->query->attribute);
	mad_set_field(mad, 0, IB_MAD_ATTRMOD_F, request->modifier);
	flight->tries++;
	request->span.start_ns = clock_now_ns();
	if (flight->target->is_silent ||
	    !(run->service == SERVICE_SUBNET ? address_by_route : address_by_lid)(run, flight,
										  &packet) ||
	    umad_send(agent->fd, agent->id, &packet, IB_MAD_SIZE,
		      (int)(run->subnet->settings.timeout_ns / NS_PER_MS), 0) < 0)
		land(run, flight, nullptr);
}

static void launch(struct mad_run *run)
{
	struct target *target = g_queue_pop_head_link(&run->ready)->data;
	struct flight *flight = g_queue_peek_tail(&run->idle);
	g_autofree struct queued *queued = target->first;

	target->turn.data = nullptr;
	target->first = queued->next;
	target->in_flight++;
	offer_turn(run, target);
	flight->request = queued->request;
	flight->target = target;
	flight->holds_target = true;
	flight->tries = 0;
	flight->was_redirected = false;
	move_to(flight, &run->timely);
	transmit(run, flight);
}

/* A target that stayed silent throughout a last try is asked no more in this run. */
static void try_again(struct mad_run *run, struct flight *flight)
{
	if (flight->tries <= run->subnet->settings.retries) {
		move_to(flight, flight->list);
		transmit(run, flight);
		return;
	}
	if (!flight->request.query->is_probe && flight->list == &run->overdue &&
	    flight->target->heard_ns < flight->request.span.start_ns)
		flight->target->is_silent = true;
	land(run, flight, nullptr);
}

/* The reply holds a ClassPortInfo. A request's first redirection costs it no try. */
static void redirect(struct mad_run *run, struct flight *flight, uint8_t *data)
{
	flight->target->redirection = (struct address){
		mad_get_field(data, 0, IB_CPI_REDIRECT_LID_F),
		mad_get_field(data, 0, IB_CPI_REDIRECT_QP_F),
		mad_get_field(data, 0, IB_CPI_REDIRECT_QKEY_F),
		mad_get_field(data, 0, IB_CPI_REDIRECT_SL_F),
	};
	flight->tries -= !flight->was_redirected;
	flight->was_redirected = true;
	try_again(run, flight);
}

static void take_packet(struct mad_run *run, struct packet *packet)
{
	uint8_t *mad = umad_get_mad(packet);
	const uint32_t transaction = (uint32_t)mad_get_field64(mad, 0, IB_MAD_TRID_F);
	const uint32_t index = transaction & ((1 << FLIGHT_BITS) - 1);
	struct flight *flight = &run->flights[MIN(index, run->window + OVERDUE_MAX - 1)];
	/* Without the bit that gives a directed route's direction. */
	const uint32_t status = mad_get_field(mad, 0, IB_DRSMP_STATUS_F);

	if (flight->list == &run->idle || flight->transaction != transaction)
		return;
	if (umad_status(packet)) {
		try_again(run, flight);
		return;
	}
	flight->target->heard_ns = flight->request.span.end_ns = clock_now_ns();
	flight->request.is_answered = true;
	if (status == IB_MAD_STS_REDIRECT && run->service == SERVICE_COUNTERS)
		redirect(run, flight, data_of(run, mad));
	else if (status & IB_MAD_STS_BUSY)
		try_again(run, flight);
	else
		land(run, flight, status ? nullptr : data_of(run, mad));
}

static void mind_the_time(struct mad_run *run)
{
	const uint64_t now_ns = clock_now_ns();
	const uint64_t limit_ns = run->subnet->settings.timeout_ns + UNREPORTED_NS;
	struct flight *flight;

	while ((flight = g_queue_peek_head(&run->timely)) &&
	       flight->request.span.start_ns + OVERDUE_NS <= now_ns) {
		move_to(flight, &run->overdue);
		/* It waits for a neighbour, so it is no burden to its target. */
		if (flight->request.query->is_probe)
			release_target(run, flight);
	}
	while ((flight = g_queue_peek_head(&run->overdue)) &&
	       flight->request.span.start_ns + limit_ns <= now_ns)
		try_again(run, flight);
}

static bool can_launch(const struct mad_run *run)
{
	return run->ready.length && run->idle.length && run->timely.length < run->window;
}

/* Nothing counts as overdue while replies are still waiting to be read. */
static bool take_turn(struct mad_run *run, GError **error)
{
	const int fd = run->subnet->gateway.agents[run->service].fd;
	struct packet packet;

	for (unsigned int replies = 0; replies < REPLIES_PER_TURN; replies++) {
		int length = IB_MAD_SIZE, result;

		while (can_launch(run))
			launch(run);
		result = umad_recv(fd, &packet, &length, 0);
		if (result >= 0) {
			take_packet(run, &packet);
			continue;
		}
		if (result != -EAGAIN)
			return error_set(error, "%s no longer carries MADs: %s",
					 run->subnet->gateway.name, g_strerror(-result));
		mind_the_time(run);
		if (!can_launch(run) && run->done < run->asked)
			umad_poll(fd,
				  run->timely.length ? OVERDUE_NS / NS_PER_MS / 2 : PATIENCE_MS);
		break;
	}
	return true;
}

/* Returns once every request has been taken. Frees @run. */
bool mad_finish(struct mad_run *run, const char *what, GError **error)
{
	const struct mad_settings *settings = &run->subnet->settings;
	bool ok = true;

	while (ok && run->done < run->asked) {
		ok = take_turn(run, error);
		if (settings->progress)
			settings->progress(what, run->done, run->asked);
	}
	if (settings->progress)
		settings->progress(nullptr, 0, 0);
	g_hash_table_unref(run->targets);
	g_free(run);
	return ok;
}
