// SPDX-License-Identifier: GPL-2.0-only
/* The daemon's life: finding ports and the module, and what it does by the clock. */

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <malloc.h>
#include <sys/signalfd.h>
#include <sys/stat.h>

#include "format/replace.h"
#include "model/error.h"
#include "model/names.h"
#include "output/http.h"
#include "run/daemon.h"
#include "run/terms.h"
#include "source/sysfs.h"

#define PERIOD_NS (10 * NS_PER_S)
#define PHY_INTERVAL_NS (2 * NS_PER_S)
/* At boot a far end may not answer yet, or not have its name or LID. */
#define LOOKUP_NS (10 * NS_PER_MIN)
#define RETRY_NS (5 * NS_PER_S)
/* What falls due a moment after a tick does not wait for the next. */
#define EARLY_NS (100 * NS_PER_MS)
#define MODULE_STATE "/sys/module/" IBSCOPE_FAMILY_NAME "/initstate"

void daemon_complain(char **said, const char *problem)
{
	if (problem && g_strcmp0(*said, problem))
		output_notice("%s", problem);
	g_free(*said);
	*said = g_strdup(problem);
}

static void take(void *context, const struct record *record)
{
	struct daemon *daemon = context;

	if (daemon->flight)
		flight_put(daemon->flight, record);
	pipeline_take(&daemon->pipeline, record);
}

/* 0 unless the module has finished loading. */
static ino_t module_inode(void)
{
	struct stat status;
	char state[16];

	return sysfs_read(AT_FDCWD, MODULE_STATE, state, sizeof(state)) && !strcmp(state, "live") &&
			       !stat(MODULE_STATE, &status) ?
		       status.st_ino :
		       0;
}

static void detach(struct daemon *daemon)
{
	if (!daemon->live)
		return;
	live_stop(daemon->live);
	monitor_settle(daemon, false);
	monitor_release(daemon, true);
	g_clear_handle_id(&daemon->fast_timer, g_source_remove);
	daemon->fast.end_ns = MIN(daemon->fast.end_ns, clock_now_ns());
	g_clear_pointer(&daemon->live, live_close);
	pipeline_clear(&daemon->pipeline);
	pipeline_init(&daemon->pipeline, &daemon->consumer);
}

static struct live_request request_of(const struct daemon *daemon)
{
	const struct settings *settings = &daemon->settings;
	struct live_request request = options_request(&settings->options);

	request.counters = (const char *const *)daemon->counters;
	request.counters_are_optional = request.ports_are_optional = true;
	request.schedule = monitor_slow_schedule(daemon);
	request.phy_interval_ns = PHY_INTERVAL_NS;
	request.timing_ns = settings->times_sends ? NS_PER_S : 0;
	request.trace_ns = settings->slow_send_ns ?: UINT64_MAX;
	return request;
}

/* The port that has a counter may be yet to come, so this is no reason to stop. */
static void check_counters(const struct daemon *daemon)
{
	g_autoptr(GPtrArray) ports = g_ptr_array_new();
	g_autoptr(GError) error = nullptr;

	for_each_port(&daemon->pipeline, port)
		g_ptr_array_add(ports, &port->port);
	if (!names_check_counters((const char *const *)daemon->settings.options.counters, ports,
				  &error))
		output_notice("%s", error->message);
}

static bool open_ports(struct daemon *daemon, GError **error)
{
	struct live_request request = request_of(daemon);
	const struct sink sink = { take, daemon };
	struct terms terms;

	if (!books_see_devices(&daemon->books))
		return error_set(error, "there is no RDMA device yet");
	daemon->module_inode = module_inode();
	daemon->live = request.timing_ns ? live_open(&request, &sink, nullptr) : nullptr;
	if (!daemon->live) {
		request.timing_ns = 0;
		daemon->live = live_open(&request, &sink, error);
	}
	if (!daemon->live) {
		daemon->attach_due_ns = clock_now_ns() + RETRY_NS;
		return false;
	}
	daemon->times_sends = request.timing_ns;
	if (daemon->settings.times_sends && !daemon->times_sends)
		output_notice("sends are not timed until the module can be used");
	terms_make(&terms, &request, 0, live_module_problem(daemon->live));
	if (daemon->flight)
		flight_begin(daemon->flight, &terms);
	books_open(&daemon->books);
	return live_start(daemon->live, error);
}

