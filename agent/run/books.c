// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <malloc.h>
#include <unistd.h>

#include "model/names.h"
#include "run/books.h"
#include "run/far_end.h"
#include "source/pcie.h"
#include "source/sysfs.h"

#define FAR_END_TRIES 3

struct lookup {
	struct account *account;
	struct far_end question;
};

/* Times count from the boot, and another folder may hold other ports. */
static char *origin_of(const struct books *books)
{
	g_autofree char *folder = g_canonicalize_filename(options_sysfs(books->options), nullptr);
	char boot[40];

	sysfs_read(AT_FDCWD, "/proc/sys/kernel/random/boot_id", boot, sizeof(boot));
	return g_strdup_printf("%s %08x", boot, g_str_hash(folder));
}

void books_init(struct books *books, const struct options *options)
{
	/* A port is mostly room for hw counters, which costs nothing while it is only mapped. */
	mallopt(M_MMAP_THRESHOLD, sizeof(struct port));
	*books = (struct books){
		.options = options,
		.ledger.accounts = g_ptr_array_new_with_free_func(g_free),
		.taken = g_hash_table_new(nullptr, nullptr),
		.lookups = g_array_new(false, false, sizeof(struct lookup)),
	};
	books->origin = origin_of(books);
}

void books_clear(struct books *books)
{
	g_clear_pointer(&books->lookups, g_array_unref);
	g_clear_pointer(&books->taken, g_hash_table_unref);
	g_clear_pointer(&books->ledger.accounts, g_ptr_array_unref);
	g_free(books->origin);
}

/* A user's folder may be shared between hosts. */
char *books_default_path(const char *name)
{
	if (!geteuid())
		return g_strconcat("/run/ibscope/", name, nullptr);
	return g_strdup_printf("%s/ibscope/%s/%s", g_get_user_runtime_dir(), g_get_host_name(),
			       name);
}

char **books_counters(const struct books *books, const char *list)
{
	g_autoptr(GStrvBuilder) counters = g_strv_builder_new();

	g_strv_builder_add(counters, list);
	for (const char *const *name = ber_meter_counters; *name; name++)
		g_strv_builder_add(counters, *name);
	for (char **name = books->options->counters; name && *name; name++)
		g_strv_builder_add(counters, *name);
	return g_strv_builder_end(counters);
}

bool books_cover(const struct books *books, const struct account *account)
{
	const struct live_request request = options_request(books->options);

	/* A port that is being watched stays so through a rename. */
	return g_hash_table_contains(books->taken, account) ||
	       (!names_include(request.excluded, &account->port) &&
		(!request.ports || names_include(request.ports, &account->port)));
}

void books_drop_uncovered(struct books *books)
{
	GPtrArray *accounts = books->ledger.accounts;

	for (guint i = accounts->len; i--;) {
		if (!books_cover(books, accounts->pdata[i]))
			g_ptr_array_remove_index(accounts, i);
	}
}

bool books_see_devices(const struct books *books)
{
	g_autofree char *path =
		g_build_filename(options_sysfs(books->options), "class/infiniband", nullptr);
	g_autoptr(GPtrArray) names = sysfs_list(AT_FDCWD, path);

	return names->len;
}

enum ledger_found books_load(struct books *books, const char *path, GError **error)
{
	return ledger_load(&books->ledger, path, books->origin, error);
}

bool books_save(struct books *books, const char *path, bool is_live, GError **error)
{
	g_autofree char *folder = g_path_get_dirname(path);

	g_mkdir_with_parents(folder, 0755);
	books->ledger.written_ns = clock_now_ns();
	books->ledger.is_live = is_live;
	return ledger_save(&books->ledger, path, books->origin, error);
}

void books_open(struct books *books)
{
	GPtrArray *accounts = books->ledger.accounts;

	g_hash_table_remove_all(books->taken);
	books_collect_far_ends(books);
	for (guint i = accounts->len; i--;) {
		struct account *account = accounts->pdata[i];

		if (account->standing.is_gone &&
		    account_open_period(account)->end_ns + LEDGER_SPAN_NS < clock_now_ns())
			g_ptr_array_remove_index(accounts, i);
		else if (books_cover(books, account) && !account->standing.is_gone)
			account_turn(account);
	}
	for_each_item(struct account, account, books->ledger.accounts)
		account->standing.is_silent = false;
}

