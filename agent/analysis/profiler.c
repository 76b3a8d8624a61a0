// SPDX-License-Identifier: GPL-2.0-only

#include <math.h>

#include "analysis/profiler.h"
#include "model/units.h"

/* Samples between two looks at the resolution. */
#define REVIEW_SAMPLES 100
/* A level is taken over so many of the firmware's refreshes, if it has been seen to be slow. */
#define REFRESHES 4
/* A counter that changes more seldom than this is idle, not stale. */
#define REFRESH_MAX_NS 1e9
#define STALLED_SHARE 0.5

static void take_episode(void *context, const struct episode *episode)
{
	struct lens *lens = context;

	buckets_add(&lens->profiles[episode->activity].episodes, &episode_scale,
		    (double)episode->duration_ns / NS_PER_S, 1);
}

void profiler_init(struct profiler *profiler, const struct port *port, uint64_t slow_ns,
		   uint64_t fast_ns)
{
	profiler->intervals_ns[GAIT_SLOW] = slow_ns;
	profiler->intervals_ns[GAIT_FAST] = fast_ns;
	profiler->differ.hw_wraps = port->hw_wraps;
	for (struct lens *lens = profiler->lenses; lens < profiler->lenses + GAIT_COUNT; lens++) {
		lens->congestion = congestion_new(port, &(struct congestion_settings){},
						  (struct episode_sink){ take_episode, lens });
		for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++)
			lens->marks[activity].length_ns = slow_ns / 2;
	}
}

void profiler_clear(struct profiler *profiler)
{
	for (enum gait gait = 0; gait < GAIT_COUNT; gait++)
		congestion_free(profiler->lenses[gait].congestion);
}

void profiler_port_changed(struct profiler *profiler)
{
	for (enum gait gait = 0; gait < GAIT_COUNT; gait++)
		congestion_port_changed(profiler->lenses[gait].congestion);
}

static void next_window(struct lens *lens)
{
	congestion_next_window(lens->congestion);
	for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++) {
		lens->marks[activity].busy_ns = 0;
		lens->marks[activity].seen_ns = 0;
	}
}

/* Read faster than it is refreshed, a counter would show steady load as all or nothing. */
static void review(struct lens *lens, uint64_t interval_ns)
{
	struct congestion_summary summary;

	congestion_summarise(lens->congestion, &summary);
	for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++) {
		const double resolution_ns = summary.activity[activity].resolution_ns;

		if (!isfinite(resolution_ns))
			continue;
		lens->profiles[activity].resolution_ns = resolution_ns;
		lens->marks[activity].length_ns =
			resolution_ns < 1.1 * (double)interval_ns ?
				interval_ns / 2 :
				units_whole(REFRESHES * fmin(resolution_ns, REFRESH_MAX_NS));
	}
}

static void take_level(struct lens *lens, enum activity activity)
{
	struct level_mark *mark = &lens->marks[activity];
	uint64_t seen_ns;
	const double busy_ns = congestion_busy_ns(lens->congestion, activity, &seen_ns);
	const uint64_t length_ns = seen_ns - mark->seen_ns;
	double level;

	if (length_ns <= mark->length_ns)
		return;
	level = (busy_ns - mark->busy_ns) / (double)length_ns;
	mark->busy_ns = busy_ns;
	mark->seen_ns = seen_ns;
	if (!isnan(level))
		buckets_add(&lens->profiles[activity].levels, &level_scale, level,
			    (double)length_ns / NS_PER_MS);
}

/*
 * Not by levels, which on a counter that has seldom moved are means over seconds. Each
 * rise carries the stretch over the wait for a slow refresh, and two rises do so at most.
 */
static void follow_stall(struct profiler *profiler, double rise_ns, uint64_t length_ns)
{
	double *credit_ns = &profiler->stall_credit_ns;

	*credit_ns = MIN(*credit_ns + rise_ns, MAX(*credit_ns, 2 * rise_ns));
	*credit_ns -= STALLED_SHARE * (double)length_ns;
	if (isnan(rise_ns) || !length_ns || *credit_ns < 0) {
		*credit_ns = 0;
		profiler->stretch_ns = 0;
	} else {
		profiler->stretch_ns += length_ns;
	}
	profiler->stalled_ns = rise_ns > 0 ? profiler->stretch_ns : 0;
}

static void look(struct profiler *profiler, enum gait gait, const struct sample *sample,
		 const struct delta *delta)
{
	const uint64_t interval_ns = profiler->intervals_ns[gait];
	struct lens *lens = &profiler->lenses[gait];
	uint64_t seen_before_ns, seen_ns;
	const double before_ns =
		congestion_busy_ns(lens->congestion, ACTIVITY_STALL, &seen_before_ns);
	double stalled_ns;

	congestion_sample(lens->congestion, sample, delta);
	for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++)
		take_level(lens, activity);
	stalled_ns = congestion_busy_ns(lens->congestion, ACTIVITY_STALL, &seen_ns);
	if (gait == GAIT_SLOW)
		follow_stall(profiler, stalled_ns - before_ns, seen_ns - seen_before_ns);
	/* A window is blind once a counter has filled, and coarse after a long silence. */
	if (lens->saturated & ~sample->saturated ||
	    delta->elapsed_ns > REVIEW_SAMPLES * interval_ns)
		next_window(lens);
	lens->saturated = sample->saturated;
	if (sample->time_ns < lens->review_ns)
		return;
	review(lens, interval_ns);
	lens->review_ns = sample->time_ns + REVIEW_SAMPLES * interval_ns;
}

void profiler_sample(struct profiler *profiler, const struct sample *sample,
		     const struct delta *delta, struct span fast)
{
	const uint64_t slow_ns = profiler->intervals_ns[GAIT_SLOW];
	struct lens *close = &profiler->lenses[GAIT_FAST];

	if (!delta->elapsed_ns)
		differ_restart(&profiler->differ);
	if (sample->time_ns >= profiler->differ.last.time_ns + slow_ns - slow_ns / 8) {
		differ_take(&profiler->differ, sample);
		look(profiler, GAIT_SLOW, sample, &profiler->differ.delta);
	}
	if (sample->time_ns - delta->elapsed_ns >= fast.start_ns &&
	    sample->time_ns <= fast.end_ns) {
		profiler->is_close = true;
		look(profiler, GAIT_FAST, sample, delta);
	} else if (profiler->is_close) {
		profiler->is_close = false;
		congestion_finish(close->congestion);
		next_window(close);
	}
}

void profiler_record(struct profiler *profiler, const struct record *record)
{
	for (enum gait gait = 0; gait < GAIT_COUNT; gait++)
		congestion_record(profiler->lenses[gait].congestion, record);
}
