// SPDX-License-Identifier: GPL-2.0-only

#include <inttypes.h>
#include <math.h>

#include "model/wait.h"
#include "output/ber.h"
#include "output/canvas.h"
#include "output/panes.h"
#include "output/text.h"

#define NAME_WIDTH_MAX 24
#define STATE_WIDTH 7
#define RATE_WIDTH 10
#define SHARE_WIDTH 7
/* Two rates, three shares and the errors. */
#define FIGURES_WIDTH (2 * RATE_WIDTH + 4 * SHARE_WIDTH)
#define HISTORY_MAX ((int)(BOARD_MEMORY_NS / BOARD_MOMENT_NS))
#define LABEL_WIDTH 7
#define CHART_HEIGHT_MAX 6
#define COUNTER_WIDTH 40

static struct label rate_label(double bit_rate)
{
	return isfinite(bit_rate) ? units_si(bit_rate, "b/s") : (struct label){ "-" };
}

static struct label share_label(double share)
{
	if (!isfinite(share))
		return (struct label){ "-" };
	return share >= 0.9995 ? (struct label){ "100 %" } : units_percent(share);
}

static struct label time_label(uint64_t ns)
{
	return ns ? units_ns((double)ns) : (struct label){ "-" };
}

static double busier(const double *shares)
{
	return fmax(shares[ACTIVITY_XMIT], shares[ACTIVITY_RCV]);
}

/* Column @back, from the right, of a history that has a moment in each. */
static struct moment history_at(const struct board *board, const struct board_port *port, int back)
{
	const struct moment now = board_port_now(board, port);
	const uint64_t end_ns = now.span.end_ns ? now.span.end_ns : board->now_ns;
	const uint64_t middle_ns = end_ns - (uint64_t)back * BOARD_MOMENT_NS - BOARD_MOMENT_NS / 2;

	return board_port_between(port, (struct span){ middle_ns - BOARD_MOMENT_NS / 4,
						       middle_ns + BOARD_MOMENT_NS / 4 });
}

static void put_sparkline(int row, int end, int width, const struct board *board,
			  const struct board_port *port)
{
	for (int back = 0; back < width; back++) {
		const struct moment moment = history_at(board, port, back);

		canvas_bar(row, end - 1 - back,
			   moment.mean[ACTIVITY_STALL] >= WAIT_SHARE_HIGH ? TONE_WARNING :
									    TONE_LOAD,
			   busier(moment.mean));
	}
}

static void put_figures(int row, int column, const struct board *board,
			const struct board_port *port)
{
	const struct moment now = board_port_now(board, port);
	const struct moment lately = board_port_lately(board, port);
	const double stalled = lately.mean[ACTIVITY_STALL], errors = board_port_errors(port);
	const bool is_wait_full = port->saturated & COUNTER_BIT(COUNTER_XMIT_WAIT);
	const bool is_blind = port->saturated & COUNTERS_ERRORS;

	canvas_text(row, column, FIGURES_WIDTH, TONE_PLAIN, "%*s%*s%*s%*s", SHARE_WIDTH,
		    share_label(busier(lately.mean)).s, SHARE_WIDTH,
		    share_label(busier(lately.peak)).s, RATE_WIDTH,
		    rate_label(now.bit_rate[ACTIVITY_XMIT]).s, RATE_WIDTH,
		    rate_label(now.bit_rate[ACTIVITY_RCV]).s);
	column += FIGURES_WIDTH - 2 * SHARE_WIDTH;
	canvas_text(row, column, -SHARE_WIDTH,
		    stalled >= WAIT_SHARE_HIGH || is_wait_full ? TONE_WARNING : TONE_PLAIN, "%s",
		    is_wait_full ? "full" : share_label(stalled).s);
	canvas_text(row, column + SHARE_WIDTH, -SHARE_WIDTH,
		    errors > 0 || is_blind ? TONE_ERROR : TONE_PLAIN, "%s%s",
		    isnan(errors)	? "-" :
		    is_blind && !errors ? "full" :
					  units_si(errors, "").s,
		    is_blind && errors > 0 ? "+" : "");
}

