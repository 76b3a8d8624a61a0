// SPDX-License-Identifier: GPL-2.0-only
/* From registers and counters to a report. */

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "analysis/ber_meter.h"
#include "analysis/delta.h"
#include "model/phy.h"

#define assert_near(value, wanted, share) assert_true(fabs((value) / (wanted) - 1) <= (share))

/* Places in the whole PPCNT register, and in PortExtendedSpeedsCounters. */
enum { MS = 0x08, BITS = 0x10, SYMBOL = 0x18, LANES = 0x28, RATIOS = 0x6a };
enum { CORRECTED_LANE_0 = 44, UNCORRECTABLE_LANE_0 = 92 };

static const struct ber_policy policy;
static struct ber_meter meter;
static struct ber_report report;
static struct differ differ;
static unsigned int findings;

static void begin(enum link_speed speed)
{
	meter = (struct ber_meter){};
	differ = (struct differ){};
	ber_meter_link(&meter, (struct link_rate){ speed, 4 }, true);
}

static void put(struct phy_reading *reading, size_t at, size_t size, uint64_t value)
{
	while (size--) {
		reading->bytes[at + size] = (uint8_t)value;
		value >>= 8;
	}
}

static void take(struct phy_reading *reading, double seconds)
{
	reading->time_ns = (uint64_t)(seconds * NS_PER_S);
	ber_meter_phy(&meter, reading);
	ber_meter_report(&meter, &policy, &report);
}

static void take_sample(double seconds, uint64_t errors, uint64_t downs)
{
	const struct sample sample = {
		.time_ns = (uint64_t)(seconds * NS_PER_S),
		.present = COUNTERS_ERRORS,
		.value = { [COUNTER_SYMBOL_ERROR] = errors, [COUNTER_LINK_DOWNED] = downs },
	};

	differ_take(&differ, &sample);
	ber_meter_sample(&meter, &sample, &differ.delta);
	ber_meter_report(&meter, &policy, &report);
}

static void count_finding(void *context, const struct finding *finding)
{
	findings++;
}

/* Readings that were published from real links, as the change since their last clear. */
static void take_real(double minutes, const uint64_t lanes[4], unsigned int fec_code,
		      unsigned int ratio, struct phy_statistics *statistics)
{
	struct phy_reading reading = { .page = PHY_STATISTICS }, mode = { .page = PHY_OPERATION };

	put(&mode, 0x24, 2, fec_code);
	take(&mode, 1);
	put(&reading, BITS, 8, 1);
	take(&reading, 1);
	put(&reading, MS, 8, (uint64_t)(minutes * 60e3));
	put(&reading, BITS, 8, (uint64_t)(minutes * 60 * link_signalling_rate(meter.rate)));
	for (size_t lane = 0; lane < 4; lane++)
		put(&reading, LANES + 8 * lane, 8, lanes[lane]);
	put(&reading, RATIOS, 2, ratio);
	put(&reading, RATIOS + 8, 2, 0xff0f);
	take(&reading, 1 + minutes * 60);
	phy_statistics(reading.bytes, statistics);
	findings = 0;
	ber_report_findings(&report, &(struct finding){}, &(struct finding_sink){ count_finding });
}

static void a_real_400g_link(void **state)
{
	struct phy_statistics firmware;

	begin(SPEED_NDR);
	take_real(4876.6, (const uint64_t[]){ 5550000, 28835305, 14640119, 16746846 }, 7, 0x0a05,
		  &firmware);
	assert_near(report.results[BER_RAW].ber, 5.29e-10, 1e-3);
	assert_near(report.results[BER_RAW].bits, 22858119037881 * 5440.0, 1e-3);
	assert_int_equal(report.results[BER_RAW].verdict, VERDICT_PASS);
	assert_near(firmware.ber[BER_RAW], 5e-10, 1e-9);
	assert_true(firmware.ber[BER_SYMBOL] == 0 && isnan(firmware.ber[BER_EFFECTIVE]));
	assert_int_equal(findings, 0);
}

static void a_real_hdr_link(void **state)
{
	struct phy_statistics firmware;

	begin(SPEED_HDR);
	take_real(143.1, (const uint64_t[]){ 73506956266, 43017712645, 42717472449, 58570852076 },
		  13, 0x0401, &firmware);
	assert_near(report.results[BER_RAW].ber, 1.19e-4, 5e-3);
	assert_near(firmware.ber[BER_RAW], 1e-4, 1e-9);
	assert_int_equal(report.fec, FEC_RS_271_PLR);
	assert_int_equal(report.results[BER_RAW].verdict, VERDICT_FAIL);
	assert_int_equal(report.judged, BER_SYMBOL);
	assert_int_equal(findings, 0);
}

static void a_cleared_or_stale_register_adds_nothing(void **state)
{
	static const uint64_t bits[] = { 5000, 6000, 6000, 8000, 100, 600 };
	static const uint64_t errors[] = { 50, 51, 51, 53, 60, 64 };
	struct phy_reading reading = { .page = PHY_STATISTICS };

	begin(SPEED_HDR);
	for (size_t i = 0; i < G_N_ELEMENTS(bits); i++) {
		put(&reading, BITS, 8, bits[i]);
		put(&reading, SYMBOL, 8, errors[i]);
		take(&reading, (double)i + 1);
	}
	assert_true(report.results[BER_SYMBOL].bits == 3500);
	assert_int_equal(report.results[BER_SYMBOL].errors, 7);
	assert_int_equal(report.results[BER_SYMBOL].window_ns, 4 * NS_PER_S);
}

