// SPDX-License-Identifier: GPL-2.0-only
/* Passes on what the readers and the module say, and follows ports as they come, go and change. */

#include "source/follow.h"

#define EARLY_SCANS_MAX 5

void follow_put_port(const struct live *live, const struct stream *stream)
{
	if (live->is_started)
		sink_put(&live->sink, RECORD_PORT, stream->index, .port = &stream->port);
}

/* A port that has never been described is unknown to the sink. */
static void put_event(const struct live *live, const struct stream *stream, enum event_type type)
{
	if (live->is_started && *stream->port.name)
		sink_put(&live->sink, RECORD_EVENT, stream->index,
			 .event = &(struct event){ clock_now_ns(), type });
}

void follow_start_stream(struct live *live, struct stream *stream, const struct schedule *schedule)
{
	g_autoptr(GError) error = nullptr;

	stream->was_refused = !stream_start(stream, live->module, schedule, &error);
	if (stream->was_refused) {
		sink_notice(&live->sink, "%s: %s", stream->port.name, error->message);
		stream->is_running = false;
	}
}

/* A port that comes back, with its old GUID or under its old name, carries on its series. */
struct stream *follow_stream_for(struct live *live, const struct device *device, uint32_t number,
				 uint64_t guid)
{
	struct stream *returning = nullptr, *namesake = nullptr;

	for_each_stream(live, stream) {
		if (stream->port.number != number)
			continue;
		if (!stream->device) {
			if (guid && stream->port.guid == guid)
				returning = stream;
			if (!strcmp(stream->port.device, device->name))
				namesake = stream;
		} else if (stream->device == device) {
			return stream;
		}
	}
	if (namesake && (!returning || namesake->port.guid == guid))
		return namesake;
	if (returning || live->streams->len == PORTS_MAX)
		return returning;
	returning = g_new0(struct stream, 1);
	returning->index = live->streams->len;
	returning->port.number = number;
	returning->phy_interval_ns = live->request.phy_interval_ns;
	g_ptr_array_add(live->streams, returning);
	return returning;
}

/* sysfs has no events, so where link_downed is absent or full, the state must tell. */
static void infer_event(const struct live *live, const struct stream *stream)
{
	const enum port_state now = stream->port.state;

	if (stream->port.source != SOURCE_SYSFS || stream->counts_downs ||
	    now == stream->known_state)
		return;
	if (now == PORT_DOWN)
		put_event(live, stream, EVENT_PORT_DOWN);
	else if (now == PORT_ACTIVE)
		put_event(live, stream, EVENT_PORT_ACTIVE);
}

/* A new device is in sysfs before the kernel has told the module of it. */
static bool is_too_early(const struct live *live, struct stream *stream, const struct port *port)
{
	g_autoptr(GPtrArray) hw_names = g_ptr_array_new_with_free_func(g_free);
	uint32_t offered;

	if (live->is_started && !live->module_problem &&
	    !module_port_get(live->module, port, &offered, hw_names, nullptr) &&
	    stream->early_count++ < EARLY_SCANS_MAX)
		return true;
	stream->early_count = 0;
	return false;
}

static void take_description(struct live *live, struct stream *stream, struct device *device,
			     const struct port *port)
{
	const enum sample_source source = stream->port.source;
	const bool is_new = !stream->device || !*stream->port.name;

	memcpy(&stream->port, port, port_size(port));
	port_set_name(&stream->port, device->name, port->number);
	if (!stream->device && is_too_early(live, stream, &stream->port)) {
		device->is_stale = true;
		return;
	}
	stream->port.source = source;
	stream->traffic_is_partial = port->traffic_is_partial;
	stream->port.traffic_is_partial &= !stream_reads_whole_port(stream);
	stream->device = device;
	device->is_accounted_for = true;
	if (is_new)
		stream_plan(stream, live->module, &live->request);
	else
		infer_event(live, stream);
	if (port->state != PORT_UNKNOWN)
		stream->known_state = port->state;
	follow_put_port(live, stream);
	if (is_new && live->is_started) {
		put_event(live, stream, EVENT_ADDED);
		follow_start_stream(live, stream, &live->request.schedule);
		/* It may have come up before the module was there to tell of that. */
		if (stream->port.source == SOURCE_MODULE)
			reader_describe(device->reader, port->number);
	}
}

static void take_from_reader(void *context, struct device *device, const struct record *record)
{
	struct live *live = context;
	struct stream *stream;

	if (record->type == RECORD_PORT) {
		stream = follow_stream_for(live, device, record->port_index, record->port->guid);
		if (stream)
			take_description(live, stream, device, record->port);
		return;
	}
	if (record->type == RECORD_SAMPLE) {
		stream = live->streams->pdata[record->port_index];
		stream_note_sample(stream, record->sample);
		stream->counts_downs = record->sample->present & ~record->sample->saturated &
				       COUNTER_BIT(COUNTER_LINK_DOWNED);
	}
	live->sink.take(live->sink.context, record);
}

bool follow_is_described(const struct live *live, const struct device *device)
{
	guint described = 0;

	for_each_stream(live, stream)
		described += stream->device == device && *stream->port.name;
	return described == device->numbers->len;
}

static void on_renamed(void *context, struct device *device)
{
	struct live *live = context;

	device->is_accounted_for = follow_is_described(live, device);
	for_each_stream(live, stream) {
		if (stream->device != device || !*stream->port.name)
			continue;
		port_set_name(&stream->port, device->name, stream->port.number);
		follow_put_port(live, stream);
		put_event(live, stream, EVENT_RENAMED);
		if (stream->was_refused)
			follow_start_stream(live, stream, &live->request.schedule);
	}
}

