#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# `ibscope ber` through the module, and the mlx5 registers through a stand-in
# driver. sim0 is the mlx5 function; sim1 claims to be one, but is not on PCI.
# guest: --qemu=-device --qemu=edu

# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"
# shellcheck source=tests/selftests/rig.sh
. "$(dirname "$0")/rig.sh"

# load [PARAMETER...]
load()
{
	[[ ! -d /sys/module/ibscope ]] || rmmod ibscope
	rig_load active=1 "$@"
	modprobe ibscope
}

load_mlx5()
{
	load driver_id=1 pci_driver=mlx5_core
	knob sim0 mlx5_quirks 1
}

# knobs DEV NAME=VALUE...
knobs()
{
	local pair

	for pair in "${@:2}"; do
		knob "$1" "${pair%=*}" "${pair#*=}"
	done
}

# ber STATUS ARGUMENT...
ber()
{
	expect_status "$1" ibscope ber -j "${@:2}" >out 2>err || fail "$(cat err out)"
}

test_an_injected_rate_comes_back()
{
	load
	knobs sim0 errors_per_tbit=10000 load_percent=40
	ber 2 -n 12
	expect out 'of("ber"; "sim0/1") | length == 1 and each(.source == "symbol_error" and
			.verdict == "fail" and (.ber | near(1e-8; 0.05)) and .pattern == "steady")' \
		'of("ber"; "sim1/1") | each(.errors == 0 and (.utilization | near(0.4; 0.1)))' \
		'findings("error_bursts") == []'
}

test_a_rate_between_the_limits_warns_and_a_short_clean_window_is_undecided()
{
	load
	knobs sim0 errors_per_tbit=10000
	ber 1 sim0 -n 4 -t 1e-9,1e-7
	expect out 'of("ber") | each(.verdict == "warn")'
	ber 3 sim1 -n 2 -t 1e-15
	expect out 'of("ber") | each(.verdict == "undecided" and .reason == "too_short" and
		(.settle_ns | near(2.9e13; 0.01)))'
}

test_bursts_of_errors_are_named_and_a_slow_refresh_is_not()
{
	load
	knobs sim0 errors_per_tbit=10000 refresh_us=400000
	ber 2 sim0 -n 14
	expect out 'findings("error_bursts") == []'
	ber 0 sim1 -t 1e-3 -- sh -c "echo 500 >$RIG_KNOBS/sim1/counters/symbol_error; sleep 5"
	expect out 'findings("error_bursts") | length == 1'
}

test_time_that_the_link_is_down_has_no_bits()
{
	load
	ber 1 sim0 -t 1e-6 -- sh -c "sleep 0.3; echo 0 >$RIG_KNOBS/sim0/link; sleep 0.6
		echo 1 >$RIG_KNOBS/sim0/link; sleep 0.3"
	# shellcheck disable=SC2016
	expect out 'findings("link_flap")[0].duration_ns as $down | $down > 5e8 and
		(findings("error_counter")[0] | .counter == "link_downed") and
		of("ber")[0].window_ns + $down <= 3.6e12 / findings("error_counter")[0].per_hour'
}

test_the_standard_fec_counters_in_both_layouts()
{
	local layout

	load
	for layout in 1 2; do
		knobs sim0 fec_counters=$layout raw_per_tbit=100000 effective_per_tbit=10000
		ber 2 sim0 -n 6
		expect out 'of("ber") | map([.kind, .source, .judged]) == [["raw", "fec_counters", false],
			["effective", "fec_counters", true], ["symbol", "symbol_error", false]]' \
			'of("ber") | (.[0].ber | near(1e-7; 0.1)) and (.[1].ber | near(1e-8; 0.1))' \
			'of("ber_lane") | length == 4' 'findings("bad_lane") == []'
	done
}

test_an_answer_to_another_question_is_no_fec_count()
{
	load
	knobs sim0 mlx5_quirks=1 counters/symbol_error=9 counters/port_xmit_wait=99
	ber 0 sim0 -n 3 -t 1e-6
	expect out 'of("ber") | map(.source) == ["symbol_error"]'
}

test_roce_takes_ethtools_statistics()
{
	modprobe simroce hw_stats=rx_pkts ethtool_stats=rx_pcs_symbol_err_phy
	ip link set simroce0 up
	echo 103125 >/sys/kernel/debug/simroce/fec_corrected_bits/per_s
	echo 10312 >/sys/kernel/debug/simroce/rx_pcs_symbol_err_phy/per_s
	ber 2 roce0 -n 6
	rmmod simroce
	expect out 'of("ber") | each(.source == "ethtool")' \
		'of("ber")[-1] | .kind == "symbol" and (.ber | near(1e-7; 0.2))'
	if ! rig_has_fec_statistics; then
		expect out 'of("ber") | length == 1'
	else
		expect out 'of("ber") | length == 2 and (.[0] | .kind == "raw" and (.ber | near(1e-6; 0.2)))'
	fi
}

