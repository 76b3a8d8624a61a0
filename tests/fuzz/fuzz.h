/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_FUZZ_H
#define IBSCOPE_FUZZ_H

#include <glib.h>
#include <stdint.h>

struct input {
	const uint8_t *data;
	size_t size;
};

/* Each target has its own. */
void fuzz(struct input input);

/* These take from the front of an input, and make do with what is left. */
struct input input_take(struct input *input, size_t size);
uint8_t input_byte(struct input *input);
/* Up to the next "<cut>". */
struct input input_part(struct input *input);

#define input_pick(input, choices) ((choices)[input_byte(input) % G_N_ELEMENTS(choices)])

/* Of a file in the scratch folder. */
const char *fuzz_path(const char *name);
void fuzz_write(const char *name, struct input content);
/* Runs ibscope in this process. The word @NAME is a scratch file, and <NAME is its text. */
int fuzz_command(const char *line);

/* The agent's clock, which starts afresh for each input. */
extern uint64_t fuzz_now_ns;

int ibscope_main(int argc, char **argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
uint64_t __wrap_clock_now_ns(void);

#endif /* IBSCOPE_FUZZ_H */
