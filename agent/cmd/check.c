// SPDX-License-Identifier: GPL-2.0-only

#include <unistd.h>

#include "analysis/statement.h"
#include "cmd/commands.h"
#include "model/error.h"
#include "model/names.h"
#include "output/check.h"
#include "run/books.h"
#include "run/expectations.h"
#include "run/job.h"
#include "run/judging.h"
#include "run/run.h"

/* How long a port may take over its one sample. */
#define PATIENCE_NS (3 * NS_PER_S)
#define STALE_NS (3 * HEARTBEAT_NS)

struct check {
	struct options options;
	char *window, *ports, *rate, *state, *history;
	gboolean has_summary;

	struct expectations expected;
	uint64_t window_ns;

	struct books books;
	/* By account, from a recording, which shows how its errors cluster as a history cannot. */
	GHashTable *ber_reports;
	/* The accounts of adapters that were silent at some time in a recording. */
	GHashTable *unanswered;
	struct header header;
	/* Each adapter was removed or never answered, which is a result here. */
	bool are_all_lost;
	uint64_t now_ns;
	struct check_sheet sheet;
	struct output output;
	/* The port that is being judged. */
	const struct account *account;
	GError *error, *save_error;
};

static void take_port(struct pipeline *pipeline, struct tracked_port *port)
{
	struct check *check = pipeline->consumer->context;

	books_take_port(&check->books, port, check->now_ns);
}

static void take_sample(struct pipeline *pipeline, struct tracked_port *port,
			const struct sample *sample)
{
	struct check *check = pipeline->consumer->context;

	check->now_ns = MAX(check->now_ns, sample->time_ns);
	keeper_sample(port->state, sample);
}

static void take_record(struct pipeline *pipeline, const struct record *record)
{
	struct check *check = pipeline->consumer->context;

	if (record->type == RECORD_HEADER) {
		check->header = *record->header;
		check->now_ns = record->header->start_ns;
	}
	books_take_record(&check->books, pipeline, record);
	if (record->type != RECORD_UNANSWERED || !check->options.from)
		return;
	for_each_item(struct account, account, check->books.ledger.accounts) {
		if (!strcmp(account->port.device, record->device))
			g_hash_table_add(check->unanswered, account);
	}
}

static void keep_ber_report(struct check *check, struct keeper *keeper)
{
	struct ber_report *report = g_new(struct ber_report, 1);

	ber_meter_report(&keeper->meter, &check->options.policy, report);
	g_hash_table_insert(check->ber_reports, keeper->account, report);
}

static int finish(struct pipeline *pipeline)
{
	struct check *check = pipeline->consumer->context;

	check->are_all_lost = pipeline->port_count || g_hash_table_size(check->unanswered);
	for_each_port(pipeline, port) {
		struct keeper *keeper = port->state;
		struct standing *standing = &keeper->account->standing;
		const bool has_counters = port->port.counters;

		check->are_all_lost &= port->is_gone;
		keeper_settle(keeper, false);
		if (check->options.from)
			keep_ber_report(check, keeper);
		standing->is_silent = port->is_silent ||
				      (has_counters && !port->pace.samples && !port->pace.refused);
		standing->is_refused = port->pace.error || port->differ.last.error;
	}
	return STATUS_OK;
}

static bool knows_port(const struct check *check, const char *name)
{
	for_each_item(struct account, account, check->books.ledger.accounts) {
		if (port_matches(&account->port, name))
			return true;
	}
	return false;
}

static bool knows_named_ports(const struct check *check)
{
	for (char **name = check->options.operands; name && *name; name++) {
		if (!knows_port(check, *name))
			return false;
	}
	return true;
}

/* One sample of each port, or all that a recording has. Says itself why it fails. */
static bool measure(struct check *check)
{
	const struct consumer consumer = { .port = take_port,
					   .sample = take_sample,
					   .record = take_record,
					   .finish = finish,
					   .state_size = sizeof(struct keeper),
					   .context = check,
					   .is_quiet = true };
	struct options options = check->options;
	g_auto(GStrv) list = books_counters(&check->books, "port_xmit_data,port_xmit_wait");
	struct live_request request;

	options.output_path = nullptr;
	options.format = OUTPUT_TEXT;
	options.interval_ns = 100 * NS_PER_MS;
	options.count = !options.from;
	options.duration_ns = options.from ? 0 : PATIENCE_NS;
	request = options_request(&options);
	request.counters = (const char *const *)list;
	request.counters_are_optional = true;
	/* A port that is named and has gone is a result, not a slip. */
	request.ports_are_optional = options.operands && knows_named_ports(check);
	request.phy_interval_ns = options.interval_ns;
	return run_measure(&options, &request, &consumer) == STATUS_OK || check->are_all_lost ||
	       (check->header.start_ns && !options.from);
}

