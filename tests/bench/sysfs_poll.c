// SPDX-License-Identifier: GPL-2.0-only
/*
 * sysfs_poll COUNTERS-FOLDER INTERVAL-NS SECONDS
 *
 * The peer: the cheapest way to poll sysfs. It keeps the files open, paces
 * itself on absolute deadlines, and prints its samples and their mean interval.
 */

#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#include "model/record.h"
#include "model/units.h"

int main(int argc, char **argv)
{
	uint64_t interval, start, deadline, end, samples = 0;
	int folder, files[COUNTER_COUNT];
	char text[32];

	if (argc != 4)
		errx(2, "usage: sysfs_poll COUNTERS-FOLDER INTERVAL-NS SECONDS");
	folder = open(argv[1], O_RDONLY | O_DIRECTORY);
	for_each_counter(counter, COUNTERS_ALL) {
		files[counter] = openat(folder, counter_table[counter].name, O_RDONLY);
		if (files[counter] < 0)
			err(1, "%s", counter_table[counter].name);
	}
	prctl(PR_SET_TIMERSLACK, 1);
	interval = strtoull(argv[2], nullptr, 10);
	start = clock_now_ns();
	end = start + (uint64_t)(strtod(argv[3], nullptr) * NS_PER_S);
	for (deadline = start; deadline < end && clock_now_ns() < end; deadline += interval) {
		const struct timespec wake = { deadline / NS_PER_S, deadline % NS_PER_S };

		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &wake, nullptr);
		for_each_counter(counter, COUNTERS_ALL) {
			const ssize_t length = pread(files[counter], text, sizeof(text) - 1, 0);

			if (length <= 0)
				err(1, "%s", counter_table[counter].name);
			text[length] = '\0';
			if (strtoull(text, nullptr, 10) == UINT64_MAX)
				errx(1, "%s holds no count", counter_table[counter].name);
		}
		samples++;
	}
	printf("%" PRIu64 " %" PRIu64 "\n", samples, (clock_now_ns() - start) / samples);
	return 0;
}
