/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_MODEL_FLOW_H
#define IBSCOPE_MODEL_FLOW_H

#include "ibscope.h"
#include "model/histogram.h"

enum grouping { BY_FLOW, BY_PEER, BY_SIZE };

/* What sends are grouped by. What a grouping ignores is zero. */
struct flow_key {
	struct ibscope_flow_id id;
	uint64_t size_class;
};

/* The sends of one flow, peer or size. */
struct flow_group {
	struct flow_key key;
	char netdev[16];
	char process[16];
	uint32_t pid;
	/* By enum ibscope_tally_kind. */
	uint64_t counts[__IBSCOPE_TALLY_COUNT];
	uint64_t bytes;
	/* Sends that were out at the last report, and the oldest one's age. */
	uint64_t unfinished, oldest_ns;
	uint64_t report;
	struct histogram completion, ack;
};

/* Those of all groups. The two mean different things, and one group may have both. */
struct completions {
	struct histogram connected, datagram;
};

/* An address with its port, or a flow's two. */
struct flow_text {
	char s[144];
};

struct flow_text flow_address(const uint8_t address[16]);
struct flow_text flow_endpoint(const uint8_t address[16], __be16 port);
struct flow_text flow_name(const struct ibscope_flow_id *id);
struct flow_text flow_protocol(const struct ibscope_flow_id *id);
unsigned int flow_key_hash(const void *key);
int flow_key_equal(const void *a, const void *b);

uint64_t flow_group_sends(const struct flow_group *group);
const char *flow_group_mode(const struct flow_group *group);
const char *tally_name(enum ibscope_tally_kind kind);
const char *completion_status_name(unsigned int status);
const char *send_status_name(const struct ibscope_send_record *send);

#endif /* IBSCOPE_MODEL_FLOW_H */
