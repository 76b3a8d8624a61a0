/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_OUTPUT_CANVAS_H
#define IBSCOPE_OUTPUT_CANVAS_H

#include <glib.h>

/* Without colour the tones differ by weight, and the words say the rest. */
enum tone { TONE_PLAIN, TONE_FAINT, TONE_STRONG, TONE_BAR, TONE_LOAD, TONE_WARNING, TONE_ERROR };

enum canvas_key {
	CANVAS_NO_KEY = -1,
	/* Others are their characters. */
	CANVAS_UP = 0x100,
	CANVAS_DOWN,
	CANVAS_PAGE_UP,
	CANVAS_PAGE_DOWN,
	CANVAS_OTHER_KEY,
};

/* The whole terminal. What does not fit on it is cut off. */
bool canvas_check(GError **error);
void canvas_open(bool is_ascii);
void canvas_close(void);
int canvas_key(void);
int canvas_rows(void);
int canvas_columns(void);
void canvas_erase(void);
void canvas_show(void);

/* Writes in @width columns: to the right if it is negative, and to the edge if it is 0. */
[[gnu::format(printf, 5, 6)]]
void canvas_text(int row, int column, int width, enum tone tone, const char *format, ...);
/* One cell of a bar, filled to @share; NaN leaves it blank. */
void canvas_bar(int row, int column, enum tone tone, double share);

#endif /* IBSCOPE_OUTPUT_CANVAS_H */
