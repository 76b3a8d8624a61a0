/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_ANALYSIS_BER_METER_H
#define IBSCOPE_ANALYSIS_BER_METER_H

#include "analysis/ber.h"
#include "model/finding.h"
#include "model/record.h"

/* What a meter reads from a local port, as patterns for a selection. */
extern const char *const ber_meter_counters[];

/* Where a series of running totals has come to. */
struct ber_mark {
	uint64_t time_ns;
	uint32_t epoch;
};

/* One source's errors over the window. */
struct ber_gauge {
	struct ber_mark mark;
	struct ber_counts last;
	struct ber_tally tallies[BER_KIND_COUNT];
	unsigned int lane_count;
	uint64_t lanes[BER_LANES_MAX];
};

/* Where ethtool's statistics are among a port's hw counters, or -1. */
struct ber_places {
	bool is_any;
	int16_t errors[BER_KIND_COUNT];
	int16_t lanes[BER_LANES_MAX];
};

/*
 * A bit error ratio tester for one link, local or not. It starts out zeroed,
 * is told of the link, and takes whatever readings there are, in order of time.
 */
struct ber_meter {
	struct link_rate rate;
	double bits_per_ns, data_bits_per_ns;
	/* The registers set it, and so may the caller. */
	enum fec_mode fec;
	/* For a caller whose samples may be so far apart that each follows a clearing. */
	bool admits_clearings;
	bool is_ethernet, is_up, has_been_up;
	/* A reading is compared with the last only if the link has not changed between. */
	uint32_t epoch;
	/* How late word of a lost link may come, and until when it still may. */
	uint64_t state_lag_ns, unsure_until_ns;

	struct ber_places places;
	struct ber_gauge gauges[BER_SOURCE_COUNT];
	uint64_t received_words;
	double receivable_bits;

	struct ber_mark plr_mark, histogram_mark;
	struct plr_counts plr, last_plr;
	unsigned int bin_count;
	struct fec_bin bins[FEC_BINS_MAX];
	uint64_t last_blocks[FEC_BINS_MAX];
};

/* Any InfiniBand link; or a local port, whenever it is described. */
void ber_meter_link(struct ber_meter *meter, struct link_rate rate, bool is_up);
void ber_meter_port(struct ber_meter *meter, const struct port *port);

void ber_meter_sample(struct ber_meter *meter, const struct sample *sample,
		      const struct delta *delta);
void ber_meter_phy(struct ber_meter *meter, const struct phy_reading *reading);
void ber_meter_event(struct ber_meter *meter, const struct event *event);
/* Forgets the window so far. The next begins at the last readings. */
void ber_meter_restart(struct ber_meter *meter);

/* In ber_report.c. All may be called at any time. */
void ber_meter_report(const struct ber_meter *meter, const struct ber_policy *policy,
		      struct ber_report *report);
/* Whether measuring on is of no use: the link is decided, or cannot be. */
bool ber_meter_is_settled(const struct ber_meter *meter, const struct ber_policy *policy);
/* @about gives the subject and the time. */
void ber_report_findings(const struct ber_report *report, const struct finding *about,
			 const struct finding_sink *sink);

#endif /* IBSCOPE_ANALYSIS_BER_METER_H */
