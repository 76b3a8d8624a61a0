// SPDX-License-Identifier: GPL-2.0-only
/* Adds up a link's errors and bits from every source, while the link is up. */

#include "analysis/ber_meter.h"
#include "model/phy.h"

/* No events come through sysfs, whose reader looks at the state this often. */
#define SYSFS_STATE_LAG_NS NS_PER_S

const char *const ber_meter_counters[] = {
	"errors",
	"port_rcv_data",
	"fec_corrected_bits",
	"fec_uncorrectable_blocks",
	"rx_corrected_bits_phy",
	"rx_pcs_symbol_err_phy",
	"rx_err_lane_*_phy",
	nullptr,
};

static void set_state(struct ber_meter *meter, bool is_up)
{
	if (is_up != meter->is_up)
		meter->epoch++;
	meter->is_up = is_up;
	meter->has_been_up |= is_up;
}

void ber_meter_link(struct ber_meter *meter, struct link_rate rate, bool is_up)
{
	if (rate.speed != meter->rate.speed || rate.width != meter->rate.width)
		meter->epoch++;
	/* A link that is down has no rate to speak of. */
	if (is_up) {
		meter->rate = rate;
		meter->bits_per_ns = link_signalling_rate(rate) / NS_PER_S;
		meter->data_bits_per_ns = link_data_rate(rate) / NS_PER_S;
	}
	set_state(meter, is_up);
}

static void find_places(struct ber_places *places, const struct port *port)
{
	const int corrected = port_hw_index(port, "rx_corrected_bits_phy");
	char name[NAME_SIZE];

	places->errors[BER_RAW] =
		(int16_t)(corrected >= 0 ? corrected : port_hw_index(port, "fec_corrected_bits"));
	places->errors[BER_EFFECTIVE] = (int16_t)port_hw_index(port, "fec_uncorrectable_blocks");
	places->errors[BER_SYMBOL] = (int16_t)port_hw_index(port, "rx_pcs_symbol_err_phy");
	places->is_any = false;
	for (enum ber_kind kind = 0; kind < BER_KIND_COUNT; kind++)
		places->is_any |= places->errors[kind] >= 0;
	for (unsigned int lane = 0; lane < BER_LANES_MAX; lane++) {
		g_snprintf(name, sizeof(name), "rx_err_lane_%u_phy", lane);
		places->lanes[lane] = (int16_t)port_hw_index(port, name);
	}
}

void ber_meter_port(struct ber_meter *meter, const struct port *port)
{
	struct link_rate rate = port->rate;

	meter->is_ethernet = port->link_layer == LINK_ETHERNET;
	if (meter->is_ethernet && !port_data_rate(port))
		rate.speed = SPEED_UNKNOWN;
	meter->state_lag_ns = port->source == SOURCE_SYSFS ? SYSFS_STATE_LAG_NS : 0;
	ber_meter_link(meter, rate, port->state >= PORT_INIT);
	/* With its lanes unknown the net rate, which is a little lower, has to do. */
	if (meter->is_ethernet && meter->is_up && !meter->bits_per_ns)
		meter->bits_per_ns = port_data_rate(port) / NS_PER_S;
	find_places(&meter->places, port);
}

void ber_meter_event(struct ber_meter *meter, const struct event *event)
{
	/* The link counts as up again once it has been described, with its new rate. */
	if (event->type == EVENT_PORT_DOWN || event->type == EVENT_REMOVED ||
	    event->type == EVENT_DEVICE_FATAL)
		set_state(meter, false);
}

/* Moves @mark on. Returns the time since, or 0 unless the link was up all of it. */
static uint64_t advance(const struct ber_meter *meter, struct ber_mark *mark, uint64_t time_ns)
{
	const struct ber_mark before = *mark;

	*mark = (struct ber_mark){ time_ns, meter->epoch };
	if (!meter->is_up || before.epoch != meter->epoch ||
	    before.time_ns < meter->unsure_until_ns || before.time_ns >= time_ns)
		return 0;
	return time_ns - before.time_ns;
}

static void add_lanes(struct ber_gauge *gauge, const struct ber_counts *counts)
{
	for (unsigned int lane = 0; lane < counts->lane_count; lane++) {
		const uint64_t before = lane < gauge->last.lane_count ? gauge->last.lanes[lane] : 0;

		if (counts->lanes[lane] >= before)
			gauge->lanes[lane] += counts->lanes[lane] - before;
	}
	gauge->lane_count = MAX(gauge->lane_count, counts->lane_count);
}

