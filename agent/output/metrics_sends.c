// SPDX-License-Identifier: GPL-2.0-only

#include "model/flow.h"
#include "output/metrics.h"

/* Sets the label of interface @i. Returns its depth, or 0 after the last. */
static size_t label(struct exposition *page, const struct send_profile *profiles, size_t count,
		    size_t i)
{
	return i < count ? exposition_label(page, 0, "netdev", profiles[i].netdev) : 0;
}

static void put_times(struct exposition *page, const struct send_profile *profiles, size_t count)
{
	size_t depth;

	exposition_histogram_family(page, "send_completion_seconds",
				    "From an IPoIB send to its completion");
	for (size_t i = 0; (depth = label(page, profiles, count, i)); i++) {
		for (enum ibscope_tally_kind mode = 0; mode < SEND_MODES; mode++) {
			exposition_label(page, depth, "mode", tally_name(mode));
			if (profiles[i].outcomes[mode])
				exposition_histogram(page, &profiles[i].completions[mode],
						     &send_scale);
		}
	}
	exposition_histogram_family(page, "send_ack_seconds", "From a TCP send to its ACK");
	for (size_t i = 0; label(page, profiles, count, i); i++)
		exposition_histogram(page, &profiles[i].acks, &send_scale);
}

void metrics_sends(struct exposition *page, const struct send_profile *profiles, size_t count,
		   const struct ibscope_timing_stats *stats)
{
	size_t depth;

	put_times(page, profiles, count);
	exposition_family(page, "sends_total", "IPoIB sends, by how they ended");
	for (size_t i = 0; (depth = label(page, profiles, count, i)); i++) {
		for (enum ibscope_tally_kind kind = 0; kind < SEND_OUTCOMES; kind++) {
			if (kind == IBSCOPE_TALLY_OFFLOADED)
				continue;
			exposition_label(page, depth, "outcome", tally_name(kind));
			exposition_count(page, profiles[i].outcomes[kind]);
		}
	}
	exposition_family(page, "send_retransmits_total", "TCP's retransmissions");
	for (size_t i = 0; label(page, profiles, count, i); i++)
		exposition_count(page, profiles[i].retransmits);
	exposition_family(page, "sends_unfinished", "Sends that have not completed");
	for (size_t i = 0; label(page, profiles, count, i); i++)
		exposition_count(page, profiles[i].unfinished.count);
	exposition_family(page, "send_oldest_seconds", "The age of the oldest of them");
	for (size_t i = 0; label(page, profiles, count, i); i++)
		exposition_real(page, (double)profiles[i].unfinished.oldest_ns / NS_PER_S);
	exposition_family(page, "send_losses_total",
			  "Sends, tallies and reports that the module had no room for, or missed");
	exposition_count(page, stats->overflow_sends + stats->overflow_tallies +
				       stats->missed_probes + stats->lost_flows +
				       stats->lost_sends);
}
