// SPDX-License-Identifier: GPL-2.0-only
/* Drives this host's ports, or a recording, through a pipeline, and decides when to stop. */

#include <unistd.h>

#include "model/error.h"
#include "model/units.h"
#include "run/job.h"
#include "run/replay.h"
#include "run/run.h"

/* How long a port that does not answer may hold up the start, or the end. */
#define GRACE_NS (500 * NS_PER_MS)
/* Time for a command's last ACKs, which a peer may delay for 40 ms. */
#define LINGER_NS (50 * NS_PER_MS)
/* With the sources' own delay, a recording is never a second behind. */
#define FLUSH_MS 500

struct run {
	const struct options *options;
	struct live_request request;
	/* One of these is the source. */
	struct live *live;
	struct replay *replay;
	struct terms terms;
	guint flusher;
	struct job job;
	struct pipeline pipeline;
	uint64_t closing_ns;
	GError *error;
};

typedef bool run_test(struct run *run);

static gboolean wake(void *)
{
	return G_SOURCE_CONTINUE;
}

/* Takes records until @is_met, or until @deadline_ns if that is not 0. */
static void run_until(struct run *run, run_test *is_met, uint64_t deadline_ns)
{
	GSource *timer = g_timeout_source_new(G_MAXINT);

	g_source_set_callback(timer, wake, nullptr, nullptr);
	g_source_set_ready_time(timer, deadline_ns ? (gint64)(deadline_ns / NS_PER_US + 1) : -1);
	g_source_attach(timer, nullptr);
	while (!run->error && output_flush(&run->pipeline.output, &run->error) &&
	       !(is_met && is_met(run)) && !(deadline_ns && clock_now_ns() >= deadline_ns))
		g_main_context_iteration(nullptr, true);
	g_source_destroy(timer);
	g_source_unref(timer);
}

/* Whether every port that is being read has answered since closing_ns. */
static bool all_answered(struct run *run)
{
	return live_heard_ns(run->live) > run->closing_ns;
}

static bool has_begun(struct run *run)
{
	return run->job.is_interrupted || all_answered(run);
}

/* A count of samples is not waited for from a port that has gone silent. */
static bool all_done(struct run *run)
{
	for_each_port(&run->pipeline, port) {
		const enum live_state state = live_port_state(run->live, port->index);

		if (!port->is_done && state != LIVE_IDLE &&
		    !(state == LIVE_SILENT && run->pipeline.count))
			return false;
	}
	return true;
}

static bool needs_sends(const struct run *run)
{
	return run->request.timing_ns && !run->pipeline.consumer->can_do_without_sends;
}

static bool is_stopped(struct run *run)
{
	return run->job.is_interrupted || run->job.has_ended || run->pipeline.is_done;
}

/* A run with an end of its own waits for ports to come back. */
static bool is_over(struct run *run)
{
	if (is_stopped(run))
		return true;
	if (needs_sends(run))
		return live_module_problem(run->live);
	if (live_heard_ns(run->live) == UINT64_MAX)
		return !run->options->duration_ns && !run->options->command;
	return all_done(run);
}

static uint64_t begin_ns(const struct run *run)
{
	uint64_t latest = run->pipeline.header.start_ns;

	for_each_port(&run->pipeline, port)
		latest = MAX(latest, port->pace.first_ns);
	return latest;
}

/* One more sample of each port, so that the window reaches to the very end. */
static void close_window(struct run *run)
{
	struct schedule once = run->request.schedule;

	if (run->job.has_ended && run->request.timing_ns)
		run_until(run, nullptr, clock_now_ns() + LINGER_NS);
	if (all_done(run) || run->pipeline.is_done)
		return;
	once.count = 1;
	run->closing_ns = clock_now_ns();
	live_reschedule(run->live, &once);
	run_until(run, all_answered, run->closing_ns + GRACE_NS);
}

static void measure(struct run *run)
{
	const struct options *options = run->options;

	run_until(run, has_begun, clock_now_ns() + GRACE_NS);
	if (run->error || (options->command && !run->job.is_interrupted &&
			   !job_spawn(&run->job, options->command, &run->error)))
		return;
	run_until(run, is_over, options->duration_ns ? begin_ns(run) + options->duration_ns : 0);
	close_window(run);
}

/* Whether the run ended because what it measured went away. */
static bool was_cut_short(struct run *run)
{
	const char *module_problem =
		run->live ? live_module_problem(run->live) : replay_module_problem(run->replay);
	bool is_any_left = false;

	if (needs_sends(run) && module_problem)
		return !error_set(&run->error, "%s", module_problem);
	for_each_port(&run->pipeline, port)
		is_any_left |= !port->is_gone || port->is_done;
	if (is_any_left)
		return false;
	return !error_set(&run->error, run->pipeline.port_count ? "every port has been removed" :
								  "no port answers");
}

/* A full disk ends the run with its results. Closing the recording then says why. */
static gboolean flush_recording(void *context)
{
	struct pipeline *pipeline = context;

	pipeline->is_done |= !recorder_flush(pipeline->recorder, nullptr);
	return G_SOURCE_CONTINUE;
}

static bool create_recording(void *context, GError **error)
{
	struct run *run = context;

	run->pipeline.recorder = recorder_open(run->options->record_path, run->options->may_replace,
					       &run->terms, error);
	return run->pipeline.recorder;
}