static const char *state_of(const struct board_port *port)
{
	return port->is_gone ? "GONE" : port_state_name(port->port->state);
}

static enum tone state_tone(const struct board_port *port)
{
	return port->is_gone || port->port->state != PORT_ACTIVE ? TONE_WARNING : TONE_PLAIN;
}

/* A narrow terminal loses the history first. */
void pane_ports(struct rows rows, const struct board *board, const GPtrArray *ports, int first,
		const struct board_port *chosen)
{
	int name_width = (int)strlen("PORT"), history, figures;

	for (guint i = 0; i < ports->len; i++) {
		const struct board_port *port = ports->pdata[i];
		g_autofree char *name = text_printable(port->port->name);

		name_width = CLAMP((int)strlen(name), name_width, NAME_WIDTH_MAX);
	}
	figures = 1 + name_width + 1 + STATE_WIDTH;
	history = CLAMP(canvas_columns() - figures - FIGURES_WIDTH, 0, HISTORY_MAX);
	figures += history;
	canvas_text(rows.top, 0, 0, TONE_BAR, " %-*s %-*s%-*.*s%*s%*s%*s%*s%*s%*s", name_width,
		    "PORT", STATE_WIDTH, "STATE", history, history, "LOAD", SHARE_WIDTH, "MEAN",
		    SHARE_WIDTH, "PEAK", RATE_WIDTH, "XMIT", RATE_WIDTH, "RCV", SHARE_WIDTH,
		    "STALL", SHARE_WIDTH, "ERRORS");
	for (int row = rows.top + 1, i = first; row < rows.end && i < (int)ports->len; row++, i++) {
		const struct board_port *port = ports->pdata[i];

		canvas_text(row, 0, 1 + name_width, port == chosen ? TONE_STRONG : TONE_PLAIN,
			    "%c%s", port == chosen ? '>' : ' ', port->port->name);
		canvas_text(row, name_width + 2, STATE_WIDTH, state_tone(port), "%s",
			    state_of(port));
		put_sparkline(row, figures, history, board, port);
		put_figures(row, figures, board, port);
	}
}

void pane_flows(struct rows rows, const struct board *board)
{
	const int figures = MIN(canvas_columns(), 120) - 3 * RATE_WIDTH;

	if (rows.top >= rows.end)
		return;
	if (!board->flow_count) {
		canvas_text(rows.top, 0, 0, TONE_BAR, " SLOWEST FLOWS: %s",
			    board->sends_problem ? board->sends_problem : "no IPoIB sends");
		return;
	}
	canvas_text(rows.top, 0, 0, TONE_BAR, "%-*s%*s%*s%*s", figures, " SLOWEST FLOWS",
		    RATE_WIDTH, "SENDS", RATE_WIDTH, "DONE P99", RATE_WIDTH, "ACK P99");
	for (int i = 0; i < (int)board->flow_count && rows.top + 1 + i < rows.end; i++) {
		const struct board_flow *flow = &board->flows[i];
		struct label done = time_label(flow->completion_ns);

		if (flow->oldest_ns > flow->completion_ns)
			g_snprintf(done.s, sizeof(done.s), ">%.20s", time_label(flow->oldest_ns).s);
		canvas_text(rows.top + 1 + i, 1, 0, TONE_PLAIN, "%s", flow->name.s);
		canvas_text(rows.top + 1 + i, figures, 0, TONE_PLAIN, "%*s%*s%*s", RATE_WIDTH,
			    units_si((double)flow->sends, "").s, RATE_WIDTH, done.s, RATE_WIDTH,
			    time_label(flow->ack_ns).s);
	}
}

static bool is_current(const struct board *board, const struct digest_entry *entry,
		       const char *subject)
{
	return entry->time_ns + BOARD_MEMORY_NS > board->now_ns &&
	       (!subject || !strcmp(subject, entry->subject));
}

