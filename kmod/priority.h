/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _IBSCOPE_PRIORITY_H
#define _IBSCOPE_PRIORITY_H

#include <linux/time64.h>
#include <linux/types.h>

/* The thread chooses no more often than this. */
#define IBSCOPE_PRIORITY_WINDOW_NS (50ULL * NSEC_PER_MSEC)

/* Belongs to one sampler's thread, which alone calls the functions. */
struct ibscope_priority {
	/* The last choice, and the CPU time that it and all samplers had used by then. */
	u64 since_ns, own_ns, all_ns;
	u64 barred_until_ns;
	bool is_realtime;
};

void ibscope_priority_enter(struct ibscope_priority *priority);
void ibscope_priority_leave(void);
void ibscope_priority_choose(struct ibscope_priority *priority, u64 now);

#endif /* _IBSCOPE_PRIORITY_H */
