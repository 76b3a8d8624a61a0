/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/* How a driver is spared, alike by the module and by a reader that does without it. */
#ifndef _UAPI_IBSCOPE_PACING_H
#define _UAPI_IBSCOPE_PACING_H

#include <linux/types.h>

#ifdef __KERNEL__
#include <linux/math64.h>
#else
#define div_u64(dividend, divisor) ((dividend) / (divisor))
#endif

#define IBSCOPE_STALL_NS 100000000ULL
#define IBSCOPE_PARDON_EVERY_NS 600000000000ULL
#define IBSCOPE_BACKOFF_FIRST_NS 1000000000ULL
#define IBSCOPE_BACKOFF_MAX_NS 256000000000ULL

/* What a read costs of the budget. A lone long one is a stall, not the going rate. */
static inline __u64 ibscope_read_charge(__u64 start_ns, __u64 end_ns, __u64 *next_pardon_ns)
{
	if (end_ns - start_ns <= IBSCOPE_STALL_NS || end_ns < *next_pardon_ns)
		return end_ns - start_ns;
	*next_pardon_ns = end_ns + IBSCOPE_PARDON_EVERY_NS;
	return IBSCOPE_STALL_NS;
}

/* How long to leave a driver alone, so that it is busy for @budget percent of the time. */
static inline __u64 ibscope_rest_ns(__u64 busy_ns, __u32 budget)
{
	return div_u64(busy_ns * (100 - budget), budget);
}

/* Drivers log each refusal, so ask again rarely. @delay_ns is the last wait, or 0. */
static inline __u64 ibscope_next_backoff(__u64 delay_ns)
{
	if (!delay_ns)
		return IBSCOPE_BACKOFF_FIRST_NS;
	return delay_ns < IBSCOPE_BACKOFF_MAX_NS / 2 ? delay_ns * 2 : IBSCOPE_BACKOFF_MAX_NS;
}

#endif /* _UAPI_IBSCOPE_PACING_H */
