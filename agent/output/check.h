/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_OUTPUT_CHECK_H
#define IBSCOPE_OUTPUT_CHECK_H

#include "model/ledger.h"
#include "output/output.h"

/* What a check has found, port by port. */
struct check_sheet {
	/* Of struct problem, in the order in which they were found. */
	GPtrArray *problems;
	unsigned int ports, active, undecided;
	/* An active port has counters to judge. */
	bool has_counters;
	double slowest_gbps, fastest_gbps;
	/* The most time that an active port's history covers, and the highest bound on a BER. */
	uint64_t span_ns;
	double ber_upper;
	/* Where the history came from, and anything more that is to be said of it. */
	const char *source, *remark;
};

void sheet_init(struct check_sheet *sheet);
void sheet_clear(struct check_sheet *sheet);
void sheet_add_port(struct check_sheet *sheet, const struct account *account,
		    const struct statement *statement);
/* @far_end may be NULL. */
void sheet_add_problem(struct check_sheet *sheet, const struct finding *finding,
		       const char *far_end);
enum severity sheet_severity(const struct check_sheet *sheet);

/* The one line. */
void output_check(struct output *output, const struct check_sheet *sheet);
void output_statement(struct output *output, const struct account *account,
		      const struct statement *statement);

#endif /* IBSCOPE_OUTPUT_CHECK_H */