static void attach(struct daemon *daemon)
{
	g_autoptr(GError) error = nullptr;

	detach(daemon);
	if (open_ports(daemon, &error))
		check_counters(daemon);
	else
		detach(daemon);
	daemon_complain(&daemon->attach_problem, error ? error->message : nullptr);
	books_mark_missing(&daemon->books);
	books_read_pcie(&daemon->books);
	daemon->fast_due_ns = clock_now_ns() + NS_PER_S;
	daemon->turn_due_ns = clock_now_ns() + PERIOD_NS;
}

static bool has_module_come(const struct daemon *daemon)
{
	const bool lacks_it = !daemon->settings.options.sysfs && live_module_problem(daemon->live);
	const ino_t inode = lacks_it ? module_inode() : 0;

	return inode && inode != daemon->module_inode;
}

static bool write_textfile(struct daemon *daemon, GError **error)
{
	g_autoptr(GString) text = scrape_render(daemon);

	return replace_file(daemon->settings.textfile, text, error);
}

static void publish(struct daemon *daemon)
{
	const struct settings *settings = &daemon->settings;
	g_autoptr(GError) of_history = nullptr, of_textfile = nullptr;

	daemon->has_news = false;
	if (settings->history)
		books_save(&daemon->books, settings->history, daemon->live, &of_history);
	if (settings->textfile)
		write_textfile(daemon, &of_textfile);
	daemon_complain(&daemon->history_problem, of_history ? of_history->message : nullptr);
	daemon_complain(&daemon->textfile_problem, of_textfile ? of_textfile->message : nullptr);
}

static bool is_due(uint64_t *due_ns, uint64_t every_ns)
{
	const uint64_t now_ns = clock_now_ns();

	if (now_ns + EARLY_NS < *due_ns)
		return false;
	*due_ns = now_ns + every_ns;
	return true;
}

static gboolean tick(void *context)
{
	struct daemon *daemon = context;
	const uint64_t fast_every_ns = daemon->settings.fast_every_ns;
	const bool turns = is_due(&daemon->turn_due_ns, PERIOD_NS);
	g_autoptr(GError) error = nullptr;

	if (daemon->live ? has_module_come(daemon) : is_due(&daemon->attach_due_ns, 0))
		attach(daemon);
	daemon->has_news |= daemon->books.lookups->len > 0;
	books_collect_far_ends(&daemon->books);
	if (is_due(&daemon->lookup_due_ns, LOOKUP_NS))
		books_doubt_far_ends(&daemon->books);
	books_seek_far_ends(&daemon->books);
	if (turns) {
		books_read_pcie(&daemon->books);
		/* Pages and blocks of many sizes leave holes, which would stay resident. */
		malloc_trim(0);
	}
	if (is_due(&daemon->publish_due_ns, HEARTBEAT_NS) || daemon->has_news || turns) {
		monitor_settle(daemon, turns);
		publish(daemon);
	}
	if (fast_every_ns && is_due(&daemon->fast_due_ns, fast_every_ns))
		monitor_hurry(daemon);
	monitor_release(daemon, false);
	if (daemon->flight && !flight_tick(daemon->flight, &error)) {
		output_notice("%s", error->message);
		daemon->recording_failures++;
	}
	sweeper_tick(daemon);
	return G_SOURCE_CONTINUE;
}

static gboolean on_signal(int fd, GIOCondition condition, void *daemon)
{
	struct signalfd_siginfo signal;

	if (read(fd, &signal, sizeof(signal)) == sizeof(signal))
		monitor_signal(daemon);
	return G_SOURCE_CONTINUE;
}

