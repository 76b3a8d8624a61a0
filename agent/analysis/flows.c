// SPDX-License-Identifier: GPL-2.0-only

#include <arpa/inet.h>

#include "analysis/flows.h"

#define MAPPED_PREFIX 96

/* Takes an IPv4 or IPv6 address, with or without "/BITS". */
bool flow_filter_set_address(struct flow_filter *filter, const char *text)
{
	g_auto(GStrv) parts = g_strsplit(text, "/", 2);
	unsigned int skipped = 0;
	guint64 bits;

	if (!parts[0])
		return false;
	if (inet_pton(AF_INET, parts[0], filter->address + MAPPED_PREFIX / 8) > 0) {
		filter->address[10] = filter->address[11] = 0xff;
		skipped = MAPPED_PREFIX;
	} else if (inet_pton(AF_INET6, parts[0], filter->address) <= 0) {
		return false;
	}
	bits = 128 - skipped;
	if (parts[1] && !g_ascii_string_to_unsigned(parts[1], 10, 0, bits, &bits, nullptr))
		return false;
	filter->prefix = skipped + (unsigned int)bits;
	return true;
}

static bool has_prefix(const struct flow_filter *filter, const uint8_t address[16])
{
	const unsigned int bytes = filter->prefix / 8, bits = filter->prefix % 8;

	return !memcmp(address, filter->address, bytes) &&
	       (!bits || !((address[bytes] ^ filter->address[bytes]) >> (8 - bits)));
}

/* The address and the port may each be at either end. */
bool flow_filter_passes(const struct flow_filter *filter, const struct ibscope_flow_id *id,
			const char netdev[16])
{
	char name[16] = "";

	memcpy(name, netdev, sizeof(name) - 1);
	if (filter->netdevs && !g_hash_table_contains(filter->netdevs, name))
		return false;
	if (filter->port && ntohs(id->src_port) != filter->port &&
	    ntohs(id->dst_port) != filter->port)
		return false;
	return has_prefix(filter, id->src) || has_prefix(filter, id->dst);
}

static void group_free(void *data)
{
	struct flow_group *group = data;

	histogram_clear(&group->completion);
	histogram_clear(&group->ack);
	g_free(group);
}

void flow_table_init(struct flow_table *table, enum grouping grouping)
{
	*table = (struct flow_table){
		.grouping = grouping,
		.groups = g_hash_table_new_full(flow_key_hash, flow_key_equal, nullptr, group_free),
	};
}

static void completions_clear(struct completions *completions)
{
	histogram_clear(&completions->connected);
	histogram_clear(&completions->datagram);
}

void flow_table_clear(struct flow_table *table)
{
	completions_clear(&table->completions);
	g_clear_pointer(&table->groups, g_hash_table_unref);
}

void flow_table_reset(struct flow_table *table)
{
	g_hash_table_remove_all(table->groups);
	table->overflow = table->unsized.unfinished = table->unsized.oldest_ns = 0;
	completions_clear(&table->completions);
}

static struct flow_group *group_for(struct flow_table *table,
				    const struct ibscope_flow_record *flow, unsigned int size_class)
{
	struct flow_key key = {};
	struct flow_group *group;

	if (table->grouping == BY_FLOW)
		key.id = flow->id;
	else if (table->grouping == BY_PEER)
		memcpy(key.id.dst, flow->id.dst, sizeof(key.id.dst));
	else
		key.size_class = size_class;
	group = g_hash_table_lookup(table->groups, &key);
	if (!group) {
		if (g_hash_table_size(table->groups) == IBSCOPE_FLOWS_MAX)
			return nullptr;
		group = g_new0(struct flow_group, 1);
		group->key = key;
		g_hash_table_insert(table->groups, &group->key, group);
	}
	memcpy(group->netdev, flow->netdev, sizeof(group->netdev) - 1);
	if (flow->pid) {
		group->pid = flow->pid;
		memcpy(group->process, flow->comm, sizeof(group->process) - 1);
	}
	return group;
}

