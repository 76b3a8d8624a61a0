// SPDX-License-Identifier: GPL-2.0-only
/*
 * bad_prober ADDRESS mute|oversize|deaf|crowd|greedy
 * A client of `ibscope probe --listen` that breaks the rules, and then waits to be killed.
 */

#include <stdio.h>
#include <unistd.h>

#include "model/units.h"
#include "source/dial.h"

#define SIZE 64
#define CROWD 100

static struct dial_request request = {
	.port = 18620, .size = SIZE, .interval_ns = NS_PER_MIN, .timeout_ns = NS_PER_MIN
};

static struct endpoint *join(void)
{
	struct endpoint *endpoint = g_new0(struct endpoint, 1);
	g_autoptr(GError) error = nullptr;
	struct rdma_event_channel *events = endpoint_events_open(&error);

	if (events && dial(endpoint, events, &request, &error))
		return endpoint;
	puts(error->message);
	return nullptr;
}

/* Posts no more receives than it began with, so the echoes soon have nowhere to go. */
static void send_deafly(struct endpoint *endpoint)
{
	struct ibv_wc completion = {};

	while (completion.status == IBV_WC_SUCCESS) {
		endpoint_send(endpoint, ENDPOINT_SLOTS, SIZE);
		ibv_poll_cq(endpoint->cq, 1, &completion);
		ibv_poll_cq(endpoint->cq, 1, &completion);
		usleep(10000);
	}
}

int main(int argc, char **argv)
{
	int count = 0;

	if (argc != 3)
		return 2;
	request.peer = argv[1];
	if (!strcmp(argv[2], "mute")) {
		request.interval_ns = NS_PER_S;
		join();
	} else if (!strcmp(argv[2], "oversize")) {
		endpoint_send(join(), 0, 2 * SIZE);
	} else if (!strcmp(argv[2], "deaf")) {
		send_deafly(join());
	} else if (!strcmp(argv[2], "greedy")) {
		request.size = PROBE_SIZE_MAX + 1;
		join();
	} else {
		while (count < CROWD && join())
			count++;
		printf("%d joined\n", count);
	}
	fflush(stdout);
	return pause();
}
