// SPDX-License-Identifier: GPL-2.0-only
/* The pages of `top`: what goes where, and what the keys do. */

#include <math.h>

#include "output/panes.h"
#include "output/screen.h"
#include "output/text.h"

#define ESCAPE '\033'
/* Under the ports, each pane is sure of its title and so many lines. */
#define PANE_LINES_MIN 2
#define PAGE_ROWS 10

static const char *const order_names[] = { "name", "rate", "peak", "stall", "errors" };

static const char *const help[] = {
	"Up, Down, j, k   choose a port, or scroll; PgUp and PgDn go further",
	"Enter            open the port, or go back",
	"s                sort by name, rate, peak, stall or errors",
	"f                all findings, with their advice",
	"p, Space         pause the screen; measuring goes on",
	"Esc              go back",
	"q                quit",
	"",
	"LOAD             the busier direction, half a second a column",
	"MEAN, PEAK       its share of the link's rate, over the last minute",
	"XMIT, RCV        over the last half second",
	"STALL            the share of the last minute without credits to send",
	"ERRORS           all standard error counters, since the start",
	"DONE, ACK        from a send's post to its completion, and to its TCP ACK",
	"",
	"A dash is unknown. `full` and + mean that a counter is saturated.",
};

struct sorting {
	const struct board *board;
	enum screen_order order;
};

/* Heavier ports come first, and unknown ones last. */
static double weight(const struct sorting *sorting, const struct board_port *port)
{
	const struct moment it = sorting->order == ORDER_RATE ?
					 board_port_now(sorting->board, port) :
					 board_port_lately(sorting->board, port);
	const double weights[] = {
		[ORDER_RATE] = it.bit_rate[ACTIVITY_XMIT] + it.bit_rate[ACTIVITY_RCV],
		[ORDER_PEAK] = fmax(it.peak[ACTIVITY_XMIT], it.peak[ACTIVITY_RCV]),
		[ORDER_STALL] = it.mean[ACTIVITY_STALL],
		[ORDER_ERRORS] = board_port_errors(port),
	};

	return fmax(weights[sorting->order], -1);
}

static gint compare_ports(gconstpointer first, gconstpointer second, void *sorting)
{
	const struct board_port *a = *(void *const *)first, *b = *(void *const *)second;
	const double lead = ((const struct sorting *)sorting)->order == ORDER_NAME ?
				    0 :
				    weight(sorting, a) - weight(sorting, b);

	return lead > 0 ? -1 : lead < 0 ? 1 : strverscmp(a->port->name, b->port->name);
}

/* Also gives the chosen port's @place among them. */
static GPtrArray *sorted_ports(const struct screen *screen, const struct board *board, int *place)
{
	GPtrArray *ports = g_ptr_array_new();
	guint found = 0;

	for (guint i = 0; i < board->ports->len; i++) {
		if (g_array_index(board->ports, struct board_port, i).port)
			g_ptr_array_add(ports, &g_array_index(board->ports, struct board_port, i));
	}
	g_ptr_array_sort_with_data(ports, compare_ports, &(struct sorting){ board, screen->order });
	if (screen->chosen < board->ports->len)
		g_ptr_array_find(ports,
				 &g_array_index(board->ports, struct board_port, screen->chosen),
				 &found);
	*place = (int)found;
	return ports;
}

static void draw_title(const struct screen *screen, const struct board *board, const char *range)
{
	const struct output clock = { .realtime_offset_ns = board->header.realtime_offset_ns };
	g_autofree char *right = g_strdup_printf(" %s%sby %s  ? help",
						 screen->still	      ? "PAUSED  " :
						 board->is_played_out ? "ENDED  " :
						 board->is_recording  ? "REPLAY  " :
									"",
						 range, order_names[screen->order]);

	canvas_text(0, 1, 0, TONE_STRONG, "%.8s  %s", text_time(&clock, board->now_ns).s,
		    board->header.host);
	canvas_text(0, MAX(canvas_columns() - (int)strlen(right), 0), 0, TONE_PLAIN, "%s", right);
}