/* A count that fell was cleared, and one that was full saw nothing: neither gets the bits. */
static void add_errors(struct ber_gauge *gauge, const struct ber_counts *counts, double bits,
		       uint64_t elapsed_ns)
{
	const struct ber_counts *last = &gauge->last;
	const unsigned int kinds = counts->present & last->present & ~last->saturated;

	for (enum ber_kind kind = 0; kind < BER_KIND_COUNT; kind++) {
		if (!(kinds & BER_BIT(kind)) || counts->errors[kind] < last->errors[kind])
			continue;
		ber_tally_add(&gauge->tallies[kind], counts->errors[kind] - last->errors[kind],
			      bits, elapsed_ns);
		if (kind == BER_RAW)
			add_lanes(gauge, counts);
	}
}

/* Returns the time since the last counts, or 0 unless the link was up all of it. */
static uint64_t take_counts(struct ber_meter *meter, enum ber_source source,
			    const struct ber_counts *counts, uint64_t time_ns)
{
	struct ber_gauge *gauge = &meter->gauges[source];
	const struct ber_counts *last = &gauge->last;
	uint64_t elapsed_ns;
	double bits;

	/* The firmware has not refreshed the register yet, or does not fill it in. */
	if (counts->has_bits && counts->bits == last->bits)
		return 0;
	elapsed_ns = advance(meter, &gauge->mark, time_ns);
	bits = counts->has_bits ? (double)(counts->bits - MIN(last->bits, counts->bits)) :
				  meter->bits_per_ns * (double)elapsed_ns;
	if (elapsed_ns && bits > 0)
		add_errors(gauge, counts, bits, elapsed_ns);
	for (enum ber_kind kind = 0; kind < BER_KIND_COUNT; kind++) {
		struct ber_tally *tally = &gauge->tallies[kind];

		/* One that was full only before its window began has hidden nothing in it. */
		tally->is_saturated = counts->saturated & BER_BIT(kind) ||
				      (tally->is_saturated && tally->window_ns);
	}
	gauge->last = *counts;
	return elapsed_ns;
}

/* Some errors are lost with the clearing, so those after it count only if they fail anyway. */
static void admit_clearing(struct ber_meter *meter, const struct sample *sample,
			   const struct delta *delta, uint64_t elapsed_ns)
{
	const struct ber_limit limit =
		ber_policy_limit(&(struct ber_policy){}, meter->fec, BER_SYMBOL);
	const uint64_t errors = sample->value[COUNTER_SYMBOL_ERROR];
	const double bits = meter->bits_per_ns * (double)elapsed_ns;
	struct ber_tally alone = {};

	/* After a flap, or a reload that zeroes the traffic too, they came as the link trained. */
	if (!bits || delta->reset & COUNTERS_TRAFFIC ||
	    (delta->reset & COUNTER_BIT(COUNTER_LINK_DOWNED) && sample->value[COUNTER_LINK_DOWNED]))
		return;
	ber_tally_add(&alone, errors, bits, elapsed_ns);
	if (ber_judge(&alone, limit, false).verdict == VERDICT_FAIL)
		ber_tally_add(&meter->gauges[BER_FROM_SYMBOL_COUNTER].tallies[BER_SYMBOL], errors,
			      bits, elapsed_ns);
}

static void take_symbol_counter(struct ber_meter *meter, const struct sample *sample,
				const struct delta *delta)
{
	const bool is_saturated = sample->saturated & COUNTER_BIT(COUNTER_SYMBOL_ERROR);
	const struct ber_counts counts = {
		.present = BER_BIT(BER_SYMBOL),
		.saturated = is_saturated ? BER_BIT(BER_SYMBOL) : 0,
		.errors[BER_SYMBOL] = sample->value[COUNTER_SYMBOL_ERROR],
	};
	/* It is read with the wait counter, or near it. */
	const uint64_t elapsed_ns = take_counts(meter, BER_FROM_SYMBOL_COUNTER, &counts,
						MAX(span_middle(sample->wait), sample->time_ns));

	if (G_UNLIKELY(delta->reset & COUNTER_BIT(COUNTER_SYMBOL_ERROR)) && meter->admits_clearings)
		admit_clearing(meter, sample, delta, elapsed_ns);
}

static bool get_hw(const struct sample *sample, int place, uint64_t *value)
{
	if (place < 0 || (uint32_t)place >= sample->hw_count || sample->hw[place] == HW_ABSENT)
		return false;
	*value = sample->hw[place];
	return true;
}

static void take_ethtool(struct ber_meter *meter, const struct sample *sample)
{
	const struct ber_places *places = &meter->places;
	struct ber_counts counts = {};

	for (enum ber_kind kind = 0; kind < BER_KIND_COUNT; kind++) {
		if (get_hw(sample, places->errors[kind], &counts.errors[kind]))
			counts.present |= BER_BIT(kind);
	}
	for (unsigned int lane = 0; lane < BER_LANES_MAX; lane++) {
		if (get_hw(sample, places->lanes[lane], &counts.lanes[lane]) && counts.lanes[lane])
			counts.lane_count = lane + 1;
	}
	/* With FEC off no block is ever uncorrectable, however bad the link. */
	if (!counts.errors[BER_RAW] && !counts.errors[BER_EFFECTIVE])
		counts.unproven = BER_BIT(BER_RAW) | BER_BIT(BER_EFFECTIVE);
	if (counts.present)
		take_counts(meter, BER_FROM_ETHTOOL, &counts, sample->time_ns);
}

