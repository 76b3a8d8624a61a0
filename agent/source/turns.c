// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/mman.h>

#include "model/units.h"
#include "source/turns.h"

/* Lets pollers whose deadlines coincide all keep them. */
#define CREDIT_NS (10 * NS_PER_MS)
/* Less than the silence for which a port is said not to answer. */
#define DEBT_MAX_NS NS_PER_S

struct turns {
	unsigned int cpus;
	/* When the CPU time that has been used so far will have been earned. */
	_Atomic uint64_t earned_ns;
};

unsigned int turns_cpus(void)
{
	cpu_set_t allowed;

	/* It fails where the machine has more than a set holds. */
	return sched_getaffinity(0, sizeof(allowed), &allowed) ? CPU_SETSIZE :
								 (unsigned int)CPU_COUNT(&allowed);
}

struct turns *turns_new(unsigned int cpus)
{
	struct turns *turns = mmap(nullptr, sizeof(*turns), PROT_READ | PROT_WRITE,
				   MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (turns == MAP_FAILED)
		return nullptr;
	turns->cpus = cpus;
	return turns;
}

uint64_t turns_take(struct turns *turns, uint64_t start_ns, uint64_t cpu_ns)
{
	uint64_t earned_ns = turns->earned_ns, next_ns;

	do {
		next_ns = MAX(earned_ns, start_ns) + cpu_ns * 2 / turns->cpus;
		next_ns = MIN(next_ns, MAX(earned_ns, start_ns + DEBT_MAX_NS));
	} while (!atomic_compare_exchange_weak(&turns->earned_ns, &earned_ns, next_ns));
	return next_ns - CREDIT_NS;
}
