// SPDX-License-Identifier: GPL-2.0-only

#include "source/stream.h"

#define SOURCE_BIT(name) (UINT32_C(1) << IBSCOPE_SOURCE_##name)
#define STANDARD_SOURCES (SOURCE_BIT(PORT_COUNTERS) | SOURCE_BIT(PORT_COUNTERS_EXT))

/* The fewest queries that give the selected counters. */
static uint32_t sources_for(const struct port *port, const struct selection *selection)
{
	const bool has_wide_traffic = port->counters & COUNTERS_CAST;
	uint32_t sources = selection->hw_count ? SOURCE_BIT(HW_STATS) : 0;

	if (selection->counters & COUNTERS_TRAFFIC)
		sources |= SOURCE_BIT(PORT_COUNTERS_EXT);
	if (selection->counters & (has_wide_traffic ? ~COUNTERS_TRAFFIC : COUNTERS_ALL))
		sources |= SOURCE_BIT(PORT_COUNTERS);
	return sources;
}

static uint32_t phy_sources_for(const struct selection *selection,
				const struct live_request *request)
{
	const uint32_t tick = SOURCE_BIT(SAMPLES_CONTROL);

	if (!request->phy_interval_ns)
		return 0;
	return (request->phy_is_for_tick ? 0 : PHY_SOURCES & ~tick) |
	       (selection->counters & COUNTER_BIT(COUNTER_XMIT_WAIT) ? tick : 0);
}

/* Some hw counters, such as ethtool's, only the reader can give. */
static bool offers_all_hw(const struct stream *stream, GPtrArray *offered)
{
	for (uint32_t i = 0; i < stream->port.hw_count; i++) {
		if (stream->selection.hw[i] &&
		    !g_ptr_array_find_with_equal_func(offered, stream->port.hw_names[i],
						      g_str_equal, nullptr))
			return false;
	}
	return true;
}

/* Settles which counters are read, and so the port's source. @module may be NULL. */
void stream_plan(struct stream *stream, struct module *module, const struct live_request *request)
{
	g_autoptr(GPtrArray) hw_names = g_ptr_array_new_with_free_func(g_free);
	struct decoder *decoder = &stream->decoder;
	struct port *port = &stream->port;
	uint32_t offered = 0;

	selection_make(&stream->selection, port, request->counters);
	port->source = SOURCE_SYSFS;
	port->traffic_is_partial = stream->traffic_is_partial;
	if (module)
		module_port_get(module, port, &offered, hw_names, nullptr);
	stream->phy_sources = offered & phy_sources_for(&stream->selection, request);
	/* mlx5's IPoIB repeats the registers in ethtool, which would rule out the module. */
	if (request->counters_are_optional && !port_is_roce(port) &&
	    stream->phy_sources & SOURCE_BIT(MLX5_STATISTICS))
		selection_drop_ethtool(&stream->selection, port);
	stream->sources = sources_for(port, &stream->selection);
	stream->has_phy_apart = false;
	stream->trial = (struct trial){};
	if (!module || stream->sources & ~offered || !offers_all_hw(stream, hw_names))
		return;

	port->source = SOURCE_MODULE;
	if (offered & SOURCE_BIT(MLX5_COUNTERS) && stream->sources & STANDARD_SOURCES)
		stream->trial.state = TRIAL_DUE;
	*decoder = (struct decoder){
		.port_index = stream->index,
		.counters = stream->selection.counters,
		.hw_count = port->hw_count,
		.module_hw_count = MIN(hw_names->len, HW_COUNTERS_MAX),
	};
	for (uint32_t i = 0; i < decoder->module_hw_count; i++)
		decoder->hw_places[i] = (int16_t)port_hw_index(port, hw_names->pdata[i]);
}

static bool start_trial(struct stream *stream, struct module *module, uint32_t budget,
			GError **error)
{
	const struct schedule schedule = { .interval_ns = IBSCOPE_INTERVAL_MIN_NS,
					   .count = TRIAL_SAMPLES,
					   .budget = budget };

	if (stream->trial.state != TRIAL_DUE)
		return true;
	stream->trial.state = TRIAL_RUNNING;
	if (module_sample_start(module, &stream->port, stream->index,
				SOURCE_BIT(PORT_COUNTERS) | SOURCE_BIT(MLX5_COUNTERS), &schedule,
				error))
		return true;
	stream->trial.state = TRIAL_DUE;
	return false;
}

/* Acts on the outcome. The stream must then be started. */
void stream_end_trial(struct stream *stream, const struct sink *sink)
{
	if (stream->trial.state == TRIAL_FAILED)
		sink_notice(
			sink,
			"%s: the firmware's 64-bit counters disagree with the standard ones, which are read instead",
			stream->port.name);
	if (stream->trial.state == TRIAL_PASSED) {
		stream->sources = (stream->sources & ~STANDARD_SOURCES) | SOURCE_BIT(MLX5_COUNTERS);
		sink_notice(
			sink,
			"%s: reading the whole port's 64-bit counters, assuming data in octets; the module's mlx5_counters=0 turns this off",
			stream->port.name);
	}
	stream->trial.state = TRIAL_NONE;
}

/* Reads that are no faster than the samples ride with them, and so share their window. */
static void start_phy(struct stream *stream, struct module *module, const struct schedule *schedule)
{
	const uint32_t id = stream->index + PORTS_MAX;
	const struct schedule own = {
		.interval_ns = MAX(stream->phy_interval_ns, schedule->interval_ns),
		.budget = schedule->budget,
	};

	if (stream->has_phy_apart)
		module_sample_stop(module, id);
	stream->has_phy_apart =
		stream->phy_sources && (stream->port.source != SOURCE_MODULE ||
					stream->phy_interval_ns > schedule->interval_ns);
	/* If this fails the counters go on, and results name the source that is left. */
	if (stream->has_phy_apart)
		module_sample_start(module, &stream->port, id, stream->phy_sources, &own, nullptr);
}

/* Also changes the schedule of a running stream, starting with a sample now. */
bool stream_start(struct stream *stream, struct module *module, const struct schedule *schedule,
		  GError **error)
{
	if (!stream->device || !stream->sources)
		return true;
	stream->started_ns = clock_now_ns();
	stream->samples = 0;
	stream->is_running = true;
	if (stream->trial.state)
		return start_trial(stream, module, schedule->budget, error);
	start_phy(stream, module, schedule);
	if (stream->port.source == SOURCE_MODULE)
		return module_sample_start(
			module, &stream->port, stream->index,
			stream->sources | (stream->has_phy_apart ? 0 : stream->phy_sources),
			schedule, error);
	reader_sample(stream->device->reader, stream->port.number, stream->index,
		      &stream->selection, schedule);
	return true;
}

/* Whether all that it sent before @time_ns, which is past, has been read. */
bool stream_is_heard_until(const struct stream *stream, const struct module *module,
			   uint64_t time_ns)
{
	return stream->port.source == SOURCE_MODULE ? module_is_heard_until(module, time_ns) :
						      !reader_has_backlog(stream->device->reader);
}

/* Passes on what its reader has sent; what the module has is left for module_drain(). */
void stream_stop(struct stream *stream, struct module *module)
{
	stream->was_refused = false;
	if (!stream->is_running)
		return;
	if (stream->has_phy_apart)
		module_sample_stop(module, stream->index + PORTS_MAX);
	if (stream->port.source == SOURCE_MODULE)
		module_sample_stop(module, stream->index);
	else
		reader_drain(stream->device->reader);
	stream->is_running = false;
}
