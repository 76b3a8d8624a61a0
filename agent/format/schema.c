// SPDX-License-Identifier: GPL-2.0-only
/*
 * The members of each record, as Documentation/recording-format.md lists them.
 * A table only ever grows at its end: then old and new releases read each
 * other's files, and the format's version stays.
 */

#include "format/schema.h"

#define MEMBER(name) (((STRUCT *)nullptr)->name)
#define PLACE(name) offsetof(STRUCT, name), sizeof(MEMBER(name))
#define ARRAY(name) offsetof(STRUCT, name), sizeof(MEMBER(name)[0]), G_N_ELEMENTS(MEMBER(name))

/* clang-format off */
#define UP_TO(name, max) { MEMBER_NUMBER, PLACE(name), max }
#define NUMBER(name) UP_TO(name, UINT64_MAX)
#define FLAG(name) UP_TO(name, 1)
#define BYTES(name) { MEMBER_BYTES, PLACE(name) }
#define TEXT(name) { MEMBER_TEXT, PLACE(name) }
#define LIST(name, element, count) { MEMBER_LIST, ARRAY(name), element, PLACE(count) }
#define FLOW_ID(id) /* NOLINTNEXTLINE(*-macro-parentheses) */ \
	BYTES(id.src), BYTES(id.dst), BYTES(id.src_port), BYTES(id.dst_port), NUMBER(id.netns), NUMBER(id.protocol)

static const struct member no_members[] = { {} };
static const struct member name_members[] = { { MEMBER_TEXT, 0, NAME_SIZE }, {} };

#define STRUCT struct sample
static const struct member shape_members[] = {
	UP_TO(present, COUNTERS_ALL), UP_TO(saturated, COUNTERS_ALL), UP_TO(error, INT32_MAX),
	UP_TO(hw_count, HW_COUNTERS_MAX), {},
};
#undef STRUCT

#define STRUCT struct terms
static const struct member terms_members[] = {
	TEXT(release), NUMBER(duration_ns), NUMBER(timing_ns), NUMBER(trace_ns),
	NUMBER(phy_interval_ns), TEXT(counters), TEXT(module_problem), FLAG(has_set_end), {},
};
#undef STRUCT

#define STRUCT struct header
static const struct member header_members[] = {
	TEXT(host), NUMBER(realtime_offset_ns), NUMBER(start_ns),
	UP_TO(interval_ns, IBSCOPE_INTERVAL_MAX_NS), {},
};
#undef STRUCT

#define STRUCT struct netdev
static const struct member netdev_members[] = {
	TEXT(name), NUMBER(mtu), UP_TO(mode, IPOIB_CONNECTED), FLAG(is_up), FLAG(can_connect), {},
};
#undef STRUCT

#define STRUCT struct parameter
static const struct member parameter_members[] = { TEXT(name), NUMBER(value), {} };
#undef STRUCT

#define STRUCT struct port
static const struct member port_members[] = {
	TEXT(name), TEXT(device), NUMBER(number), UP_TO(state, PORT_DEFERRED), TEXT(physical_state),
	UP_TO(link_layer, LINK_ETHERNET), NUMBER(rate_gbps), UP_TO(rate.speed, SPEED_COUNT - 1),
	NUMBER(rate.width), FLAG(has_lids), NUMBER(lid), NUMBER(lmc), NUMBER(sm_lid),
	NUMBER(capabilities), NUMBER(gid_prefix), NUMBER(guid), NUMBER(node_guid),
	NUMBER(system_guid), TEXT(description), TEXT(model), TEXT(firmware), TEXT(driver),
	LIST(netdevs, netdev_members, netdev_count), UP_TO(source, SOURCE_MODULE),
	UP_TO(counters, COUNTERS_ALL), FLAG(traffic_is_partial), FLAG(hw_wraps),
	LIST(hw_names, name_members, hw_count), LIST(dcqcn, parameter_members, dcqcn_count), {},
};
#undef STRUCT

#define STRUCT struct event
static const struct member event_members[] = {
	NUMBER(time_ns), UP_TO(type, EVENT_TYPE_COUNT - 1), {},
};
#undef STRUCT