static bool daemon_can_answer(const struct check *check)
{
	const struct ledger *ledger = &check->books.ledger;

	return ledger->is_live && ledger->accounts->len && knows_named_ports(check) &&
	       clock_now_ns() - ledger->written_ns < STALE_NS;
}

static bool ask_daemon(struct check *check)
{
	g_autofree char *own = books_default_path("history");

	if (books_load(&check->books, check->history ?: DAEMON_HISTORY, nullptr) != LEDGER_FOUND &&
	    !check->history)
		books_load(&check->books, own, nullptr);
	check->sheet.source = "daemon";
	check->now_ns = clock_now_ns();
	return daemon_can_answer(check);
}

/* What a daemon has left behind serves, unless the state file is newer. */
static bool load_state(struct check *check)
{
	struct books books;
	enum ledger_found found;

	books_init(&books, &check->options);
	found = books_load(&books, check->state, &check->error);
	if (books.ledger.written_ns > check->books.ledger.written_ns) {
		books_clear(&check->books);
		check->books = books;
	} else {
		books_clear(&books);
	}
	if (found == LEDGER_DAMAGED)
		check->sheet.remark = "the state file was damaged";
	return found != LEDGER_REFUSED;
}

/* Where ports are known of, or expected, their absence is a result. */
static bool may_judge_nothing(struct check *check)
{
	const struct options *options = &check->options;
	g_autofree char *problem = nullptr;

	if (check->books.ledger.accounts->len || check->ports)
		return true;
	problem = g_strdup_printf("there is no RDMA device in %s/class/infiniband",
				  options_sysfs(options));
	if (options->format == OUTPUT_JSON)
		return error_set(&check->error, "%s", problem);
	/* Nagios takes its line from the results, whatever the status. */
	if (job_open_output(&check->output, options->output_path, options->format, &check->error)) {
		output_line(&check->output, "UNKNOWN: %s", problem);
		output_close(&check->output, &check->error);
	}
	return false;
}

static bool look_at_ports(struct check *check)
{
	struct books *books = &check->books;
	g_autofree char *name = check->options.sysfs ?
					g_strdup_printf("state-%08x", g_str_hash(books->origin)) :
					g_strdup("state");

	check->sheet.source = "state";
	check->state = check->state ?: books_default_path(name);
	if (!load_state(check))
		return false;
	books_open(books);
	check->now_ns = clock_now_ns();
	if (books_see_devices(books) ? !measure(check) : !may_judge_nothing(check))
		return false;
	books_mark_missing(books);
	books_read_pcie(books);
	books_seek_far_ends(books);
	books_collect_far_ends(books);
	books_save(books, check->state, false, &check->save_error);
	return true;
}

static bool gather(struct check *check)
{
	if (check->options.from) {
		check->sheet.source = "recording";
		check->window_ns = UINT64_MAX;
		return measure(check);
	}
	return (!check->state && !check->options.record_path && ask_daemon(check)) ||
	       look_at_ports(check);
}

static void take_finding(void *context, const struct finding *finding)
{
	struct check *check = context;
	const char *far_end = check->account ? check->account->standing.far_end : "";

	sheet_add_problem(&check->sheet, finding, *far_end ? far_end : nullptr);
	if (check->output.format == OUTPUT_JSON)
		output_finding(&check->output, finding);
}

static void draw_statement(const struct check *check, const struct account *account,
			   struct statement *statement)
{
	const struct ber_report *report = g_hash_table_lookup(check->ber_reports, account);

	statement_draw(statement, account, check->now_ns, check->window_ns, &check->options.policy);
	if (!report)
		return;
	memcpy(statement->ber, report->results, sizeof(statement->ber));
	statement->judged = report->judged;
}

static void judge_port(struct check *check, const struct account *account)
{
	struct expectation expected = check->expected.each;
	struct statement statement;

	expected.is_active =
		check->options.operands ||
		names_include((const char *const *)check->expected.names, &account->port);
	draw_statement(check, account, &statement);
	statement.was_silent = g_hash_table_contains(check->unanswered, account);
	sheet_add_port(&check->sheet, account, &statement);
	check->account = account;
	health_judge(account, &statement, &expected, &(struct finding_sink){ take_finding, check });
	check->account = nullptr;
}

static void judge_host(struct check *check)
{
	const struct finding_sink sink = { take_finding, check };
	const struct check_sheet *sheet = &check->sheet;
	struct finding finding = { "ports_missing", SEVERITY_ERROR, check->now_ns,
				   .advice = "`ibscope status` shows the ports that there are" };

	for (char **name = check->expected.names; name && *name; name++) {
		finding.subject = *name;
		if (!knows_port(check, *name))
			finding_raise(&sink, &finding, "is absent, expected ACTIVE");
	}
	finding.subject = "this host";
	if (sheet->active < check->expected.count ||
	    (!sheet->active && sheet_severity(sheet) < SEVERITY_ERROR))
		finding_raise(&sink, &finding, "has %u of %u ports ACTIVE, expected %u",
			      sheet->active, sheet->ports, MAX(check->expected.count, 1));
	if (check->save_error)
		finding_raise(&sink,
			      &(struct finding){ "state_unsaved", SEVERITY_WARNING, check->now_ns,
						 "the state",
						 .advice = "Name a file with --state" },
			      "cannot be kept: %s", check->save_error->message);
}

