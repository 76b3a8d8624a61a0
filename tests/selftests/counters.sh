#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# kernels: 6.1 6.12
# guest: --icount
# The module's samples against known truth: values, pace, budget and faults.
# shellcheck disable=SC2016

. tests/tap.sh
. tests/selftests/rig.sh

setup()
{
	rig_load active=1 "hw_stats=out_of_buffer,a\x2cb"
}

test_values_equal_perfquery_and_sysfs()
{
	local value=1 file

	for file in "$RIG_KNOBS"/sim0/counters/*; do
		echo $((value++)) >"$file"
	done
	knob sim0 counters/port_xmit_data 123456789012345
	knob sim0 counters/local_link_integrity_errors 3
	knob sim0 counters/excessive_buffer_overrun_errors 9
	knob sim0 mlx5_quirks 1
	# The kernel's own management packets move the counters now and then.
	for _ in {1..10}; do
		ibscope sample -j -n 1 sim0 -o out
		{ perfquery -C sim0 && perfquery -C sim0 -x; } >perfquery.out
		ibscope sample -j -n 1 sim0 --sysfs /sys >>out
		ibscope sample -j -n 1 sim0 >>out
		! expect out 'of("sample") | .[0].counters == .[2].counters' >/dev/null || break
	done
	expect out 'of("summary") | map(.source) == ["module", "sysfs", "module"]' \
		'of("sample") | .[0].counters == .[1].counters and (.[0].counters | length == 21)'

	sed -nE 's/^(\w+):\.+([0-9]+)$/\1 \2/p' perfquery.out |
		awk '{ last[$1] = $2 } END { for (name in last) print name, last[name] }' >theirs
	ibscope sample --list -j >>out
	jq -rs '(map(select(.type == "sample"))[0].counters) as $ours |
		.[] | select(.type == "counter") | "\(.mad_name) \($ours[.name])"' out >ours
	[[ $(grep -cxFf theirs ours) == 21 ]] || fail "$(cat ours theirs)"
}

test_a_sample_takes_two_queries_and_only_those_asked_for()
{
	ibscope sample -n 1 sim0 -j >/dev/null
	for selection in port:200 symbol_error:100 port_rcv_data:100; do
		knob sim0 queries 0
		ibscope sample -j -i 1ms -n 100 -c "${selection%:*}" sim0 >out
		[[ $(knob sim0 queries) == "${selection#*:}" ]]
	done
	[[ $(knob sim1 queries) -le 1 ]]
}

test_deadlines_are_absolute_and_each_query_is_timed()
{
	knob sim0 query_latency_us 50
	ibscope sample -j -i 10ms -n 101 sim0 >out
	expect out 'of("sample") | .[100].time_ns - .[0].time_ns | near(1e9; 0.001)' \
		'of("sample")[1:] | map(.read_ns) | sort[50] | . > 1e5 and timely(. < 1.25e5)' \
		'of("summary")[0] | .missed == 0 and .lost == 0 and .limited_by == "interval"'
}

test_the_budget_and_the_firmware_limit_the_rate()
{
	knob sim0 query_latency_us 10000
	ibscope sample -j -i 10ms -d 10 sim0 >out
	expect out 'of("summary")[0] | .limited_by == "budget" and
		(.interval_ns / .read_ns | near(4; 0.05)) and (.samples + .missed | near(1000; 0.05))'
	ibscope sample -j -i 10ms -d 2 --budget 100 sim0 >out
	expect out 'of("summary")[0] | .limited_by == "firmware" and
		(.interval_ns / .read_ns | near(1; 0.05))'
	ibscope sample -j -i 10ms -d 5 --sysfs /sys sim0 >out
	expect out 'of("summary")[0] | .limited_by == "budget" and .interval_ns > 7e8'
}

test_what_a_slow_reader_loses_is_counted()
{
	local received lost

	modprobe ibscope
	read -r received lost < <(netlink neglect sim0)
	((lost > 50 && received + lost == 200))
}

test_an_agent_that_is_far_behind_does_not_blame_the_adapter()
{
	local line lines=0

	ibscope sample -j -i 10ms -n 600 sim0 2>err | while read -r line; do
		echo "$line"
		((++lines % 10)) || sleep 0.25
	done >out
	expect out 'of("sample") | length == 600'
	expect_no_text err answer
}

test_subscribers_share_reads()
{
	knob sim0 query_latency_us 50
	ibscope sample -j -i 10ms sim0 -o first -- bash -c "echo 0 >$RIG_KNOBS/sim0/queries
		ibscope sample -j -i 10ms -n 50 sim0 >second"
	cat first second >out
	expect out 'of("sample") | map(.time_ns) | length - (unique | length) == 50'
	[[ $(knob sim0 max_in_flight) == 1 ]]
}

test_data_counters_are_words_at_every_width()
{
	knob sim0 load_percent 40
	for case in 1:10 2:20 12:120; do
		knob sim0 width "${case%:*}"
		ibscope sample -n 1 sim0 >out
		expect_text out "sim0/1 +${case#*:}(\.0)? Gb/s .* 40.0 %"
	done
	knob sim0 width 0
	ibscope sample -i 10ms -n 1 sim0 >out
	expect_text out 'sim0/1 +0 b/s +[0-9.]+ k?b/s +- '
}

test_without_extended_counters_the_narrow_ones_serve()
{
	rig_load active=1 extended=0
	knob sim0 counters/port_xmit_data 5000000000
	knob sim0 counters/port_xmit_packets 77
	ibscope sample -j -n 1 sim0 >out
	expect out 'of("summary")[0].source == "module"' \
		'of("sample")[0] | .saturated == ["port_xmit_data"] and (.counters | length == 17)' \
		'of("sample")[0].counters.port_xmit_packets >= 77'
}

test_an_outside_reset_is_marked()
{
	knob sim0 counters/symbol_error 50
	ibscope sample -j -i 1m sim0 -o out -- perfquery -C sim0 -R
	expect out 'of("sample")[1].reset | any(. == "symbol_error")' \
		'findings("counter_reset") | length == 1'
}

# Each thread takes an eighth of the CPU, and together they would take all of it.
test_many_cards_leave_a_job_its_share_of_the_cpu()
{
	local job before after start_us

	rig_load active=1 pairs=4
	ibscope sample -n 1 -j >/dev/null
	(while :; do :; done) &
	job=$!
	read -ra before </proc/$job/stat
	start_us=${EPOCHREALTIME/.}
	ibscope congestion -j -i 20us -d 0.5 >out
	read -ra after </proc/$job/stat
	printf '{"job_us": %d, "run_us": %d}\n' $(((after[13] - before[13]) * 10000)) \
		$((${EPOCHREALTIME/.} - start_us)) >share
	kill $job
	expect out 'of("summary") | length == 8 and each(.source == "module" and .lost == 0)' \
		'of("summary") | timely(each(.samples > 2000))'
	expect share '.[0] | .job_us > .run_us / 6' 'timely(.[0].run_us < 1.5e6)'
	echo "# $(<share)" >&3
}

test_a_light_sampler_keeps_its_deadlines_beside_a_heavy_one()
{
	ibscope congestion -j -i 10us --budget 100 sim0 -o heavy -- bash -c '
		(while :; do :; done) &
		ibscope congestion -j -i 1ms -d 0.3 sim1 >out
		kill $!'
	expect out 'of("summary")[0] | .source == "module" and timely(.missed <= 3)'
}

test_refusals_are_backed_off_and_reported_once()
{
	ibscope sample -n 1 -j >/dev/null
	for way in 1 2; do
		knob sim0 query_refuse $way
		knob sim0 queries 0
		ibscope sample -j -i 10ms -d 2 >out
		(($(knob sim0 queries) <= 6))
		expect out 'findings("counters_refused") | map(.subject) == ["sim0/1"]' \
			'of("sample"; "sim0/1") == []' 'of("sample"; "sim1/1") | length > 190'
	done
	knob sim0 query_refuse 1
	knob sim0 queries 0
	expect_status 3 ibscope sample -i 10ms -d 2 --sysfs /sys sim0
	(($(knob sim0 queries) <= 24))
	ibscope status >out
	expect_text out 'driver refuses'

	knob sim0 queries 0
	ibscope sample -i 10ms -n 3 --exclude sim0
	[[ $(knob sim0 queries) == 0 ]]
}

test_a_refused_attribute_is_absent_and_not_zero()
{
	knob sim0 mlx5_quirks 1
	knob sim0 query_refuse_attr 0x1d
	knob sim0 query_refuse 1
	ibscope sample -j -n 2 -i 10ms sim0 >out
	expect out 'of("sample") | each(.counters | length == 13 and .port_xmit_data == null)'
}

test_a_flap_between_two_polls_has_its_time()
{
	ibscope sample -j -i 1m sim0 -o out -- sh -c "echo 200 >$RIG_KNOBS/sim0/flap_ms; sleep 0.3"
	expect out 'of("event") | map(.event) == ["port_down", "port_active"]' \
		'findings("link_flap") | length == 1 and (.[0].duration_ns | near(2e8; 0.1))' \
		'findings("link_flap")[0].time_ns == of("event")[0].time_ns'
}

test_hw_stats_are_never_cached()
{
	knob sim0 hw_rates/out_of_buffer 1000000
	ibscope sample -j -c hw -i 1ms -n 20 sim0 >out
	expect out 'of("sample") | map(.counters.out_of_buffer) | unique | length == 20' \
		'of("sample")[0].counters | has("a,b")'
}

tap_run 3>&1
