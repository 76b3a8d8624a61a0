// SPDX-License-Identifier: GPL-2.0-only
/* What the daemon does with each record, and when it takes a closer look. */

#include <inttypes.h>

#include "run/daemon.h"

/* An event and a counter tell of one flap up to this, and an interval, apart. */
#define ECHO_NS (3 * NS_PER_S)
#define BURST_COUNTERS \
	(COUNTERS_ERRORS & ~COUNTER_BIT(COUNTER_VL15_DROPPED) & ~COUNTER_BIT(COUNTER_LINK_DOWNED))

const char *const trigger_names[TRIGGER_COUNT] = { "link_flap", "error_burst", "long_stall",
						   "slow_send", "signal" };

static struct daemon *daemon_of(const struct pipeline *pipeline)
{
	return pipeline->consumer->context;
}

/* Slow samples travel a second's worth at a time. Events are not held back. */
struct schedule monitor_slow_schedule(const struct daemon *daemon)
{
	return (struct schedule){ daemon->settings.options.interval_ns, NS_PER_S,
				  .budget = allowance_slow(&daemon->allowance) };
}

/* The ports of one card share its budget. Those that name no card are taken for one. */
static uint64_t busiest_card_ns(const struct pipeline *pipeline)
{
	uint64_t most_ns = 0;

	for_each_port(pipeline, port) {
		uint64_t card_ns = 0;

		for (uint32_t i = 0; i < pipeline->port_count; i++) {
			const struct tracked_port *other = pipeline->ports[i];

			if (other && other->port.system_guid == port->port.system_guid)
				card_ns +=
					((const struct watched_port *)other->state)->fast_busy_ns;
		}
		most_ns = MAX(most_ns, card_ns);
	}
	return most_ns;
}

static gboolean end_fast_second(void *context)
{
	struct daemon *daemon = context;
	const struct schedule slow = monitor_slow_schedule(daemon);

	daemon->fast.end_ns = clock_now_ns();
	live_reschedule(daemon->live, &slow);
	daemon->fast_timer = 0;
	return G_SOURCE_REMOVE;
}

static gboolean begin_fast_second(void *context)
{
	struct daemon *daemon = context;
	struct schedule fast = { daemon->settings.fast_interval_ns, NS_PER_S };
	const uint64_t busy_ns = busiest_card_ns(&daemon->pipeline);

	if (busy_ns)
		allowance_settle(&daemon->allowance, busy_ns);
	fast.budget = allowance_grant(&daemon->allowance, clock_now_ns());
	daemon->fast_timer = 0;
	daemon->denied_seconds += !fast.budget;
	if (!fast.budget)
		return G_SOURCE_REMOVE;
	for_each_port(&daemon->pipeline, port)
		((struct watched_port *)port->state)->fast_busy_ns = 0;
	daemon->fast_seconds++;
	daemon->fast = (struct span){ clock_now_ns(), UINT64_MAX };
	daemon->fast_timer = g_timeout_add(1000, end_fast_second, daemon);
	live_reschedule(daemon->live, &fast);
	return G_SOURCE_REMOVE;
}

/* By way of the main loop, since whoever takes a record must not make a request. */
void monitor_hurry(struct daemon *daemon)
{
	if (daemon->live && daemon->settings.fast_interval_ns && !daemon->fast_timer)
		daemon->fast_timer = g_timeout_add(0, begin_fast_second, daemon);
}

static void fire(struct daemon *daemon, enum trigger trigger, uint64_t *last_ns, const char *reason)
{
	g_autoptr(GError) error = nullptr;
	const char *path = daemon->flight ? flight_save(daemon->flight, trigger_names[trigger],
							reason, &error) :
					    nullptr;

	*last_ns = clock_now_ns();
	daemon->triggers[trigger]++;
	daemon->recording_failures += error != nullptr;
	monitor_hurry(daemon);
	if (path)
		output_notice("%s; recording to %s", reason, path);
	else
		output_notice("%s; not recorded: %s", reason,
			      error ? error->message : "the flight recorder is off");
}

