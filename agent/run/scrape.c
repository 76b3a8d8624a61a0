// SPDX-License-Identifier: GPL-2.0-only
/* Makes the page of metrics from what the daemon has in memory. */

#include <fcntl.h>
#include <math.h>
#include <unistd.h>

#include "analysis/statement.h"
#include "output/metrics.h"
#include "run/daemon.h"
#include "source/sysfs.h"

static void add_live(struct port_metrics *metrics, const struct pipeline *pipeline)
{
	for_each_port(pipeline, port) {
		const struct watched_port *watched = port->state;

		if (watched->keeper.account != metrics->account || port->is_gone)
			continue;
		metrics->pace = &port->pace;
		/* Totals that have stopped coming would read as an idle link. */
		if (!metrics->account->standing.is_silent && !watched->is_blind)
			metrics->last = &port->differ.last;
		metrics->hw_totals = watched->hw_totals;
		for (enum gait gait = 0; gait < GAIT_COUNT; gait++)
			metrics->profiles[gait] = watched->profiler.lenses[gait].profiles;
	}
}

/* A port that is gone stays for the window, unless another has taken its name. */
static bool is_shown(const struct daemon *daemon, const struct account *shown,
		     const struct statement *statement)
{
	if (!shown->standing.is_gone)
		return true;
	for_each_item(struct account, other, daemon->books.ledger.accounts) {
		if (other != shown && !strcmp(other->port.name, shown->port.name))
			return false;
	}
	return statement->sum.rate_gbps >= 0;
}

static void put_ports(struct exposition *page, const struct daemon *daemon)
{
	const struct settings *settings = &daemon->settings;
	const guint most = daemon->books.ledger.accounts->len;
	struct port_metrics *ports = g_new0(struct port_metrics, most);
	struct statement *statements = g_new(struct statement, most);
	size_t count = 0;

	for_each_item(struct account, account, daemon->books.ledger.accounts) {
		statement_draw(&statements[count], account, clock_now_ns(), settings->window_ns,
			       &settings->options.policy);
		if (!books_cover(&daemon->books, account) ||
		    !is_shown(daemon, account, &statements[count]))
			continue;
		ports[count] = (struct port_metrics){ account, &statements[count] };
		add_live(&ports[count++], &daemon->pipeline);
	}
	exposition_family(page, "ports", "Ports that are being watched");
	exposition_count(page, count);
	metrics_ports(page, ports, count);
	g_free(ports);
	g_free(statements);
}

static void put_sends(struct exposition *page, const struct sends *sends)
{
	metrics_sends(page, sends->profiles, sends->count, &sends->stats);
	exposition_family(page, "send_findings_total",
			  "Flows found slowed by each cause, afresh each minute");
	for (size_t i = 0; i < CAUSE_COUNT; i++) {
		exposition_label(page, 0, "kind", causes[i].kind);
		exposition_count(page, sends->sufferers[i]);
	}
}

static void put_one(struct exposition *page, const char *name, const char *help, double value)
{
	exposition_family(page, name, help);
	exposition_real(page, value);
}

static double resident_bytes(void)
{
	char text[128];
	const char *second;

	sysfs_read(AT_FDCWD, "/proc/self/statm", text, sizeof(text));
	second = strchr(text, ' ');
	return second ? g_ascii_strtod(second, nullptr) * (double)sysconf(_SC_PAGESIZE) : NAN;
}

static void put_self(struct exposition *page, const struct daemon *daemon)
{
	exposition_family(page, "build_info", "The release");
	exposition_label(page, 0, "version", IBSCOPE_VERSION);
	exposition_count(page, 1);
	put_one(page, "module_in_use", "Whether the daemon can use the kernel module",
		daemon->live && !live_module_problem(daemon->live));
	put_one(page, "budget_ratio", "The share of time that it may keep a card's driver busy",
		daemon->allowance.budget / 100.0);
	put_one(page, "cpu_seconds_total", "CPU time of the daemon's main process",
		(double)clock() / CLOCKS_PER_SEC);
	put_one(page, "resident_memory_bytes", "Memory of the daemon's main process",
		resident_bytes());
	put_one(page, "fast_seconds_total", "Seconds of fast sampling",
		(double)daemon->fast_seconds);
	put_one(page, "denied_seconds_total", "Seconds of it that the budget did not allow",
		(double)daemon->denied_seconds);
	put_one(page, "recording_failures_total", "Recordings that could not be made, or finished",
		(double)daemon->recording_failures);
	exposition_family(page, "triggers_total", "Times that the flight recorder was triggered");
	for (enum trigger trigger = 0; trigger < TRIGGER_COUNT; trigger++) {
		exposition_label(page, 0, "kind", trigger_names[trigger]);
		exposition_count(page, daemon->triggers[trigger]);
	}
}

static void put_sweep(struct exposition *page, const struct sweeper *sweeper)
{
	put_one(page, "fabric_sweep_success", "Whether the last sweep of the subnet worked",
		sweeper->metrics != nullptr);
	put_one(page, "fabric_sweep_duration_seconds", "How long it took",
		(double)sweeper->duration_ns / NS_PER_S);
	g_string_append(page->text, sweeper->metrics ?: "");
}

GString *scrape_render(void *context)
{
	const struct daemon *daemon = context;
	struct exposition page;

	exposition_init(&page);
	put_ports(&page, daemon);
	if (daemon->times_sends && daemon->live && !live_module_problem(daemon->live))
		put_sends(&page, &daemon->sends);
	put_self(&page, daemon);
	if (daemon->sweeper.duration_ns)
		put_sweep(&page, &daemon->sweeper);
	return exposition_finish(&page);
}
