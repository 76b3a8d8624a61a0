// SPDX-License-Identifier: GPL-2.0-only
/* Send times: by group, and singly. */

#include <inttypes.h>

#include "model/units.h"
#include "output/distribution.h"
#include "output/flows.h"
#include "output/text.h"

#define COUNT(group, kind) ((group)->counts[IBSCOPE_TALLY_##kind])

static uint64_t size_max(uint64_t size_class)
{
	return size_class ? UINT64_C(1) << (MIN(size_class, 64) - 1) : 0;
}

static uint64_t size_min(uint64_t size_class)
{
	return size_class ? size_max(size_class) / 2 + 1 : 0;
}

static struct flow_text group_name(enum grouping grouping, const struct flow_key *key)
{
	struct flow_text text = { "0 B" };

	if (grouping == BY_FLOW)
		return flow_name(&key->id);
	if (grouping == BY_PEER)
		return flow_address(key->id.dst);
	if (key->size_class)
		snprintf(text.s, sizeof(text.s), "%" PRIu64 "-%" PRIu64 " B",
			 size_min(key->size_class), size_max(key->size_class));
	return text;
}

static void output_group(struct output *output, const struct flow_view *view,
			 const struct flow_group *group)
{
	static const char *const types[] = { "flow", "peer", "size" };
	static const char *const titles[] = { "FLOW", "PEER", "PAYLOAD" };
	const bool is_flow = view->grouping == BY_FLOW, is_size = view->grouping == BY_SIZE;
	const struct ibscope_flow_id *id = &group->key.id;
	const struct flow_text name = group_name(view->grouping, &group->key);
	const struct flow_text src = flow_endpoint(id->src, id->src_port);
	const struct flow_text dst = is_flow ? flow_endpoint(id->dst, id->dst_port) : name;
	const struct flow_text protocol = flow_protocol(id);
	const struct field fields[] = {
		field_text(nullptr, titles[view->grouping], name.s), /* NOLINT(*.ArrayBound) */
		field_if(is_flow, field_text("src", nullptr, src.s)),
		field_if(!is_size, field_text("dst", nullptr, dst.s)),
		field_if(is_flow, field_text("protocol", nullptr, protocol.s)),
		field_if(is_size,
			 field_count("min_bytes", nullptr, size_min(group->key.size_class))),
		field_if(is_size,
			 field_count("max_bytes", nullptr, size_max(group->key.size_class))),
		field_if(!is_size,
			 field_text("netdev", is_size ? nullptr : "NETDEV", group->netdev)),
		field_if(is_flow, field_count("netns", nullptr, id->netns)),
		field_if(is_flow && group->pid, field_text("process", nullptr, group->process)),
		field_if(is_flow && group->pid, field_count("pid", nullptr, group->pid)),
		field_text("mode", "MODE", flow_group_mode(group)),
		field_bool("has_status", nullptr, !COUNT(group, OFFLOADED)),
		field_time("time_ns", nullptr, view->end_ns),
		field_ns("window_ns", nullptr, view->end_ns - view->start_ns),
		field_count("sends", "SENDS", flow_group_sends(group)),
		field_if(!is_size, field_count("bytes", nullptr, group->bytes)),
		field_count("dropped", "DROP", COUNT(group, DROPPED) + COUNT(group, TORN_DOWN)),
		field_count("torn_down", nullptr, COUNT(group, TORN_DOWN)),
		field_count("failed", "FAIL", COUNT(group, FAILED)),
		field_count("untracked", nullptr, COUNT(group, UNTRACKED)),
		field_count("retransmitted", nullptr, COUNT(group, RETRANSMIT)),
		field_if(!is_size, field_count("unfinished", nullptr, group->unfinished)),
		field_if(group->unfinished, field_ns("oldest_ns", nullptr, group->oldest_ns)),
		DISTRIBUTION_FIELDS("completion_ns", "DONE", &group->completion),
		DISTRIBUTION_FIELDS("ack_ns", "ACK", &group->ack),
	};

	output_row(output, types[view->grouping], fields, G_N_ELEMENTS(fields));
}

