// SPDX-License-Identifier: GPL-2.0-only
/*
 * The module's notifications, through every analysis and into a recording. Each part of the
 * input is a byte that picks the kind of message, and then its attributes.
 */

#include "fuzz.h"
#include "model/units.h"
#include "run/suite.h"
#include "source/notification.h"

enum message { MESSAGE_SAMPLES, MESSAGE_TIMING, MESSAGE_TRIAL, MESSAGE_COUNT };

static const struct port port = { "mlx5_0/1",
				  "mlx5_0",
				  1,
				  PORT_ACTIVE,
				  .link_layer = LINK_INFINIBAND,
				  .rate_gbps = 200,
				  .rate = { SPEED_HDR, 4 },
				  .netdev_count = 1,
				  .netdevs = { { "ib0", 65520, IPOIB_CONNECTED, true, true } },
				  .source = SOURCE_MODULE,
				  .counters = COUNTERS_ALL,
				  .hw_count = 3,
				  .hw_names = { "out_of_buffer", "np_cnp_sent",
						"rp_cnp_handled" } };

static void ignore_moment(struct suite_port *state, const struct moment *moment)
{
}

static void ignore_rise(struct suite_port *state, size_t counter, uint64_t rise)
{
}

static int judge(struct pipeline *pipeline)
{
	struct congestion_summary summary;
	struct ber_report ber;

	suite_finish(pipeline->consumer->context);
	suite_judge(pipeline->ports[0]->state, &summary, &ber);
	return 0;
}

static void take_messages(struct input input, const struct sink *sink)
{
	struct decoder decoder = { .counters = COUNTERS_ALL,
				   .hw_count = port.hw_count,
				   .module_hw_count = 4,
				   .hw_places = { 2, -1, 0, 1 } };
	struct trial trial = { TRIAL_RUNNING };
	uint32_t id;

	while (input.size) {
		struct input part = input_part(&input);
		const enum message kind = input_byte(&part) % MESSAGE_COUNT;
		/* A copy, so that a read past its end is seen. */
		g_autofree void *attributes = g_memdup2(part.data, part.size);

		if (kind == MESSAGE_TIMING)
			notification_decode_timing(attributes, part.size, sink);
		else if (kind == MESSAGE_TRIAL)
			notification_decode_trial(attributes, part.size, &trial, 0, sink);
		else if (notification_id(attributes, part.size, &id))
			notification_decode_samples(attributes, part.size, &decoder, sink);
	}
}

void fuzz(struct input input)
{
	static const struct terms terms = { .timing_ns = NS_PER_S,
					    .phy_interval_ns = NS_PER_MS,
					    .counters = "all" };
	const struct header header = { "host", 0, fuzz_now_ns, NS_PER_MS };
	struct suite suite = { .settings = &(struct congestion_settings){},
			       .policy = &(struct ber_policy){},
			       .moment_ns = 2 * NS_PER_MS,
			       .moment = ignore_moment,
			       .rise = ignore_rise };
	const struct consumer consumer = { .port = suite_take_port,
					   .sample = suite_take_sample,
					   .record = suite_take_record,
					   .finish = judge,
					   .free_state = suite_free_port,
					   .state_size = sizeof(struct suite_port),
					   .context = &suite };
	struct pipeline pipeline;
	const struct sink sink = { pipeline_take, &pipeline };

	pipeline_init(&pipeline, &consumer);
	pipeline.recorder = recorder_open(fuzz_path("recorded"), true, &terms, nullptr);
	output_open(&pipeline.output, stdout, OUTPUT_TEXT);
	sink_put(&sink, RECORD_HEADER, .header = &header);
	sink_put(&sink, RECORD_PORT, .port = &port);
	take_messages(input, &sink);
	pipeline_finish(&pipeline);
	g_assert_true(recorder_close(pipeline.recorder, nullptr));
	output_close(&pipeline.output, nullptr);
	pipeline_clear(&pipeline);
	suite_clear(&suite);
}