int pane_finding_count(const struct board *board, const char *subject)
{
	int count = 0;

	for (size_t i = 0; i < board->digest.count; i++)
		count += is_current(board, &board->digest.entries[i], subject);
	return count;
}

static void put_severity(int row, const struct digest_entry *entry)
{
	static const enum tone tones[] = { TONE_FAINT, TONE_WARNING, TONE_ERROR };

	canvas_text(row, 1, 0, tones[entry->severity], "%s", severity_name(entry->severity));
}

void pane_findings(struct rows rows, const struct board *board, const char *subject)
{
	const int count = pane_finding_count(board, subject);
	int row = rows.top;

	if (rows.top >= rows.end)
		return;
	canvas_text(row++, 0, 0, TONE_BAR, " FINDINGS: %d in the last minute%s", count,
		    board->digest.count ? "; f shows all in full" : "");
	for (size_t i = 0; i < board->digest.count && row < rows.end; i++) {
		const struct digest_entry *entry = &board->digest.entries[i];

		if (!is_current(board, entry, subject))
			continue;
		put_severity(row, entry);
		canvas_text(row++, LABEL_WIDTH + 2, 0, TONE_PLAIN, "%s: %s", entry->subject,
			    entry->message);
	}
}

/* Breaks @text at spaces, and returns the row after it. */
static int put_wrapped(int row, enum tone tone, const char *text)
{
	const int room = MAX(canvas_columns() - LABEL_WIDTH - 2, 1);

	while (*text) {
		const char *space =
			(int)strlen(text) > room ? memrchr(text, ' ', (size_t)room + 1) : nullptr;
		const int length = space ? (int)(space - text) : MIN((int)strlen(text), room);

		canvas_text(row++, LABEL_WIDTH + 2, 0, tone, "%.*s", length, text);
		text += length + (space != nullptr);
	}
	return row;
}

void pane_all_findings(struct rows rows, const struct board *board, int first)
{
	int row = rows.top;

	canvas_text(row++, 0, 0, TONE_BAR, " FINDINGS: %" PRIu64 " since the start",
		    board->digest.count + board->digest.dropped);
	for (size_t i = (size_t)first; i < board->digest.count && row < rows.end; i++) {
		const struct digest_entry *entry = &board->digest.entries[i];
		const uint64_t age_s =
			(board->now_ns - MIN(entry->time_ns, board->now_ns)) / NS_PER_S;

		put_severity(row, entry);
		canvas_text(row++, LABEL_WIDTH + 2, 0, TONE_STRONG, "%s, %s ago [%s]",
			    entry->subject, age_s ? time_label(age_s * NS_PER_S).s : "0 s",
			    entry->kind);
		row = put_wrapped(put_wrapped(row, TONE_PLAIN, entry->message), TONE_FAINT,
				  entry->advice);
	}
}

/* Bars of the means, which reach 100 % at the top, and a mark at each peak above them. */
static void put_chart(struct rows rows, const struct board *board, const struct board_port *port,
		      enum activity activity)
{
	const struct moment lately = board_port_lately(board, port);
	const enum tone tone = activity == ACTIVITY_STALL ? TONE_WARNING : TONE_LOAD;
	const int width = MIN(canvas_columns() - LABEL_WIDTH, HISTORY_MAX);
	const int height = rows.end - rows.top - 1;

	canvas_text(rows.top, 1, 0, TONE_STRONG, "%-5s %s%s now; mean %s, peak %s",
		    activity_name(activity),
		    rate_label(board_port_now(board, port).bit_rate[activity]).s,
		    activity == ACTIVITY_STALL ? " lost" : "", share_label(lately.mean[activity]).s,
		    share_label(lately.peak[activity]).s);
	canvas_text(rows.top + 1, 1, 0, TONE_FAINT, "100 %%");
	for (int back = 0; back < width; back++) {
		const struct moment moment = history_at(board, port, back);
		const double mean = moment.mean[activity] * height;
		const double peak_row = fmin(ceil(moment.peak[activity] * height), height);
		const int column = LABEL_WIDTH + width - 1 - back;

		for (int level = 0; level < height && (!level || mean > level); level++)
			canvas_bar(rows.end - 1 - level, column, tone, mean - level);
		if (!isnan(mean) && peak_row > ceil(mean))
			canvas_text(rows.end - (int)peak_row, column, 1, tone, "^");
	}
}