void books_mark_missing(struct books *books)
{
	for_each_item(struct account, account, books->ledger.accounts) {
		if (books_cover(books, account) && !account->standing.is_silent &&
		    !g_hash_table_contains(books->taken, account))
			account_lose(account, clock_now_ns());
	}
}

static struct account *account_for(struct books *books, const struct port *port)
{
	struct account *account = ledger_find(&books->ledger, port, books->taken);

	if (!account)
		account = ledger_add(&books->ledger, port);
	if (!account->standing.period_count || account->standing.is_gone)
		account_turn(account);
	return account;
}

bool books_take_port(struct books *books, struct tracked_port *port, uint64_t now_ns)
{
	struct keeper *keeper = port->state;

	if (!keeper->account) {
		keeper_begin(keeper, account_for(books, &port->port), &port->port, &port->differ);
		g_hash_table_add(books->taken, keeper->account);
	}
	return keeper_port(keeper, &port->port, now_ns);
}

/* Of a device that has never answered, only the name is known. */
static void take_unanswered(struct books *books, const char *device)
{
	struct port port = {};
	bool is_known = false;

	for_each_item(struct account, account, books->ledger.accounts) {
		const bool is_taken = g_hash_table_contains(books->taken, account);

		if (strcmp(account->port.device, device) != 0 ||
		    (account->standing.is_gone && !is_taken))
			continue;
		/* A watched port's silence is entered as its account is settled. */
		account->standing.is_silent |= !is_taken;
		is_known = true;
	}
	if (is_known)
		return;
	port_set_name(&port, device, 1);
	account_find_silent(account_for(books, &port));
}

/* A device that never answered may since have been removed, or renamed. */
void books_give_up_waiting(struct books *books, const struct live *live)
{
	for_each_item(struct account, account, books->ledger.accounts) {
		if (account->standing.is_silent && !g_hash_table_contains(books->taken, account) &&
		    !live_awaits(live, account->port.device)) {
			account->standing.is_silent = false;
			account_lose(account, clock_now_ns());
		}
	}
}

bool books_take_record(struct books *books, const struct pipeline *pipeline,
		       const struct record *record)
{
	const struct tracked_port *port = pipeline->ports[record->port_index];

	if (record->type == RECORD_UNANSWERED)
		take_unanswered(books, record->device);
	return port && keeper_record(port->state, record);
}

void books_read_pcie(struct books *books)
{
	for_each_item(struct account, account, books->ledger.accounts) {
		if (books_cover(books, account) && account_is_active(account) &&
		    !account->standing.is_silent)
			account->standing.pcie =
				pcie_read(options_sysfs(books->options), account->port.device);
	}
}

void books_doubt_far_ends(struct books *books)
{
	for_each_item(struct account, account, books->ledger.accounts)
		account->standing.far_end_tries =
			MIN(account->standing.far_end_tries, FAR_END_TRIES - 1);
}

void books_seek_far_ends(struct books *books)
{
	for_each_item(struct account, account, books->ledger.accounts) {
		struct standing *standing = &account->standing;
		struct lookup lookup = { account };

		if (standing->far_end_tries >= FAR_END_TRIES || standing->is_gone ||
		    standing->is_silent || !books_cover(books, account))
			continue;
		standing->far_end_tries++;
		far_end_ask(&lookup.question, books->options, &account->port);
		g_array_append_val(books->lookups, lookup);
	}
}

void books_collect_far_ends(struct books *books)
{
	for (guint i = 0; i < books->lookups->len; i++) {
		struct lookup *lookup = &g_array_index(books->lookups, struct lookup, i);
		struct standing *standing = &lookup->account->standing;
		g_autofree char *answer = far_end_take(&lookup->question);

		if (!answer)
			continue;
		g_strlcpy(standing->far_end, answer, sizeof(standing->far_end));
		standing->far_end_tries = FAR_END_TRIES;
	}
	g_array_set_size(books->lookups, 0);
}
