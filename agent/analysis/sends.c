// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/sends.h"
#include "model/units.h"

static struct send_profile *profile_for(struct sends *sends, const char *netdev)
{
	const size_t length = sizeof(sends->profiles[0].netdev) - 1;
	struct send_profile *profile = sends->profiles;

	for (; profile < sends->profiles + sends->count; profile++) {
		if (!strncmp(profile->netdev, netdev, length))
			return profile;
	}
	if (sends->count > SEND_NETDEVS_MAX)
		return profile - 1;
	g_snprintf(profile->netdev, sizeof(profile->netdev), "%.*s", (int)length,
		   sends->count++ < SEND_NETDEVS_MAX ? netdev : "other");
	return profile;
}

static void add_tally(struct send_profile *profile, const struct ibscope_tally *tally)
{
	const double mean = (double)tally->sum_ns / NS_PER_S / tally->count;
	const enum ibscope_tally_kind kind =
		tally->kind == IBSCOPE_TALLY_OFFLOADED ? IBSCOPE_TALLY_DATAGRAM : tally->kind;

	if (!tally->count)
		return;
	if (kind < SEND_OUTCOMES)
		profile->outcomes[kind] += tally->count;
	if (kind < SEND_MODES)
		buckets_add(&profile->completions[kind], &send_scale, mean, tally->count);
	else if (kind == IBSCOPE_TALLY_ACK)
		buckets_add(&profile->acks, &send_scale, mean, tally->count);
	else if (kind == IBSCOPE_TALLY_RETRANSMIT)
		profile->retransmits += tally->count;
}

static void take_flow(struct sends *sends, const struct flow_report *report)
{
	struct send_profile *profile = profile_for(sends, report->flow.netdev);

	for (uint64_t i = 0; i < report->tally_count; i++)
		add_tally(profile, &report->tallies[i]);
	profile->gathering.count += report->flow.unfinished;
	profile->gathering.oldest_ns = MAX(profile->gathering.oldest_ns, report->flow.oldest_ns);
	if (sends->diagnosis.patients)
		diagnosis_take(&sends->diagnosis, report);
}

static void count_finding(void *context, const struct finding *finding)
{
	struct sends *sends = context;

	for (size_t i = 0; i < CAUSE_COUNT; i++)
		sends->sufferers[i] += !strcmp(finding->kind, causes[i].kind);
}

static void take_tick(struct sends *sends, const struct timing_tick *tick)
{
	for (struct send_profile *it = sends->profiles; it < sends->profiles + sends->count; it++) {
		it->unfinished = it->gathering;
		it->gathering.count = it->gathering.oldest_ns = 0;
	}
	sends->stats = tick->stats;
	if (!sends->diagnosis.patients) {
		sends->sink = (struct finding_sink){ count_finding, sends };
		diagnosis_init(&sends->diagnosis, &sends->sink, 0);
	}
	diagnosis_tick(&sends->diagnosis, tick->time_ns);
	if (tick->time_ns > sends->diagnosis.start_ns + NS_PER_MIN)
		diagnosis_restart(&sends->diagnosis);
}

void sends_take(struct sends *sends, const struct record *record)
{
	if (record->type == RECORD_FLOW)
		take_flow(sends, record->flow);
	else if (record->type == RECORD_TICK)
		take_tick(sends, record->tick);
}

void sends_clear(struct sends *sends)
{
	diagnosis_clear(&sends->diagnosis);
}
