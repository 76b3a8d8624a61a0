// SPDX-License-Identifier: GPL-2.0-only
/* What the targets share: inputs, scratch files, a clock, and the command line. */

#include <signal.h>

#include "fuzz.h"
#include "model/units.h"

#define main ibscope_main
#include "main.c"

#define CUT "<cut>"

uint64_t fuzz_now_ns;

uint64_t __wrap_clock_now_ns(void)
{
	return fuzz_now_ns += 10 * NS_PER_US;
}

void g_usleep(gulong us)
{
	fuzz_now_ns += us * NS_PER_US;
}

struct input input_take(struct input *input, size_t size)
{
	const struct input front = { input->data, MIN(size, input->size) };

	input->data += front.size;
	input->size -= front.size;
	return front;
}

uint8_t input_byte(struct input *input)
{
	return input->size ? *input_take(input, 1).data : 0;
}

struct input input_part(struct input *input)
{
	const uint8_t *cut = memmem(input->data, input->size, CUT, strlen(CUT));
	const struct input part = input_take(input, cut ? (size_t)(cut - input->data) : SIZE_MAX);

	input_take(input, strlen(CUT));
	return part;
}

const char *fuzz_path(const char *name)
{
	g_autofree char *path = g_build_filename(g_getenv("FUZZ_SCRATCH"), name, nullptr);

	return g_intern_string(path);
}

void fuzz_write(const char *name, struct input content)
{
	if (!g_file_set_contents_full(fuzz_path(name), (const char *)content.data,
				      (gssize)content.size, G_FILE_SET_CONTENTS_NONE, 0600,
				      nullptr))
		g_error("cannot write %s", fuzz_path(name));
}

/* It must not become an option, which could name any file to write. */
static char *text_of(const char *name)
{
	char *text;

	g_assert_true(g_file_get_contents(fuzz_path(name), &text, nullptr, nullptr));
	if (*text == '-')
		*text = '+';
	return text;
}

int fuzz_command(const char *line)
{
	g_autofree char *whole = g_strconcat("ibscope ", line, nullptr);
	g_auto(GStrv) words = g_strsplit(whole, " ", 0);
	sigset_t mask;
	int status;

	fprintf(stderr, "%s\n", whole);
	for (char **word = words; *word; word++) {
		if (**word == '@' || **word == '<') {
			g_autofree char *name = *word;

			*word = *name == '@' ? g_strdup(fuzz_path(name + 1)) : text_of(name + 1);
		}
	}
	sigprocmask(SIG_BLOCK, nullptr, &mask);
	status = ibscope_main((int)g_strv_length(words), words);
	sigprocmask(SIG_SETMASK, &mask, nullptr);
	g_assert_cmpint(status, <=, STATUS_UNKNOWN);
	return status;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (!g_getenv("FUZZ_SCRATCH"))
		g_error("FUZZ_SCRATCH names no folder; tests/fuzz/run sets it");
	g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
	fuzz_now_ns = 1000 * NS_PER_S;
	fuzz((struct input){ data, size });
	return 0;
}