/* Ports get the rows that they need, less a few; findings then come before flows. */
static void draw_overview(struct screen *screen, const struct board *board, const GPtrArray *ports,
			  int place)
{
	const int count = (int)ports->len, flows = (int)board->flow_count, end = canvas_rows();
	const int findings = pane_finding_count(board, nullptr);
	const int flows_min = 1 + MIN(flows, PANE_LINES_MIN);
	const int findings_min = 1 + MIN(findings, PANE_LINES_MIN);
	const int shown = MIN(count, MAX(end - 2 - flows_min - findings_min, (end - 1) / 2));
	const int left = end - 2 - shown;
	const int flows_end = 2 + shown +
			      CLAMP(MAX(left - 1 - findings, MIN(left / 3, left - findings_min)),
				    MIN(flows_min, left / 2), 1 + flows);
	g_autofree char *range = nullptr;

	screen->first_port = MAX(MIN(screen->first_port, count - shown), place - shown + 1);
	screen->first_port = MIN(screen->first_port, place);
	range = shown < count ? g_strdup_printf("%d-%d of %d ", screen->first_port + 1,
						screen->first_port + shown, count) :
				g_strdup("");
	draw_title(screen, board, range);
	pane_ports((struct rows){ 1, 2 + shown }, board, ports, screen->first_port,
		   count ? ports->pdata[place] : nullptr);
	pane_flows((struct rows){ 2 + shown, flows_end }, board);
	pane_findings((struct rows){ flows_end, end }, board, nullptr);
}

static void draw_help(void)
{
	canvas_text(1, 0, 0, TONE_BAR, " HELP");
	for (int i = 0; i < (int)G_N_ELEMENTS(help); i++)
		canvas_text(2 + i, 1, 0, TONE_PLAIN, "%s", help[i]);
}

void screen_draw(struct screen *screen, const struct board *board)
{
	const struct board *shown = screen->still ? screen->still : board;
	const struct rows rows = { 1, canvas_rows() };
	int place;
	g_autoptr(GPtrArray) ports = sorted_ports(screen, shown, &place);

	canvas_erase();
	draw_title(screen, shown, "");
	if (screen->page == SCREEN_HELP)
		draw_help();
	else if (screen->page == SCREEN_FINDINGS)
		pane_all_findings(rows, shown, screen->first_finding);
	else if (screen->page == SCREEN_PORT && ports->len)
		pane_port(rows, shown, ports->pdata[place]);
	else
		draw_overview(screen, shown, ports, place);
	canvas_show();
}

static void step(struct screen *screen, const struct board *board, int steps)
{
	const struct board *shown = screen->still ? screen->still : board;
	int place;
	g_autoptr(GPtrArray) ports = sorted_ports(screen, shown, &place);

	if (screen->page == SCREEN_FINDINGS) {
		screen->first_finding =
			MAX(MIN(screen->first_finding + steps, (int)shown->digest.count - 1), 0);
	} else if (ports->len) {
		const struct board_port *port =
			ports->pdata[CLAMP(place + steps, 0, (int)ports->len - 1)];

		screen->chosen =
			(uint32_t)(port - &g_array_index(shown->ports, struct board_port, 0));
	}
}

void screen_clear(struct screen *screen)
{
	if (screen->still)
		g_array_unref(screen->still->ports);
	g_clear_pointer(&screen->still, g_free);
}

static void toggle_pause(struct screen *screen, const struct board *board)
{
	if (screen->still) {
		screen_clear(screen);
		return;
	}
	screen->still = g_memdup2(board, sizeof(*board));
	screen->still->ports = g_array_copy(board->ports);
}

static void toggle_page(struct screen *screen, enum screen_page page)
{
	screen->page = screen->page == page ? SCREEN_PORTS : page;
}

bool screen_press(struct screen *screen, const struct board *board, int key)
{
	if (key == CANVAS_UP || key == 'k' || key == CANVAS_PAGE_UP)
		step(screen, board, key == CANVAS_PAGE_UP ? -PAGE_ROWS : -1);
	else if (key == CANVAS_DOWN || key == 'j' || key == CANVAS_PAGE_DOWN)
		step(screen, board, key == CANVAS_PAGE_DOWN ? PAGE_ROWS : 1);
	else if (key == '\n')
		screen->page = screen->page == SCREEN_PORTS ? SCREEN_PORT : SCREEN_PORTS;
	else if (key == 'f')
		toggle_page(screen, SCREEN_FINDINGS);
	else if (key == '?' || key == 'h')
		toggle_page(screen, SCREEN_HELP);
	else if (key == ESCAPE)
		screen->page = SCREEN_PORTS;
	else if (key == 's')
		screen->order = (screen->order + 1) % ORDER_COUNT;
	else if (key == 'p' || key == ' ')
		toggle_pause(screen, board);
	return key != 'q';
}
