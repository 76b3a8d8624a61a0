// SPDX-License-Identifier: GPL-2.0-only
/* Opens, starts, patrols and stops the measuring of this host's ports. */

#include <sys/utsname.h>

#include "model/error.h"
#include "model/names.h"
#include "model/units.h"
#include "source/follow.h"

#define DESCRIBE_WAIT_MS 2000
#define PATROL_MS 1000
#define SILENCE_NS (2 * NS_PER_S)

/* A device's ports take turns, and the budget may have it rest a hundred times each read. */
static uint64_t longest_rest_ns(const struct live *live, const struct device *device)
{
	uint64_t read_ns = 0, ports = 0;

	for_each_stream(live, stream) {
		if (stream->device != device)
			continue;
		read_ns = MAX(read_ns, stream->read_ns);
		ports++;
	}
	return ports * read_ns * 100 / live->request.schedule.budget;
}

static void put_unanswered(const struct live *live, struct device *device)
{
	device->is_accounted_for = true;
	sink_notice(&live->sink, "%s does not answer", device->name);
	sink_put(&live->sink, RECORD_UNANSWERED, .device = device->name);
}

static void find_silent(struct live *live, uint64_t now)
{
	const struct schedule *schedule = &live->request.schedule;
	const uint64_t patience_ns = SILENCE_NS + 2 * schedule->interval_ns + schedule->latency_ns;

	for (guint i = 0; i < live->inventory.devices->len; i++) {
		struct device *device = live->inventory.devices->pdata[i];

		if (device->reader && !device->is_accounted_for &&
		    now > device->found_ns + SILENCE_NS && !reader_has_backlog(device->reader))
			put_unanswered(live, device);
	}
	for_each_stream(live, stream) {
		const uint64_t since_ns = MAX(stream->heard_ns, stream->started_ns);
		const uint64_t due_ns = since_ns + patience_ns;
		const uint64_t rest_ns = stream->is_running && now > due_ns ?
						 longest_rest_ns(live, stream->device) :
						 0;
		const bool is_silent = stream->is_running && now > due_ns + rest_ns &&
				       !(schedule->count && stream->samples >= schedule->count);

		/* It may be the agent that is behind. */
		if (is_silent && !stream_is_heard_until(stream, live->module, due_ns + rest_ns))
			continue;
		if (is_silent && !stream->is_silent) {
			sink_notice(&live->sink, "%s has not answered for %s", stream->port.name,
				    units_ns((double)(now - since_ns)).s);
			sink_put(&live->sink, RECORD_UNANSWERED, .device = stream->device->name);
		}
		stream->is_silent = is_silent;
	}
}

static gboolean patrol(void *context)
{
	struct live *live = context;
	const uint64_t now = clock_now_ns();

	follow_rescan(live);
	/* An agent that was stopped has been deaf itself. */
	if (now - live->patrolled_ns < SILENCE_NS)
		find_silent(live, now);
	live->patrolled_ns = now;
	return G_SOURCE_CONTINUE;
}

static gboolean set_flag(void *flag)
{
	*(bool *)flag = true;
	return G_SOURCE_CONTINUE;
}

static bool all_described(const struct live *live)
{
	for_each_stream(live, stream) {
		if (stream->device && !*stream->port.name)
			return false;
	}
	return true;
}

/* Numbers the ports in the order of their names, whichever answers first. */
static void await_descriptions(struct live *live)
{
	bool is_late = false;
	/* It yields to the descriptions that have come. */
	const guint timer =
		g_timeout_add_full(G_PRIORITY_LOW, DESCRIBE_WAIT_MS, set_flag, &is_late, nullptr);

	for (guint i = 0; i < live->inventory.devices->len; i++) {
		struct device *device = live->inventory.devices->pdata[i];

		for (guint n = 0; n < device->numbers->len; n++) {
			const uint32_t number = g_array_index(device->numbers, uint32_t, n);

			follow_stream_for(live, device, number, 0)->device = device;
		}
	}
	while (!is_late && !all_described(live))
		g_main_context_iteration(nullptr, true);
	g_source_remove(timer);
}

static bool check_counters(const struct live *live, GError **error)
{
	g_autoptr(GPtrArray) ports = g_ptr_array_new();

	for_each_stream(live, stream)
		g_ptr_array_add(ports, &stream->port);
	return names_check_counters(live->request.counters, ports, error);
}

static bool open_module(struct live *live, GError **error)
{
	g_autoptr(GError) problem = nullptr;

	if (live->request.sysfs)
		error_set(&problem, "--sysfs leaves the module out");
	else
		live->module = module_open(follow_notification, live, &problem);
	if (live->module)
		return true;
	live->module_problem = g_strdup(problem->message);
	if (live->request.timing_ns)
		return error_set(error, "timing sends needs root and the ibscope module, but %s",
				 problem->message);
	return true;
}

