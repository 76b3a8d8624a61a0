/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_MODEL_PACE_H
#define IBSCOPE_MODEL_PACE_H

#include "model/record.h"

enum pace_limit {
	/* The interval that was asked for was held. */
	LIMIT_INTERVAL,
	LIMIT_BUDGET,
	LIMIT_FIRMWARE,
	LIMIT_CPU,
	LIMIT_READER,
};

/* How well one port's sampling kept up. */
struct pace {
	uint64_t requested_ns;
	uint64_t samples;
	/* Reads that gave nothing, and the errno of the last, if it had one. */
	uint64_t refused;
	int32_t error;
	uint64_t first_ns, previous_ns, last_ns;
	/* Between a removal and the return. */
	uint64_t absent_ns;
	uint64_t read_total_ns;
	struct loss loss;
};

static inline void pace_add_sample(struct pace *pace, const struct sample *sample)
{
	if (!pace->samples++)
		pace->first_ns = sample->time_ns;
	pace->previous_ns = pace->last_ns;
	pace->last_ns = sample->time_ns;
	pace->read_total_ns += sample->read_ns;
}

/* The last sample came after an absence. */
void pace_note_return(struct pace *pace);
void loss_add(struct loss *total, const struct loss *loss);
uint64_t pace_interval_ns(const struct pace *pace);
uint64_t pace_read_ns(const struct pace *pace);
enum pace_limit pace_limit(const struct pace *pace);

#endif /* IBSCOPE_MODEL_PACE_H */
