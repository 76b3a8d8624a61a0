/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_RUN_JOB_H
#define IBSCOPE_RUN_JOB_H

#include <glib.h>
#include <signal.h>

#include "output/output.h"

/* The user's COMMAND, and the signals that end a run. */
struct job {
	/* Ctrl-C or the like has come. */
	bool is_interrupted;
	bool has_ended;
	int status;

	pid_t pid;
	int signals;
	guint watch;
	sigset_t old_mask;
};

void job_init(struct job *job);
bool job_spawn(struct job *job, char **command, GError **error);
int job_finish(struct job *job);

typedef bool job_creator(void *context, GError **error);

/* Under sudo a file is made as the user who called it, or as root where that user cannot. */
bool job_create_file(job_creator *create, void *context, GError **error);
FILE *job_fopen(const char *path, GError **error);
bool job_open_output(struct output *output, const char *path, enum output_format format,
		     GError **error);

#endif /* IBSCOPE_RUN_JOB_H */