/* Comes after the source's checks, so that a refused run leaves no file behind. */
static bool open_outputs(struct run *run)
{
	const char *record_path = run->options->record_path;

	if (record_path) {
		if (!job_create_file(create_recording, run, &run->error))
			return false;
		run->flusher = g_timeout_add(FLUSH_MS, flush_recording, &run->pipeline);
	}
	/* A recording on standard output pushes the results over to standard error. */
	if (!g_strcmp0(record_path, "-"))
		dup2(STDERR_FILENO, STDOUT_FILENO);
	return job_open_output(&run->pipeline.output, run->options->output_path,
			       run->options->format, &run->error);
}

static int conclude(struct run *run)
{
	const int status = pipeline_finish(&run->pipeline);

	return run->error || was_cut_short(run) ? STATUS_UNKNOWN : status;
}

static bool open_live(struct run *run)
{
	const struct sink sink = { pipeline_take, &run->pipeline };

	run->live = live_open(&run->request, &sink, &run->error);
	if (run->live || !run->request.timing_ns || needs_sends(run))
		return run->live;
	g_clear_error(&run->error);
	run->request.timing_ns = 0;
	run->live = live_open(&run->request, &sink, &run->error);
	return run->live;
}

/* Someone who has chosen no counters would not know what their default costs. */
static void explain_sysfs(struct run *run)
{
	struct pipeline *pipeline = &run->pipeline;

	if (pipeline->module_problem || run->options->counters ||
	    !pipeline->consumer->can_do_without_sends)
		return;
	for_each_port(pipeline, port) {
		if (port->port.source == SOURCE_SYSFS && port->port.counters && port->port.hw_count)
			sink_notice(
				&(struct sink){ pipeline_take, pipeline },
				"%s: reading sysfs, which is slower, as the module cannot read all of its hw counters; `-c port` leaves them out",
				port->port.name);
	}
}

static int run_live(struct run *run)
{
	const struct options *options = run->options;

	if (!open_live(run))
		return STATUS_UNKNOWN;
	run->pipeline.has_set_end = options->duration_ns || options->count || options->command;
	terms_make(&run->terms, &run->request, options->duration_ns,
		   live_module_problem(run->live));
	run->terms.has_set_end = run->pipeline.has_set_end;
	if (!open_outputs(run) || !live_start(run->live, &run->error))
		return STATUS_UNKNOWN;
	run->pipeline.module_problem = live_module_problem(run->live);
	explain_sysfs(run);
	measure(run);
	live_stop(run->live);
	return run->error ? STATUS_UNKNOWN : conclude(run);
}

static int run_replay(struct run *run)
{
	const bool is_paced = run->pipeline.consumer->is_paced;
	const uint64_t start_ns = clock_now_ns();
	g_autoptr(GError) damage = nullptr;

	run->replay =
		replay_open(run->options, &run->request, &run->job, &run->pipeline, &run->error);
	if (!run->replay)
		return STATUS_UNKNOWN;
	run->terms = *replay_terms(run->replay);
	if (!open_outputs(run))
		return STATUS_UNKNOWN;
	while (!run->error && !is_stopped(run) && replay_step(run->replay, &damage)) {
		g_main_context_iteration(nullptr, false);
		run_until(run, is_stopped,
			  start_ns + (is_paced ? replay_elapsed_ns(run->replay) : 0));
	}
	run->pipeline.is_played_out = true;
	run->pipeline.is_incomplete = damage || replay_is_cut(run->replay);
	if (is_paced)
		run_until(run, is_stopped, 0);
	if (run->error)
		return STATUS_UNKNOWN;
	/* What came before the damage still gets its results. */
	run->error = g_steal_pointer(&damage);
	return conclude(run);
}

static void close_outputs(struct run *run)
{
	if (run->pipeline.consumer->leave)
		run->pipeline.consumer->leave(&run->pipeline);
	g_clear_handle_id(&run->flusher, g_source_remove);
	if (run->pipeline.recorder)
		recorder_close(run->pipeline.recorder, run->error ? nullptr : &run->error);
	output_close(&run->pipeline.output, run->error ? nullptr : &run->error);
	if (run->replay)
		replay_say_if_cut(run->replay);
}

int run_fail(const GError *error)
{
	output_notice("%s", error->message);
	return STATUS_UNKNOWN;
}

/* Returns the exit status: the command's if that is not 0, else the consumer's. */
int run_measure(const struct options *options, const struct live_request *request,
		const struct consumer *consumer)
{
	struct run run = { .options = options, .request = *request };
	int status = STATUS_UNKNOWN, command_status;

	job_init(&run.job);
	pipeline_init(&run.pipeline, consumer);
	run.pipeline.count = request->schedule.count;
	run.pipeline.duration_ns = options->duration_ns;
	if (options_check_recordings(options, &run.error))
		status = options->from ? run_replay(&run) : run_live(&run);
	close_outputs(&run);
	if (run.error)
		status = run_fail(run.error);
	g_clear_error(&run.error);
	g_clear_pointer(&run.live, live_close);
	g_clear_pointer(&run.replay, replay_close);
	pipeline_clear(&run.pipeline);
	command_status = job_finish(&run.job);
	return command_status ? command_status : status;
}
