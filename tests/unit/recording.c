// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>
#include <setjmp.h>
#include <stdint.h>
#include <unistd.h>

#include <cmocka.h>

#include "format/decoder.h"
#include "format/encoder.h"
#include "run/pipeline.h"

#define HW_COUNT 5

static const struct header header = { "host", -5, 1, 1000 };
static const struct port port = { "a/1", "a", 1, .hw_count = HW_COUNT };
static char *path;

/* Marks the bytes that a table stores. */
static void cover(const struct member *table, uint8_t *base)
{
	for (const struct member *member = table; member->type; member++) {
		if (member->type != MEMBER_LIST) {
			memset(base + member->offset, 0xff, member->size);
			continue;
		}
		memset(base + member->count_offset, 0xff, member->count_size);
		for (uint64_t i = 0; i < member->max; i++)
			cover(member->element, base + member->offset + i * member->size);
	}
}

static void assert_covered(enum entry_kind kind, const uint8_t *needed, size_t size)
{
	g_autofree uint8_t *stored = g_malloc0(size);

	cover(entry_table[kind].members, stored);
	for (size_t i = 0; i < size; i++) {
		if (needed[i] && !stored[i])
			fail_msg("format/schema.c leaves out byte %zu of entry %d", i, kind);
	}
}

/* The statements zero what is only reserved. */
#define ASSERT_COVERED(kind, type, ...)                           \
	do {                                                      \
		static type it;                                   \
		memset(&it, 0xff, sizeof(it));                    \
		__builtin_clear_padding(&it);                     \
		__VA_ARGS__;                                      \
		assert_covered(kind, (uint8_t *)&it, sizeof(it)); \
	} while (0)

static void every_member_of_every_record_is_stored(void **state)
{
	ASSERT_COVERED(ENTRY_TERMS, struct terms);
	ASSERT_COVERED(ENTRY_HEADER, struct header);
	ASSERT_COVERED(ENTRY_PORT, struct port);
	ASSERT_COVERED(ENTRY_EVENT, struct event);
	ASSERT_COVERED(ENTRY_LOSS, struct loss);
	ASSERT_COVERED(ENTRY_FLOW, struct flow_report, it.flow.reserved = it.flow.id.reserved = 0);
	ASSERT_COVERED(ENTRY_SEND, struct ibscope_send_record, it.id.reserved = 0);
	ASSERT_COVERED(ENTRY_TICK, struct timing_tick);
	ASSERT_COVERED(ENTRY_PHY, struct phy_reading, it.reserved = 0);
}

/* Of any size, from 0 to all ones. */
static uint64_t any_number(GRand *dice)
{
	const uint64_t bits = (uint64_t)g_rand_int(dice) << 32 | g_rand_int(dice);

	return g_rand_boolean(dice) ? bits >> g_rand_int_range(dice, 0, 64) : 0 - (bits & 1);
}

static void any_sample(GRand *dice, struct sample *sample)
{
	*sample = (struct sample){ any_number(dice),
				   any_number(dice),
				   { any_number(dice), any_number(dice) },
				   { any_number(dice), any_number(dice) } };
	sample->present = any_number(dice) & COUNTERS_ALL;
	sample->saturated = any_number(dice) & sample->present;
	sample->error = any_number(dice) & 0xfff;
	sample->hw_count = g_rand_boolean(dice) ? HW_COUNT : 0;
	for_each_counter(counter, COUNTERS_ALL)
		sample->value[counter] = any_number(dice);
	for (size_t i = 0; i < HW_COUNT; i++)
		sample->hw[i] = any_number(dice);
}

static void assert_same_sample(const struct sample *a, const struct sample *b)
{
	assert_memory_equal(a, b, offsetof(struct sample, value));
	for_each_counter(counter, a->present)
		assert_int_equal(a->value[counter], b->value[counter]);
	assert_memory_equal(a->hw, b->hw, a->hw_count * sizeof(a->hw[0]));
}

static struct recorder *begin(void)
{
	struct recorder *recorder = recorder_open(path, true, &(struct terms){ "9.9" }, nullptr);

