// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/keeper.h"

#define LINK_DOWNED COUNTER_BIT(COUNTER_LINK_DOWNED)
/* A driver takes the link down on its way out, which the counter may show up to this before. */
#define REMOVAL_NS (2 * NS_PER_S)

static void note_fault(struct account *account, uint64_t time_ns)
{
	struct period *period = account_open_period(account);

	period->fault_ns = MAX(period->fault_ns, time_ns);
	period->end_ns = MAX(period->end_ns, time_ns);
}

static void count_flaps(struct keeper *keeper, uint64_t flaps, uint64_t time_ns)
{
	struct account *account = keeper->account;

	keeper->flapped_ns = time_ns;
	account_open_period(account)->flaps += flaps;
	account->standing.flaps += flaps;
	account->standing.far_end_tries = 0;
}

void keeper_begin(struct keeper *keeper, struct account *account, const struct port *port,
		  struct differ *differ)
{
	const struct standing *standing = &account->standing;
	const struct port *before = &account->port;

	keeper->account = account;
	keeper->differ = differ;
	keeper->is_up = !standing->is_gone && before->state >= PORT_INIT;
	keeper->meter.fec = standing->fec;
	keeper->meter.admits_clearings = true;
	/* Another source may count other things. */
	if (standing->is_gone || !account->last.time_ns || before->guid != port->guid ||
	    before->traffic_is_partial != port->traffic_is_partial)
		return;
	if (before->hw_count != port->hw_count)
		account->last.hw_count = 0;
	ber_meter_port(&keeper->meter, before);
	differ_take(differ, &account->last);
	ber_meter_sample(&keeper->meter, &account->last, &differ->delta);
	if (standing->statistics.time_ns)
		ber_meter_phy(&keeper->meter, &standing->statistics);
	if (standing->fec_counters.time_ns)
		ber_meter_phy(&keeper->meter, &standing->fec_counters);
}

/* The counter misses no flap, however short, so it is believed wherever it counts. */
static bool has_flap_counter(const struct keeper *keeper)
{
	const struct sample *last = &keeper->differ->last;

	return keeper->account->port.link_layer == LINK_INFINIBAND &&
	       last->present & ~last->saturated & LINK_DOWNED;
}

static bool set_link(struct keeper *keeper, bool is_up, uint64_t time_ns)
{
	const bool has_fallen = keeper->is_up && !is_up;
	const bool is_counted = keeper->account->standing.is_gone && keeper->flapped_ns &&
				time_ns < keeper->flapped_ns + REMOVAL_NS;

	if (is_up && !keeper->is_up)
		keeper->account->standing.far_end_tries = 0;
	keeper->is_up = is_up;
	if (has_fallen)
		note_fault(keeper->account, time_ns);
	if (has_fallen && !has_flap_counter(keeper) && !is_counted)
		count_flaps(keeper, 1, time_ns);
	return has_fallen;
}

bool keeper_port(struct keeper *keeper, const struct port *port, uint64_t now_ns)
{
	struct account *account = keeper->account;
	struct period *period = account_open_period(account);

	if (account_is_active(account) &&
	    (port->state != PORT_ACTIVE || port->rate_gbps < account->port.rate_gbps))
		note_fault(account, now_ns);
	/* The time that it was away is no time without errors. */
	if (account->standing.is_gone && period->start_ns == period->end_ns)
		period->start_ns = now_ns;
	memcpy(&account->port, port, port_size(port));
	account->standing.is_gone = account->standing.is_silent = false;
	period->end_ns = MAX(period->end_ns, now_ns);
	/* No sample will start it. */
	if (!port->counters && !period->start_ns)
		period->start_ns = now_ns;
	if (port->state == PORT_ACTIVE)
		period->rate_gbps = MAX(period->rate_gbps, port->rate_gbps);
	ber_meter_port(&keeper->meter, port);
	return port->state != PORT_UNKNOWN && set_link(keeper, port->state >= PORT_INIT, now_ns);
}

/* What an error counter shows after someone cleared it has all come since the last sample. */
static uint64_t rise_of(enum counter counter, const struct sample *sample,
			const struct delta *delta)
{
	return delta->reset & COUNTERS_ERRORS & COUNTER_BIT(counter) ? sample->value[counter] :
								       delta->value[counter];
}

