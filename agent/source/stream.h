/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_SOURCE_STREAM_H
#define IBSCOPE_SOURCE_STREAM_H

#include "source/inventory.h"
#include "source/live.h"
#include "source/module.h"
#include "source/notification.h"

/* One port's samples, from the module where it can read them, else from sysfs. */
struct stream {
	uint32_t index;
	/* NULL while the port is gone. */
	struct device *device;
	struct selection selection;
	uint32_t sources;
	/* The physical layer's, and how often they are wanted; 0 for never. */
	uint32_t phy_sources;
	uint64_t phy_interval_ns;
	/* They have a subscription of their own, whose ID is the index plus PORTS_MAX. */
	bool has_phy_apart;
	struct trial trial;
	/* As sysfs described it, before any trial. */
	bool traffic_is_partial;
	struct decoder decoder;
	/* Scans that have found its device before the module did. */
	unsigned int early_count;
	bool is_running;
	/* The module would not start it, perhaps since its device had just been renamed. */
	bool was_refused;
	bool is_silent;
	/* Through sysfs: link_downed, as last read, would show a flap. */
	bool counts_downs;
	/* The last that could be read. */
	enum port_state known_state;
	uint64_t started_ns;
	uint64_t samples;
	/* The time and duration of the last sample. */
	uint64_t heard_ns, read_ns;
	struct port port;
};

static inline bool stream_reads_whole_port(const struct stream *stream)
{
	return stream->sources & UINT32_C(1) << IBSCOPE_SOURCE_MLX5_COUNTERS;
}

static inline void stream_note_sample(struct stream *stream, const struct sample *sample)
{
	stream->samples++;
	stream->heard_ns = sample->time_ns;
	stream->read_ns = sample->read_ns;
}

void stream_plan(struct stream *stream, struct module *module, const struct live_request *request);
void stream_end_trial(struct stream *stream, const struct sink *sink);
bool stream_start(struct stream *stream, struct module *module, const struct schedule *schedule,
		  GError **error);
bool stream_is_heard_until(const struct stream *stream, const struct module *module,
			   uint64_t time_ns);
void stream_stop(struct stream *stream, struct module *module);

#endif /* IBSCOPE_SOURCE_STREAM_H */
