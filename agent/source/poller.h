/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_SOURCE_POLLER_H
#define IBSCOPE_SOURCE_POLLER_H

#include "source/reader.h"
#include "source/turns.h"

/* What passes between a reader and its process, one to a datagram. */
struct poller_order {
	enum { ORDER_DESCRIBE, ORDER_SAMPLE } type;
	uint32_t number;
	uint32_t index;
	struct schedule schedule;
	struct selection selection;
};

struct poller_report {
	enum record_type type;
	/* A description's is the port's number. */
	uint32_t index;
	struct loss loss;
	union {
		struct port port;
		struct sample sample;
	};
};

void poller_run(int socket, const struct sysfs_device *device, const char *name,
		struct turns *turns);

#endif /* IBSCOPE_SOURCE_POLLER_H */
