// SPDX-License-Identifier: GPL-2.0-only

#include <glib-unix.h>

#include "cmd/commands.h"
#include "output/screen.h"
#include "run/run.h"
#include "run/suite.h"

#define DEFAULT_INTERVAL_NS (10 * NS_PER_MS)
#define DRAW_MS 250
/* Congestion is judged, and flows are compared, over windows of this length. */
#define WINDOW_NS (5 * NS_PER_S)
/* A cause that lasts is found again before its finding stops being current. */
#define DIAGNOSIS_NS (BOARD_MEMORY_NS / 2)

struct watched_port {
	struct suite_port analysed;
	uint64_t window_ns;
};

/* The suite comes first, so that a port of it leads back here. */
struct top {
	struct suite suite;
	gboolean is_ascii, has_no_sends;
	guint timer, keyboard;
	uint64_t flows_since_ns;
	struct screen screen;
	struct board board;
};

#define top_of(port) ((struct top *)(port)->suite)

static struct board_port *shown_port(const struct suite_port *port)
{
	return &g_array_index(top_of(port)->board.ports, struct board_port, port->tracked->index);
}

static void take_port(struct pipeline *pipeline, struct tracked_port *port)
{
	struct top *top = pipeline->consumer->context;

	suite_take_port(pipeline, port);
	g_array_set_size(top->board.ports, pipeline->port_count);
	shown_port(port->state)->port = &port->port;
}

/* Ends the window, if one has begun. */
static void judge(struct suite_port *port)
{
	struct watched_port *watched = (struct watched_port *)port;
	struct board_port *shown = shown_port(port);
	struct congestion_summary summary;
	struct ber_report ber;

	if (!watched->window_ns)
		return;
	watched->window_ns = 0;
	suite_judge(port, &summary, &ber);
	shown->ber = ber.results[ber.judged];
	shown->has_ber = true;
	congestion_next_window(port->congestion);
	port->errors = (struct error_tally){};
}

static void take_moment(struct suite_port *port, const struct moment *moment)
{
	struct watched_port *watched = (struct watched_port *)port;
	struct board_port *shown = shown_port(port);

	shown->moments[shown->moment_count++ % BOARD_MOMENTS] = *moment;
	watched->window_ns += moment->span.end_ns - moment->span.start_ns;
	if (watched->window_ns + BOARD_MOMENT_NS / 2 >= WINDOW_NS)
		judge(port);
}

static void take_rise(struct suite_port *port, size_t counter, uint64_t rise)
{
	shown_port(port)->rises[counter] += rise;
}

static void take_finding(struct pipeline *pipeline, const struct finding *finding)
{
	struct top *top = pipeline->consumer->context;
	struct finding fresh = *finding;

	/* A long outage is dated by its start, and would come too old to be shown. */
	fresh.time_ns = MAX(fresh.time_ns, top->board.now_ns);
	digest_add(&top->board.digest, &fresh);
}

static uint64_t p99_of(const struct histogram *histogram)
{
	return histogram->count ? histogram_percentile(histogram, 99) : 0;
}

static uint64_t slowness(const struct board_flow *flow)
{
	return MAX(MAX(flow->completion_ns, flow->ack_ns), flow->oldest_ns);
}

static void keep_if_slow(struct board *board, const struct flow_group *group)
{
	struct board_flow flow = { .sends = flow_group_sends(group),
				   .completion_ns = p99_of(&group->completion),
				   .ack_ns = p99_of(&group->ack),
				   .oldest_ns = group->oldest_ns };
	size_t place = board->flow_count;

	for (; place > 0 && slowness(&flow) > slowness(&board->flows[place - 1]); place--) {
		if (place < BOARD_FLOWS)
			board->flows[place] = board->flows[place - 1];
	}
	if (place == BOARD_FLOWS)
		return;
	flow.name = flow_name(&group->key.id);
	board->flows[place] = flow;
	board->flow_count = MIN(board->flow_count + 1, BOARD_FLOWS);
}

/* The list stands for a whole window, except during the first. */
static void take_tick(struct top *top, uint64_t time_ns)
{
	const uint64_t first_ns = top->suite.first_tick.time_ns;
	const bool ends_window = time_ns - MAX(top->flows_since_ns, first_ns) >= WINDOW_NS;
	g_autoptr(GPtrArray) groups = nullptr;

	if (time_ns - top->suite.diagnosis.start_ns >= DIAGNOSIS_NS) {
		diagnosis_finish(&top->suite.diagnosis);
		diagnosis_restart(&top->suite.diagnosis);
	}
	if (top->flows_since_ns && !ends_window)
		return;
	groups = flow_table_sorted(&top->suite.flows);
	top->board.flow_count = 0;
	for (guint i = 0; i < groups->len; i++)
		keep_if_slow(&top->board, groups->pdata[i]);
	if (ends_window) {
		flow_table_reset(&top->suite.flows);
		top->flows_since_ns = time_ns;
	}
}

