// SPDX-License-Identifier: GPL-2.0-only
/* Feeds a port's counters to its tracks, and keeps their clock. */

#include <glib.h>
#include <math.h>

#include "analysis/congestion.h"
#include "analysis/roce.h"
#include "analysis/track.h"
#include "analysis/verdict.h"
#include "model/phy.h"
#include "model/units.h"
#include "model/wait.h"

#define BURST_THRESHOLD 0.5
#define STALL_THRESHOLD 0.1
#define DISCARDS COUNTER_BIT(COUNTER_XMIT_DISCARDS)
#define INDEX_COUNTERS (COUNTER_BIT(COUNTER_XMIT_WAIT) | COUNTER_BIT(COUNTER_XMIT_PACKETS))

struct window {
	uint64_t start_ns, end_ns;
	/* The earlier of the next two. */
	uint64_t due_ns;
	uint64_t second_due_ns, column_due_ns;
	uint64_t column_ns;
	/* Between a port's removal and its return. */
	uint64_t absent_ns;
	size_t columns;
	/* Of the intervals in which both were known. */
	uint64_t index_ticks, index_packets;
	uint64_t discards, intervals;
	/* Counters that were known, or saturated, at some time. */
	uint32_t known, saturated;
};

struct congestion {
	const struct port *port;
	struct congestion_settings settings;
	struct episode_sink sink;
	double data_rate;
	/* What a lane could send in a tick, as the port says; 0 if it has not. */
	unsigned int lane_bytes;
	/* NULL on InfiniBand. */
	struct roce *roce;
	/* The last sample's, on RoCE. */
	struct span read;
	struct window window;
	struct track tracks[ACTIVITY_COUNT];
};

static size_t column_at(const struct window *window, uint64_t time_ns)
{
	if (time_ns <= window->start_ns || !window->column_ns)
		return 0;
	return MIN((time_ns - window->start_ns) / window->column_ns, CHART_COLUMNS - 1);
}

static void take_episode(void *context, const struct episode *episode)
{
	struct congestion *congestion = context;
	const struct window *window = &congestion->window;
	struct episode shown = *episode;

	track_note_episode(&congestion->tracks[episode->activity], episode,
			   column_at(window, episode->start_ns),
			   column_at(window, episode->start_ns + episode->duration_ns));
	/* Only a tick that is too long gives more, and the summary says so. */
	if (episode->activity == ACTIVITY_STALL) {
		shown.level = fmin(shown.level, 1);
		shown.peak = fmin(shown.peak, 1);
	}
	if (congestion->sink.take)
		congestion->sink.take(congestion->sink.context, &shown);
}

struct congestion *congestion_new(const struct port *port,
				  const struct congestion_settings *settings,
				  struct episode_sink sink)
{
	struct congestion *congestion = g_new0(struct congestion, 1);
	const double burst =
		settings->burst_threshold ? settings->burst_threshold : BURST_THRESHOLD;

	congestion->port = port;
	congestion->settings = *settings;
	congestion->sink = sink;
	for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++)
		detector_init(&congestion->tracks[activity].detector, activity,
			      activity == ACTIVITY_STALL ? STALL_THRESHOLD : burst,
			      (struct episode_sink){ take_episode, congestion });
	congestion_port_changed(congestion);
	return congestion;
}

void congestion_free(struct congestion *congestion)
{
	congestion_next_window(congestion);
	g_free(congestion->roce);
	g_free(congestion);
}

static void break_all(struct congestion *congestion)
{
	for (size_t i = 0; i < ACTIVITY_COUNT; i++)
		detector_break(&congestion->tracks[i].detector);
}

static void set_unit(struct congestion *congestion, enum activity activity, double bits)
{
	struct track *track = &congestion->tracks[activity];

	track->unit_bits = bits;
	track->unit_ns = bits * NS_PER_S / congestion->data_rate;
	if (!isfinite(track->unit_ns))
		track->unit_ns = 0;
}

static void set_units(struct congestion *congestion)
{
	const struct port *port = congestion->port;
	const bool has_words = port->counters & COUNTER_BIT(COUNTER_XMIT_DATA);
	const double told = congestion->lane_bytes * port->rate.width;
	const double tick = congestion->settings.wait_bytes ?:
				    told		    ?:
							      wait_default_bytes(port->rate);

	congestion->data_rate = port_data_rate(port);
	set_unit(congestion, ACTIVITY_XMIT, has_words ? COUNTER_WORD_BITS : 8);
	set_unit(congestion, ACTIVITY_RCV, has_words ? COUNTER_WORD_BITS : 8);
	set_unit(congestion, ACTIVITY_STALL, 8 * tick);
	if (!congestion->roce)
		return;
	/* A paused port may have had nothing to send, so no bandwidth is known to be lost. */
	congestion->tracks[ACTIVITY_STALL].unit_bits = NAN;
	congestion->tracks[ACTIVITY_STALL].unit_ns = NS_PER_US;
}

