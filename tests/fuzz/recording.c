// SPDX-License-Identifier: GPL-2.0-only
/*
 * Recordings, and the analyses and outputs behind them; also the state of `check`.
 * The input is a byte that picks the form, one that picks the command, and the content.
 */

#include <zstd.h>

#include "format/recording.h"
#include "fuzz.h"
#include "run/books.h"

static const char *const commands[] = {
	"status --from @file",
	"status --from @file -j",
	"sample --from @file -c all",
	"sample --from @file -c all -j -i 1ms",
	"sample --from @file --csv -d 2ms",
	"rtt --from @file --all --slower-than 1ms",
	"rtt --from @file -j --by size --slower-than 1ms",
	"rtt --from @file --by peer -i 1s",
	"ber --from @file",
	"ber --from @file -j -n 20",
	"congestion --from @file --all",
	"congestion --from @file -j",
	"check --from @file --summary",
	"check --from @file -j -w 1ms",
	"record --from @file -o @copy --force",
	"report @file -o @report.html",
	"report @file -o @report.json",
};

/* The input's parts are packed here, so that no change to them is caught by zstd. */
static void play_blocks(struct input input)
{
	const struct recording_preamble preamble = { RECORDING_MAGIC,
						     GUINT32_TO_LE(RECORDING_VERSION) };
	const char *command = input_pick(&input, commands);
	g_autoptr(GByteArray) file = g_byte_array_new();

	g_byte_array_append(file, (const uint8_t *)&preamble, sizeof(preamble));
	while (input.size) {
		const struct input block = input_part(&input);
		const size_t room = ZSTD_compressBound(block.size);
		g_autofree uint8_t *packed = g_malloc(room);

		g_byte_array_append(file, packed,
				    (guint)ZSTD_compress(packed, room, block.data, block.size, 1));
	}
	fuzz_write("file", (struct input){ file->data, file->len });
	fuzz_command(command);
}

static void play_file(struct input input)
{
	const char *command = input_pick(&input, commands);

	fuzz_write("file", input);
	fuzz_command(command);
}

/* A state file is valid for one boot only, so the input is what flips its bits. */
static void check_state(struct input input)
{
	static const struct port port = { "a/1", "a", 1, PORT_ACTIVE, .counters = COUNTERS_ALL };
	const struct options options = { .sysfs = (char *)fuzz_path("") };
	const bool is_live = input_byte(&input) & 1;
	g_autofree char *state = nullptr;
	struct account *account;
	struct books books;
	size_t size;

	books_init(&books, &options);
	account = ledger_add(&books.ledger, &port);
	account_turn(account);
	account_turn(account);
	g_assert_true(books_save(&books, fuzz_path("file"), is_live, nullptr));
	books_clear(&books);
	g_assert_true(g_file_get_contents(fuzz_path("file"), &state, &size, nullptr));
	for (size_t i = 0; i < size; i++)
		state[i] ^= (char)input_byte(&input);
	fuzz_write("file", (struct input){ (uint8_t *)state, size });
	fuzz_command(is_live ? "check --sysfs @ --expect-ports 1 --history @file --summary" :
			       "check --sysfs @ --expect-ports 1 --state @file -j");
}

void fuzz(struct input input)
{
	static void (*const forms[])(struct input) = { play_blocks, play_file, check_state };

	input_pick(&input, forms)(input);
}