	recorder_put(recorder, &(struct record){ RECORD_HEADER, .header = &header });
	recorder_put(recorder, &(struct record){ RECORD_PORT, 3, .port = &port });
	return recorder;
}

static GString *end(struct recorder *recorder)
{
	g_autofree char *bytes = nullptr;
	gsize size;

	assert_true(recorder_close(recorder, nullptr));
	assert_true(g_file_get_contents(path, &bytes, &size, nullptr));
	return g_string_new_len(bytes, (gssize)size);
}

static GString *record_samples(unsigned int count, unsigned int in_a_block)
{
	g_autoptr(GRand) dice = g_rand_new_with_seed(1);
	struct recorder *recorder = begin();
	struct sample sample;

	for (unsigned int i = 1; i <= count; i++) {
		any_sample(dice, &sample);
		recorder_put(recorder, &(struct record){ RECORD_SAMPLE, 3, .sample = &sample });
		if (i % in_a_block == 0)
			recorder_flush(recorder, nullptr);
	}
	return end(recorder);
}

struct outcome {
	unsigned int samples;
	bool is_cut, has_failed;
};

/* Whatever samples come must be the recorded ones, after the first @skipped. */
static struct outcome play(char *bytes, size_t size, unsigned int skipped)
{
	struct player *player = player_open(fmemopen(bytes, size, "r"), "it", nullptr);
	g_autoptr(GRand) dice = g_rand_new_with_seed(1);
	struct outcome outcome = { .has_failed = true };
	g_autoptr(GError) error = nullptr;
	struct sample expected;
	struct record record;

	if (!player)
		return outcome;
	while (skipped--)
		any_sample(dice, &expected);
	while (player_next(player, &record, &error)) {
		if (record.type == RECORD_HEADER)
			assert_memory_equal(record.header, &header, sizeof(header));
		if (record.type == RECORD_PORT)
			assert_memory_equal(record.port, &port, port_size(&port));
		if (record.type != RECORD_SAMPLE)
			continue;
		any_sample(dice, &expected);
		assert_int_equal(record.port_index, 3);
		assert_same_sample(record.sample, &expected);
		outcome.samples++;
	}
	outcome.is_cut = player_is_cut(player);
	outcome.has_failed = error;
	player_close(player);
	return outcome;
}

static void any_samples_come_back_exactly(void **state)
{
	g_autoptr(GString) file = record_samples(20000, UINT_MAX);
	const struct outcome outcome = play(file->str, file->len, 0);

	assert_int_equal(outcome.samples, 20000);
	assert_false(outcome.is_cut || outcome.has_failed);
}

static void a_file_cut_anywhere_gives_its_whole_blocks(void **state)
{
	g_autoptr(GString) file = record_samples(6, 2);
	unsigned int samples = 0;

	for (size_t size = 1; size < file->len; size++) {
		const struct outcome outcome = play(file->str, size, 0);

		assert_true(outcome.is_cut && !outcome.has_failed);
		assert_true(outcome.samples == samples || outcome.samples == samples + 2);
		samples = outcome.samples;
	}
	assert_int_equal(samples, 6);
}

static void a_flipped_bit_never_gives_a_wrong_sample(void **state)
{
	g_autoptr(GString) file = record_samples(6, 2);

	for (size_t i = 0; i < file->len; i++) {
		struct outcome outcome;

		file->str[i] ^= (char)(1 << i % 8);
		outcome = play(file->str, file->len, 0);
		file->str[i] ^= (char)(1 << i % 8);
		assert_true(outcome.has_failed || outcome.is_cut || outcome.samples == 6);
	}
}

static void a_block_kept_in_memory_can_be_saved_without_the_earlier(void **state)
{
	g_autoptr(GRand) dice = g_rand_new_with_seed(1);
	struct encoder *encoder = encoder_new();
	struct recorder *recorder = begin();
	g_autoptr(GString) file = nullptr;
	struct sample sample;

	for (unsigned int i = 1; i <= 30; i++) {
		g_autoptr(GBytes) block = nullptr;

		any_sample(dice, &sample);
		encoder_put(encoder, &(struct record){ RECORD_SAMPLE, 3, .sample = &sample });
		block = i % 10 ? nullptr : encoder_cut(encoder);
		if (block && i > 10)
			recorder_put_block(recorder, block);
	}
	encoder_free(encoder);
	file = end(recorder);
	assert_int_equal(play(file->str, file->len, 10).samples, 20);
}

