/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_MODEL_CONGESTION_H
#define IBSCOPE_MODEL_CONGESTION_H

#include <stddef.h>
#include <stdint.h>

#include "model/roce.h"

/* The results of congestion analysis. Shares run from 0 to 1; what is unknown is NaN. */

#define CHART_COLUMNS 64

/* What a link's time is spent on. */
enum activity { ACTIVITY_XMIT, ACTIVITY_RCV, ACTIVITY_STALL, ACTIVITY_COUNT };

/* A burst, or a stall. */
struct episode {
	enum activity activity;
	uint64_t start_ns, duration_ns;
	/* How far its start and its length may be off. */
	uint64_t resolution_ns;
	double level, peak;
};

struct episode_sink {
	void (*take)(void *context, const struct episode *episode);
	void *context;
};

struct spread {
	double p50, p90, p99, max;
};

struct activity_summary {
	/* For a stall, the bandwidth that it lost. */
	double bit_rate;
	double mean, peak;
	/* The most that a monitor which reads once a second would have shown. */
	double busiest_second;
	double resolution_ns;
	/* Its counter was saturated for part of the time. */
	bool is_lower_bound;
	uint64_t episodes;
	struct spread duration_ns, episode_peak;
	double column_means[CHART_COLUMNS], column_peaks[CHART_COLUMNS];
};

/* From the least to the most pressing. */
enum congestion_verdict {
	CONGESTION_CLEAR,
	CONGESTION_BURSTY,
	CONGESTION_LINE_RATE,
	CONGESTION_UNDECIDED,
	CONGESTION_CONGESTED,
	CONGESTION_STALLED,
	CONGESTION_DROPPING,
};

enum roce_role { ROLE_SLOWED, ROLE_CONGESTED, ROLE_PAUSED, ROLE_PAUSING, ROLE_COUNT };
enum dcqcn_loop { DCQCN_UNDECIDED, DCQCN_CLOSED, DCQCN_OPEN };
enum ecn_state { ECN_UNDECIDED, ECN_MARKING, ECN_TOO_HIGH, ECN_TOO_LOW };

struct roce_summary {
	double count[ROCE_SIGNAL_COUNT], per_second[ROCE_SIGNAL_COUNT];
	/* Also per second. */
	double by_priority[ROCE_SIGNAL_COUNT][ROCE_PRIORITIES];
	/* Of the packets received, and of the time. */
	double marked_share, marked_time;
	/* Utilisation by all traffic, not only by RDMA. */
	double link_xmit, link_rcv;

	bool has_role[ROLE_COUNT];
	enum dcqcn_loop loop;
	enum ecn_state ecn;
};

struct congestion_summary {
	uint64_t start_ns, window_ns;
	double data_rate;
	bool is_down;
	/* Traffic is that of one PCI function, so utilisation is a lower bound. */
	bool traffic_is_partial;
	struct activity_summary activity[ACTIVITY_COUNT];
	uint64_t column_ns;
	size_t columns;

	double wait_ticks, wait_bytes, tick_ns;
	bool tick_is_assumed, tick_is_too_long;
	double index;
	double discards;
	bool discards_are_lower_bound;

	bool is_roce;
	struct roce_summary roce;

	enum congestion_verdict verdict;
	/* Why it is undecided, or NULL. */
	const char *doubt;
};

const char *activity_name(enum activity activity);
const char *congestion_verdict_name(enum congestion_verdict verdict);
const char *roce_role_name(enum roce_role role);
const char *dcqcn_loop_name(enum dcqcn_loop loop);
const char *ecn_state_name(enum ecn_state state);
double roce_pause_share(const struct roce_summary *roce, enum roce_signal time, size_t priority);

#endif /* IBSCOPE_MODEL_CONGESTION_H */
