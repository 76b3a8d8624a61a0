// SPDX-License-Identifier: GPL-2.0-only

#include <math.h>

#include "model/ledger.h"

void period_merge(struct period *period, const struct period *later)
{
	period->start_ns = period->start_ns ? period->start_ns : later->start_ns;
	period->end_ns = MAX(period->end_ns, later->end_ns);
	period->fault_ns = MAX(period->fault_ns, later->fault_ns);
	period->flaps += later->flaps;
	period->rate_gbps = MAX(period->rate_gbps, later->rate_gbps);
	period->known |= later->known;
	period->short_counted |= later->short_counted;
	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
		period->counts[counter] += later->counts[counter];
	for (enum ber_kind kind = 0; kind < BER_KIND_COUNT; kind++) {
		period->ber[kind].errors += later->ber[kind].errors;
		period->ber[kind].bits += later->ber[kind].bits;
		period->ber[kind].window_ns += later->ber[kind].window_ns;
	}
}

/* The first of the two neighbours that are shortest for their age. */
static size_t least_telling(const struct period *periods, uint64_t now_ns)
{
	double least = INFINITY;
	size_t found = 0;

	for (size_t i = 0; i + 2 < PERIODS_MAX; i++) {
		const uint64_t end_ns = periods[i + 1].end_ns;
		const double share =
			(double)(end_ns - periods[i].start_ns) / (double)(now_ns - end_ns + 1);

		if (share < least) {
			least = share;
			found = i;
		}
	}
	return found;
}

static void make_room(struct account *account, uint64_t now_ns)
{
	struct period *periods = account->periods;
	size_t dropped = 0;

	if (now_ns - periods[0].end_ns < LEDGER_SPAN_NS) {
		dropped = least_telling(periods, now_ns) + 1;
		period_merge(&periods[dropped - 1], &periods[dropped]);
	}
	account->standing.period_count--;
	memmove(&periods[dropped], &periods[dropped + 1],
		(account->standing.period_count - dropped) * sizeof(*periods));
}

void account_turn(struct account *account)
{
	const uint64_t now_ns =
		account->standing.period_count ? account_open_period(account)->end_ns : 0;

	if (account->standing.period_count == PERIODS_MAX)
		make_room(account, now_ns);
	account->periods[account->standing.period_count++] = (struct period){
		.start_ns = now_ns,
		.end_ns = now_ns,
		.rate_gbps = account_is_active(account) ? account->port.rate_gbps : -1,
	};
}

struct account *ledger_find(const struct ledger *ledger, const struct port *port, GHashTable *taken)
{
	struct account *namesake = nullptr, *renamed = nullptr;

	for_each_item(struct account, account, ledger->accounts) {
		const bool has_name = !strcmp(account->port.name, port->name);
		const bool has_guid = port->guid && account->port.guid == port->guid &&
				      account->port.number == port->number;

		if (g_hash_table_contains(taken, account))
			continue;
		if (has_name && has_guid)
			return account;
		namesake = has_name ? account : namesake;
		renamed = has_guid ? account : renamed;
	}
	return renamed ? renamed : namesake;
}

struct account *ledger_add(struct ledger *ledger, const struct port *port)
{
	/* Most of it is room for hw counters, which is better left untouched. */
	struct account *account = g_malloc(sizeof(*account));

	account->standing = (struct standing){ .judged = BER_SYMBOL };
	memset(&account->last, 0, offsetof(struct sample, hw));
	memcpy(&account->port, port, port_size(port));
	g_ptr_array_add(ledger->accounts, account);
	return account;
}