static bool open_all(struct live *live, GError **error)
{
	const struct inventory *inventory = &live->inventory;

	if (live->request.timing_ns && inventory->is_this_kernel)
		live->links = links_watch(follow_links, live);
	if (!inventory_open(&live->inventory, error))
		return false;
	if ((inventory->devices->len || live->request.timing_ns) && !open_module(live, error))
		return false;
	if (!inventory->devices->len)
		return error_set(error, "there is no RDMA device in %s/class/infiniband",
				 inventory->path);
	if (!inventory_port_count(inventory) && !live->request.ports_are_optional)
		return error_set(
			error, "no port is left to measure in %s/class/infiniband: %s",
			inventory->path,
			inventory->excluded ?
				"--exclude leaves none" :
				"its devices have none, or only ones that must be named, such as VFs");
	await_descriptions(live);
	return live->request.counters_are_optional || check_counters(live, error);
}

/* Finds the ports and checks the request. No record comes before live_start(). */
struct live *live_open(const struct live_request *request, const struct sink *sink, GError **error)
{
	struct live *live = g_new0(struct live, 1);

	live->request = *request;
	live->sink = *sink;
	live->streams = g_ptr_array_new_with_free_func(g_free);
	live->inventory = (struct inventory){
		.path = request->sysfs ? request->sysfs : "/sys",
		.is_this_kernel = !request->sysfs,
		.wanted = request->ports,
		.excluded = request->excluded,
		.may_lack_ports = request->ports_are_optional,
		.hooks = follow_hooks(live),
	};
	if (open_all(live, error))
		return live;
	live_close(live);
	return nullptr;
}

static void put_header(const struct live *live)
{
	struct header header = { .interval_ns = live->request.schedule.interval_ns };
	struct timespec real;
	struct utsname host;

	uname(&host);
	g_strlcpy(header.host, host.nodename, sizeof(header.host));
	clock_gettime(CLOCK_REALTIME, &real);
	header.start_ns = clock_now_ns();
	header.realtime_offset_ns =
		real.tv_sec * (int64_t)NS_PER_S + real.tv_nsec - (int64_t)header.start_ns;
	sink_put(&live->sink, RECORD_HEADER, .header = &header);
}

bool live_start(struct live *live, GError **error)
{
	const struct device *silent = nullptr;

	live->is_started = true;
	put_header(live);
	if (live->inventory.absence)
		sink_notice(&live->sink, "for now %s", live->inventory.absence->message);
	if (live->module_problem)
		sink_notice(&live->sink, "reading sysfs, which is slower: %s",
			    live->module_problem);
	for_each_stream(live, stream) {
		if (*stream->port.name) {
			follow_put_port(live, stream);
		} else if (stream->device != silent) {
			silent = stream->device;
			put_unanswered(live, stream->device);
		}
	}
	if (live->request.timing_ns && !module_timing_start(live->module, live->request.timing_ns,
							    live->request.trace_ns, error))
		return false;
	for_each_stream(live, stream)
		follow_start_stream(live, stream, &live->request.schedule);
	live->patrolled_ns = clock_now_ns();
	live->patrol = g_timeout_add(PATROL_MS, patrol, live);
	return true;
}

/* Every port takes a sample now, and goes on by @schedule. */
void live_reschedule(struct live *live, const struct schedule *schedule)
{
	live->request.schedule = *schedule;
	for_each_stream(live, stream) {
		/* The module knows a port by its new name alone, which any request may bring. */
		if (live->rescan)
			follow_rescan(live);
		if (stream->is_running)
			follow_start_stream(live, stream, schedule);
	}
}

static void stop_watching(struct live *live)
{
	g_clear_pointer(&live->links, links_free);
	g_clear_handle_id(&live->patrol, g_source_remove);
	g_clear_handle_id(&live->trials, g_source_remove);
	g_clear_handle_id(&live->rescan, g_source_remove);
}

/* Passes on all that has been measured, and measures no more. */
void live_stop(struct live *live)
{
	for_each_stream(live, stream)
		stream_stop(stream, live->module);
	if (live->request.timing_ns && !live->module_problem)
		module_timing_stop(live->module);
	if (live->module)
		module_drain(live->module);
	if (live->rescan)
		follow_rescan(live);
	stop_watching(live);
}

void live_close(struct live *live)
{
	stop_watching(live);
	g_clear_pointer(&live->module, module_close);
	inventory_close(&live->inventory);
	g_ptr_array_unref(live->streams);
	g_free(live->module_problem);
	g_free(live);
}

enum live_state live_port_state(const struct live *live, uint32_t index)
{
	const struct stream *stream = live->streams->pdata[index];

	return !stream->is_running ? LIVE_IDLE : stream->is_silent ? LIVE_SILENT : LIVE_READING;
}

bool live_awaits(const struct live *live, const char *name)
{
	for (guint i = 0; i < live->inventory.devices->len; i++) {
		const struct device *device = live->inventory.devices->pdata[i];

		if (!strcmp(device->name, name))
			return !follow_is_described(live, device);
	}
	return false;
}

const char *live_module_problem(const struct live *live)
{
	return live->module_problem;
}

uint64_t live_heard_ns(const struct live *live)
{
	uint64_t oldest = UINT64_MAX;

	for_each_stream(live, stream) {
		if (stream->is_running)
			oldest = MIN(oldest, stream->heard_ns);
	}
	return oldest;
}