static void add_times(struct histogram *histogram, const struct ibscope_tally *tally)
{
	histogram_add_bucket(histogram, tally->bucket, tally->count, tally->sum_ns);
}

static void add_tally(struct flow_table *table, struct flow_group *group,
		      const struct ibscope_tally *tally)
{
	group->counts[tally->kind] += tally->count;
	if (tally->kind <= IBSCOPE_TALLY_OFFLOADED) {
		add_times(&group->completion, tally);
		add_times(tally->kind == IBSCOPE_TALLY_CONNECTED ? &table->completions.connected :
								   &table->completions.datagram,
			  tally);
	} else if (tally->kind == IBSCOPE_TALLY_ACK) {
		add_times(&group->ack, tally);
	}
}

static void add_unfinished(const struct flow_table *table, struct flow_group *group,
			   const struct ibscope_flow_record *flow)
{
	if (group->report != table->report) {
		group->report = table->report;
		group->unfinished = 0;
		group->oldest_ns = 0;
	}
	group->unfinished += flow->unfinished;
	group->oldest_ns = MAX(group->oldest_ns, flow->oldest_ns);
}

/* What the module knows of a flow as a whole, and not by size. */
static void add_whole(const struct flow_table *table, struct flow_group *group,
		      const struct flow_report *report)
{
	const struct ibscope_flow_record *flow = &report->flow;

	group->bytes += flow->bytes;
	if (flow->completion.max_ns)
		histogram_widen(&group->completion, flow->completion.min_ns,
				flow->completion.max_ns);
	if (flow->ack.max_ns)
		histogram_widen(&group->ack, flow->ack.min_ns, flow->ack.max_ns);
	add_unfinished(table, group, flow);
}

void flow_table_take(struct flow_table *table, const struct flow_report *report)
{
	struct flow_group *group =
		table->grouping == BY_SIZE ? nullptr : group_for(table, &report->flow, 0);

	for (const struct ibscope_tally *tally = report->tallies;
	     tally < report->tallies + report->tally_count; tally++) {
		if (tally->kind > IBSCOPE_TALLY_RETRANSMIT)
			continue;
		if (table->grouping == BY_SIZE)
			group = group_for(table, &report->flow, tally->size_class);
		if (group)
			add_tally(table, group, tally);
		else if (tally->kind <= IBSCOPE_TALLY_UNTRACKED)
			table->overflow += tally->count;
	}
	if (table->grouping == BY_SIZE)
		add_unfinished(table, &table->unsized, &report->flow);
	else if (group)
		add_whole(table, group, report);
}

/* Ends a report. A flow whose last sends have ended is always in the next. */
void flow_table_tick(struct flow_table *table)
{
	table->report++;
}

static int compare_groups(const void *a, const void *b, void *grouping)
{
	const struct flow_group *first = *(struct flow_group *const *)a;
	const struct flow_group *second = *(struct flow_group *const *)b;
	const uint64_t first_sends = flow_group_sends(first),
		       second_sends = flow_group_sends(second);

	if (*(const enum grouping *)grouping == BY_SIZE)
		return (int)first->key.size_class - (int)second->key.size_class;
	if (first_sends != second_sends)
		return first_sends > second_sends ? -1 : 1;
	return memcmp(&first->key, &second->key, sizeof(first->key));
}

/* The busiest first, or by size the smallest. The table keeps the groups. */
GPtrArray *flow_table_sorted(const struct flow_table *table)
{
	GPtrArray *groups = g_ptr_array_sized_new(g_hash_table_size(table->groups));
	enum grouping grouping = table->grouping;
	GHashTableIter iterator;
	void *group;

	g_hash_table_iter_init(&iterator, table->groups);
	while (g_hash_table_iter_next(&iterator, nullptr, &group))
		g_ptr_array_add(groups, group);
	g_ptr_array_sort_with_data(groups, compare_groups, &grouping);
	return groups;
}
