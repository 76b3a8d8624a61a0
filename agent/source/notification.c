// SPDX-License-Identifier: GPL-2.0-only
/* Turns the module's messages into records. What is too short is passed over. */

#include <linux/netlink.h>
#include <string.h>

#include "model/wire.h"
#include "source/notification.h"

struct attribute {
	enum ibscope_attribute type;
	const uint8_t *data;
	size_t length;
};

struct cursor {
	const uint8_t *at;
	size_t left;
};

/* Inline, since libnl takes four calls for each attribute, and a sample is one. */
static inline bool next_attribute(struct cursor *cursor, struct attribute *attribute)
{
	struct nlattr header;
	size_t step;

	if (cursor->left < sizeof(header))
		return false;
	memcpy(&header, cursor->at, sizeof(header));
	if (header.nla_len < sizeof(header) || header.nla_len > cursor->left)
		return false;
	*attribute = (struct attribute){ header.nla_type, cursor->at + sizeof(header),
					 header.nla_len - sizeof(header) };
	step = (size_t)NLA_ALIGN(header.nla_len);
	step = step < cursor->left ? step : cursor->left;
	cursor->at += step;
	cursor->left -= step;
	return true;
}

static inline bool copy_out(const struct attribute *attribute, void *out, size_t size)
{
	if (attribute->length < size)
		return false;
	memcpy(out, attribute->data, size);
	return true;
}

bool notification_id(const void *attributes, size_t length, uint32_t *id)
{
	struct cursor cursor = { attributes, length };
	struct attribute attribute;

	return next_attribute(&cursor, &attribute) && attribute.type == IBSCOPE_A_ID &&
	       copy_out(&attribute, id, sizeof(*id));
}

static void decode_hw(const struct decoder *decoder, const uint8_t *payload, size_t length,
		      struct sample *sample)
{
	sample->hw_count = decoder->hw_count;
	for (uint32_t i = 0; i < decoder->hw_count; i++)
		sample->hw[i] = HW_ABSENT;
	for (size_t i = 0; i < decoder->module_hw_count && i < length / sizeof(uint64_t); i++) {
		if (decoder->hw_places[i] >= 0)
			memcpy(&sample->hw[decoder->hw_places[i]], payload + i * sizeof(uint64_t),
			       sizeof(uint64_t));
	}
}

/* Returns the payload of a sample's next reading, or NULL after the last. */
static inline const uint8_t *next_reading(struct cursor *cursor, struct ibscope_reading *reading)
{
	const uint8_t *payload;

	if (cursor->left < sizeof(*reading))
		return nullptr;
	memcpy(reading, cursor->at, sizeof(*reading));
	if (reading->length > cursor->left - sizeof(*reading))
		return nullptr;
	payload = cursor->at + sizeof(*reading);
	cursor->at = payload + reading->length;
	cursor->left -= sizeof(*reading) + reading->length;
	return payload;
}

/* Many ports lack a page, so a refusal is no news. */
[[gnu::noinline]] static void decode_phy(struct ibscope_reading reading, const uint8_t *payload,
					 uint32_t port_index, const struct sink *sink)
{
	struct phy_reading phy = { reading.time_ns + reading.duration_ns / 2,
				   reading.source - FIRST_PHY_SOURCE };

	if (!reading.length || reading.length > PHY_PAGE_SIZE || phy.page >= PHY_PAGE_COUNT)
		return;
	memcpy(phy.bytes, payload, reading.length);
	sink_put(sink, RECORD_PHY, port_index, .phy = &phy);
}

/* The physical layer's readings go to @sink at once, and so ahead of the sample. */
static void decode_sample(const struct attribute *attribute, const struct decoder *decoder,
			  struct sample *sample, const struct sink *sink)
{
	struct cursor cursor = { attribute->data, attribute->length };
	/* mlx5 leaves PortCounters' traffic at zero: trust it only where it is all there is. */
	uint32_t narrow_wanted = COUNTERS_ALL & ~COUNTERS_TRAFFIC, wide = 0;
	const uint8_t *narrow = nullptr, *payload;
	struct ibscope_reading reading;
	struct span narrow_span = {};

	memset(sample, 0, offsetof(struct sample, value));
	while ((payload = next_reading(&cursor, &reading))) {
		const struct span span = { reading.time_ns, reading.time_ns + reading.duration_ns };

		sample->time_ns = sample->time_ns ? sample->time_ns : span.start_ns;
		sample->read_ns = span.end_ns - sample->time_ns;

		if (reading.error && reading.source < FIRST_PHY_SOURCE) {
			sample->error =
				reading.error < 0 && reading.error > -4096 ? -reading.error : 1;
		} else if (reading.source == IBSCOPE_SOURCE_PORT_COUNTERS) {
			narrow = reading.length >= WIRE_PORT_COUNTERS_LENGTH ? payload : nullptr;
			narrow_span = span;
		} else if (reading.source == IBSCOPE_SOURCE_PORT_COUNTERS_EXT) {
			wide = wire_port_counters_ext(sample, payload, reading.length);
			narrow_wanted = COUNTERS_ALL & ~wide;
			sample->data = sample->wait = span;
		} else if (reading.source == IBSCOPE_SOURCE_HW_STATS) {
			decode_hw(decoder, payload, reading.length, sample);
		} else if (reading.source == IBSCOPE_SOURCE_MLX5_COUNTERS) {
			wire_ppcnt_counters(sample, payload, reading.length);
			sample->data = sample->wait = span;
		} else {
			decode_phy(reading, payload, decoder->port_index, sink);
		}
	}
	if (narrow) {
		wire_port_counters(sample, narrow, narrow_wanted);
		if (!(wide & COUNTER_BIT(COUNTER_XMIT_DATA)))
			sample->data = narrow_span;
		if (!(wide & COUNTER_BIT(COUNTER_XMIT_WAIT)))
			sample->wait = narrow_span;
	}
	sample->present &= decoder->counters;
	sample->saturated &= decoder->counters;
}

