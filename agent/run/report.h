/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_RUN_REPORT_H
#define IBSCOPE_RUN_REPORT_H

#include "run/run.h"

/* Each turns a run into a file, and returns the exit status. */
int run_page(const struct options *options, const struct live_request *request);
int run_trace(const struct options *options, const struct live_request *request);

#endif /* IBSCOPE_RUN_REPORT_H */
