#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# `ibscope check` on a made-up sysfs, and the examples that call it.
# shellcheck disable=SC2016

# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"
# shellcheck source=tests/fake_sysfs.sh
. "$(dirname "$0")/../fake_sysfs.sh"

SERVICE=$(realpath "$(dirname "$0")/../../scripts/service")

setup()
{
	fake_port hca0 1
}

# check STATUS PATTERN ARGUMENT...: one line, which matches.
check()
{
	expect_status "$1" ibscope check --sysfs sys --state state "${@:3}" >out 2>err ||
		fail "$(cat out err)"
	[[ $(wc -l <out) == 1 ]]
	expect_text out "$2"
}

take_down()
{
	fake "$1" state "1: DOWN"
	fake "$1" phys_state "2: Polling"
}

# pcie FOLDER KIND SPEED WIDTH
pcie()
{
	echo "$3 GT/s PCIe" >"$1/$2_link_speed"
	echo "$4" >"$1/$2_link_width"
}

test_a_first_run_passes_and_says_that_it_has_no_history()
{
	fake hca0 counters/link_downed 7
	fake hca0 counters/symbol_error 900
	check 0 '^OK: 1 of 1 port ACTIVE at 100 Gb/s; no history yet'
	check 0 '^OK: .*no flaps or excess errors in .*; BER undecided on 1 port$' -t 1e-18
	check 0 '^OK: .*; BER below [0-9.]+e-' -t 1e-6
}

test_an_alarm_is_held_for_its_window_and_then_clears()
{
	check 0 ^OK
	sleep 0.2
	fake hca0 counters/link_downed 1
	# It is seen although it may be older than the window, and looking does not use it up.
	check 1 '^WARNING: hca0/1 went down 1 time in .*, expected 0' --window 150ms
	check 1 'went down 1 time'
	check 0 'went down 1 time' --fail-on fail
	sleep 0.2
	check 0 ^OK --window 150ms
	fake hca0 counters/link_downed 3
	check 2 '^CRITICAL: hca0/1 went down 3 times' --fail-on fail
}

test_a_port_that_was_never_cabled_fails_only_if_it_is_expected()
{
	fake_port hca1 2
	take_down hca1
	check 0 '^OK: 1 of 2 ports ACTIVE'
	check 0 ^OK --expect-ports 1
	check 2 '^CRITICAL: this host has 1 of 2 ports ACTIVE, expected 2' --expect-ports 2
	check 2 'hca1/1 is DOWN \(Polling\), expected ACTIVE' --expect-ports hca0,hca1
	check 2 'hca1/1 is DOWN' hca1
	check 2 'hca7 is absent, expected ACTIVE' --expect-ports hca7
	check 2 'has 0 of 1 ports ACTIVE, expected 1' -x hca0
}

