/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_RUN_BOOKS_H
#define IBSCOPE_RUN_BOOKS_H

#include "analysis/keeper.h"
#include "format/ledger.h"
#include "run/options.h"
#include "run/pipeline.h"

#define DAEMON_HISTORY "/run/ibscope/history"
#define DEFAULT_WINDOW_NS (10 * NS_PER_MIN)
/* The daemon writes its history at least this often. */
#define HEARTBEAT_NS (5 * NS_PER_S)

/* A ledger, as a pipeline keeps it. A port's state must begin with its struct keeper. */
struct books {
	const struct options *options;
	struct ledger ledger;
	char *origin;
	/* The accounts that a port of this run has. */
	GHashTable *taken;
	/* Questions about far ends that are open. */
	GArray *lookups;
};

void books_init(struct books *books, const struct options *options);
void books_clear(struct books *books);
/* Where a file called @name lasts until the next boot; for the caller to free. */
char *books_default_path(const char *name);
/* The counters that an account needs, and those of @list and of the options. */
char **books_counters(const struct books *books, const char *list);
/* Whether the options leave the account's port in. */
bool books_cover(const struct books *books, const struct account *account);
void books_drop_uncovered(struct books *books);
bool books_see_devices(const struct books *books);
enum ledger_found books_load(struct books *books, const char *path, GError **error);
bool books_save(struct books *books, const char *path, bool is_live, GError **error);

/* Before a pipeline's first port, and once all that answer have been described. */
void books_open(struct books *books);
void books_mark_missing(struct books *books);
void books_give_up_waiting(struct books *books, const struct live *live);

/* These return whether a link has just gone down. */
bool books_take_port(struct books *books, struct tracked_port *port, uint64_t now_ns);
bool books_take_record(struct books *books, const struct pipeline *pipeline,
		       const struct record *record);

void books_read_pcie(struct books *books);
/* Has every link asked once more. */
void books_doubt_far_ends(struct books *books);
/* Asks what is behind each link that has come up since it was last asked. */
void books_seek_far_ends(struct books *books);
/* Waits 0.1 s from the asking at most. */
void books_collect_far_ends(struct books *books);

#endif /* IBSCOPE_RUN_BOOKS_H */