/* A cause that comes again too soon waits, since the minute in memory will still hold it. */
[[gnu::format(printf, 4, 5)]]
static void pull(struct daemon *daemon, enum trigger trigger, struct latch *latch,
		 const char *format, ...)
{
	const struct settings *settings = &daemon->settings;
	const uint64_t covered_ns =
		MAX(settings->after_ns, ECHO_NS + settings->options.interval_ns);
	const uint64_t now_ns = clock_now_ns();
	g_autofree char *reason = nullptr;
	va_list arguments;

	if (latch->waiting || (latch->fired_ns && now_ns < latch->fired_ns + covered_ns))
		return;
	va_start(arguments, format);
	reason = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	if (!latch->fired_ns || now_ns >= latch->fired_ns + settings->hold_off_ns) {
		fire(daemon, trigger, &latch->fired_ns, reason);
		return;
	}
	latch->waiting = g_steal_pointer(&reason);
	latch->pulled_ns = now_ns;
}

static void release(struct daemon *daemon, enum trigger trigger, struct latch *latch, bool is_last)
{
	const uint64_t now_ns = clock_now_ns();
	g_autofree char *reason = nullptr;

	if (!latch->waiting ||
	    (!is_last && now_ns < latch->fired_ns + daemon->settings.hold_off_ns))
		return;
	reason = g_strdup_printf("%s, %s ago", latch->waiting,
				 units_ns((double)(now_ns - latch->pulled_ns)).s);
	g_clear_pointer(&latch->waiting, g_free);
	fire(daemon, trigger, &latch->fired_ns, reason);
}

void monitor_release(struct daemon *daemon, bool is_last)
{
	for_each_port(&daemon->pipeline, port) {
		struct watched_port *watched = port->state;

		for (enum trigger trigger = 0; trigger < TRIGGER_COUNT; trigger++)
			release(daemon, trigger, &watched->latches[trigger], is_last);
	}
	release(daemon, TRIGGER_SEND, &daemon->send_latch, is_last);
}

void monitor_signal(struct daemon *daemon)
{
	fire(daemon, TRIGGER_SIGNAL, &(uint64_t){ 0 }, "got SIGUSR1");
}

static void note_flap(struct daemon *daemon, const struct tracked_port *port)
{
	struct watched_port *watched = port->state;
	const char *far_end = watched->keeper.account->standing.far_end;

	daemon->has_news = true;
	pull(daemon, TRIGGER_FLAP, &watched->latches[TRIGGER_FLAP], "%s: the link%s%s went down",
	     port->port.name, *far_end ? " to " : "", far_end);
}

static void take_port(struct pipeline *pipeline, struct tracked_port *port)
{
	struct daemon *daemon = daemon_of(pipeline);
	struct watched_port *watched = port->state;

	if (watched->keeper.account) {
		/* Or its next error would renew the removal, however long ago that was. */
		if (watched->keeper.account->standing.is_gone)
			keeper_settle(&watched->keeper, true);
		profiler_port_changed(&watched->profiler);
	} else {
		profiler_init(&watched->profiler, &port->port, daemon->settings.options.interval_ns,
			      daemon->settings.fast_interval_ns);
		output_notice("watching %s", port->port.name);
	}
	for (; watched->hw_count < port->port.hw_count; watched->hw_count++)
		watched->hw_totals[watched->hw_count] = HW_ABSENT;
	daemon->has_news = true;
	if (books_take_port(&daemon->books, port, clock_now_ns()))
		note_flap(daemon, port);
}

static void count_errors(struct daemon *daemon, const struct tracked_port *port, uint64_t time_ns)
{
	const struct delta *delta = &port->differ.delta;
	/* Errors from over a restart or a hang need not have come together. */
	const uint64_t together_ns = MAX(NS_PER_S, 2 * daemon->settings.options.interval_ns);
	const uint64_t stretches = delta->elapsed_ns / together_ns + 1;
	struct watched_port *watched = port->state;

	daemon->has_news = true;
	if (time_ns >= watched->errors_since_ns + NS_PER_S) {
		watched->errors_since_ns = time_ns;
		watched->errors = 0;
	}
	for_each_counter(counter, delta->changed & BURST_COUNTERS) {
		watched->errors += delta->value[counter] / stretches;
		if (daemon->settings.error_burst && watched->errors >= daemon->settings.error_burst)
			pull(daemon, TRIGGER_ERRORS, &watched->latches[TRIGGER_ERRORS],
			     "%s: a burst of %" PRIu64 " errors (%s)", port->port.name,
			     watched->errors, counter_table[counter].name);
	}
}

