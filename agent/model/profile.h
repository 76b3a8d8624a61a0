/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_MODEL_PROFILE_H
#define IBSCOPE_MODEL_PROFILE_H

#include <glib.h>

#include "ibscope.h"
#include "model/congestion.h"

#define SCALE_STEPS_MAX 12

/* The upper bounds of a histogram's few, fixed buckets. Above the last is one more. */
struct scale {
	unsigned int count;
	struct {
		double bound;
		const char *name;
	} steps[SCALE_STEPS_MAX];
};

/* Of shares; and in seconds, of episodes and of sends. */
extern const struct scale level_scale, episode_scale, send_scale;

struct buckets {
	double weights[SCALE_STEPS_MAX + 1];
	double sum;
};

void buckets_add(struct buckets *buckets, const struct scale *scale, double value, double weight);
double buckets_total(const struct buckets *buckets);

enum gait { GAIT_SLOW, GAIT_FAST, GAIT_COUNT };

/* One activity of a port as seen at one sampling rate, since the start. */
struct profile {
	/* Weighed by milliseconds. */
	struct buckets levels;
	struct buckets episodes;
	/* 0 until the counter has shown it. */
	double resolution_ns;
};

/* Sends that ended well come first, by mode. Those of a driver's own path count as datagrams. */
#define SEND_MODES (IBSCOPE_TALLY_DATAGRAM + 1)
#define SEND_OUTCOMES (IBSCOPE_TALLY_UNTRACKED + 1)

/* One interface's sends, since the start. */
struct send_profile {
	char netdev[16];
	uint64_t outcomes[SEND_OUTCOMES], retransmits;
	struct buckets completions[SEND_MODES], acks;
	/* At the last report, and in the one that is coming in. */
	struct {
		uint64_t count, oldest_ns;
	} unfinished, gathering;
};

#endif /* IBSCOPE_MODEL_PROFILE_H */
