// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/thinner.h"
#include "model/error.h"
#include "model/names.h"
#include "model/selection.h"
#include "model/units.h"
#include "run/replay.h"

/* Between steps, signals and timers get their turn. */
#define STEP_RECORDS 16384
#define PACED_STEP_NS (20 * NS_PER_MS)
/* More than the records of one moment can lie apart in a file. */
#define DISORDER_NS NS_PER_S

struct replayed_port {
	char device[NAME_SIZE];
	bool is_wanted;
	struct selection selection;
	struct thinner *thinner;
};

struct replay {
	const struct options *options;
	const struct live_request *request;
	struct pipeline *pipeline;
	const char *name;
	struct player *player;
	struct terms terms;
	struct header header;
	uint64_t recorded_interval_ns;

	/* The first ports and notices, read ahead for the checks, and the record after them. */
	GArray *opening;
	struct record next;
	bool has_next;

	/* Where --duration ends it early; UINT64_MAX if nothing does. */
	uint64_t end_ns;
	uint64_t now_ns;
	bool has_last_tick, is_over, was_unloaded;
	/* --counters is not what it was for the recording. */
	bool picks_counters;
	struct replayed_port *ports[PORTS_MAX];
	struct sample narrowed;
};

static void free_copy(void *data)
{
	g_free((void *)((struct record *)data)->notice);
}

static bool read_opening(struct replay *replay, GError **error)
{
	struct record *next = &replay->next;
	const bool has_header = player_next(replay->player, next, error);

	if (!has_header)
		return !*error &&
		       error_set(error, "%s was cut short before its first record", replay->name);
	replay->header = *next->header;
	while ((replay->has_next = player_next(replay->player, next, error)) &&
	       (next->type == RECORD_PORT || next->type == RECORD_NOTICE ||
		next->type == RECORD_UNANSWERED) &&
	       replay->opening->len < 2 * PORTS_MAX) {
		if (next->type == RECORD_PORT)
			next->port = g_memdup2(next->port, port_size(next->port));
		else
			next->notice = g_strdup(next->notice);
		g_array_append_val(replay->opening, *next);
	}
	return !*error;
}

static bool is_wanted(const struct live_request *request, const struct port *port)
{
	return !names_include(request->excluded, port) &&
	       (!request->ports || names_include(request->ports, port));
}

/* Of a device that has not answered, only the name is known. */
static const struct port *add_stand_in(GPtrArray *stand_ins, const char *device)
{
	struct port *port = g_new0(struct port, 1);

	port_set_name(port, device, 1);
	g_ptr_array_add(stand_ins, port);
	return port;
}

static bool check_ports(const struct replay *replay, GError **error)
{
	g_autoptr(GPtrArray) ports = g_ptr_array_new(), wanted = g_ptr_array_new();
	g_autoptr(GPtrArray) stand_ins = g_ptr_array_new_with_free_func(g_free);
	const struct live_request *request = replay->request;

	for (guint i = 0; i < replay->opening->len; i++) {
		const struct record *record = &g_array_index(replay->opening, struct record, i);
		const struct port *port;

		if (record->type == RECORD_NOTICE)
			continue;
		port = record->type == RECORD_PORT ? record->port :
						     add_stand_in(stand_ins, record->device);
		g_ptr_array_add(ports, (void *)port);
		if (is_wanted(request, port))
			g_ptr_array_add(wanted, (void *)port);
	}
	/* What --exclude names may have been excluded from the recording too. */
	if (!names_check_ports(request->ports, ports, error))
		return false;
	if (ports->len && !wanted->len)
		return error_set(error, "no port is left to measure");
	return terms_check_counters(&replay->terms, replay->name,
				    (const char *const *)replay->options->counters, wanted, error);
}

/* For a command that is about sends, --interval is that of their reports. */
static bool settle_interval(struct replay *replay, GError **error)
{
	const struct options *options = replay->options;

	replay->recorded_interval_ns = replay->header.interval_ns;
	if (replay->request->timing_ns && !replay->pipeline->consumer->can_do_without_sends)
		return terms_check_sends(&replay->terms, replay->name, options, replay->request,
					 error);
	if (options->has_interval)
		replay->header.interval_ns = options->interval_ns;
	return terms_check_interval(replay->recorded_interval_ns, replay->name, options, error);
}

