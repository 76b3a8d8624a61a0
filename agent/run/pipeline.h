/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_RUN_PIPELINE_H
#define IBSCOPE_RUN_PIPELINE_H

#include "analysis/delta.h"
#include "analysis/watch.h"
#include "format/recording.h"
#include "model/pace.h"
#include "output/output.h"

/* A port as a run has come to know it. */
struct tracked_port {
	uint32_t index;
	bool is_gone;
	/* Its device was said not to answer, and has not since; and the last such record was the news. */
	bool is_silent, is_newly_silent;
	/* An event has come since its last description. */
	bool has_had_event;
	/* It has had all the samples that were asked for. */
	bool is_done;
	struct pace pace;
	struct watch watch;
	/* The consumer's own, zeroed at first. */
	void *state;
	struct differ differ;
	struct port port;
};

struct pipeline;

/* What a command does with the records. Any function may be NULL. */
struct consumer {
	/* A port is new, or has changed. */
	void (*port)(struct pipeline *pipeline, struct tracked_port *port);
	/* The port's differ holds the change since the sample before. */
	void (*sample)(struct pipeline *pipeline, struct tracked_port *port,
		       const struct sample *sample);
	/* Every other record. */
	void (*record)(struct pipeline *pipeline, const struct record *record);
	/* Each finding that reaches the pipeline's sink. */
	void (*finding)(struct pipeline *pipeline, const struct finding *finding);
	/* Returns the exit status. */
	int (*finish)(struct pipeline *pipeline);
	/* Comes last, before any message, even if the run has failed. */
	void (*leave)(struct pipeline *pipeline);
	void (*free_state)(void *state);
	size_t state_size;
	void *context;
	/* It prints ports, events, findings and notices itself, or not at all. */
	bool is_quiet;
	/* It goes on without the send times that it asks for, if there are none. */
	bool can_do_without_sends;
	/* It takes a recording at the pace at which that was made, and ends the run itself. */
	bool is_paced;
};

/* Takes records from any source through what all commands share, to a consumer. */
struct pipeline {
	const struct consumer *consumer;
	struct output output;
	struct finding_sink findings;
	/* Limits on each port's samples; 0 for none. */
	uint64_t count, duration_ns;
	/* The end does not depend on what is seen, so bounds need hold only there. */
	bool has_set_end;
	/* A consumer sets this to end the run, and gets no further record. */
	bool is_done;
	/* The recording that is being read has no more to give. */
	bool is_played_out;
	/* It ended before its run did, or at damage. */
	bool is_incomplete;
	/* Gets all that the consumer does, if it is not NULL. */
	struct recorder *recorder;

	/* Why the module is not in use, or NULL. */
	const char *module_problem;
	struct header header;
	uint32_t port_count;
	struct tracked_port *ports[PORTS_MAX];
};

/* Skips the numbers of ports that have not been described. */
#define for_each_port(pipeline, port)                                                          \
	for (struct tracked_port *const *at_ = (pipeline)->ports, *port; /* NOLINT */          \
	     at_ < (pipeline)->ports + (pipeline)->port_count && ((port) = *at_, true); at_++) \
		if (port)

void pipeline_init(struct pipeline *pipeline, const struct consumer *consumer);
void pipeline_take(void *context, const struct record *record);
int pipeline_finish(struct pipeline *pipeline);
int pipeline_summarise(struct pipeline *pipeline);
void pipeline_clear(struct pipeline *pipeline);

#endif /* IBSCOPE_RUN_PIPELINE_H */
