// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>
#include <math.h>

#include "analysis/moments.h"
#include "model/units.h"

/* A counter that is refreshed less often than once in so many reads is stale. */
#define STALE_INTERVALS 1.5
/* The error that a stale counter may leave in a mean: a share of it, and one of the link. */
#define ERROR_OF_MEAN 0.1
#define ERROR_OF_LINK 0.01
#define HOLD_MAX_NS NS_PER_S

/* A refresh more or less in a short moment would turn steady load into spikes. */
static bool is_too_short(const struct moments *moments, const struct congestion_summary *summary)
{
	const double window_ns = (double)summary->window_ns;

	for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++) {
		const double resolution_ns = summary->activity[activity].resolution_ns;
		const double level =
			fmax(summary->activity[activity].mean, moments->last.mean[activity]);

		if (isnan(resolution_ns) ? level > ERROR_OF_LINK :
					   resolution_ns > STALE_INTERVALS * window_ns /
								   (double)moments->intervals &&
						   level * resolution_ns / window_ns >
							   ERROR_OF_MEAN * level + ERROR_OF_LINK)
			return true;
	}
	return false;
}

static void begin_next(struct moments *moments)
{
	moments->intervals = 0;
	congestion_next_window(moments->congestion);
}

static void end(struct moments *moments, const struct congestion_summary *summary)
{
	struct moment *moment = &moments->last;

	moment->span = (struct span){ summary->start_ns, summary->start_ns + summary->window_ns };
	for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++) {
		const struct activity_summary *it = &summary->activity[activity];

		moment->bit_rate[activity] = it->is_lower_bound ? NAN : it->bit_rate;
		moment->mean[activity] = it->is_lower_bound ? NAN : it->mean;
		moment->peak[activity] = it->peak > moment->mean[activity] ? it->peak : NAN;
	}
	begin_next(moments);
}

bool moments_take(struct moments *moments, const struct sample *sample, const struct delta *delta,
		  uint64_t length_ns)
{
	struct congestion_summary summary;

	congestion_sample(moments->congestion, sample, delta);
	if ((int64_t)delta->elapsed_ns <= 0)
		return false;
	if (!moments->intervals++)
		moments->start_ns = sample->time_ns - delta->elapsed_ns;
	if (sample->time_ns - moments->start_ns + delta->elapsed_ns / 2 < length_ns)
		return false;
	congestion_summarise(moments->congestion, &summary);
	if (summary.window_ns < HOLD_MAX_NS && is_too_short(moments, &summary))
		return false;
	end(moments, &summary);
	return true;
}

/* A last scrap of time may be all noise, and is then left out. */
bool moments_flush(struct moments *moments)
{
	struct congestion_summary summary;

	if (!moments->intervals)
		return false;
	congestion_summarise(moments->congestion, &summary);
	if (moments->last.span.end_ns && summary.window_ns < HOLD_MAX_NS &&
	    is_too_short(moments, &summary)) {
		begin_next(moments);
		return false;
	}
	end(moments, &summary);
	return true;
}
