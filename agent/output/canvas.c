// SPDX-License-Identifier: GPL-2.0-only

#include <curses.h>
#include <math.h>
#include <unistd.h>
#include <wchar.h>

#include "model/error.h"
#include "output/canvas.h"
#include "output/text.h"

/* Last, as it takes many plain words for macros. */
#include <term.h>
#undef tone

#define ESCAPE_DELAY_MS 50

static const char *const block_bars[] = { "·", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
static const char *const ascii_bars[] = { ".", "_", "-", "-", "=", "=", "*", "#", "#" };
static const char *const *bars;
static bool is_coloured;

bool canvas_check(GError **error)
{
	int found;

	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
		return error_set(error, "top needs a terminal; `ibscope sample` prints lines");
	if (setupterm(nullptr, STDOUT_FILENO, &found) != OK || !cursor_address)
		return error_set(error, "the terminal type '%s' is unknown or too simple; set TERM",
				 g_getenv("TERM") ? g_getenv("TERM") : "");
	del_curterm(cur_term);
	return true;
}

void canvas_open(bool is_ascii)
{
	const char *no_colour = g_getenv("NO_COLOR");

	initscr();
	cbreak();
	noecho();
	nodelay(stdscr, true);
	keypad(stdscr, true);
	set_escdelay(ESCAPE_DELAY_MS);
	curs_set(0);
	bars = is_ascii ? ascii_bars : block_bars;
	is_coloured = has_colors() && !(no_colour && *no_colour) && start_color() == OK &&
		      use_default_colors() == OK;
	init_pair(TONE_LOAD, COLOR_CYAN, -1);
	init_pair(TONE_WARNING, COLOR_YELLOW, -1);
	init_pair(TONE_ERROR, COLOR_RED, -1);
}

void canvas_close(void)
{
	endwin();
}

/* This is also where ncurses acts on a change of size. */
int canvas_key(void)
{
	const int key = getch();

	switch (key) {
	case KEY_UP:
		return CANVAS_UP;
	case KEY_DOWN:
		return CANVAS_DOWN;
	case KEY_PPAGE:
		return CANVAS_PAGE_UP;
	case KEY_NPAGE:
		return CANVAS_PAGE_DOWN;
	case KEY_ENTER:
		return '\n';
	case ERR:
		return CANVAS_NO_KEY;
	default:
		return key >= KEY_MIN ? CANVAS_OTHER_KEY : key;
	}
}

int canvas_rows(void)
{
	return LINES;
}

int canvas_columns(void)
{
	return COLS;
}

void canvas_erase(void)
{
	erase();
}

void canvas_show(void)
{
	refresh();
}

static void set_tone(enum tone tone)
{
	static const attr_t weights[] = { [TONE_FAINT] = A_DIM,
					  [TONE_STRONG] = A_BOLD,
					  [TONE_BAR] = A_REVERSE,
					  [TONE_WARNING] = A_BOLD,
					  [TONE_ERROR] = A_BOLD };

	attr_set(weights[tone], is_coloured && tone >= TONE_LOAD ? (short)tone : 0, nullptr);
}

/* Cuts @text to @room columns, and returns how many it takes. */
static int fit(char *text, int room)
{
	int width = 0;

	for (; *text; text = g_utf8_next_char(text)) {
		const int more = MAX(wcwidth((wchar_t)g_utf8_get_char(text)), 0);

		if (width + more > room)
			break;
		width += more;
	}
	*text = '\0';
	return width;
}

void canvas_text(int row, int column, int width, enum tone tone, const char *format, ...)
{
	const int room = MIN(width ? ABS(width) : COLS, COLS - column);
	g_autofree char *text = nullptr, *safe = nullptr;
	va_list arguments;
	int spare;

	if (room <= 0 || move(row, column) == ERR)
		return;
	va_start(arguments, format);
	text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	safe = text_printable(text);
	spare = room - fit(safe, room);
	set_tone(tone);
	printw("%*s%s%*s", width < 0 ? spare : 0, "", safe, width < 0 ? 0 : spare, "");
}

void canvas_bar(int row, int column, enum tone tone, double share)
{
	if (isnan(share))
		return;
	set_tone(share > 0 ? tone : TONE_FAINT);
	mvaddstr(row, column, bars[share > 0 ? (int)CLAMP(round(share * 8), 1, 8) : 0]);
}
