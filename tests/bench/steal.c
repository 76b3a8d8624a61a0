// SPDX-License-Identifier: GPL-2.0-only
/*
 * steal SECONDS
 *
 * Stands for a running job: spins at the lowest priority for so long, and prints
 * how many nanoseconds it did not get. Under -icount those are instructions,
 * and they include interrupts and context switches.
 */

#include <err.h>
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

#include "model/record.h"
#include "model/units.h"

#define CALIBRATION_ROUNDS 200

/* Long enough that reading the clock, which is slow to emulate, is rare. */
static void spin(void)
{
	for (int i = 0; i < 20000; i++)
		__asm__ volatile("");
}

int main(int argc, char **argv)
{
	uint64_t round_ns = UINT64_MAX, rounds = 0, start, now, end;

	if (argc != 2)
		errx(2, "usage: steal SECONDS");
	now = clock_now_ns();
	for (int i = 0; i < CALIBRATION_ROUNDS; i++) {
		start = now;
		spin();
		now = clock_now_ns();
		round_ns = now - start < round_ns ? now - start : round_ns;
	}
	if (sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){}))
		err(1, "sched_setscheduler");
	start = clock_now_ns();
	end = start + (uint64_t)(strtod(argv[1], nullptr) * NS_PER_S);
	for (now = start; now < end; now = clock_now_ns()) {
		spin();
		rounds++;
	}
	printf("%" PRIu64 "\n", now - start - rounds * round_ns);
	return 0;
}
