/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_ANALYSIS_KEEPER_H
#define IBSCOPE_ANALYSIS_KEEPER_H

#include "analysis/ber_meter.h"
#include "analysis/delta.h"
#include "model/ledger.h"

/* Enters one port's records in its account. Starts out zeroed. */
struct keeper {
	struct account *account;
	const struct differ *differ;
	struct ber_meter meter;
	bool is_up;
	/* When a flap was last counted. */
	uint64_t flapped_ns;
};

/* Gives @differ the account's last sample, so that the next shows all that has passed since. */
void keeper_begin(struct keeper *keeper, struct account *account, const struct port *port,
		  struct differ *differ);

/* These return whether the link has just gone down. */
bool keeper_port(struct keeper *keeper, const struct port *port, uint64_t now_ns);
bool keeper_sample(struct keeper *keeper, const struct sample *sample);
bool keeper_record(struct keeper *keeper, const struct record *record);

/* Brings the account up to date, and with @turns, opens its next period. */
void keeper_settle(struct keeper *keeper, bool turns);
void account_lose(struct account *account, uint64_t now_ns);
void account_find_silent(struct account *account);

#endif /* IBSCOPE_ANALYSIS_KEEPER_H */
