// SPDX-License-Identifier: GPL-2.0-only

#include "model/pace.h"

void pace_note_return(struct pace *pace)
{
	if (pace->samples > 1 && pace->last_ns > pace->previous_ns + pace->requested_ns)
		pace->absent_ns += pace->last_ns - pace->previous_ns - pace->requested_ns;
}

void loss_add(struct loss *total, const struct loss *loss)
{
	total->missed += loss->missed;
	total->throttled += loss->throttled;
	total->lost += loss->lost;
	total->lost_events += loss->lost_events;
	total->budget = loss->budget;
}

/* The mean interval achieved; 0 before the second sample. */
uint64_t pace_interval_ns(const struct pace *pace)
{
	const uint64_t first_ns = pace->first_ns + pace->absent_ns;

	/* The sample that closes a run comes before its time. */
	if (pace->samples > 2 && pace->last_ns - pace->previous_ns < pace->requested_ns)
		return (pace->previous_ns - first_ns) / (pace->samples - 2);
	return pace->samples > 1 ? (pace->last_ns - first_ns) / (pace->samples - 1) : 0;
}

uint64_t pace_read_ns(const struct pace *pace)
{
	return pace->samples ? pace->read_total_ns / pace->samples : 0;
}

enum pace_limit pace_limit(const struct pace *pace)
{
	const struct loss *loss = &pace->loss;

	if ((loss->missed + loss->lost) * 100 <= pace->samples)
		return LIMIT_INTERVAL;
	if (loss->lost > loss->missed)
		return LIMIT_READER;
	if (loss->throttled * 2 < loss->missed)
		return LIMIT_CPU;
	/* Reads that could fill the budget at the pace achieved were held to it. */
	if (loss->budget < 100 &&
	    pace_read_ns(pace) * 100 * 4 >= pace_interval_ns(pace) * loss->budget &&
	    pace->samples > 1)
		return LIMIT_BUDGET;
	return LIMIT_FIRMWARE;
}