static void firmware_without_an_effective_count_is_not_clean(void **state)
{
	struct phy_reading reading = { .page = PHY_STATISTICS };

	begin(SPEED_EDR);
	put(&reading, RATIOS + 4, 2, 0xff0f);
	for (uint64_t second = 1; second < 100; second++) {
		put(&reading, BITS, 8, second * 100000000000);
		take(&reading, (double)second);
	}
	assert_int_equal(report.judged, BER_EFFECTIVE);
	put(&reading, BITS, 8, 100 * 100000000000);
	put(&reading, SYMBOL, 8, 90000);
	take(&reading, 100);
	assert_int_equal(report.judged, BER_SYMBOL);
	assert_int_equal(report.results[BER_SYMBOL].verdict, VERDICT_FAIL);
}

static void fec_counters_count_from_zero_once_they_have_moved(void **state)
{
	struct phy_reading reading = { .page = PHY_FEC_COUNTERS };

	begin(SPEED_EDR);
	take(&reading, 1);
	take(&reading, 1000);
	assert_int_equal(report.results[report.judged].doubt, DOUBT_NO_SOURCE);
	put(&reading, UNCORRECTABLE_LANE_0, 4, 7);
	take(&reading, 1001);
	assert_int_equal(report.results[BER_EFFECTIVE].errors, 7);
	assert_int_equal(report.results[BER_EFFECTIVE].window_ns, 1000 * NS_PER_S);
	put(&reading, CORRECTED_LANE_0, 4, UINT32_MAX);
	take(&reading, 1002);
	assert_true(isnan(report.results[BER_RAW].upper));
}

static void take_whole(struct sample *sample)
{
	sample->time_ns += NS_PER_S;
	sample->present = COUNTERS_ALL;
	differ_take(&differ, sample);
	ber_meter_sample(&meter, sample, &differ.delta);
	ber_meter_report(&meter, &policy, &report);
}

static void a_counter_that_was_full_at_first_can_pass_once_cleared(void **state)
{
	struct sample sample = { .saturated = COUNTER_BIT(COUNTER_SYMBOL_ERROR),
				 .value[COUNTER_SYMBOL_ERROR] = UINT16_MAX };

	begin(SPEED_EDR);
	take_whole(&sample);
	take_whole(&sample);
	assert_int_equal(report.results[BER_SYMBOL].doubt, DOUBT_SATURATED);
	sample = (struct sample){ .time_ns = sample.time_ns };
	for (int i = 0; i < 100; i++)
		take_whole(&sample);
	assert_int_equal(report.results[BER_SYMBOL].verdict, VERDICT_PASS);
}

static void load_is_weighed_by_the_rate_of_its_time(void **state)
{
	struct sample sample = {};

	begin(SPEED_EDR);
	take_whole(&sample);
	for (unsigned int width = 4; width; width /= 2) {
		ber_meter_link(&meter, (struct link_rate){ SPEED_EDR, width }, true);
		sample.value[COUNTER_RCV_DATA] +=
			(uint64_t)(0.6 * width * 25e9 / COUNTER_WORD_BITS);
		take_whole(&sample);
	}
	assert_near(report.utilization, 0.6, 1e-6);
}

static void a_flap_seen_through_sysfs_costs_its_second(void **state)
{
	static const struct port port = { .state = PORT_ACTIVE,
					  .link_layer = LINK_INFINIBAND,
					  .rate = { SPEED_EDR, 4 } };

	begin(SPEED_EDR);
	ber_meter_port(&meter, &port);
	for (int half = 2; half <= 12; half++)
		take_sample(half / 2.0, half < 5 ? 0 : 900, half >= 5);
	assert_int_equal(report.results[BER_SYMBOL].errors, 0);
	assert_int_equal(report.results[BER_SYMBOL].window_ns, 3500 * NS_PER_MS);
}

static void bits_follow_a_change_of_rate_and_a_restart_forgets(void **state)
{
	begin(SPEED_EDR);
	take_sample(1, 0, 0);
	take_sample(2, 4, 0);
	ber_meter_link(&meter, (struct link_rate){ SPEED_EDR, 1 }, true);
	take_sample(3, 4, 0);
	take_sample(4, 4, 0);
	assert_near(report.results[BER_SYMBOL].bits, 5 * 25.78125e9, 1e-9);
	ber_meter_restart(&meter);
	take_sample(5, 5, 0);
	assert_int_equal(report.results[BER_SYMBOL].errors, 1);
	assert_near(report.results[BER_SYMBOL].bits, 25.78125e9, 1e-9);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_real_400g_link),
		cmocka_unit_test(a_real_hdr_link),
		cmocka_unit_test(a_cleared_or_stale_register_adds_nothing),
		cmocka_unit_test(firmware_without_an_effective_count_is_not_clean),
		cmocka_unit_test(fec_counters_count_from_zero_once_they_have_moved),
		cmocka_unit_test(a_counter_that_was_full_at_first_can_pass_once_cleared),
		cmocka_unit_test(load_is_weighed_by_the_rate_of_its_time),
		cmocka_unit_test(a_flap_seen_through_sysfs_costs_its_second),
		cmocka_unit_test(bits_follow_a_change_of_rate_and_a_restart_forgets),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
