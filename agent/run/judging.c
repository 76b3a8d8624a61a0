// SPDX-License-Identifier: GPL-2.0-only

#include "run/judging.h"

enum status judging_status(const struct options *options, unsigned int verdicts)
{
	if (verdicts & VERDICT_BIT(VERDICT_FAIL))
		return STATUS_FAILURE;
	if (verdicts & VERDICT_BIT(VERDICT_WARN) && !options->forgives_warnings)
		return STATUS_WARNING;
	return !verdicts || verdicts & VERDICT_BIT(VERDICT_UNDECIDED) ? STATUS_UNKNOWN : STATUS_OK;
}
