/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_MODEL_RECORD_H
#define IBSCOPE_MODEL_RECORD_H

#include "model/sample.h"

/* The first record of every run. */
struct header {
	char host[NAME_SIZE];
	/* Add to a record's time to get the time since 1970. */
	int64_t realtime_offset_ns;
	uint64_t start_ns;
	/* What was asked for; the interval is 0 if no counters were. */
	uint64_t interval_ns;
};

enum event_type {
	EVENT_PORT_ACTIVE = IBSCOPE_EVENT_PORT_ACTIVE,
	EVENT_PORT_DOWN = IBSCOPE_EVENT_PORT_DOWN,
	EVENT_ADDRESS_CHANGED = IBSCOPE_EVENT_ADDRESS_CHANGED,
	EVENT_DEVICE_FATAL = IBSCOPE_EVENT_DEVICE_FATAL,
	EVENT_RENAMED = IBSCOPE_EVENT_RENAMED,
	EVENT_REMOVED = IBSCOPE_EVENT_REMOVED,
	EVENT_UNLOADED = IBSCOPE_EVENT_UNLOADED,
	EVENT_ADDED,
	EVENT_TYPE_COUNT
};

struct event {
	uint64_t time_ns;
	enum event_type type;
};

/* What a port's stream has missed since its last such record. */
struct loss {
	/* Deadlines with no sample; the throttled ones found the card busy or resting. */
	uint64_t missed, throttled;
	/* Taken, but dropped on the way to a reader that was too slow. */
	uint64_t lost, lost_events;
	/* The card's, in percent. */
	uint32_t budget;
};

#define FLOW_TALLIES_MAX (IBSCOPE_MESSAGE_MAX / sizeof(struct ibscope_tally))

/* It ends after its last tally. */
struct flow_report {
	uint64_t tally_count;
	struct ibscope_flow_record flow;
	struct ibscope_tally tallies[FLOW_TALLIES_MAX];
};

/* Every flow has been reported up to this time. The first starts the timing. */
struct timing_tick {
	uint64_t time_ns;
	/* Since the start. */
	struct ibscope_timing_stats stats;
};

/* Recordings hold these numbers: add to the end. */
enum phy_page {
	/* mlx5's PPCNT groups 0x16, 0x22 and 0x23. */
	PHY_STATISTICS,
	PHY_RETRANSMISSION,
	PHY_HISTOGRAM,
	/* Its PPHCR, and page 0 of its PDDR. */
	PHY_HISTOGRAM_BINS,
	PHY_OPERATION,
	/* The standard PortExtendedSpeedsCounters. */
	PHY_FEC_COUNTERS,
	/* The start of PortSamplesControl. */
	PHY_SAMPLES_CONTROL,
	PHY_PAGE_COUNT
};

#define PHY_PAGE_SIZE 256

/* A register of the physical layer as it came, filled up with zeros. It holds no pointer. */
struct phy_reading {
	uint64_t time_ns;
	enum phy_page page;
	uint32_t reserved;
	uint8_t bytes[PHY_PAGE_SIZE];
};

enum record_type {
	RECORD_HEADER,
	/* Comes before a port's first sample, and again whenever the port changes. */
	RECORD_PORT,
	RECORD_SAMPLE,
	RECORD_EVENT,
	RECORD_LOSS,
	RECORD_FLOW,
	RECORD_SEND,
	RECORD_TICK,
	/* A sentence for the user about the measuring itself. */
	RECORD_NOTICE,
	RECORD_PHY,
	/* A device that is there, but did not describe or sample its ports in time. */
	RECORD_UNANSWERED,
};

/* All that a source yields. What it points to lasts only for the call. */
struct record {
	enum record_type type;
	/* Numbers ports from 0 as they appear, and stays through a rename. */
	uint32_t port_index;
	union {
		const struct header *header;
		const struct port *port;
		const struct sample *sample;
		const struct event *event;
		const struct loss *loss;
		const struct flow_report *flow;
		const struct ibscope_send_record *send;
		const struct timing_tick *tick;
		const char *notice;
		const struct phy_reading *phy;
		const char *device;
	};
};

static inline bool record_is_removal(const struct record *record)
{
	return record->type == RECORD_EVENT && record->event->type == EVENT_REMOVED;
}

struct sink {
	void (*take)(void *context, const struct record *record);
	void *context;
};

#define sink_put(sink, record_type, ...) \
	(sink)->take((sink)->context, &(const struct record){ .type = (record_type), __VA_ARGS__ })

[[gnu::format(printf, 2, 3)]]
void sink_notice(const struct sink *sink, const char *format, ...);
const char *event_name(enum event_type type);
uint64_t clock_now_ns(void);
uint64_t clock_thread_cpu_ns(void);

#endif /* IBSCOPE_MODEL_RECORD_H */
