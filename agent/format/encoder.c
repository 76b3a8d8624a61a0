// SPDX-License-Identifier: GPL-2.0-only

#include <zstd.h>

#include "format/encoder.h"

/* What is left after differencing is mostly noise, so searching harder gains little. */
#define LEVEL 1
/* The most that a sample's numbers can take. */
#define SAMPLE_ROOM ((SAMPLE_COUNTERS + COUNTER_COUNT + 2 * HW_COUNTERS_MAX + 4) * VARINT_MAX)

struct encoder {
	GString *block;
	uint64_t block_number;
	ZSTD_CCtx *zstd;
	struct history *histories[PORTS_MAX];
};

/* Samples are written straight into the block, which never shrinks below this room. */
struct encoder *encoder_new(void)
{
	struct encoder *encoder = g_new0(struct encoder, 1);

	encoder->block = g_string_sized_new(BLOCK_FULL + 2 * SAMPLE_ROOM);
	encoder->zstd = ZSTD_createCCtx();
	ZSTD_CCtx_setParameter(encoder->zstd, ZSTD_c_compressionLevel, LEVEL);
	ZSTD_CCtx_setParameter(encoder->zstd, ZSTD_c_checksumFlag, true);
	return encoder;
}

void encoder_free(struct encoder *encoder)
{
	for (size_t i = 0; i < PORTS_MAX; i++)
		g_free(encoder->histories[i]);
	g_string_free(encoder->block, true);
	ZSTD_freeCCtx(encoder->zstd);
	g_free(encoder);
}

static uint8_t *block_end(const struct encoder *encoder)
{
	return (uint8_t *)encoder->block->str + encoder->block->len;
}

static void block_extend(struct encoder *encoder, const uint8_t *end)
{
	encoder->block->len += (size_t)(end - block_end(encoder));
}

static uint8_t *begin_entry(struct encoder *encoder, enum entry_kind kind, uint32_t port_index)
{
	g_assert(!encoder_is_full(encoder));
	return varint_put(varint_put(block_end(encoder), kind), port_index);
}

void encoder_put_entry(struct encoder *encoder, enum entry_kind kind, uint32_t port_index,
		       const void *structure)
{
	block_extend(encoder, begin_entry(encoder, kind, port_index));
	members_encode(encoder->block, entry_table[kind].members, structure);
}

/* The differences that are not zero, and the mask that says which they are. */
struct differences {
	uint64_t mask;
	unsigned int count;
	uint64_t values[SAMPLE_TIME_COUNT + COUNTER_COUNT];
};

static inline void differ(struct differences *differences, unsigned int bit, uint64_t difference)
{
	if (!difference)
		return;
	differences->mask |= UINT64_C(1) << bit;
	differences->values[differences->count++] = zigzag(difference);
}

static void differ_times(struct differences *differences, struct history *history,
			 const struct sample *sample)
{
	const uint64_t time_ns = sample->time_ns;
	const uint64_t times[SAMPLE_TIME_COUNT] = {
		time_ns - history->sample.time_ns, sample->read_ns,
		sample->data.start_ns - time_ns,   sample->data.end_ns - time_ns - sample->read_ns,
		sample->wait.start_ns - time_ns,   sample->wait.end_ns - sample->data.start_ns,
	};

	for (unsigned int i = 0; i < SAMPLE_TIME_COUNT; i++)
		differ(differences, SAMPLE_TIMES + i, times[i] - history->times[i]);
	memcpy(history->times, times, sizeof(times));
	history->sample.time_ns = time_ns;
}

static void differ_counters(struct differences *differences, struct sample *last,
			    const struct sample *sample)
{
	uint64_t rises[COUNTER_COUNT];

#pragma GCC unroll 32
	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
		rises[counter] = 0;
		if (!(sample->present & COUNTER_BIT(counter)))
			continue;
		rises[counter] = sample->value[counter] - last->value[counter];
		last->value[counter] = sample->value[counter];
		differ(differences, SAMPLE_COUNTERS + counter,
		       rises[counter] - counter_expected_rise(rises, counter));
	}
}

static uint8_t *put_hw(uint8_t *out, struct sample *last, const struct sample *sample)
{
	for (uint32_t i = 0; i < sample->hw_count; i++) {
		if (sample->hw[i] != last->hw[i])
			out = varint_put(varint_put(out, i + 1),
					 zigzag(sample->hw[i] - last->hw[i]));
		last->hw[i] = sample->hw[i];
	}
	return varint_put(out, 0);
}

static bool take_shape(struct sample *last, const struct sample *sample)
{
	if (sample->present == last->present && sample->saturated == last->saturated &&
	    sample->error == last->error && sample->hw_count == last->hw_count)
		return false;
	last->present = sample->present;
	last->saturated = sample->saturated;
	last->error = sample->error;
	last->hw_count = sample->hw_count;
	return true;
}

static void put_sample(struct encoder *encoder, uint32_t port_index, const struct sample *sample)
{
	struct history *history = encoder->histories[port_index];
	struct differences differences;
	bool has_shape, has_hw;
	uint8_t *out;

	if (G_UNLIKELY(!history))
		history = encoder->histories[port_index] = g_new0(struct history, 1);
	history_enter(history, encoder->block_number);
	has_shape = take_shape(&history->sample, sample);
	has_hw = sample->hw_count && memcmp(sample->hw, history->sample.hw,
					    sample->hw_count * sizeof(sample->hw[0])) != 0;
	differences.mask = (uint64_t)has_shape << SAMPLE_SHAPE | (uint64_t)has_hw << SAMPLE_HW;
	differences.count = 0;
	differ_times(&differences, history, sample);
	differ_counters(&differences, &history->sample, sample);

	out = varint_put(begin_entry(encoder, ENTRY_SAMPLE, port_index), differences.mask);
	if (has_shape) {
		block_extend(encoder, out);
		members_encode(encoder->block, entry_table[ENTRY_SAMPLE].members, sample);
		out = block_end(encoder);
	}
	if (has_hw)
		out = put_hw(out, &history->sample, sample);
	for (unsigned int i = 0; i < differences.count; i++)
		out = varint_put(out, differences.values[i]);
	block_extend(encoder, out);
}

void encoder_put(struct encoder *encoder, const struct record *record)
{
	if (G_LIKELY(record->type == RECORD_SAMPLE)) {
		put_sample(encoder, record->port_index, record->sample);
		return;
	}
	/* Any of the record's pointers will do. */
	encoder_put_entry(encoder, entry_kind_of(record->type), record->port_index, record->notice);
}

bool encoder_is_full(const struct encoder *encoder)
{
	return encoder->block->len >= BLOCK_FULL;
}

GBytes *encoder_cut(struct encoder *encoder)
{
	const GString *block = encoder->block;
	size_t size = ZSTD_compressBound(block->len);
	void *frame;

	if (!block->len)
		return nullptr;
	frame = g_malloc(size);
	size = ZSTD_compress2(encoder->zstd, frame, size, block->str, block->len);
	if (ZSTD_isError(size))
		g_error("cannot compress: %s", ZSTD_getErrorName(size));
	g_string_truncate(encoder->block, 0);
	encoder->block_number++;
	return g_bytes_new_take(g_realloc(frame, size), size);
}