/* Only its owner can open the lock, so no other user can hold it. It is held until exit. */
static bool open_history(struct daemon *daemon, GError **error)
{
	const char *path = daemon->settings.history;
	g_autofree char *folder = g_path_get_dirname(path);
	g_autofree char *lock = g_strconcat(path, ".lock", nullptr);
	int fd;

	if (books_load(&daemon->books, path, error) == LEDGER_REFUSED)
		return false;
	books_drop_uncovered(&daemon->books);
	g_mkdir_with_parents(folder, 0755);
	fd = open(lock, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
	if (fd < 0)
		return error_set(error, "cannot write %s: %s", lock, g_strerror(errno));
	return !lockf(fd, F_TLOCK, 0) ||
	       error_set(error, "another daemon keeps %s; --history names another file", path);
}

static bool prepare(struct daemon *daemon, GError **error)
{
	const struct settings *settings = &daemon->settings;

	if (settings->options.sysfs && !g_file_test(settings->options.sysfs, G_FILE_TEST_IS_DIR))
		return error_set(error, "%s is not a folder", settings->options.sysfs);
	if (settings->history && !open_history(daemon, error))
		return false;
	if (settings->listen)
		daemon->http = http_open(settings->listen, scrape_render, daemon, error);
	if ((settings->listen && !daemon->http) ||
	    (settings->textfile && !write_textfile(daemon, error)))
		return false;
	if (settings->recordings)
		daemon->flight =
			flight_new(settings->recordings, settings->quota, settings->after_ns);
	return true;
}

static void live_out(struct daemon *daemon, int signals)
{
	guint ticker, watch;

	attach(daemon);
	tick(daemon);
	if (daemon->http)
		output_notice("serving %s", http_url(daemon->http));
	ticker = g_timeout_add(1000, tick, daemon);
	watch = g_unix_fd_add(signals, G_IO_IN, on_signal, daemon);
	while (!daemon->job.is_interrupted)
		g_main_context_iteration(nullptr, true);
	g_source_remove(ticker);
	g_source_remove(watch);
	detach(daemon);
	books_collect_far_ends(&daemon->books);
	publish(daemon);
	/* node_exporter would serve the last figures for ever. */
	if (daemon->settings.textfile)
		unlink(daemon->settings.textfile);
}

static void release(struct daemon *daemon)
{
	char *const texts[] = { daemon->attach_problem, daemon->history_problem,
				daemon->textfile_problem, daemon->sweeper.metrics,
				daemon->sweeper.problem };

	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
		g_free(texts[i]);
	errand_cancel(&daemon->sweeper.errand);
	g_clear_pointer(&daemon->http, http_close);
	g_clear_pointer(&daemon->flight, flight_free);
	g_strfreev(daemon->counters);
	sends_clear(&daemon->sends);
	books_clear(&daemon->books);
	job_finish(&daemon->job);
}

/* Its settings are made, and the rest is zeroed. Returns on SIGTERM or SIGINT. */
bool daemon_run(struct daemon *daemon, GError **error)
{
	sigset_t mask;
	int signals;
	bool ok;

	sigemptyset(&mask);
	sigaddset(&mask, SIGUSR1);
	sigprocmask(SIG_BLOCK, &mask, nullptr);
	signals = signalfd(-1, &mask, SFD_CLOEXEC | SFD_NONBLOCK);
	signal(SIGPIPE, SIG_IGN);
	job_init(&daemon->job);
	books_init(&daemon->books, &daemon->settings.options);
	daemon->counters = books_counters(&daemon->books, "congestion");
	daemon->allowance.budget = daemon->settings.options.budget;
	daemon->consumer = monitor_consumer(daemon);
	pipeline_init(&daemon->pipeline, &daemon->consumer);
	ok = prepare(daemon, error);
	if (ok)
		live_out(daemon, signals);
	release(daemon);
	close(signals);
	return ok;
}