#define STRUCT struct loss
static const struct member loss_members[] = {
	NUMBER(missed), NUMBER(throttled), NUMBER(lost), NUMBER(lost_events), UP_TO(budget, 100), {},
};
#undef STRUCT

#define STRUCT struct ibscope_tally
static const struct member tally_members[] = {
	UP_TO(kind, __IBSCOPE_TALLY_COUNT - 1), NUMBER(size_class), NUMBER(bucket), NUMBER(count),
	NUMBER(sum_ns), {},
};
#undef STRUCT

#define STRUCT struct flow_report
static const struct member flow_members[] = {
	FLOW_ID(flow.id), TEXT(flow.netdev), TEXT(flow.comm), NUMBER(flow.pid),
	NUMBER(flow.unfinished), NUMBER(flow.oldest_ns), NUMBER(flow.bytes),
	NUMBER(flow.completion.min_ns), NUMBER(flow.completion.max_ns), NUMBER(flow.ack.min_ns),
	NUMBER(flow.ack.max_ns), NUMBER(flow.nagle.mtu), NUMBER(flow.nagle.mss),
	NUMBER(flow.nagle.held_bytes), NUMBER(flow.nagle.unacked_bytes), FLAG(flow.ring_full),
	LIST(tallies, tally_members, tally_count), {},
};
#undef STRUCT

#define STRUCT struct ibscope_send_record
static const struct member send_members[] = {
	FLOW_ID(id), TEXT(netdev), NUMBER(time_ns), NUMBER(completion_ns), NUMBER(ack_ns),
	NUMBER(length), NUMBER(qpn), NUMBER(cpu), NUMBER(depth),
	UP_TO(outcome, IBSCOPE_TALLY_UNTRACKED), NUMBER(status), NUMBER(waits), {},
};
#undef STRUCT

#define STRUCT struct timing_tick
static const struct member tick_members[] = {
	NUMBER(time_ns), NUMBER(stats.overflow_sends), NUMBER(stats.overflow_tallies),
	NUMBER(stats.missed_probes), NUMBER(stats.lost_flows), NUMBER(stats.lost_sends), {},
};
#undef STRUCT

#define STRUCT struct notice
static const struct member notice_members[] = { TEXT(text), {} };
#undef STRUCT

#define STRUCT struct phy_reading
static const struct member phy_members[] = {
	NUMBER(time_ns), UP_TO(page, PHY_PAGE_COUNT - 1), BYTES(bytes), {},
};
#undef STRUCT
/* clang-format on */

/* The size is what must be zeroed before decoding; a list at the end zeroes its own. */
const struct entry_info entry_table[ENTRY_KIND_COUNT] = {
	[ENTRY_SAMPLE] = { shape_members, 0, RECORD_SAMPLE, true },
	[ENTRY_TERMS] = { terms_members },
	[ENTRY_END] = { no_members },
	[ENTRY_HEADER] = { header_members, sizeof(struct header), RECORD_HEADER },
	[ENTRY_PORT] = { port_members, offsetof(struct port, hw_names), RECORD_PORT, true },
	[ENTRY_EVENT] = { event_members, sizeof(struct event), RECORD_EVENT, true },
	[ENTRY_LOSS] = { loss_members, sizeof(struct loss), RECORD_LOSS, true },
	[ENTRY_FLOW] = { flow_members, offsetof(struct flow_report, tallies), RECORD_FLOW },
	[ENTRY_SEND] = { send_members, sizeof(struct ibscope_send_record), RECORD_SEND },
	[ENTRY_TICK] = { tick_members, sizeof(struct timing_tick), RECORD_TICK },
	[ENTRY_NOTICE] = { notice_members, sizeof(struct notice), RECORD_NOTICE },
	[ENTRY_PHY] = { phy_members, sizeof(struct phy_reading), RECORD_PHY, true },
	[ENTRY_UNANSWERED] = { notice_members, sizeof(struct notice), RECORD_UNANSWERED },
};