/* A replay without the run's own limits would count it. */
static void a_loss_after_the_last_sample_is_not_recorded(void **state)
{
	const struct sink sink = { pipeline_take, &(struct pipeline){} };
	struct pipeline *pipeline = sink.context;
	g_autoptr(GString) file = nullptr;
	uint64_t size;

	pipeline_init(pipeline, &(struct consumer){ .is_quiet = true });
	pipeline->count = 1;
	sink_put(&sink, RECORD_PORT, 3, .port = &port);
	sink_put(&sink, RECORD_SAMPLE, 3, .sample = &(struct sample){ .present = 1 });
	pipeline->recorder = begin();
	recorder_flush(pipeline->recorder, nullptr);
	size = recorder_size(pipeline->recorder);
	sink_put(&sink, RECORD_LOSS, 3, .loss = &(struct loss){ .missed = 1 });
	recorder_flush(pipeline->recorder, nullptr);
	assert_int_equal(recorder_size(pipeline->recorder), size);
	file = end(pipeline->recorder);
	pipeline_clear(pipeline);
}

#define HEADER "\x03\0\0"
#define PORT "\x04\0\0"
#define decode(bytes, last) decode_block(bytes, sizeof(bytes) - 1, last)

/* The number of records, or -1 if the block makes no sense. */
static int decode_block(const char *bytes, size_t size, struct event *last)
{
	g_autofree struct entry_decoder *decoder = g_new0(struct entry_decoder, 1);
	struct record record;
	int count = 0;

	entry_decoder_load(decoder, bytes, size);
	for (; entry_decoder_next(decoder, &record); count++) {
		if (record.type == RECORD_EVENT)
			*last = *record.event;
	}
	entry_decoder_clear(decoder);
	return decoder->block.is_bad ? -1 : count;
}

static void what_a_later_release_adds_is_passed_over(void **state)
{
	struct event event = {};

	assert_int_equal(decode(HEADER PORT "\x60\0\x02zz"
					    "\x05\0\x0a\x02\xac\x02\x7e\x09\x7f\x01z\x04\x01",
				&event),
			 3);
	assert_int_equal(event.time_ns, 300);
	assert_int_equal(event.type, EVENT_PORT_DOWN);
}

static void what_no_source_could_give_is_refused(void **state)
{
	struct event event;

	assert_int_equal(decode(HEADER PORT "\0\0\0", &event), 3);
	/* No header; two; a sample of an unknown port; a port past the last. */
	assert_int_equal(decode(PORT, &event), -1);
	assert_int_equal(decode(HEADER HEADER, &event), -1);
	assert_int_equal(decode(HEADER PORT "\0\x01\0", &event), -1);
	assert_int_equal(decode(HEADER "\x04\x80\x08\0", &event), -1);
	/* No such event; hw counters that the port lacks; a length past the block's end. */
	assert_int_equal(decode(HEADER PORT "\x05\0\x02\x04\x63", &event), -1);
	assert_int_equal(decode(HEADER PORT "\0\0\x01\x02\x08\x01", &event), -1);
	assert_int_equal(decode(HEADER "\x04\0\x7f", &event), -1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_member_of_every_record_is_stored),
		cmocka_unit_test(any_samples_come_back_exactly),
		cmocka_unit_test(a_file_cut_anywhere_gives_its_whole_blocks),
		cmocka_unit_test(a_flipped_bit_never_gives_a_wrong_sample),
		cmocka_unit_test(a_block_kept_in_memory_can_be_saved_without_the_earlier),
		cmocka_unit_test(a_loss_after_the_last_sample_is_not_recorded),
		cmocka_unit_test(what_a_later_release_adds_is_passed_over),
		cmocka_unit_test(what_no_source_could_give_is_refused),
	};
	int failures;

	close(g_file_open_tmp(nullptr, &path, nullptr));
	failures = cmocka_run_group_tests(tests, nullptr, nullptr);
	unlink(path);
	return failures;
}
