// SPDX-License-Identifier: GPL-2.0-only
/*
 * cputime ROUNDS COMMAND...
 *
 * Prints the mean nanoseconds of CPU time that COMMAND takes, with every process that it
 * starts, whether or not it waits for them. Under -icount those are instructions.
 */

#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static void run(char **command)
{
	const pid_t child = fork();
	int status;
	pid_t pid;

	if (!child) {
		dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
		execvp(*command, command);
		err(1, "%s", *command);
	}
	while ((pid = wait(&status)) > 0) {
		if (pid == child && status)
			errx(1, "%s failed", *command);
	}
}

int main(int argc, char **argv)
{
	const long rounds = argc > 2 ? strtol(argv[1], nullptr, 10) : 0;
	struct rusage usage;

	if (rounds <= 0)
		errx(2, "usage: cputime ROUNDS COMMAND...");
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	for (long i = 0; i < rounds; i++)
		run(argv + 2);
	getrusage(RUSAGE_CHILDREN, &usage);
	printf("%ld\n", ((usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000 +
			 usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) *
				1000 / rounds);
	return 0;
}