test_a_port_that_was_active_is_missed()
{
	fake_port hca1 2
	check 0 ^OK
	fake hca1 state "2: INIT"
	check 2 'hca1/1 is INIT, expected ACTIVE as before'
	take_down hca1
	check 2 'hca1/1 is DOWN .* as before'
	rm -r sys/class/infiniband/hca0
	check 2 '^CRITICAL: hca0/1 is gone, expected ACTIVE' hca0
	rm -r sys/class/infiniband/*
	check 2 'hca0/1 is gone, expected ACTIVE'
	rm state
	check 3 '^UNKNOWN: there is no RDMA device in sys/'
	check 2 'has 0 of 0 ports ACTIVE, expected 1' --expect-ports 1
}

test_the_line_gives_the_rate_seen_and_the_rate_expected()
{
	local rate

	for rate in 100 100G '100 Gb/sec' edr 4x 4xEDR 56; do
		check 0 ^OK --expect-rate "$rate"
	done
	check 2 'hca0/1 runs at 100 Gb/s 4X EDR, expected 200 Gb/s' --expect-rate 200
	check 2 'expected 4X HDR' --expect-rate 4xHDR
	fake hca0 rate "50 Gb/sec (2X EDR)"
	check 1 'runs at 50 Gb/s 2X EDR, expected 100 Gb/s as before'
	rm state
	fake hca0 rate "25 Gb/sec (1X EDR)"
	check 1 'expected more than one lane'
}

test_a_degraded_pcie_link_is_reported()
{
	mkdir -p sys/bridge/card
	ln -s ../../../bridge/card sys/class/infiniband/hca0/device
	pcie sys/bridge/card max 16.0 16
	pcie sys/bridge/card current 16.0 16
	check 0 ^OK
	pcie sys/bridge/card current 16.0 8
	check 1 'hca0/1 has PCIe 16 GT/s x8, expected 16 GT/s x16'
	pcie sys/bridge/card current 2.5 16
	check 2 'has PCIe 2.5 GT/s x16 \(too slow for its link\), expected 16 GT/s x16'
	# An older slot is no fault while it carries the link.
	pcie sys/bridge max 8.0 16
	pcie sys/bridge/card current 8.0 16
	check 0 ^OK
	fake hca0 rate "200 Gb/sec (4X HDR)"
	check 1 'has PCIe 8 GT/s x16 \(too slow'
	pcie sys/bridge/card current Unknown 0
	check 0 ^OK
}

test_errors_ber_saturation_and_clearing()
{
	fake hca0 counters/port_rcv_errors 500
	check 0 ^OK
	fake hca0 counters/VL15_dropped 5000
	check 0 ^OK
	fake hca0 counters/port_rcv_errors 40
	check 1 'counted at least 40 port_rcv_errors in .*, expected 10 an hour at most'
	fake hca0 counters/symbol_error 60000
	check 2 '^CRITICAL: hca0/1 has a symbol BER of .*, expected below 5e-12; hca0/1 counted'
	rm state
	fake hca0 counters/symbol_error 65535
	check 1 '^WARNING: hca0/1 has symbol_error saturated'
}

test_symbol_errors_since_a_clearing_can_fail_but_not_pass()
{
	fake hca0 counters/symbol_error 60000
	check 0 ^OK
	cp state before
	fake hca0 counters/symbol_error 50000
	check 2 '^CRITICAL: hca0/1 has a symbol BER of '
	mv before state
	fake hca0 counters/symbol_error 1
	sleep 0.3
	check 0 '^OK.*BER undecided' -t 1e-6
}

test_errors_from_training_fail_neither_at_a_clearing_nor_at_a_reload()
{
	fake_port hca1 2
	take_down hca0
	fake hca0 counters/port_rcv_data 900
	check 0 ^OK
	fake hca0 state '4: ACTIVE'
	fake hca0 counters/symbol_error 65535
	check 1 '^WARNING: hca0/1 has symbol_error saturated[^;]*(; BER.*)?$'
	fake hca0 counters/symbol_error 50000
	fake hca0 counters/port_rcv_data 10
	check 0 ^OK
	fake hca0 counters/symbol_error 0
	check 0 ^OK
}

test_an_adapter_that_comes_back_silent_keeps_its_history()
{
	fake_port hca1 2
	check 0 ^OK
	fake hca0 counters/link_downed 3
	check 2 'hca0/1 went down 3 times'
	fake hca0 counters/symbol_error 50000
	mv sys/class/infiniband/hca0 away
	check 2 'hca0/1 is gone'
	fake_hang away
	mv away sys/class/infiniband/hca0
	check 2 'hca0/1 does not answer'
	fake hca0 state '4: ACTIVE'
	check 2 'hca0/1 went down 3 times'
	expect_no_text out 'symbol BER'
}

test_an_alarm_follows_a_rename_and_a_name_stays_text()
{
	check 0 ^OK
	fake hca0 counters/link_downed 1
	check 1 hca0/1
	mv sys/class/infiniband/hca0 sys/class/infiniband/$'ib|p\e59'
	check 1 '^WARNING: ib!p\\x1b59/1 went down 1 time'
}

test_a_sick_adapter_cannot_hang_it()
{
	fake_port hca2 3
	fake_hang sys/class/infiniband/hca2
	check 2 '^CRITICAL: hca2/1 does not answer, expected its counters'
	expect_no_text out 'hca0'
}

# expect_hangs SUBJECTS: of the findings in the report of run.ibs, as JSON.
expect_hangs()
{
	ibscope report run.ibs -o trace.json
	expect trace.json ".[0].traceEvents | map(select(.name == \"no_answer\").args.subject) == $1"
}

test_a_hang_that_ends_fails_a_recording_once_for_each_port()
{
	local ports=sys/class/infiniband/hca2/ports

	fake_port hca2 3
	cp -r $ports/{1,2}
	echo fe80:0000:0000:0000:0002:c903:0000:0004 >$ports/2/gids/0
	fake_netdev ib3 3 00 datagram
	fake_netdev ib4 4 00 datagram
	ibscope record --sysfs sys -i 20ms -o run.ibs &>said &
	await test -s run.ibs
	fake_hang sys/class/infiniband/hca2
	await grep -qzP '(?s)hca2/. has not answered.*hca2/. has not answered' said
	fake_recover hca2
	fake hca2 counters/VL15_dropped 77
	await eval "ibscope sample --from run.ibs -j 2>/dev/null | grep 'dropped\":77' >/dev/null"
	kill -INT $!
	wait $!

	expect_status 2 ibscope check --from run.ibs >out
	expect_text out '^CRITICAL: hca2/1 did not answer for a time'
	ibscope check --from run.ibs -x ib3 -x ib4 >out
	expect_hangs '["hca2/1", "hca2/2"]'
}

test_an_adapter_that_is_silent_from_the_start_goes_by_its_name_in_a_recording()
{
	fake_port hca2 3
	cp -r sys/class/infiniband/hca2/ports/{1,2}
	fake_hang sys/class/infiniband/hca2
	ibscope record --sysfs sys -i 20ms -n 2 -o run.ibs &>said
	expect_status 2 ibscope check --from run.ibs hca2 >out
	expect_text out '^CRITICAL: hca2/1 does not answer'
	ibscope check --from run.ibs -x hca2 >out
	expect_hangs '["hca2"]'
}

test_an_adapter_that_comes_back_silent_fails_a_recording()
{
	fake_port hca2 3
	ibscope record --sysfs sys -i 20ms -o run.ibs &>said &
	await test -s run.ibs
	mv sys/class/infiniband/hca2 away
	await grep -q 'hca2/1: removed' said
	fake_hang away
	mv away sys/class/infiniband/hca2
	await grep -q 'hca2 does not answer' said
	fake_recover hca2
	await grep -q 'hca2/1: added' said
	kill -INT $!
	wait $!
	expect_status 2 ibscope check --from run.ibs >out
	expect_text out '^CRITICAL: hca2/1 did not answer for a time'
	expect_hangs '["hca2"]'
}

test_json_and_a_recording()
{
	ibscope record --sysfs sys -i 20ms -o run.ibs -- \
		sh -c 'echo 3 1<>sys/class/infiniband/hca0/ports/1/counters/link_downed; sleep 0.2' &>said
	# All of it counts, however short the window.
	expect_status 2 ibscope check --from run.ibs --window 1ms -j >out
	expect out '.[0].type == "header"' 'findings("link_flap")[0].subject == "hca0/1"' \
		'of("check")[0] | .status == "CRITICAL" and .history == "recording"' \
		'of("port_history")[0] | .flaps == 3 and .counters.link_downed == 3'
}

test_one_burst_in_a_recording_is_judged_as_ber_judges_it()
{
	ibscope record --sysfs sys -i 20ms -o run.ibs -- sh -c \
		'sleep 0.6; echo 30 1<>sys/class/infiniband/hca0/ports/1/counters/symbol_error; sleep 0.6' &>said
	ibscope ber --from run.ibs -t 3e-11 -j >out || true
	ibscope check --from run.ibs -t 3e-11 -j >>out || true
	expect out '(of("ber") | map(select(.judged))[0]) as $ber | $ber.cluster > 10 and
		$ber.verdict != "fail" and of("port_history")[0].verdict == $ber.verdict'
}

test_a_removal_that_the_counter_has_shown_is_one_flap()
{
	expect_status 3 ibscope record --sysfs sys -i 20ms -o run.ibs -- sh -c \
		'echo 1 1<>sys/class/infiniband/hca0/ports/1/counters/link_downed; sleep 0.1
		mv sys/class/infiniband/hca0 removed; sleep 2' &>said
	expect_status 2 ibscope check --from run.ibs -j >out
	expect out 'of("port_history")[0] | .state == "GONE" and .flaps == 1'
}

test_a_port_with_no_counters_is_not_promised_a_history()
{
	rm -r sys/class/infiniband/hca0/ports/1/counters
	check 0 '^OK: 1 of 1 .*; no standard counters, so errors and BER are not judged$'
}

test_bad_options_and_bad_state_files()
{
	local check=(ibscope check --sysfs sys --state state)

	expect_refusal 'expect-rate takes' "${check[@]}" --expect-rate fast
	expect_refusal 'expect-ports takes' "${check[@]}" --expect-ports 0
	expect_refusal 'window must be' "${check[@]}" --window 25h
	expect_refusal "no port 'hca9'" "${check[@]}" hca9
	echo precious >state
	expect_refusal 'left alone' "${check[@]}"
	[[ $(<state) == precious ]]
	rm state
	check 0 ^OK
	truncate -s -9 state
	check 0 'no history yet.*damaged'
	check 0 'no flaps'
	check 1 'the state cannot be kept' --state state/below
}

# shellcheck disable=SC2317
test_the_nhc_example()
{
	# As NHC's own hands the reason to the resource manager.
	die() { eval echo die "$1" "'${*:2}'" >said; }
	log() { echo "log $*" >said; }
	# shellcheck source=scripts/service/ibscope.nhc
	. "$SERVICE/ibscope.nhc"
	check_ibscope --sysfs sys --state state
	[[ ! -e said ]]
	fake hca0 counters/link_downed 1
	check_ibscope --sysfs sys --state state
	expect_text said '^log check_ibscope: WARNING'
	# shellcheck disable=SC2046
	expect_status 1 $(sed -n 's/^ *cpu\* || //p' "$SERVICE/nhc.conf") --sysfs sys --state state
	expect_text said '^die 1 check_ibscope: CRITICAL: .*expected 200 Gb/s'
	mv sys/class/infiniband/{hca0,"it's"}
	IBSCOPE_BIN=$(dirname "$(command -v ibscope)") PATH=/sbin:/bin \
		expect_status 1 check_ibscope --sysfs sys --state state --expect-rate 200
	expect_text said 'CRITICAL: it"s/1 runs at'
}

# slurm SCRIPT JOB ARGUMENT...
slurm()
{
	env -i SLURM_JOB_ID="$2" IBSCOPE_BIN="$PWD/bin" IBSCOPE_JOBS=jobs "$SERVICE/slurm-$1" "${@:3}"
}

test_the_slurm_examples()
{
	mkdir bin
	printf '#!/bin/sh\nshift; exec %s check --sysfs sys --state state "$@"\n' \
		"$(command -v ibscope)" >bin/ibscope
	printf '#!/bin/sh\n[ $# -gt 2 ] && echo "$*" >>journal || cat >>journal\n' >bin/logger
	chmod +x bin/*
	fake hca0 counters/port_xmit_data 1000
	slurm prolog 7
	fake hca0 counters/port_xmit_data 500001000
	fake hca0 counters/link_downed 1
	slurm prolog 8
	slurm epilog 7
	expect_text journal '^job 7: WARNING: hca0/1 went down 1 time' '^job 7: hca0/1 +ACTIVE .* 2 GB '
	slurm epilog 8
	expect_text journal '^job 8: OK' '^job 8: hca0/1 +ACTIVE .* 0 B +0 B '
	[[ -z $(ls jobs) ]]
	take_down hca0
	expect_status 1 slurm prolog 9
	expect_text journal 'job 9 not started: CRITICAL: hca0/1 is DOWN'
}

tap_run