static void decode_stats(const struct attribute *attribute, struct decoder *decoder,
			 const struct sink *sink)
{
	const struct ibscope_sample_stats before = decoder->stats;
	const struct ibscope_sample_stats *after = &decoder->stats;

	if (copy_out(attribute, &decoder->stats, sizeof(before)) &&
	    memcmp(after, &before, sizeof(before)) != 0)
		sink_put(sink, RECORD_LOSS, decoder->port_index,
			 .loss = &(struct loss){ .missed = after->missed - before.missed,
						 .throttled = after->throttled - before.throttled,
						 .lost = after->lost - before.lost,
						 .lost_events =
							 after->lost_events - before.lost_events,
						 .budget = after->budget });
}

static void decode_event(const struct attribute *attribute, uint32_t port_index,
			 const struct sink *sink)
{
	struct ibscope_event event;

	if (copy_out(attribute, &event, sizeof(event)) && event.type <= IBSCOPE_EVENT_UNLOADED)
		sink_put(sink, RECORD_EVENT, port_index,
			 .event = &(struct event){ event.time_ns, event.type });
}

void notification_decode_samples(const void *attributes, size_t length, struct decoder *decoder,
				 const struct sink *sink)
{
	struct cursor cursor = { attributes, length };
	struct attribute attribute;
	static struct sample sample;
	const struct record record = { RECORD_SAMPLE, decoder->port_index, .sample = &sample };

	while (next_attribute(&cursor, &attribute)) {
		if (attribute.type == IBSCOPE_A_SAMPLE) {
			decode_sample(&attribute, decoder, &sample, sink);
			sink->take(sink->context, &record);
		} else if (attribute.type == IBSCOPE_A_SAMPLE_STATS) {
			decode_stats(&attribute, decoder, sink);
		} else if (attribute.type == IBSCOPE_A_EVENT) {
			decode_event(&attribute, decoder->port_index, sink);
		}
	}
}

/* Nothing but events reaches @sink. */
void notification_decode_trial(const void *attributes, size_t length, struct trial *trial,
			       uint32_t port_index, const struct sink *sink)
{
	struct cursor cursor = { attributes, length };
	struct ibscope_reading reading;
	struct attribute attribute;
	const uint8_t *payload;

	while (next_attribute(&cursor, &attribute)) {
		struct cursor inner = { attribute.data, attribute.length };

		if (attribute.type == IBSCOPE_A_EVENT)
			decode_event(&attribute, port_index, sink);
		while (attribute.type == IBSCOPE_A_SAMPLE &&
		       (payload = next_reading(&inner, &reading)))
			trial_take(trial, &reading, payload);
	}
}

static void decode_flow(const struct attribute *attribute, const struct sink *sink)
{
	static struct flow_report report;

	if (!copy_out(attribute, &report.flow, sizeof(report.flow)))
		return;
	report.tally_count = (attribute->length - sizeof(report.flow)) / sizeof(report.tallies[0]);
	if (report.tally_count > FLOW_TALLIES_MAX)
		return;
	memcpy(report.tallies, attribute->data + sizeof(report.flow),
	       report.tally_count * sizeof(report.tallies[0]));
	sink_put(sink, RECORD_FLOW, .flow = &report);
}

void notification_decode_timing(const void *attributes, size_t length, const struct sink *sink)
{
	struct cursor cursor = { attributes, length };
	struct ibscope_send_record send;
	struct timing_tick tick = {};
	struct attribute attribute;

	while (next_attribute(&cursor, &attribute)) {
		if (attribute.type == IBSCOPE_A_SEND && copy_out(&attribute, &send, sizeof(send)))
			sink_put(sink, RECORD_SEND, .send = &send);
		else if (attribute.type == IBSCOPE_A_FLOW)
			decode_flow(&attribute, sink);
		else if (attribute.type == IBSCOPE_A_TIMING_STATS)
			copy_out(&attribute, &tick.stats, sizeof(tick.stats));
		else if (attribute.type == IBSCOPE_A_EVENT)
			decode_event(&attribute, 0, sink);
		else if (attribute.type == IBSCOPE_A_REPORT_NS &&
			 copy_out(&attribute, &tick.time_ns, sizeof(tick.time_ns)))
			sink_put(sink, RECORD_TICK, .tick = &tick);
	}
}