void ber_meter_sample(struct ber_meter *meter, const struct sample *sample,
		      const struct delta *delta)
{
	if (delta->changed & COUNTER_BIT(COUNTER_LINK_DOWNED)) {
		meter->epoch++;
		meter->unsure_until_ns = sample->time_ns + meter->state_lag_ns;
	}
	if (meter->is_up && delta->known & COUNTER_BIT(COUNTER_RCV_DATA)) {
		meter->received_words += delta->value[COUNTER_RCV_DATA];
		meter->receivable_bits += meter->data_bits_per_ns * (double)delta->elapsed_ns;
	}
	/* On Ethernet the counter may be there, but it never counts. */
	if (!meter->is_ethernet && sample->present & COUNTER_BIT(COUNTER_SYMBOL_ERROR))
		take_symbol_counter(meter, sample, delta);
	if (meter->places.is_any)
		take_ethtool(meter, sample);
}

static void take_retransmission(struct ber_meter *meter, const struct phy_reading *reading)
{
	const struct plr_counts now = phy_retransmission(reading->bytes), last = meter->last_plr;
	const bool is_first = !meter->plr_mark.time_ns;
	struct plr_counts *plr = &meter->plr;

	meter->last_plr = now;
	if (!advance(meter, &meter->plr_mark, reading->time_ns) || is_first ||
	    now.received < last.received || now.damaged < last.damaged ||
	    now.uncorrectable < last.uncorrectable || now.sent < last.sent ||
	    now.resent < last.resent || now.retries < last.retries)
		return;
	plr->received += now.received - last.received;
	plr->damaged += now.damaged - last.damaged;
	plr->uncorrectable += now.uncorrectable - last.uncorrectable;
	plr->sent += now.sent - last.sent;
	plr->resent += now.resent - last.resent;
	plr->retries += now.retries - last.retries;
}

static void take_histogram(struct ber_meter *meter, const struct phy_reading *reading)
{
	const bool is_first = !meter->histogram_mark.time_ns;
	bool is_usable = advance(meter, &meter->histogram_mark, reading->time_ns) && !is_first;
	uint64_t blocks[FEC_BINS_MAX];

	phy_histogram(reading->bytes, blocks);
	for (size_t bin = 0; bin < FEC_BINS_MAX; bin++)
		is_usable &= blocks[bin] >= meter->last_blocks[bin];
	for (size_t bin = 0; is_usable && bin < FEC_BINS_MAX; bin++)
		meter->bins[bin].blocks += blocks[bin] - meter->last_blocks[bin];
	memcpy(meter->last_blocks, blocks, sizeof(blocks));
}

void ber_meter_phy(struct ber_meter *meter, const struct phy_reading *reading)
{
	struct phy_statistics statistics;
	struct ber_counts counts;

	switch (reading->page) {
	case PHY_STATISTICS:
		phy_statistics(reading->bytes, &statistics);
		take_counts(meter, BER_FROM_REGISTERS, &statistics.counts, reading->time_ns);
		break;
	case PHY_FEC_COUNTERS:
		phy_fec_counters(reading->bytes, &counts);
		take_counts(meter, BER_FROM_FEC_COUNTERS, &counts, reading->time_ns);
		break;
	case PHY_RETRANSMISSION:
		take_retransmission(meter, reading);
		break;
	case PHY_HISTOGRAM:
		take_histogram(meter, reading);
		break;
	case PHY_HISTOGRAM_BINS:
		if (meter->is_up)
			meter->bin_count = phy_histogram_bins(reading->bytes, meter->bins);
		break;
	case PHY_OPERATION:
		if (meter->is_up)
			meter->fec = phy_fec_mode(reading->bytes);
		break;
	default:
		break;
	}
}

void ber_meter_restart(struct ber_meter *meter)
{
	for (enum ber_source source = 0; source < BER_SOURCE_COUNT; source++) {
		struct ber_gauge *gauge = &meter->gauges[source];

		*gauge = (struct ber_gauge){ .mark = gauge->mark, .last = gauge->last };
	}
	for (size_t bin = 0; bin < FEC_BINS_MAX; bin++)
		meter->bins[bin].blocks = 0;
	meter->plr = (struct plr_counts){};
	meter->received_words = 0;
	meter->receivable_bits = 0;
	meter->has_been_up = meter->is_up;
}
