// SPDX-License-Identifier: GPL-2.0-only
/*
 * A value was latched somewhere within its query, and the firmware may have
 * refreshed it long before. Either makes steady load look like bursts. So an
 * episode is reported only if its least favourable reading is well above the
 * most favourable reading of the stretch before it, which steady load never is.
 */

#include <glib.h>
#include <math.h>

#include "analysis/detector.h"
#include "model/units.h"

#define CONTRAST 1.25
/* With a refresh this close to the interval, the next step could prove little more. */
#define RESOLVED_INTERVALS 1.25
/* A step follows on from the last unless most of a further step fits between them. */
#define ADJACENT_GAPS 1.75
/* A neighbour that is so much longer spans missed samples, and says nothing of the edge. */
#define EDGE_LENGTHS 4
/* The recent level is that of the last eight steps or so. */
#define RECENT_WEIGHT 0.875
#define CATCH_UP_FACTOR 2

void detector_init(struct detector *detector, enum activity activity, double threshold,
		   struct episode_sink sink)
{
	*detector = (struct detector){
		.activity = activity, .threshold = threshold, .sink = sink, .refresh = INFINITY
	};
}

/* Each step takes a refresh, so k steps hold k - 1 whole periods. */
static void bound_refresh(struct detector *detector, const struct step *step)
{
	const struct step *held = &detector->held;
	double gaps, allowed;

	/* Rare steps before these two would only dilute what they prove. */
	if (G_UNLIKELY(held->amount > 0) && step->to - held->from < detector->refresh / 2)
		detector->run = (typeof(detector->run)){ held->from, held->to, 0 };
	gaps = ++detector->run.gaps;
	allowed = gaps * detector->refresh;
	if (step->to - detector->run.from < allowed) {
		detector->refresh = (step->to - detector->run.from) / gaps;
		detector->resolution = (step->to - detector->run.first) / gaps;
	} else if (step->from - detector->run.from > allowed) {
		detector->run = (typeof(detector->run)){ step->from, step->to, 0 };
	}
}

/*
 * Follows the stretch whose least favourable reading is highest. However late a
 * refresh comes, its amount built up after the step before it began.
 */
static inline void climb(struct detector *detector, const struct step *step)
{
	const double from = detector->previous_from;
	const double behind = from - detector->climb.from;
	double longest;

	detector->previous_from = step->from;
	if (G_UNLIKELY(from == 0))
		return;
	if (detector->climb.amount <= detector->peak * behind ||
	    detector->climb.amount * (step->to - from) < step->amount * behind)
		detector->climb = (typeof(detector->climb)){ from, 0 };
	detector->climb.amount += step->amount;
	longest = step->to - detector->climb.from;
	if (detector->climb.amount > detector->peak * longest)
		detector->peak = detector->climb.amount / longest;
}

static void restart_peak(struct detector *detector)
{
	detector->earlier_peak = detector_peak(detector);
	detector->peak = 0;
	detector->climb.amount = 0;
	detector->climb.from = 0;
}

/* The most that the level can have been from the last high step until @time. */
static double quiet_most(const struct detector *detector, double time)
{
	const double shortest = time - detector->refresh - detector->quiet.from;

	return shortest > 0 ? detector->quiet.amount / shortest : INFINITY;
}

static double level_of(const struct slice *slice)
{
	return slice->amount / slice->length;
}

/* For how much of a high step and its neighbour the level was @high. */
static double filled(const struct slice *step, const struct slice *edge, double low, double high)
{
	const bool has_edge = edge->length <= EDGE_LENGTHS * step->length;
	const double extra = has_edge ? fmax(edge->amount - low * edge->length, 0) : 0;

	return fmin((step->amount - low * step->length + extra) / (high - low),
		    step->length + (has_edge ? edge->length : 0));
}

static struct episode measure(const struct detector *detector)
{
	const struct candidate *it = &detector->candidate;
	const struct slice *first = &it->first;
	const struct slice last = it->is_single ? (struct slice){ 0, first->length } : it->last;
	const double low = it->background, most = fmax(detector->peak, 1);
	const double inner = it->is_single ? 0 : fmax(last.end - last.length - first->end, 0);
	const double inner_amount = it->amount - first->amount - last.amount;
	const double inner_level = inner > first->length / 2 ? inner_amount / inner : 0;
	const double high = fmin(fmax(inner_level, fmax(level_of(first), level_of(&last))), most);
	const double head = filled(first, &it->lead, low, high);
	const double tail = it->is_single ?
				    filled(&(struct slice){ low * last.length, last.length },
					   &it->trail, low, high) :
				    filled(&last, &it->trail, low, high);
	const double duration = head + inner + tail;
	const double level = fmin(((head + tail) * high + inner_amount) / duration, most);

	return (struct episode){
		.activity = detector->activity,
		.start_ns = units_whole(first->end - head),
		.duration_ns = units_whole(duration),
		.resolution_ns = units_whole(fmax(fmax(it->lead.length, first->length),
						  fmax(last.length, it->trail.length))),
		.level = level,
		.peak = fmax(level, detector->peak),
	};
}

[[gnu::noinline]] static void close_candidate(struct detector *detector)
{
	struct candidate *it = &detector->candidate;
	const double least = it->amount / (detector->quiet.from - it->from + detector->refresh);

	detector->is_open = false;
	if (it->background_most < detector->threshold && least > CONTRAST * it->background_most) {
		struct episode episode;

		it->trail = detector->quiet.edge;
		episode = measure(detector);
		detector->peak = episode.peak;
		detector->sink.take(detector->sink.context, &episode);
	}
	restart_peak(detector);
}