static void put_link(int row, const struct board_port *port)
{
	const struct pace *pace = &port->pace;
	g_autofree char *ber = port->has_ber ? ber_result_sentence(&port->ber) : nullptr;

	canvas_text(row, 0, 0, TONE_BAR, " %s  %s, %s, %s%s%s", port->port->name, state_of(port),
		    link_layer_name(port->port->link_layer),
		    rate_label(port->port->rate_gbps > 0 ? port->port->rate_gbps * 1e9 : NAN).s,
		    port->port->netdev_count ? ", " : "", port->port->netdevs[0].name);
	canvas_text(row + 1, 1, 0, TONE_PLAIN,
		    "read  every %s from %s; %" PRIu64 " missed, %" PRIu64 " lost",
		    time_label(pace_interval_ns(pace)).s, sample_source_name(port->port->source),
		    pace->loss.missed, pace->loss.lost);
	if (ber)
		canvas_text(row + 2, 1, 0,
			    port->ber.verdict >= VERDICT_WARN ? TONE_ERROR : TONE_PLAIN,
			    "BER   %s: %s", verdict_name(port->ber.verdict), ber);
}

static bool is_full(const struct board_port *port, size_t counter)
{
	return counter < COUNTER_COUNT && port->saturated & COUNTER_BIT(counter);
}

/* Standard counters come first, and then the rare, which a busy one would push off the screen. */
static gint compare_rises(gconstpointer first, gconstpointer second, void *port)
{
	const size_t a = *(const size_t *)first, b = *(const size_t *)second;
	const uint64_t *rises = ((const struct board_port *)port)->rises;

	if (MIN(a, b) < COUNTER_COUNT || rises[a] == rises[b])
		return (a > b) - (a < b);
	return rises[a] > rises[b] ? 1 : -1;
}

/* Returns the row after them. */
static int put_rises(struct rows rows, const struct board_port *port)
{
	const int across = MAX(canvas_columns() / COUNTER_WIDTH, 1);
	g_autoptr(GArray) risen = g_array_new(false, false, sizeof(size_t));
	int shown;

	for (size_t counter = 0; counter < COUNTER_COUNT + port->port->hw_count; counter++) {
		if (port->rises[counter] || is_full(port, counter))
			g_array_append_val(risen, counter);
	}
	g_array_sort_with_data(risen, compare_rises, (void *)port);
	shown = MIN((int)risen->len, MAX(rows.end - rows.top - 1, 0) * across);
	for (int i = 0; i < shown; i++) {
		const size_t counter = g_array_index(risen, size_t, i);

		canvas_text(rows.top + 1 + i / across, i % across * COUNTER_WIDTH, COUNTER_WIDTH,
			    TONE_PLAIN, "%7s %s",
			    is_full(port, counter) ? "full" :
						     units_si((double)port->rises[counter], "").s,
			    port_counter_name(port->port, counter));
	}
	canvas_text(rows.top, 0, 0, TONE_BAR, " ERROR AND HW COUNTERS: %u rose since the start%s",
		    risen->len, shown < (int)risen->len ? "; the busiest do not fit" : "");
	return rows.top + 1 + (shown + across - 1) / across;
}

void pane_port(struct rows rows, const struct board *board, const struct board_port *port)
{
	const int height = CLAMP((rows.end - rows.top - 14) / ACTIVITY_COUNT, 1, CHART_HEIGHT_MAX);
	int row = rows.top + 3;

	put_link(rows.top, port);
	for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++, row += height + 1)
		put_chart((struct rows){ row, row + height + 1 }, board, port, activity);
	row = put_rises((struct rows){ row, rows.end - 3 }, port);
	pane_findings((struct rows){ row, rows.end }, board, port->port->name);
}