static void show_statements(struct check *check)
{
	struct statement statement;

	for_each_item(struct account, account, check->books.ledger.accounts) {
		if (!books_cover(&check->books, account))
			continue;
		draw_statement(check, account, &statement);
		output_statement(&check->output, account, &statement);
	}
}

static enum status report(struct check *check)
{
	static const enum verdict verdicts[] = { VERDICT_PASS, VERDICT_WARN, VERDICT_FAIL };
	const struct options *options = &check->options;

	if (!job_open_output(&check->output, options->output_path, options->format, &check->error))
		return STATUS_UNKNOWN;
	if (!check->header.start_ns) {
		g_strlcpy(check->header.host, g_get_host_name(), sizeof(check->header.host));
		check->header.realtime_offset_ns =
			g_get_real_time() * (int64_t)NS_PER_US - (int64_t)clock_now_ns();
	}
	output_header(&check->output, &check->header);
	for_each_item(struct account, account, check->books.ledger.accounts) {
		if (books_cover(&check->books, account))
			judge_port(check, account);
	}
	judge_host(check);
	output_check(&check->output, &check->sheet);
	if (check->has_summary || options->format == OUTPUT_JSON)
		show_statements(check);
	output_close(&check->output, &check->error);
	return judging_status(options, VERDICT_BIT(verdicts[sheet_severity(&check->sheet)]));
}

static bool parse(struct check *check, char **arguments)
{
	const GOptionEntry entries[] = {
		{ "expect-ports", 0, 0, G_OPTION_ARG_STRING, &check->ports,
		  "How many ports must be active, or a list of which", "N|LIST" },
		{ "expect-rate", 0, 0, G_OPTION_ARG_STRING, &check->rate,
		  "The least for an active port, such as 200 (Gb/s) or 4xHDR", "RATE" },
		{ "window", 'w', 0, G_OPTION_ARG_STRING, &check->window,
		  "How long a fault counts after it was seen (10m)", "TIME" },
		{ "state", 0, 0, G_OPTION_ARG_FILENAME, &check->state,
		  "Read the ports, and keep their history in this file", "FILE" },
		{ "history", 0, 0, G_OPTION_ARG_FILENAME, &check->history,
		  "The daemon's history, if not " DAEMON_HISTORY, "FILE" },
		{ "summary", 0, 0, G_OPTION_ARG_NONE, &check->has_summary,
		  "Add a table of what each port went through", nullptr },
		{},
	};
	const struct usage usage = {
		.name = "check",
		.operands = "[PORT...]",
		.summary = "Says in one line whether this host's ports are healthy, and have been\n"
			   "for the last 10 min. A port that is named must be active.\n"
			   "Exit status: 0 fine, 1 warning, 2 failure, 3 could not look.",
		.sets = OPTIONS_PORTS | OPTIONS_LIMITS | OPTIONS_FAIL_ON,
		.entries = entries,
	};
	GError **error = &check->error;

	return options_parse(&check->options, &usage, arguments, error) &&
	       expectations_parse(&check->expected, check->ports, check->rate, error) &&
	       options_replace_bonds(&check->options, &check->expected.names, EMPTY_BOND_KEPT,
				     error) &&
	       options_check_recordings(&check->options, error) &&
	       (!check->window || options_time("--window", check->window, NS_PER_MS, LEDGER_SPAN_NS,
					       &check->window_ns, error));
}

static void check_clear(struct check *check)
{
	char *const texts[] = { check->window, check->ports, check->rate, check->state,
				check->history };

	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
		g_free(texts[i]);
	g_strfreev(check->expected.names);
	g_clear_error(&check->error);
	g_clear_error(&check->save_error);
	sheet_clear(&check->sheet);
	g_clear_pointer(&check->ber_reports, g_hash_table_unref);
	g_clear_pointer(&check->unanswered, g_hash_table_unref);
	books_clear(&check->books);
	options_clear(&check->options);
}

int cmd_check(char **arguments)
{
	[[gnu::cleanup(check_clear)]] struct check check = { .window_ns = DEFAULT_WINDOW_NS };
	enum status status = STATUS_UNKNOWN;

	if (!parse(&check, arguments))
		return run_fail(check.error);
	sheet_init(&check.sheet);
	books_init(&check.books, &check.options);
	check.ber_reports = g_hash_table_new_full(nullptr, nullptr, nullptr, g_free);
	check.unanswered = g_hash_table_new(nullptr, nullptr);
	if (gather(&check))
		status = report(&check);
	return check.error ? run_fail(check.error) : (int)status;
}