/* A command's default duration or count is for waiting, which a recording does not need. */
static void settle_terms(struct replay *replay)
{
	const struct options *options = replay->options;
	const struct live_request *request = replay->request;
	const uint64_t duration_ns = options->has_duration ? options->duration_ns : 0;
	struct terms *terms = &replay->terms, asked;

	replay->pipeline->duration_ns = duration_ns;
	replay->pipeline->count = options->count ? request->schedule.count : 0;
	replay->pipeline->module_problem = *terms->module_problem ? terms->module_problem : nullptr;
	replay->pipeline->has_set_end = duration_ns || options->count || terms->has_set_end;
	replay->end_ns = UINT64_MAX;
	if (duration_ns && (!terms->duration_ns || duration_ns < terms->duration_ns)) {
		replay->end_ns = replay->header.start_ns + duration_ns;
		terms->duration_ns = duration_ns;
	}
	terms_make(&asked, request, duration_ns, nullptr);
	if (!request->timing_ns)
		terms->timing_ns = 0;
	if (!request->phy_interval_ns)
		terms->phy_interval_ns = 0;
	replay->picks_counters = options->counters && strcmp(terms->counters, asked.counters) != 0;
	if (options->counters || (!request->counters && *terms->counters))
		memcpy(terms->counters, asked.counters, sizeof(terms->counters));
	terms->has_set_end = replay->pipeline->has_set_end;
	terms->trace_ns = MAX(terms->trace_ns, request->trace_ns);
}

static bool open_file(struct replay *replay, const struct job *job, GError **error)
{
	const char *path = replay->options->from;
	FILE *file = input_open(path, job, replay->pipeline, error);

	replay->name = strcmp(path, "-") != 0 ? path : "standard input";
	if (!file)
		return false;
	replay->player = player_open(file, replay->name, error);
	if (!replay->player || !read_opening(replay, error))
		return false;
	replay->terms = *player_terms(replay->player);
	replay->now_ns = replay->header.start_ns;
	return true;
}

struct replay *replay_open(const struct options *options, const struct live_request *request,
			   const struct job *job, struct pipeline *pipeline, GError **error)
{
	struct replay *replay = g_new0(struct replay, 1);

	replay->options = options;
	replay->request = request;
	replay->pipeline = pipeline;
	replay->opening = g_array_new(false, false, sizeof(struct record));
	g_array_set_clear_func(replay->opening, free_copy);
	if (!open_file(replay, job, error) || !check_ports(replay, error) ||
	    !settle_interval(replay, error)) {
		replay_close(replay);
		return nullptr;
	}
	settle_terms(replay);
	return replay;
}

void replay_close(struct replay *replay)
{
	for (size_t i = 0; i < PORTS_MAX; i++) {
		if (replay->ports[i])
			g_free(replay->ports[i]->thinner);
		g_free(replay->ports[i]);
	}
	g_clear_pointer(&replay->opening, g_array_unref);
	g_clear_pointer(&replay->player, player_close);
	g_free(replay);
}

/* As in a live run, a port is chosen by the names that it first has. */
static void take_port(struct replay *replay, const struct record *record)
{
	struct replayed_port *port = replay->ports[record->port_index];

	if (!port) {
		port = replay->ports[record->port_index] = g_new0(struct replayed_port, 1);
		port->is_wanted = is_wanted(replay->request, record->port);
	}
	if (!port->thinner && replay->header.interval_ns > replay->recorded_interval_ns) {
		port->thinner = g_new(struct thinner, 1);
		*port->thinner = (struct thinner){ { pipeline_take, replay->pipeline },
						   record->port_index,
						   replay->recorded_interval_ns,
						   replay->header.interval_ns };
	}
	g_strlcpy(port->device, record->port->device, sizeof(port->device));
	selection_make(&port->selection, record->port, replay->request->counters);
}

static bool is_read(const struct replayed_port *port)
{
	return port->selection.counters || port->selection.hw_count;
}

static const struct sample *narrow(struct replay *replay, const struct selection *selection,
				   const struct sample *sample)
{
	const uint32_t hw_count = selection->hw_count ? sample->hw_count : 0;
	struct sample *narrowed = &replay->narrowed;

	if (!(sample->present & ~selection->counters) && hw_count == sample->hw_count &&
	    !replay->picks_counters)
		return sample;
	memcpy(narrowed, sample, offsetof(struct sample, hw));
	narrowed->present &= selection->counters;
	narrowed->saturated &= selection->counters;
	narrowed->hw_count = hw_count;
	for (uint32_t i = 0; i < hw_count; i++)
		narrowed->hw[i] =
			selection->hw[i] || !replay->picks_counters ? sample->hw[i] : HW_ABSENT;
	return narrowed;
}

static bool has_all_samples(const struct replay *replay)
{
	for_each_port(replay->pipeline, tracked) {
		const struct replayed_port *port = replay->ports[tracked->index];

		if (!tracked->is_done && !tracked->is_gone && is_read(port))
			return false;
	}
	return true;
}

/* A sample too many shows that the recording goes on for longer than this run. */
static void take_sample(struct replay *replay, const struct replayed_port *port,
			const struct record *record)
{
	struct record narrowed = *record;

	if (G_UNLIKELY(replay->pipeline->ports[record->port_index]->is_done)) {
		if (replay->end_ns == UINT64_MAX && has_all_samples(replay))
			replay->is_over = true;
		return;
	}
	if (!is_read(port))
		return;
	narrowed.sample = narrow(replay, &port->selection, record->sample);
	if (port->thinner)
		thinner_sample(port->thinner, narrowed.sample);
	else
		pipeline_take(replay->pipeline, &narrowed);
}

