// SPDX-License-Identifier: GPL-2.0-only
/*
 * The lowest real-time priority holds deadlines beside a busy job. A sampler
 * that hardly sleeps would starve that job, and so would several that together
 * take half of their CPUs, so they give the priority up.
 */

#include <linux/cpumask.h>
#include <linux/math64.h>
#include <linux/sched.h>

#include "priority.h"

/* A thread that jobs leave little time looks idle, and would take the priority straight back. */
#define BAR_NS NSEC_PER_SEC
/* Nine such threads weigh as much as one job. */
#define CROWD_NICE 10

static atomic_t sampler_count;
/* Each thread adds its own as it chooses. */
static atomic64_t all_runtime_ns;

void ibscope_priority_enter(struct ibscope_priority *priority)
{
	*priority = (struct ibscope_priority){ .all_ns = atomic64_read(&all_runtime_ns) };
	atomic_inc(&sampler_count);
}

void ibscope_priority_leave(void)
{
	atomic_dec(&sampler_count);
}

/* The housekeeping CPUs include those that are offline, or only possible. */
static u32 usable_cpus(void)
{
	u32 cpu, count = 0;

	for_each_cpu_and(cpu, &current->cpus_mask, cpu_online_mask)
		count++;
	return count ?: 1;
}

void ibscope_priority_choose(struct ibscope_priority *priority, u64 now)
{
	const u32 cpus = usable_cpus(), samplers = atomic_read(&sampler_count);
	const u64 window = now - priority->since_ns;
	const u64 own = current->se.sum_exec_runtime - priority->own_ns;
	const u64 all = atomic64_add_return(own, &all_runtime_ns) - priority->all_ns;
	const u64 each_cpu = div_u64(all, cpus);
	/* All such threads together stay under a quarter, so they are not the crowd. */
	const bool is_slight = div_u64(own * samplers, cpus) < window / 4;
	const int nice = samplers > cpus ? CROWD_NICE : 0;

	if (priority->is_realtime) {
		if (own > window - window / 4 || (each_cpu > window / 2 && !is_slight)) {
			sched_set_normal(current, nice);
			priority->is_realtime = false;
			priority->barred_until_ns = now + BAR_NS;
		}
	} else if (max(own, each_cpu) < window / 4 && now >= priority->barred_until_ns) {
		sched_set_fifo_low(current);
		priority->is_realtime = true;
	} else if (nice != task_nice(current)) {
		sched_set_normal(current, nice);
	}
	priority->since_ns = now;
	priority->own_ns += own;
	priority->all_ns += all;
}