/* A link that has gone down shows no rate, or a meaningless one. */
static void follow_rate(struct congestion *congestion)
{
	const struct port *port = congestion->port;

	if (!congestion->data_rate || (port->state != PORT_DOWN && port_data_rate(port) > 0))
		set_units(congestion);
}

void congestion_port_changed(struct congestion *congestion)
{
	const struct port *port = congestion->port;

	break_all(congestion);
	if (!port_is_roce(port))
		g_clear_pointer(&congestion->roce, g_free);
	else if (!congestion->roce)
		congestion->roce = g_new0(struct roce, 1);
	if (congestion->roce)
		roce_describe(congestion->roce, port);
	follow_rate(congestion);
}

/* What has come since the last is shared among no more than @sharing columns. */
static void end_columns(struct congestion *congestion, size_t sharing)
{
	struct window *window = &congestion->window;
	size_t ended;

	while ((ended = (window->end_ns - window->start_ns) / window->column_ns) >= CHART_COLUMNS) {
		for (size_t i = 0; i < ACTIVITY_COUNT; i++)
			track_halve_columns(&congestion->tracks[i]);
		window->columns /= 2;
		window->column_ns *= 2;
	}
	sharing = MIN(sharing, ended - window->columns);
	for (size_t i = 0; i < ACTIVITY_COUNT; i++) {
		const size_t rest = window->columns + sharing;

		track_end_columns(&congestion->tracks[i], window->columns, sharing);
		track_end_columns(&congestion->tracks[i], rest, ended - rest);
	}
	window->columns = ended;
	window->column_due_ns = window->start_ns + (ended + 1) * window->column_ns;
}

static void keep_time(struct congestion *congestion, uint64_t elapsed_ns)
{
	struct window *window = &congestion->window;
	/* The sample that is nearest to a second's end ends it. */
	const uint64_t second_ns = NS_PER_S - MIN(elapsed_ns, NS_PER_S) / 2;

	if (!window->column_ns) {
		window->start_ns = window->end_ns - MIN(elapsed_ns, window->end_ns);
		window->second_due_ns = window->start_ns + second_ns;
		window->column_ns = elapsed_ns;
	}
	if (window->end_ns >= window->second_due_ns) {
		for (size_t i = 0; i < ACTIVITY_COUNT; i++)
			track_end_second(&congestion->tracks[i]);
		window->second_due_ns = window->end_ns + second_ns;
	}
	end_columns(congestion, CHART_COLUMNS);
	window->due_ns = MIN(window->second_due_ns, window->column_due_ns);
}

/* @sample has nothing to do with any before it. */
[[gnu::cold]] static void begin_series(struct congestion *congestion, const struct sample *sample)
{
	struct window *window = &congestion->window;

	break_all(congestion);
	congestion->read = sample_span(sample);
	if (!window->column_ns || sample->time_ns <= window->end_ns)
		return;
	window->absent_ns += sample->time_ns - window->end_ns;
	window->end_ns = sample->time_ns;
	end_columns(congestion, 1);
}

[[gnu::always_inline]] static inline void feed(struct track *track, enum counter counter,
					       const struct sample *sample,
					       const struct delta *delta)
{
	const bool is_wait = counter == COUNTER_XMIT_WAIT;
	const struct span *before = is_wait ? &delta->wait_before : &delta->data_before;
	const struct span *now = is_wait ? &sample->wait : &sample->data;

	if (G_LIKELY(delta->known & COUNTER_BIT(counter)))
		track_take(track, delta->value[counter], before, now);
	else if (sample->saturated & COUNTER_BIT(counter))
		track_take_saturated(track, delta->value[counter], before, now);
	else if (track->detector.is_started)
		detector_break(&track->detector);
}

static void take_infiniband(struct congestion *congestion, const struct sample *sample,
			    const struct delta *delta)
{
	struct window *window = &congestion->window;

	feed(&congestion->tracks[ACTIVITY_STALL], COUNTER_XMIT_WAIT, sample, delta);
	if ((delta->known & INDEX_COUNTERS) == INDEX_COUNTERS) {
		window->index_ticks += delta->value[COUNTER_XMIT_WAIT];
		window->index_packets += delta->value[COUNTER_XMIT_PACKETS];
	}
	window->discards += delta->value[COUNTER_XMIT_DISCARDS];
	window->known |= delta->known;
	window->saturated |= sample->saturated;
}

static void feed_signal(struct congestion *congestion, enum activity activity,
			enum roce_signal signal, const struct span *now)
{
	struct track *track = &congestion->tracks[activity];

	if (congestion->roce->known & ROCE_BIT(signal) && congestion->read.end_ns)
		track_take(track, congestion->roce->latest[signal], &congestion->read, now);
	else if (track->detector.is_started)
		detector_break(&track->detector);
}

/* hw counters have no time of their own, only that of the whole read. */
static void take_roce(struct congestion *congestion, const struct sample *sample,
		      const struct delta *delta, bool has_words)
{
	const struct span read = sample_span(sample);

	roce_sample(congestion->roce, sample, delta);
	if (!has_words) {
		feed_signal(congestion, ACTIVITY_XMIT, ROCE_XMIT_BYTES, &read);
		feed_signal(congestion, ACTIVITY_RCV, ROCE_RCV_BYTES, &read);
	}
	feed_signal(congestion, ACTIVITY_STALL, ROCE_PAUSED_US, &read);
	congestion->read = read;
}

