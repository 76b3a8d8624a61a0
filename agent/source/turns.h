/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_SOURCE_TURNS_H
#define IBSCOPE_SOURCE_TURNS_H

#include <stdint.h>

/*
 * Holds an agent's pollers, all together, to half of the CPUs. Each device has a
 * budget of its own, so hundreds of them would leave nothing for the agent or for
 * the node's jobs. Processes that are forked after turns_new() share it.
 */
struct turns;

/* How many CPUs this process may run on. */
unsigned int turns_cpus(void);
/* Returns NULL, with errno set, if it fails. */
struct turns *turns_new(unsigned int cpus);
/* Pays for @cpu_ns that was used from @start_ns on. Returns when to go on at the earliest. */
uint64_t turns_take(struct turns *turns, uint64_t start_ns, uint64_t cpu_ns);

#endif /* IBSCOPE_SOURCE_TURNS_H */
