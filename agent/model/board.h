/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_MODEL_BOARD_H
#define IBSCOPE_MODEL_BOARD_H

#include "model/ber.h"
#include "model/digest.h"
#include "model/flow.h"
#include "model/moment.h"
#include "model/pace.h"
#include "model/units.h"

#define BOARD_MOMENT_NS (500 * NS_PER_MS)
/* What a port's history covers, and how long a finding counts as current. */
#define BOARD_MEMORY_NS NS_PER_MIN
#define BOARD_MOMENTS 128
#define BOARD_FLOWS 16

struct board_port {
	const struct port *port;
	bool is_gone;
	uint32_t present, saturated;
	struct pace pace;
	/* A ring, and how many have ever been put in it. */
	struct moment moments[BOARD_MOMENTS];
	uint64_t moment_count;
	/* Since the start. */
	uint64_t rises[PORT_COUNTERS_MAX];
	bool has_ber;
	struct ber_result ber;
};

/* A time of 0 was not measured. */
struct board_flow {
	struct flow_text name;
	uint64_t sends, completion_ns, ack_ns;
	/* The age of the oldest send that is still out. */
	uint64_t oldest_ns;
};

/* All that `top` shows. A copy stands still. */
struct board {
	struct header header;
	uint64_t now_ns;
	/* Of struct board_port, by index; one that was left out has no port. */
	GArray *ports;
	/* Why there are no flows, or NULL if sends are timed. */
	const char *sends_problem;
	size_t flow_count;
	struct board_flow flows[BOARD_FLOWS];
	struct digest digest;
	bool is_recording, is_played_out;
};

/* A port's figures over a stretch of time, by activity. What is unknown is NaN. */
struct moment board_port_between(const struct board_port *port, struct span span);
/* Over the board's memory, and just now. */
struct moment board_port_lately(const struct board *board, const struct board_port *port);
struct moment board_port_now(const struct board *board, const struct board_port *port);
/* How far the standard error counters have risen; NaN if there are none. */
double board_port_errors(const struct board_port *port);

#endif /* IBSCOPE_MODEL_BOARD_H */
