// SPDX-License-Identifier: GPL-2.0-only
/*
 * ibdiagnet2.db_csv, and the daemon's settings with their times and limits, and OpenSM's keys.
 * The input is a byte that picks the command, the file, and after a cut the other.
 */

#include "format/diags.h"
#include "fuzz.h"
#include "run/settings.h"

static const char *const commands[] = {
	nullptr,
	"fabric links --from @file --all -o @map.html",
	"fabric errors --from @file --all",
	"fabric errors --from @file -j --since @other",
	"fabric ber --from @file --all --log @log --db-csv @csv",
	"fabric ber --from @file -j -t <other",
	"fabric congestion --from @file --all",
	"fabric save --from @file",
};

/* No daemon is started, as it would listen and write wherever the input says. */
static void read_settings(void)
{
	char **arguments = (char *[]){ "daemon", "--config", (char *)fuzz_path("file"), nullptr };
	g_autoptr(GError) error = nullptr;
	struct settings settings = {};

	g_assert_true(settings_parse(&settings, arguments, &error) == !error);
	settings_clear(&settings);
}

static void read_keys(struct input input)
{
	g_autoptr(GBytes) bytes = g_bytes_new(input.data, input.size);
	g_autoptr(GError) error = nullptr;
	struct keyring keys = {};

	g_assert_true(diags_keys(bytes, &keys, KEYRING_NEIGHBOURS, &error) == !error);
	keyring_clear(&keys);
}

void fuzz(struct input input)
{
	const char *command = input_pick(&input, commands);

	fuzz_write("file", input_part(&input));
	fuzz_write("other", input);
	if (command) {
		fuzz_command(command);
	} else {
		read_settings();
		read_keys(input);
	}
}