static void update_board(struct top *top)
{
	const struct pipeline *pipeline = top->suite.pipeline;
	struct board *board = &top->board;

	if (pipeline->is_played_out && !board->is_played_out) {
		board->is_played_out = true;
		suite_finish(&top->suite);
		for_each_port(pipeline, port)
			judge(port->state);
	}
	board->now_ns = board->is_recording ? pipeline->header.start_ns : clock_now_ns();
	for_each_port(pipeline, port) {
		struct board_port *shown = shown_port(port->state);

		shown->is_gone = port->is_gone;
		shown->present = port->differ.last.present;
		shown->saturated = port->differ.last.saturated;
		shown->pace = port->pace;
		board->now_ns = MAX(board->now_ns, port->pace.last_ns);
	}
	board->sends_problem = pipeline->module_problem ?
				       "sends cannot be timed without the module" :
			       !top->suite.first_tick.time_ns ? "sends are not timed" :
								nullptr;
}

static gboolean refresh(void *context)
{
	struct top *top = context;
	int key;

	update_board(top);
	while ((key = canvas_key()) != CANVAS_NO_KEY)
		top->suite.pipeline->is_done |= !screen_press(&top->screen, &top->board, key);
	screen_draw(&top->screen, &top->board);
	return G_SOURCE_CONTINUE;
}

static gboolean on_keyboard(int fd, GIOCondition condition, void *context)
{
	struct top *top = context;

	top->suite.pipeline->is_done |= (condition & (G_IO_HUP | G_IO_ERR)) != 0;
	return refresh(top);
}

/* The screen is taken over only once the run's checks have passed. */
static void enter(struct top *top, const struct header *header)
{
	top->board.header = *header;
	top->board.now_ns = header->start_ns;
	canvas_open(top->is_ascii);
	top->timer = g_timeout_add(DRAW_MS, refresh, top);
	top->keyboard = g_unix_fd_add(STDIN_FILENO, G_IO_IN | G_IO_HUP, on_keyboard, top);
}

static void leave(struct pipeline *pipeline)
{
	struct top *top = pipeline->consumer->context;

	if (top->timer)
		canvas_close();
	g_clear_handle_id(&top->timer, g_source_remove);
	g_clear_handle_id(&top->keyboard, g_source_remove);
}

static void take_notice(struct top *top, const char *notice)
{
	update_board(top);
	digest_add(&top->board.digest, &(struct finding){ .kind = "notice",
							  .time_ns = top->board.now_ns,
							  .subject = "ibscope",
							  .message = notice });
}

static void take_record(struct pipeline *pipeline, const struct record *record)
{
	struct top *top = pipeline->consumer->context;

	suite_take_record(pipeline, record);
	if (record->type == RECORD_HEADER)
		enter(top, record->header);
	else if (record->type == RECORD_TICK)
		take_tick(top, record->tick->time_ns);
	else if (record->type == RECORD_NOTICE)
		take_notice(top, record->notice);
	else if (record_is_removal(record))
		judge(pipeline->ports[record->port_index]->state);
}

static int watch(struct top *top, const struct options *options)
{
	const struct consumer consumer = { .port = take_port,
					   .sample = suite_take_sample,
					   .record = take_record,
					   .finding = take_finding,
					   .leave = leave,
					   .free_state = suite_free_port,
					   .state_size = sizeof(struct watched_port),
					   .context = top,
					   .is_quiet = true,
					   .can_do_without_sends = true,
					   .is_paced = true };
	struct live_request request = options_request_all(options);
	int status;

	if (top->has_no_sends)
		request.timing_ns = 0;
	top->suite = (struct suite){ &options->congestion, &options->policy, BOARD_MOMENT_NS,
				     take_moment, take_rise };
	top->board.ports = g_array_new(false, true, sizeof(struct board_port));
	top->board.is_recording = options->from;
	status = run_measure(options, &request, &consumer);
	screen_clear(&top->screen);
	g_array_unref(top->board.ports);
	suite_clear(&top->suite);
	return status;
}

int cmd_top(char **arguments)
{
	g_autofree struct top *top = g_new0(struct top, 1);
	const GOptionEntry entries[] = {
		{ "ascii", 0, 0, G_OPTION_ARG_NONE, &top->is_ascii, "Draw without Unicode blocks" },
		{ "no-sends", 0, 0, G_OPTION_ARG_NONE, &top->has_no_sends, "Do not time sends" },
		{},
	};
	const struct usage usage = {
		.name = "top",
		.operands = "[PORT...]",
		.summary = "Shows every port's load, stalls and errors, the slowest flows and the\n"
			   "findings, live. It samples every 10 ms. ? lists the keys.",
		.sets = OPTIONS_PORTS | OPTIONS_INTERVAL | OPTIONS_DURATION | OPTIONS_COUNTERS |
			OPTIONS_CONGESTION | OPTIONS_LIMITS | OPTIONS_OWN_OUTPUT,
		.entries = entries,
	};
	auto_options options = { .interval_ns = DEFAULT_INTERVAL_NS };
	g_autoptr(GError) error = nullptr;

	if (!options_parse(&options, &usage, arguments, &error) || !canvas_check(&error))
		return run_fail(error);
	return watch(top, &options);
}