static void output_losses(struct output *output, const struct flow_view *view, guint groups,
			  const struct flow_group *all)
{
	const struct ibscope_timing_stats *stats = &view->stats;
	const struct field fields[] = {
		field_time("time_ns", nullptr, view->end_ns),
		field_ns("window_ns", nullptr, view->end_ns - view->start_ns),
		field_count("groups", nullptr, groups),
		field_count("sends", nullptr, flow_group_sends(all)),
		field_count("overflow",
			    "sends went uncounted, as there were over " G_STRINGIFY(
				    IBSCOPE_FLOWS_MAX) " flows",
			    stats->overflow_sends),
		field_count("untracked", "sends were counted but not timed", COUNT(all, UNTRACKED)),
		field_count("lost_times", "times found no room in the kernel",
			    stats->overflow_tallies),
		field_count("missed_probes", "completions were missed and count as drops",
			    stats->missed_probes),
		field_count("lost_flows", "flow reports were not read in time", stats->lost_flows),
		field_count("lost_sends", "single sends were not read in time", stats->lost_sends),
	};

	if (output->format == OUTPUT_JSON)
		output_row(output, "timing", fields, G_N_ELEMENTS(fields));
	for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
		if (fields[i].title && fields[i].integer)
			output_line(output, "%" PRIu64 " %s.", fields[i].integer, fields[i].title);
	}
}

static void output_legend(struct output *output, const struct flow_view *view,
			  const struct flow_group *all)
{
	output_line(output, "%" PRIu64 " IPoIB sends in the %s up to %s.", flow_group_sends(all),
		    units_ns((double)(view->end_ns - view->start_ns)).s,
		    text_time(output, view->end_ns).s);
	if (all->unfinished)
		output_line(output, "%" PRIu64 " had not completed; the oldest was %s old.",
			    all->unfinished, units_ns((double)all->oldest_ns).s);
	if (COUNT(all, OFFLOADED))
		output_line(
			output,
			"The driver's own send path gives no status, so failures count as completions.");
}

void output_flows(struct output *output, const struct flow_view *view, const GPtrArray *groups,
		  const struct completions *completions)
{
	struct flow_group all = { .unfinished = view->unsized,
				  .oldest_ns = view->unsized_oldest_ns };
	const struct distribution distributions[] = {
		{ "connected_completion", "DONE: RC ROUND TRIP", &completions->connected },
		{ "datagram_completion", "DONE: DATAGRAM LEFT", &completions->datagram },
		{ "ack", "TCP ACK", &all.ack },
	};

	for (guint i = 0; i < groups->len; i++) {
		const struct flow_group *group = groups->pdata[i];

		if (i < view->rows_max)
			output_group(output, view, group);
		for (size_t kind = 0; kind < __IBSCOPE_TALLY_COUNT; kind++)
			all.counts[kind] += group->counts[kind];
		all.unfinished += group->unfinished;
		all.oldest_ns = MAX(all.oldest_ns, group->oldest_ns);
		histogram_merge(&all.ack, &group->ack);
	}
	if (groups->len > view->rows_max) {
		output_line(output, "and %u more, which --all shows", groups->len - view->rows_max);
		output_blank_line(output);
	}
	output_distributions(output, distributions, G_N_ELEMENTS(distributions));
	if (groups->len)
		output_blank_line(output);
	output_legend(output, view, &all);
	output_losses(output, view, groups->len, &all);
	histogram_clear(&all.ack);
}

void output_send(struct output *output, const struct ibscope_send_record *send)
{
	const struct flow_text src = flow_endpoint(send->id.src, send->id.src_port);
	const struct flow_text dst = flow_endpoint(send->id.dst, send->id.dst_port);
	const struct flow_text protocol = flow_protocol(&send->id);
	const bool is_complete = send->outcome <= IBSCOPE_TALLY_OFFLOADED;
	const char *causes[__IBSCOPE_TALLY_COUNT + 1] = {};
	char netdev[sizeof(send->netdev)] = "";
	const struct field fields[] = {
		field_time("time_ns", "TIME", send->time_ns),
		field_count("cpu", "CPU", send->cpu),
		field_text("netdev", "NETDEV", netdev),
		field_if(send->qpn, field_count("qpn", "QPN", send->qpn)),
		field_text("protocol", "PROTO", protocol.s),
		field_text("src", "FROM", src.s),
		field_text("dst", "TO", dst.s),
		field_count("length", "BYTES", send->length),
		field_count("depth", "DEPTH", send->depth),
		field_text("mode", "MODE", is_complete ? tally_name(send->outcome) : nullptr),
		field_if(is_complete, field_ns("completion_ns", "DONE", send->completion_ns)),
		field_if(send->ack_ns, field_ns("ack_ns", "ACK", send->ack_ns)),
		field_text("status", "STATUS", send_status_name(send)),
		field_names("causes", "CAUSES", causes),
	};

	memcpy(netdev, send->netdev, sizeof(netdev) - 1);
	for (unsigned int kind = 0, count = 0; kind < __IBSCOPE_TALLY_COUNT; kind++) {
		if (send->waits & 1U << kind)
			causes[count++] = tally_name(kind);
	}
	output_stream_row(output, "send", fields, G_N_ELEMENTS(fields));
}