bool keeper_sample(struct keeper *keeper, const struct sample *sample)
{
	const struct delta *delta = &keeper->differ->delta;
	struct period *period = account_open_period(keeper->account);
	const uint64_t flaps = rise_of(COUNTER_LINK_DOWNED, sample, delta);

	ber_meter_sample(&keeper->meter, sample, delta);
	period->end_ns = MAX(period->end_ns, sample->time_ns);
	if (!delta->elapsed_ns)
		return false;
	if (!period->start_ns)
		period->start_ns = sample->time_ns - delta->elapsed_ns;
	period->known |= delta->known | delta->filled | delta->reset;
	period->short_counted |= delta->reset | sample->saturated;
	for_each_counter(counter, delta->changed | delta->reset)
		period->counts[counter] += rise_of(counter, sample, delta);
	if ((delta->changed | delta->reset) & COUNTERS_ERRORS)
		period->fault_ns = sample->time_ns;
	if (flaps)
		count_flaps(keeper, flaps, sample->time_ns);
	return flaps;
}

void account_lose(struct account *account, uint64_t now_ns)
{
	if (account_is_active(account))
		note_fault(account, now_ns);
	account->standing.is_gone = true;
	account->standing.statistics.time_ns = account->standing.fec_counters.time_ns = 0;
}

void account_find_silent(struct account *account)
{
	/* It has come back, and what was known of it before no longer holds. */
	if (account->standing.is_gone) {
		account->port.state = PORT_UNKNOWN;
		account->last.time_ns = account_open_period(account)->start_ns = 0;
	}
	account->standing.is_gone = false;
	account->standing.is_silent = true;
}

static bool take_event(struct keeper *keeper, const struct event *event)
{
	ber_meter_event(&keeper->meter, event);
	if (event->type == EVENT_REMOVED)
		account_lose(keeper->account, event->time_ns);
	if (event->type != EVENT_PORT_DOWN && event->type != EVENT_DEVICE_FATAL &&
	    event->type != EVENT_REMOVED && event->type != EVENT_PORT_ACTIVE)
		return false;
	return set_link(keeper, event->type == EVENT_PORT_ACTIVE, event->time_ns);
}

bool keeper_record(struct keeper *keeper, const struct record *record)
{
	struct standing *standing = &keeper->account->standing;

	if (record->type == RECORD_EVENT)
		return take_event(keeper, record->event);
	if (record->type != RECORD_PHY)
		return false;
	ber_meter_phy(&keeper->meter, record->phy);
	if (record->phy->page == PHY_STATISTICS)
		standing->statistics = *record->phy;
	else if (record->phy->page == PHY_FEC_COUNTERS)
		standing->fec_counters = *record->phy;
	return false;
}

static void enter_ber(struct account *account, const struct ber_report *report)
{
	struct period *period = account_open_period(account);
	struct standing *standing = &account->standing;

	standing->fec = report->fec;
	if (report->results[report->judged].window_ns)
		standing->judged = report->judged;
	if (report->results[report->judged].errors > period->ber[report->judged].errors)
		period->fault_ns = period->end_ns;
	standing->saturated_kinds = 0;
	for (enum ber_kind kind = 0; kind < BER_KIND_COUNT; kind++) {
		const struct ber_result *result = &report->results[kind];

		period->ber[kind].errors = result->errors;
		period->ber[kind].bits = result->bits;
		period->ber[kind].window_ns = result->window_ns;
		standing->obstacles[kind] = result->window_ns ? DOUBT_TOO_SHORT : result->doubt;
		standing->saturated_kinds |= result->is_saturated ? BER_BIT(kind) : 0;
	}
}

void keeper_settle(struct keeper *keeper, bool turns)
{
	static const struct ber_policy policy;
	struct account *account = keeper->account;
	const struct sample *last = &keeper->differ->last;
	struct ber_report report;

	ber_meter_report(&keeper->meter, &policy, &report);
	enter_ber(account, &report);
	memcpy(&account->last, last, sample_size(last));
	if (!turns)
		return;
	account_turn(account);
	ber_meter_restart(&keeper->meter);
}