/* One that has described no port may have any. */
static bool may_have_wanted_port(const struct replay *replay, const char *device)
{
	bool is_known = false;

	for (uint32_t i = 0; i < PORTS_MAX; i++) {
		const struct replayed_port *port = replay->ports[i];

		if (!port || strcmp(port->device, device) != 0)
			continue;
		if (port->is_wanted)
			return true;
		is_known = true;
	}
	return !is_known;
}

static bool is_asked_for(struct replay *replay, const struct record *record)
{
	const bool is_timing = replay->terms.timing_ns && !replay->has_last_tick;
	const struct replayed_port *port = replay->ports[record->port_index];

	switch (record->type) {
	case RECORD_FLOW:
		return is_timing;
	case RECORD_SEND:
		return is_timing && record->send->time_ns <= replay->end_ns;
	case RECORD_TICK:
		replay->has_last_tick |= record->tick->time_ns >= replay->end_ns;
		return is_timing;
	case RECORD_EVENT:
		if (record->event->time_ns > replay->end_ns)
			return false;
		replay->was_unloaded |= record->event->type == EVENT_UNLOADED;
		return port->is_wanted;
	case RECORD_PHY:
		return port->is_wanted && replay->terms.phy_interval_ns &&
		       record->phy->time_ns <= replay->end_ns;
	case RECORD_PORT:
		return port->is_wanted && replay->now_ns <= replay->end_ns;
	case RECORD_UNANSWERED:
		return replay->now_ns <= replay->end_ns &&
		       may_have_wanted_port(replay, record->device);
	default:
		return port->is_wanted;
	}
}

static void take_other(struct replay *replay, const struct record *record)
{
	const struct replayed_port *port = replay->ports[record->port_index];

	if (record->type == RECORD_NOTICE) {
		sink_notice(&(struct sink){ pipeline_take, replay->pipeline }, "%s%s",
			    replay->options->record_path ? "" : "when recorded: ", record->notice);
		return;
	}
	if (record->type == RECORD_PORT)
		take_port(replay, record);
	if (!is_asked_for(replay, record))
		return;
	if (record_is_removal(record) && port->thinner)
		thinner_flush(port->thinner);
	if (record->type == RECORD_LOSS && port->thinner)
		thinner_loss(port->thinner, record->loss);
	else
		pipeline_take(replay->pipeline, record);
}

static void take(struct replay *replay, const struct record *record)
{
	const struct replayed_port *port = replay->ports[record->port_index];

	if (G_UNLIKELY(record->type != RECORD_SAMPLE)) {
		take_other(replay, record);
		return;
	}
	replay->now_ns = record->sample->time_ns;
	if (replay->now_ns > replay->end_ns &&
	    replay->now_ns - replay->end_ns > DISORDER_NS + replay->header.interval_ns)
		replay->is_over = true;
	else if (port->is_wanted)
		take_sample(replay, port, record);
}

static void pass_opening(struct replay *replay)
{
	g_autoptr(GArray) opening = g_steal_pointer(&replay->opening);

	pipeline_take(replay->pipeline,
		      &(struct record){ RECORD_HEADER, .header = &replay->header });
	for (guint i = 0; i < opening->len; i++)
		take(replay, &g_array_index(opening, struct record, i));
	if (replay->has_next)
		take(replay, &replay->next);
}

bool replay_step(struct replay *replay, GError **error)
{
	const uint64_t pause_ns =
		replay->pipeline->consumer->is_paced ? replay->now_ns + PACED_STEP_NS : UINT64_MAX;
	unsigned int count = 0;
	struct record record;

	if (replay->opening)
		pass_opening(replay);
	while (!replay->is_over && !replay->pipeline->is_done &&
	       player_next(replay->player, &record, error)) {
		take(replay, &record);
		if (++count == STEP_RECORDS || replay->now_ns > pause_ns)
			return true;
	}
	for (size_t i = 0; i < PORTS_MAX; i++) {
		if (replay->ports[i] && replay->ports[i]->thinner)
			thinner_flush(replay->ports[i]->thinner);
	}
	return false;
}

bool replay_is_cut(const struct replay *replay)
{
	return player_is_cut(replay->player) && !replay->opening;
}

const char *replay_module_problem(const struct replay *replay)
{
	return replay->was_unloaded ? LIVE_UNLOADED : nullptr;
}

void replay_say_if_cut(const struct replay *replay)
{
	if (replay_is_cut(replay))
		output_notice("%s was cut short after %s: its recorder was killed, ran out of "
			      "space, or is still running",
			      replay->name, units_ns((double)replay_elapsed_ns(replay)).s);
}

const struct terms *replay_terms(const struct replay *replay)
{
	return &replay->terms;
}

uint64_t replay_elapsed_ns(const struct replay *replay)
{
	return replay->now_ns - MIN(replay->header.start_ns, replay->now_ns);
}