void congestion_sample(struct congestion *congestion, const struct sample *sample,
		       const struct delta *delta)
{
	const bool has_words = congestion->port->counters & COUNTER_BIT(COUNTER_XMIT_DATA);
	struct window *window = &congestion->window;

	if (G_UNLIKELY((int64_t)delta->elapsed_ns <= 0)) {
		begin_series(congestion, sample);
		return;
	}
	if (has_words) {
		feed(&congestion->tracks[ACTIVITY_XMIT], COUNTER_XMIT_DATA, sample, delta);
		feed(&congestion->tracks[ACTIVITY_RCV], COUNTER_RCV_DATA, sample, delta);
	}
	if (congestion->roce)
		take_roce(congestion, sample, delta, has_words);
	else
		take_infiniband(congestion, sample, delta);
	window->intervals++;
	window->end_ns = MAX(window->end_ns, sample->time_ns);
	if (G_UNLIKELY(sample->time_ns >= window->due_ns))
		keep_time(congestion, delta->elapsed_ns);
}

void congestion_record(struct congestion *congestion, const struct record *record)
{
	if (record->type == RECORD_LOSS && record->loss->lost)
		break_all(congestion);
	if (record->type == RECORD_PHY && record->phy->page == PHY_SAMPLES_CONTROL) {
		congestion->lane_bytes = phy_tick_bytes(record->phy->bytes);
		follow_rate(congestion);
	}
}

void congestion_finish(struct congestion *congestion)
{
	break_all(congestion);
}

static void summarise_wait(const struct congestion *congestion, struct congestion_summary *summary)
{
	const struct track *track = &congestion->tracks[ACTIVITY_STALL];
	const struct window *window = &congestion->window;

	if (track->window.total.seen_ns) {
		summary->wait_ticks = (double)track->window.count;
		summary->wait_bytes = track->unit_bits / 8;
		summary->tick_ns = track->unit_ns ? track->unit_ns : NAN;
		/* A Tick that was read does not say whether the chip counts by lane or by port. */
		summary->tick_is_assumed = !congestion->settings.wait_bytes;
	}
	/* Wait is the whole port's, so it is never divided by one function's packets. */
	if (window->index_packets && !summary->traffic_is_partial)
		summary->index = (double)window->index_ticks / (double)window->index_packets;
}

/* A second also holds what was not yet refreshed as it began. */
static double peak_if_stale(const struct track *track, const struct activity_summary *summary,
			    double stale_ns)
{
	const double second = summary->busiest_second * NS_PER_S / (NS_PER_S + stale_ns);

	return fmax(fmax(second, summary->mean), detector_peak(&track->detector));
}

void congestion_summarise(const struct congestion *congestion, struct congestion_summary *summary)
{
	const struct window *window = &congestion->window;

	*summary = (struct congestion_summary){
		.start_ns = window->start_ns,
		.window_ns = window->end_ns - window->start_ns,
		.data_rate = congestion->data_rate > 0 ? congestion->data_rate : NAN,
		.is_roce = congestion->roce != nullptr,
		.is_down = congestion->port->state == PORT_DOWN,
		.traffic_is_partial = congestion->port->traffic_is_partial,
		.column_ns = window->column_ns,
		.columns = window->columns,
		.wait_ticks = NAN,
		.wait_bytes = NAN,
		.tick_ns = NAN,
		.index = NAN,
		.discards = (window->known | window->saturated) & DISCARDS ?
				    (double)window->discards :
				    NAN,
		.discards_are_lower_bound = window->saturated & DISCARDS,
	};
	for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++) {
		struct activity_summary *it = &summary->activity[activity];
		const double interval_ns = (double)(summary->window_ns - window->absent_ns) /
					   (double)window->intervals;

		track_summarise(&congestion->tracks[activity], window->columns, it);
		if (it->resolution_ns < interval_ns)
			it->resolution_ns = interval_ns;
		if (it->resolution_ns > interval_ns && it->peak == it->busiest_second)
			it->peak = peak_if_stale(&congestion->tracks[activity], it,
						 it->resolution_ns - interval_ns);
	}
	if (congestion->roce)
		roce_summarise(congestion->roce, summary);
	else
		summarise_wait(congestion, summary);
	verdict_reach(summary);
}

double congestion_busy_ns(const struct congestion *congestion, enum activity activity,
			  uint64_t *seen_ns)
{
	const struct track *track = &congestion->tracks[activity];

	*seen_ns = track->window.total.seen_ns;
	return track->unit_ns && !track->window.is_lower_bound ? track->window.total.busy_ns : NAN;
}

void congestion_next_window(struct congestion *congestion)
{
	congestion->window = (struct window){};
	if (congestion->roce)
		congestion->roce->window = (struct roce_window){};
	for (size_t i = 0; i < ACTIVITY_COUNT; i++)
		track_clear_window(&congestion->tracks[i]);
}