static void lose(struct live *live, struct stream *stream)
{
	stream->device = nullptr;
	stream->is_running = false;
	put_event(live, stream, EVENT_REMOVED);
}

static void on_removed(void *context, struct device *device)
{
	struct live *live = context;

	for_each_stream(live, stream) {
		if (stream->device == device)
			lose(live, stream);
	}
}

/* A new reader knows nothing of what the last was told. */
static void on_revived(void *context, struct device *device)
{
	struct live *live = context;

	sink_notice(&live->sink, "a new reader was started for %s", device->name);
	for_each_stream(live, stream) {
		if (stream->device == device && stream->is_running &&
		    stream->port.source == SOURCE_SYSFS)
			follow_start_stream(live, stream, &live->request.schedule);
	}
}

/* Sends are matched to ports by their interfaces' names. */
void follow_links(void *context)
{
	const struct live *live = context;

	for_each_stream(live, stream) {
		if (stream->device)
			reader_describe(stream->device->reader, stream->port.number);
	}
}

struct inventory_hooks follow_hooks(struct live *live)
{
	return (struct inventory_hooks){ take_from_reader, on_renamed, on_removed, on_revived,
					 live };
}

void follow_rescan(struct live *live)
{
	g_autoptr(GError) error = nullptr;

	g_clear_handle_id(&live->rescan, g_source_remove);
	if (!inventory_rescan(&live->inventory, &error))
		sink_notice(&live->sink, "%s", error->message);
}

/* Reading on from sysfs needs no request to the module, so it can be done here. */
static void on_unloaded(struct live *live, struct stream *stream)
{
	if (!live->module_problem) {
		live->module_problem = g_strdup(LIVE_UNLOADED);
		sink_notice(&live->sink, "%s; reading sysfs from now on", live->module_problem);
	}
	if (!stream || !stream->is_running)
		return;
	stream_plan(stream, nullptr, &live->request);
	follow_put_port(live, stream);
	follow_start_stream(live, stream, &live->request.schedule);
}

/* From the main loop, since whoever is making a request may be using a device that has gone. */
static gboolean rescan_soon(void *live)
{
	follow_rescan(live);
	return G_SOURCE_REMOVE;
}

static void take_event(struct live *live, struct stream *stream, const struct record *record)
{
	if (record->event->type == EVENT_RENAMED) {
		live->rescan = live->rescan ?: g_timeout_add(0, rescan_soon, live);
		return;
	}
	if (!stream->device)
		return;
	live->sink.take(live->sink.context, record);
	if (record->event->type == EVENT_REMOVED) {
		stream->device = nullptr;
		stream->is_running = false;
	} else if (record->event->type == EVENT_UNLOADED) {
		on_unloaded(live, stream);
	} else {
		reader_describe(stream->device->reader, stream->port.number);
	}
}

static void take_from_module(void *context, const struct record *record)
{
	struct live *live = context;
	struct stream *stream = live->streams->pdata[record->port_index];

	if (record->type == RECORD_SAMPLE) {
		stream_note_sample(stream, record->sample);
	} else if (record->type == RECORD_EVENT) {
		take_event(live, stream, record);
		return;
	}
	live->sink.take(live->sink.context, record);
}

/* Events come with the samples too, and the rest is not about samples at all. */
static void take_phy(void *context, const struct record *record)
{
	const struct live *live = context;

	if (record->type == RECORD_PHY)
		live->sink.take(live->sink.context, record);
}

static void end_trial(struct live *live, struct stream *stream)
{
	stream_end_trial(stream, &live->sink);
	if (stream->port.traffic_is_partial && stream_reads_whole_port(stream)) {
		stream->port.traffic_is_partial = false;
		follow_put_port(live, stream);
	}
	follow_start_stream(live, stream, &live->request.schedule);
}

/* From the main loop, since the module's listener must not make a request. */
static gboolean end_trials(void *context)
{
	struct live *live = context;

	live->trials = 0;
	for_each_stream(live, stream) {
		if (stream->is_running && stream->trial.state > TRIAL_RUNNING)
			end_trial(live, stream);
	}
	return G_SOURCE_REMOVE;
}

static void take_samples(struct live *live, uint32_t id, const void *attributes, size_t length)
{
	struct stream *stream = live->streams->pdata[id % PORTS_MAX];
	const struct sink sink = { take_from_module, live };

	if (id >= PORTS_MAX) {
		notification_decode_samples(attributes, length,
					    &(struct decoder){ .port_index = stream->index },
					    &(struct sink){ take_phy, live });
	} else if (stream->trial.state) {
		notification_decode_trial(attributes, length, &stream->trial, id, &sink);
		if (!live->trials)
			live->trials = g_timeout_add(0, end_trials, live);
	} else {
		notification_decode_samples(attributes, length, &stream->decoder, &sink);
	}
}

static void take_timing(void *context, const struct record *record)
{
	struct live *live = context;

	if (record->type == RECORD_EVENT)
		on_unloaded(live, nullptr);
	else
		live->sink.take(live->sink.context, record);
}

void follow_notification(void *context, enum ibscope_command command, const void *attributes,
			 size_t length)
{
	struct live *live = context;
	uint32_t id;

	if (command == IBSCOPE_CMD_TIMING_NTF)
		notification_decode_timing(attributes, length, &(struct sink){ take_timing, live });
	else if (notification_id(attributes, length, &id) && id % PORTS_MAX < live->streams->len)
		take_samples(live, id, attributes, length);
}