static void add_hw(uint64_t *totals, const struct sample *sample, const struct delta *delta)
{
	for (uint32_t i = 0; i < sample->hw_count; i++) {
		if (totals[i] == HW_ABSENT || sample->hw[i] == HW_ABSENT)
			totals[i] = sample->hw[i];
		else if (delta->hw[i] != HW_ABSENT)
			totals[i] += delta->hw[i];
	}
}

static void take_sample(struct pipeline *pipeline, struct tracked_port *port,
			const struct sample *sample)
{
	struct daemon *daemon = daemon_of(pipeline);
	const uint64_t long_stall_ns = daemon->settings.long_stall_ns;
	const struct delta *delta = &port->differ.delta;
	struct watched_port *watched = port->state;

	if (sample->time_ns >= daemon->fast.start_ns && sample->time_ns <= daemon->fast.end_ns)
		watched->fast_busy_ns += sample->read_ns;
	watched->is_blind = false;
	watched->refused = port->pace.refused;
	profiler_sample(&watched->profiler, sample, delta, daemon->fast);
	add_hw(watched->hw_totals, sample, delta);
	if (keeper_sample(&watched->keeper, sample))
		note_flap(daemon, port);
	if (delta->changed & BURST_COUNTERS)
		count_errors(daemon, port, sample->time_ns);
	if (long_stall_ns && watched->profiler.stalled_ns >= long_stall_ns)
		pull(daemon, TRIGGER_STALL, &watched->latches[TRIGGER_STALL], "%s: stalled for %s",
		     port->port.name, units_ns((double)watched->profiler.stalled_ns).s);
}

/* Only the fabric's own delay counts, since any user can make an ACK late. No address is said. */
static void judge_send(struct daemon *daemon, const char *netdev, uint64_t wait_ns)
{
	if (daemon->settings.slow_send_ns && wait_ns >= daemon->settings.slow_send_ns)
		pull(daemon, TRIGGER_SEND, &daemon->send_latch, "%.15s: a send was out for %s",
		     netdev, units_ns((double)wait_ns).s);
}

static void take_record(struct pipeline *pipeline, const struct record *record)
{
	const struct tracked_port *port = pipeline->ports[record->port_index];
	struct daemon *daemon = daemon_of(pipeline);

	if (books_take_record(&daemon->books, pipeline, record))
		note_flap(daemon, port);
	sends_take(&daemon->sends, record);
	if (record->type == RECORD_LOSS || record->type == RECORD_PHY)
		profiler_record(&((struct watched_port *)port->state)->profiler, record);
	else if (record->type == RECORD_EVENT || record->type == RECORD_UNANSWERED)
		daemon->has_news = true;
	else if (record->type == RECORD_NOTICE)
		output_notice("%s", record->notice);
	else if (record->type == RECORD_FLOW)
		judge_send(daemon, record->flow->flow.netdev,
			   MAX(record->flow->flow.completion.max_ns, record->flow->flow.oldest_ns));
}

/* A flap has its line as a trigger, and other tools may clear counters all day. */
static void take_finding(struct pipeline *pipeline, const struct finding *finding)
{
	daemon_of(pipeline)->has_news = true;
	if (finding->severity > SEVERITY_INFO && strcmp(finding->kind, "link_flap") != 0)
		output_notice("%s: %s. %s", finding->subject, finding->message, finding->advice);
}

static void free_state(void *state)
{
	profiler_clear(&((struct watched_port *)state)->profiler);
}

struct consumer monitor_consumer(struct daemon *daemon)
{
	return (struct consumer){ .port = take_port,
				  .sample = take_sample,
				  .record = take_record,
				  .finding = take_finding,
				  .free_state = free_state,
				  .state_size = sizeof(struct watched_port),
				  .context = daemon,
				  .is_quiet = true };
}

void monitor_settle(struct daemon *daemon, bool turns)
{
	if (daemon->live)
		books_give_up_waiting(&daemon->books, daemon->live);
	for_each_port(&daemon->pipeline, port) {
		struct watched_port *watched = port->state;
		struct standing *standing = &watched->keeper.account->standing;

		keeper_settle(&watched->keeper, turns && !port->is_gone);
		standing->is_silent = live_port_state(daemon->live, port->index) == LIVE_SILENT;
		watched->is_blind = port->pace.refused > watched->refused;
		standing->is_refused =
			(watched->is_blind ? port->pace.error : port->differ.last.error) != 0;
	}
}