static void close_if_quiet(struct detector *detector, double time)
{
	if (detector->is_open && quiet_most(detector, time) < detector->threshold)
		close_candidate(detector);
}

[[gnu::noinline]] static void open_candidate(struct detector *detector, double from,
					     struct slice slice, bool is_adjacent)
{
	const struct slice *trail = &detector->quiet.edge;
	const struct slice lead = is_adjacent && detector->previous.end > trail->end ?
					  detector->previous :
					  (struct slice){};
	const double time =
		slice.end - slice.length - detector->quiet.from - lead.length - trail->length;
	const double amount = detector->quiet.amount - lead.amount - trail->amount;
	/* If a refresh came late, the change was building up meanwhile. */
	const double earliest = fmin(from, detector->previous_from + detector->refresh);
	const double most = quiet_most(detector, is_adjacent ? earliest : from);

	detector->candidate = (struct candidate){
		.lead = lead,
		.first = slice,
		.from = earliest,
		.is_single = true,
		.background = time > slice.length / 2 ? CLAMP(amount / time, 0, most) : 0,
		.background_most = most,
	};
	detector->is_open = true;
	restart_peak(detector);
}

static inline void take_high(struct detector *detector, const struct step *step, struct slice slice,
			     bool is_adjacent)
{
	struct candidate *it = &detector->candidate;

	if (!is_adjacent)
		close_if_quiet(detector, step->from);
	if (detector->is_open) {
		it->amount += detector->quiet.amount;
		it->is_single = false;
	} else {
		open_candidate(detector, step->from, slice, is_adjacent);
	}
	it->amount += step->amount;
	it->last = slice;
	detector->quiet = (typeof(detector->quiet)){ .from = step->to };
}

/* Whether @amount is about what the recent level gives in @gap, as after a late refresh. */
static inline bool catches_up(const struct detector *detector, double amount, double gap)
{
	const double expected = detector->recent.amount * gap;
	const double found = amount * detector->recent.length;

	return found < CATCH_UP_FACTOR * expected && expected < CATCH_UP_FACTOR * found;
}

[[gnu::always_inline]] static inline void judge(struct detector *detector, const struct step *step)
{
	const double end = (step->to_early + step->to) / 2;
	const double gap = end - detector->previous.end;
	const double widened = MAX(step->interval, detector->resolution);
	const bool is_late = gap > widened && catches_up(detector, step->amount, gap);
	const struct slice slice = { step->amount, is_late ? gap : MIN(gap, widened), end };
	const bool is_adjacent = is_late || gap < ADJACENT_GAPS * widened;

	detector->recent.amount = detector->recent.amount * RECENT_WEIGHT + slice.amount;
	detector->recent.length = detector->recent.length * RECENT_WEIGHT + slice.length;
	if (step->amount >= detector->threshold * slice.length) {
		take_high(detector, step, slice, is_adjacent);
		climb(detector, step);
	} else {
		climb(detector, step);
		if (detector->is_open && detector->quiet.amount == 0 && is_adjacent)
			detector->quiet.edge = slice;
		detector->quiet.amount += step->amount;
		close_if_quiet(detector, step->to_early);
	}
	detector->previous = slice;
}

[[gnu::noinline]] static void judge_held(struct detector *detector)
{
	judge(detector, &detector->held);
	detector->held.amount = 0;
}

static double ns(uint64_t time_ns)
{
	return (double)(int64_t)time_ns;
}

/* A series begins with the query @first. */
static void start(struct detector *detector, const struct span *first)
{
	detector->is_started = true;
	detector->previous = (struct slice){ .end = ns(span_middle(*first)) };
	detector->quiet = (typeof(detector->quiet)){ .from = ns(first->end_ns) };
	detector->run.from = detector->previous_from = 0;
}

void detector_step(struct detector *detector, double amount, const struct span *before,
		   const struct span *now)
{
	struct step step;

	if (G_UNLIKELY(!detector->is_started))
		start(detector, before);
	detector->is_resting = false;
	step = (struct step){ amount, ns(before->start_ns), ns(now->start_ns), ns(now->end_ns),
			      ns(now->start_ns + now->end_ns - before->start_ns - before->end_ns) /
				      2 };
	if (G_LIKELY(detector->run.from > 0))
		bound_refresh(detector, &step);
	else
		detector->run = (typeof(detector->run)){ step.from, step.to, 0 };
	if (G_UNLIKELY(detector->held.amount > 0))
		judge_held(detector);
	if (G_LIKELY(detector->refresh < RESOLVED_INTERVALS * step.interval))
		judge(detector, &step);
	else
		detector->held = step;
}

void detector_wait(struct detector *detector, const struct span *before, const struct span *now)
{
	if (!detector->is_started)
		start(detector, before);
	if (detector->held.amount > 0) {
		if (ns(now->start_ns) - detector->held.to < detector->refresh)
			return;
		judge_held(detector);
	}
	close_if_quiet(detector, ns(now->start_ns));
	detector->is_resting = !detector->is_open;
}

/* What follows is not continuous with what came before; an open episode has no known end. */
void detector_break(struct detector *detector)
{
	if (detector->held.amount > 0)
		judge_held(detector);
	restart_peak(detector);
	detector->is_started = detector->is_open = detector->is_resting = false;
}

double detector_peak(const struct detector *detector)
{
	return fmax(detector->peak, detector->earlier_peak);
}

void detector_forget_peak(struct detector *detector)
{
	restart_peak(detector);
	detector->earlier_peak = 0;
}