test_the_registers_give_every_kind()
{
	load_mlx5
	knobs sim0 speed=HDR fec_mode=12 raw_per_tbit=2000000 effective_per_tbit=1000 \
		plr_per_million=30 worst_block=4
	ber 0 sim0 -t symbol=1e-9 --record run.ibs
	expect out 'of("ber") | each(.source == "ppcnt" and .fec == "rs544+plr")' \
		'of("ber") | map([.kind, .verdict, .judged]) ==
			[["raw", "pass", false], ["effective", "fail", false], ["symbol", "pass", true]]' \
		'of("ber") | (.[0].ber | near(2e-6; 1e-3)) and (.[1].ber | near(1e-9; 0.02))' \
		'of("ber_lane") | length == 4 and each(.ber | near(2e-6; 1e-3))' \
		'of("fec")[0] | .margin == 11 and (.plr.resent_share | near(6e-5; 0.01))' \
		'of("fec_bin") | length == 16 and .[4].blocks > 0 and .[5].blocks == 0' \
		'of("ber_since_clear") | map(.kind) == ["raw", "effective", "symbol"] and
			(.[0].ber | within(1e-6; 2e-6)) and .[2].ber == 0' \
		'of("finding") == []'
	ibscope ber -j sim0 -t symbol=1e-9 --from run.ibs 2>err | diff out -
}

test_a_bad_lane_and_a_thin_margin_are_named()
{
	load_mlx5
	knobs sim0 fec_mode=7 raw_per_tbit=2000000 bad_lane=3 worst_block=14
	# Faster than the registers are read, so they have a subscription of their own.
	ber 0 sim0 -i 20ms -d 0.6 -t 1e-6
	expect out 'findings("bad_lane") | each(.lane == 2 and .severity == "warning")' \
		'findings("fec_margin") | each(.margin == 1)' 'of("fec")[0].plr == null' \
		'of("ber") | map(select(.judged).kind) == ["effective"]'
	# Group 0x21 once, and the PLR group once for each subscription at most. A run that
	# lasts over a second tries again.
	$IS_INSTRUMENTED || (($(knob sim0 register_refusals) <= 3))
}

test_old_firmware_is_not_asked_for_what_it_lacks()
{
	load_mlx5
	knob sim0 old_firmware 1
	ber 0 sim0 -n 5 -t 1e-6
	expect out 'of("ber") | map(.source) == ["symbol_error"]' 'of("finding") == []'
	(($(knob sim0 register_refusals) == 2))
}

test_registers_are_read_only_behind_the_guards()
{
	local parameters

	[[ $(modinfo -F depends ibscope) != *mlx5* ]]
	for parameters in 'driver_id=1 pci_driver=other' 'driver_id=2 pci_driver=mlx5_core' \
		'driver_id=1 pci_driver=mlx5_core '{virtual_function,representor}=1; do
		# shellcheck disable=SC2086
		load $parameters
		ber 0 sim0/1 -n 2 -t 1e-6
		expect out 'of("ber") | map([.port, .source]) == [["sim0/1", "symbol_error"]]'
		(($(knob sim0 register_reads) == 0))
	done
	load_mlx5
	ber 0 sim1 -n 2 -t 1e-6
	echo 0 | tee /sys/module/ibscope/parameters/mlx5_{phy,counters}
	ber 0 sim0 -n 2 -t 1e-6
	(($(knob sim0 register_reads) == 0))
}

# sample_with WIDE_COUNTERS
sample_with()
{
	knobs sim0 wide_counters="$1" queries=0 register_reads=0
	ibscope sample -j sim0 -n 30 -i 1ms >out 2>err
}

test_group_0x21_gives_a_sample_in_one_query()
{
	local name value=0

	load_mlx5
	for name in "$RIG_KNOBS"/sim0/counters/*; do
		((++value))
		[[ $name =~ (integrity|overrun) ]] && echo $value >"$name" && continue
		[[ $name =~ (data|packets)$ ]] && echo $((value * 1000000)) >"$name" && continue
		echo $((value + 100)) >"$name"
	done
	sample_with 0
	mv out standard
	sample_with 2
	(($(knob sim0 register_reads) == 1 + 2 + 1 + 30 && $(knob sim0 queries) < 10))
	# The kernel sends a few packets of its own.
	cat standard out >both
	expect both 'of("sample") | length == 60 and (.[-1].counters | length == 21) and
		(map(.counters | map_values(if . > 1000 then . / 1e5 | floor else . end)) |
			unique | length == 1)'

	knobs sim0 counters/symbol_error=70000 stall_us=1000 stall_period_us=1000 wait_bytes=1
	await grep -qx 4294967295 /sys/class/infiniband/sim0/ports/1/counters/port_xmit_wait
	sample_with 2
	expect out 'of("sample") | each(.counters.symbol_error == 70000 and .saturated == null and
		.counters.port_xmit_wait > 4294967295)'
}

test_group_0x21_is_not_trusted_without_proof()
{
	local fault

	load_mlx5
	sample_with 2
	(($(knob sim0 queries) >= 60))
	expect_no_text err disagree
	knob sim0 counters/port_xmit_wait 1234
	for fault in 1 3; do
		sample_with $fault
		expect_text err disagree
		expect out 'of("sample") | each(.counters.port_xmit_wait == 1234)'
	done
}

test_an_adapter_that_goes_and_returns_is_read_again()
{
	load_mlx5
	knobs sim0 raw_per_tbit=1000000
	# A sample may catch the link going down on the way out, which is a warning.
	ber 0 sim0 -t 1e-6 --fail-on fail -- sh -c "echo 0 >$RIG_KNOBS/sim0/present
		echo 1 >$RIG_KNOBS/sim0/present
		echo 0 >$RIG_KNOBS/sim0/register_reads
		until [ \$(cat $RIG_KNOBS/sim0/register_reads) -gt 30 ]; do sleep 0.1; done"
	expect out 'of("ber")[0] | .source == "ppcnt" and (.ber | near(1e-6; 1e-3))'
	rmmod ibscope
	rig_unload
}

tap_run
