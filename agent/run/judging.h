/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_RUN_JUDGING_H
#define IBSCOPE_RUN_JUDGING_H

#include "run/options.h"

#define VERDICT_BIT(verdict) (1U << (verdict))

/* The exit status for a set of verdicts. With none, nothing could be measured. */
enum status judging_status(const struct options *options, unsigned int verdicts);

#endif /* IBSCOPE_RUN_JUDGING_H */
