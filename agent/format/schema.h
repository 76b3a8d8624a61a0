/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_FORMAT_SCHEMA_H
#define IBSCOPE_FORMAT_SCHEMA_H

#include "format/members.h"
#include "model/record.h"

/* A block is cut once it is this full, and none may unpack to more than the limit. */
#define BLOCK_FULL (96 << 10)
#define BLOCK_LIMIT_BITS 20
/* Times never repeat, so a true recording packs to far more than this part of its size. */
#define PACKING_LIMIT 1000

/* What a recorded run asked for, beyond what its header says. */
struct terms {
	/* The release that made the recording. */
	char release[32];
	uint64_t duration_ns;
	/* As in a live request. */
	uint64_t timing_ns, trace_ns, phy_interval_ns;
	/* The lists of counters, a line each; empty for the default. */
	char counters[4096];
	/* Why the module was not in use. */
	char module_problem[512];
	/* A duration, a count or a command ended it, and not what it showed. */
	bool has_set_end;
};

struct notice {
	char text[1024];
};

/* The numbers that entries have in a file. */
enum entry_kind {
	ENTRY_SAMPLE,
	ENTRY_TERMS,
	ENTRY_END,
	ENTRY_HEADER,
	ENTRY_PORT,
	ENTRY_EVENT,
	ENTRY_LOSS,
	ENTRY_FLOW,
	ENTRY_SEND,
	ENTRY_TICK,
	ENTRY_NOTICE,
	ENTRY_PHY,
	ENTRY_UNANSWERED,
	ENTRY_KIND_COUNT
};

struct entry_info {
	const struct member *members;
	size_t size;
	enum record_type record_type;
	bool is_of_port;
};

extern const struct entry_info entry_table[ENTRY_KIND_COUNT];

static inline enum entry_kind entry_kind_of(enum record_type type)
{
	/* The two entries before the header stand for no record. */
	enum entry_kind kind = type == RECORD_SAMPLE ? ENTRY_SAMPLE : ENTRY_HEADER;

	while (kind < ENTRY_KIND_COUNT && entry_table[kind].record_type != type)
		kind++;
	g_assert(kind < ENTRY_KIND_COUNT);
	return kind;
}

/* The bits of a sample's mask, each of which says that something follows. */
enum sample_bit {
	SAMPLE_SHAPE,
	SAMPLE_HW,
	SAMPLE_TIMES,
	SAMPLE_COUNTERS = SAMPLE_TIMES + 6,
};

#define SAMPLE_TIME_COUNT (SAMPLE_COUNTERS - SAMPLE_TIMES)

/* What a port's next sample is compared with. It starts from zero in every block. */
struct history {
	uint64_t block;
	/* The step from the sample before, the read's length, then the ends of the spans. */
	uint64_t times[SAMPLE_TIME_COUNT];
	struct sample sample;
};

static inline void history_enter(struct history *history, uint64_t block)
{
	if (G_UNLIKELY(history->block != block))
		*history = (struct history){ .block = block };
}

/* Most packets are unicast, so those counters are expected to rise as the totals just have. */
static inline uint64_t counter_expected_rise(const uint64_t *rises, enum counter counter)
{
	return counter == COUNTER_UNICAST_XMIT ? rises[COUNTER_XMIT_PACKETS] :
	       counter == COUNTER_UNICAST_RCV  ? rises[COUNTER_RCV_PACKETS] :
						 0;
}

#endif /* IBSCOPE_FORMAT_SCHEMA_H */
