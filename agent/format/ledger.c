// SPDX-License-Identifier: GPL-2.0-only
/* A ledger is of use only until its host reboots, so its structures are kept as they are. */

#include <sys/stat.h>

#include "format/ledger.h"
#include "format/replace.h"
#include "format/schema.h"
#include "model/error.h"

#define MAGIC "ibscope history\n"
#define FILE_MAX (PORTS_MAX * sizeof(struct account))

struct preamble {
	char magic[sizeof(MAGIC)];
	char release[31];
	char origin[72];
	uint64_t account_size;
	/* What is above must match. */
	uint64_t written_ns;
	uint32_t is_live, account_count;
};

static struct preamble preamble_for(const char *origin)
{
	struct preamble preamble = { MAGIC, IBSCOPE_VERSION,
				     .account_size = sizeof(struct account) };

	g_strlcpy(preamble.origin, origin, sizeof(preamble.origin));
	return preamble;
}

bool ledger_save(const struct ledger *ledger, const char *path, const char *origin, GError **error)
{
	g_autoptr(GString) out =
		g_string_sized_new(ledger->accounts->len * offsetof(struct account, port));
	struct preamble preamble = preamble_for(origin);

	preamble.written_ns = ledger->written_ns;
	preamble.is_live = ledger->is_live;
	preamble.account_count = ledger->accounts->len;
	g_string_append_len(out, (char *)&preamble, sizeof(preamble));
	for_each_item(struct account, account, ledger->accounts) {
		const size_t periods = account->standing.period_count * sizeof(struct period);

		members_encode(out, entry_table[ENTRY_PORT].members, &account->port);
		g_string_append_len(out, (char *)&account->standing, sizeof(account->standing));
		g_string_append_len(out, (char *)account->periods, (gssize)periods);
		g_string_append_len(out, (char *)&account->last,
				    (gssize)sample_size(&account->last));
	}
	return replace_file(path, out, error);
}

static bool take(struct bytes *in, void *place, size_t size)
{
	if ((size_t)(in->end - in->at) < size)
		return false;
	memcpy(place, in->at, size);
	in->at += size;
	return true;
}

static bool periods_make_sense(const struct account *account)
{
	for (uint32_t i = 0; i < account->standing.period_count; i++) {
		if ((account->periods[i].known | account->periods[i].short_counted) & ~COUNTERS_ALL)
			return false;
	}
	return true;
}

static bool makes_sense(const struct standing *standing)
{
	for (enum ber_kind kind = 0; kind < BER_KIND_COUNT; kind++) {
		if (standing->obstacles[kind] > DOUBT_LINK_DOWN)
			return false;
	}
	return standing->period_count && standing->period_count <= PERIODS_MAX &&
	       standing->fec < FEC_MODE_COUNT && standing->judged < BER_KIND_COUNT &&
	       standing->statistics.page < PHY_PAGE_COUNT &&
	       standing->fec_counters.page < PHY_PAGE_COUNT &&
	       memchr(standing->far_end, 0, sizeof(standing->far_end));
}

static bool take_account(struct ledger *ledger, struct bytes *in)
{
	struct account *account;
	struct sample *last;
	struct port port;

	memset(&port, 0, entry_table[ENTRY_PORT].size);
	if (!members_decode(varint_get_bytes(in), entry_table[ENTRY_PORT].members, &port))
		return false;
	account = ledger_add(ledger, &port);
	last = &account->last;
	return take(in, &account->standing, sizeof(account->standing)) &&
	       makes_sense(&account->standing) &&
	       take(in, account->periods, account->standing.period_count * sizeof(struct period)) &&
	       periods_make_sense(account) && take(in, last, offsetof(struct sample, hw)) &&
	       last->hw_count <= HW_COUNTERS_MAX &&
	       !((last->present | last->saturated) & ~COUNTERS_ALL) &&
	       take(in, last->hw, last->hw_count * sizeof(last->hw[0]));
}

static enum ledger_found parse(struct ledger *ledger, struct bytes in, const char *origin)
{
	const struct preamble expected = preamble_for(origin);
	struct preamble preamble;
	bool ok = take(&in, &preamble, sizeof(preamble)) && preamble.account_count <= PORTS_MAX;

	if (ok && memcmp(&preamble, &expected, offsetof(struct preamble, written_ns)) != 0)
		return LEDGER_ABSENT;
	for (uint32_t i = 0; ok && i < preamble.account_count; i++)
		ok = take_account(ledger, &in);
	if (!ok || in.is_bad || in.at != in.end) {
		g_ptr_array_set_size(ledger->accounts, 0);
		return LEDGER_DAMAGED;
	}
	ledger->written_ns = preamble.written_ns;
	ledger->is_live = preamble.is_live;
	return LEDGER_FOUND;
}

enum ledger_found ledger_load(struct ledger *ledger, const char *path, const char *origin,
			      GError **error)
{
	g_autofree char *bytes = nullptr;
	struct stat status;
	gsize size;

	if (stat(path, &status) || (S_ISREG(status.st_mode) && !status.st_size))
		return LEDGER_ABSENT;
	if (S_ISREG(status.st_mode) && (size_t)status.st_size <= FILE_MAX &&
	    !g_file_get_contents(path, &bytes, &size, error))
		return LEDGER_REFUSED;
	if (!bytes || memcmp(bytes, MAGIC, MIN(size, strlen(MAGIC))) != 0) {
		error_set(error, "%s is not a history of ibscope's, so it is left alone", path);
		return LEDGER_REFUSED;
	}
	return parse(ledger, (struct bytes){ (uint8_t *)bytes, (uint8_t *)bytes + size }, origin);
}
