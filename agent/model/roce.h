/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_MODEL_ROCE_H
#define IBSCOPE_MODEL_ROCE_H

/* The eight of PFC, and one for pauses of the whole link. */
#define ROCE_PRIORITIES 9
#define ROCE_GLOBAL 8

/* What a RoCE port's counters tell, whatever its driver calls them. */
enum roce_signal {
	/* From the RDMA driver. */
	ROCE_XMIT_BYTES,
	ROCE_RCV_BYTES,
	ROCE_RCV_PACKETS,
	ROCE_MARKED,
	ROCE_CNP_SENT,
	ROCE_CNP_HANDLED,
	ROCE_CNP_IGNORED,
	ROCE_LOSS,
	ROCE_NO_BUFFER,
	/* From ethtool. A port is paused by the frames that it receives. */
	ROCE_LINK_XMIT_BYTES,
	ROCE_LINK_RCV_BYTES,
	ROCE_PORT_DROPS,
	ROCE_PAUSE_STORMS,
	ROCE_PAUSED_FRAMES,
	ROCE_PAUSING_FRAMES,
	ROCE_PAUSED_US,
	ROCE_PAUSING_US,
	ROCE_SIGNAL_COUNT
};

struct roce_meaning {
	enum roce_signal signal;
	unsigned int priority;
	/* It repeats a better counter, and counts only on a port that lacks that one. */
	bool is_fallback;
};

bool roce_meaning_of(const char *name, struct roce_meaning *meaning);
bool is_ethtool_counter(const char *name);

#endif /* IBSCOPE_MODEL_ROCE_H */
