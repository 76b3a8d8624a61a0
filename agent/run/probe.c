// SPDX-License-Identifier: GPL-2.0-only
/* Runs either end of a probe. The client samples its own port beside the probes. */

#include "model/units.h"
#include "output/port.h"
#include "output/probe.h"
#include "run/job.h"
#include "run/probe.h"
#include "run/run.h"
#include "source/listener.h"
#include "source/prober.h"

/* So a window's traffic is that of its probes, to within a tenth of its length. */
#define SAMPLES_PER_WINDOW 10
#define FOR_EVER_NS (UINT64_MAX / 4)

struct stretch {
	uint64_t start_ns;
	struct probe_tally tally;
};

struct probing {
	const struct probe_plan *plan;
	uint64_t count;
	struct prober *prober;
	struct pipeline *pipeline;
	struct stretch window, whole;
	char *failure;
	struct port port;
};

static struct probe_report report_of(const struct probing *probing, const struct stretch *stretch)
{
	return (struct probe_report){
		.port = &probing->port,
		.peer = probing->plan->request.peer,
		.size = probing->plan->request.size,
		.start_ns = stretch->start_ns,
		.end_ns = clock_now_ns(),
		.floor_ns = probing->whole.tally.completion.min,
		.tally = &stretch->tally,
	};
}

static void end_window(struct probing *probing)
{
	const struct probe_report report = report_of(probing, &probing->window);

	if (probing->window.tally.sent)
		output_probe_window(&probing->pipeline->output, &report);
	probe_tally_clear(&probing->window.tally);
	probing->window.start_ns = report.end_ns;
}

static void take_probe(void *context, const struct probe *probe)
{
	struct probing *probing = context;
	const struct probe_plan *plan = probing->plan;

	probe_tally_add(&probing->window.tally, probe);
	probe_tally_add(&probing->whole.tally, probe);
	if (clock_now_ns() + plan->request.interval_ns / 2 >=
	    probing->window.start_ns + plan->window_ns)
		end_window(probing);
	if (probing->whole.tally.sent == probing->count) {
		prober_stop(probing->prober);
		probing->pipeline->is_done = true;
	}
}

static void take_failure(void *context, const char *why)
{
	struct probing *probing = context;

	probing->failure = g_strdup(why);
	probing->pipeline->is_done = true;
}

static void take_record(struct pipeline *pipeline, const struct record *record)
{
	struct probing *probing = pipeline->consumer->context;

	if (record->type != RECORD_HEADER)
		return;
	probing->pipeline = pipeline;
	probing->whole.start_ns = clock_now_ns();
	probing->window.start_ns = probing->whole.start_ns;
	prober_start(probing->prober, &(struct prober_hooks){ take_probe, take_failure, probing });
}

static void take_port(struct pipeline *pipeline, struct tracked_port *port)
{
	struct probing *probing = pipeline->consumer->context;

	memcpy(&probing->port, &port->port, port_size(&port->port));
	output_port(&pipeline->output, &port->port);
}

static void take_sample(struct pipeline *pipeline, struct tracked_port *port,
			const struct sample *sample)
{
	struct probing *probing = pipeline->consumer->context;

	probe_tally_add_sample(&probing->window.tally, sample, &port->differ.delta);
	probe_tally_add_sample(&probing->whole.tally, sample, &port->differ.delta);
}

static int finish(struct pipeline *pipeline)
{
	struct probing *probing = pipeline->consumer->context;
	const struct probe_report report = report_of(probing, &probing->whole);

	prober_stop(probing->prober);
	end_window(probing);
	output_probe_summary(&pipeline->output, &report);
	if (!probing->failure && !probing->whole.tally.sent)
		probing->failure = g_strdup("the run ended before any probe was answered");
	return probing->failure ? STATUS_UNKNOWN : STATUS_OK;
}

/* A run that is shorter than a window gets as many samples. */
static uint64_t sample_interval_ns(const struct options *options, const struct probe_plan *plan)
{
	const uint64_t interval_ns = plan->request.interval_ns;
	uint64_t span_ns = plan->window_ns;

	if (options->count && options->count <= span_ns / interval_ns)
		span_ns = options->count * interval_ns;
	if (options->duration_ns)
		span_ns = MIN(span_ns, options->duration_ns);
	return MAX(span_ns / SAMPLES_PER_WINDOW, NS_PER_MS);
}

static int run_beside_port(const struct options *options, struct probing *probing)
{
	const struct consumer consumer = { .port = take_port,
					   .sample = take_sample,
					   .record = take_record,
					   .finish = finish,
					   .context = probing,
					   .is_quiet = true };
	struct options sampling = *options;
	struct live_request request;

	sampling.operands = (char *[]){ probing->port.name, nullptr };
	sampling.counters = (char *[]){ "port_xmit_data", "port_rcv_data", nullptr };
	sampling.interval_ns = sample_interval_ns(options, probing->plan);
	sampling.count = 0;
	/* Only a run with a duration goes on where the port has nothing to sample. */
	sampling.duration_ns = options->duration_ns ? options->duration_ns : FOR_EVER_NS;
	request = options_request(&sampling);
	request.schedule.latency_ns = 0;
	return run_measure(&sampling, &request, &consumer);
}

int probe_measure(const struct options *options, const struct probe_plan *plan)
{
	struct probing probing = { .plan = plan, .count = options->count };
	g_autoptr(GError) error = nullptr;
	int status;

	probing.prober = prober_open(&plan->request, &error);
	if (!probing.prober)
		return run_fail(error);
	prober_name_port(probing.prober, &probing.port);
	status = run_beside_port(options, &probing);
	if (probing.failure)
		output_notice("%s", probing.failure);
	prober_close(probing.prober);
	probe_tally_clear(&probing.window.tally);
	probe_tally_clear(&probing.whole.tally);
	g_free(probing.failure);
	return status;
}

int probe_listen(const struct options *options, const struct probe_plan *plan)
{
	const uint64_t end_ns =
		clock_now_ns() + (options->duration_ns ? options->duration_ns : FOR_EVER_NS);
	struct listener listener = { plan->request.peer, plan->request.port,
				     plan->request.timeout_ns, output_notice };
	g_autoptr(GError) error = nullptr;
	struct job job;

	job_init(&job);
	if (listener_open(&listener, &error))
		output_notice("listening at %s port %u", listener.address, listener.port);
	/* The listener's patrol wakes this loop. */
	while (!error && !job.is_interrupted && clock_now_ns() < end_ns &&
	       listener_check(&listener, &error))
		g_main_context_iteration(nullptr, true);
	listener_close(&listener);
	job_finish(&job);
	return error ? run_fail(error) : STATUS_OK;
}
