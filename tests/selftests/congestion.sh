#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# guest: --icount
# `ibscope congestion` on InfiniBand, against known bursts and stalls.

# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"
# shellcheck source=tests/selftests/rig.sh
. "$(dirname "$0")/rig.sh"

setup()
{
	rig_load active=1
	[[ -d /sys/module/ibscope ]] || modprobe ibscope
}

# knobs NAME=VALUE...
knobs()
{
	local setting

	for setting; do
		knob sim0 "${setting%=*}" "${setting#*=}"
	done
}

# judged VERDICT FINDINGS FILTER...: the findings are exactly these.
judged()
{
	ibscope congestion -j -d 200ms "${arguments[@]}" sim0 >out
	expect out "of(\"congestion\")[0].verdict == \"$1\"" \
		"(of(\"finding\") | map(.kind) | join(\" \")) == \"$2\"" "${@:3}"
}

test_short_bursts_are_found_at_both_ends_and_replay_alike()
{
	knobs burst_us=300 burst_period_us=10000
	ibscope congestion -j -d 200ms --record run >out
	expect out 'of("burst"; "sim0/1") | timely(length >= 18) and length <= 20 and each(.direction == "xmit")' \
		'of("burst"; "sim1/1") | timely(length >= 18) and length <= 20 and each(.direction == "rcv")' \
		'of("burst") | each(.duration_ns >= 2e5 and
			timely(.duration_ns <= 4e5 and .utilization > 0.9 and (.start_ns + 1e5) % 1e7 < 2e5))' \
		'of("activity"; "sim0/1")[0] | (.mean | near(0.03; 0.06)) and .peak > 0.95 and
			.busiest_second < 0.04 and timely(.episode_ns.p50 | near(3e5; 0.05))' \
		'of("congestion") | each(.verdict == "bursty")' 'findings("microbursts") | length == 2' \
		'of("summary") | each(.source == "module" and timely(.interval_ns | near(1e5; 0.02)))'
	ibscope congestion -j --from run | cmp - out
	ibscope congestion --from run sim0 >text
	expect_text text '^sim0/1: bursty' 'peak \|.*█.*█'
	$IS_INSTRUMENTED || expect_text text '^xmit .* 100.0 % +100 us +[0-9]+ +[23][0-9]{2} us' \
		'sim0/1 +xmit +[23][0-9]{2} us'
}

# A length is right to within one interval, which the jitter makes up to 110 us.
test_bursts_are_found_on_a_loaded_link_under_jitter()
{
	knobs burst_us=300 burst_period_us=10000 load_percent=20 query_jitter_us=10
	judged bursty microbursts \
		'of("burst") | timely(length >= 18) and each(.duration_ns | . >= 2e5 and timely(. <= 4.1e5))'
}

test_a_slow_refresh_makes_no_burst()
{
	knobs load_percent=10 refresh_us=1000
	judged clear '' 'of("burst") == []' 'timely(of("summary")[0].interval_ns < 1.1e5)' \
		'of("activity")[0] | (.peak | near(0.1; 0.02)) and (.resolution_ns | near(1e6; 0.02))'
}

test_jitter_makes_no_burst()
{
	local arguments=(--budget 100)

	knobs load_percent=10 query_jitter_us=400
	judged clear '' 'of("burst") == []' 'of("activity")[0].peak | near(0.1; 0.02)'
	knobs load_percent=45 refresh_us=300
	judged clear '' 'of("burst") == []' 'of("activity")[0].peak | near(0.45; 0.02)'
}

test_line_rate_is_the_data_rate_and_no_burst()
{
	knobs load_percent=100 speed=QDR width=12
	judged line_rate line_rate 'of("burst") == []' \
		'of("congestion")[0] | .data_rate == 96e9 and (.xmit_utilization | near(1; 0.002))'
}

test_stalls_give_episodes_a_share_and_an_index()
{
	knobs mlx5_quirks=1 load_percent=40 stall_us=2000 stall_period_us=10000
	judged stalled xmit_stalled 'of("burst") == []' \
		'of("stall") | length >= 18 and each((.duration_ns | near(2e6; 0.05)) and .peak > 0.95)' \
		'of("congestion")[0] | (.stalled | near(0.2; 0.02)) and .tick_ns == 10.24 and
			(.lost_bit_rate | near(20e9; 0.02)) and .tick_is_assumed and
			(.congestion_index | near(20; 0.02))'
}

test_rare_stalls_are_mentioned()
{
	knobs stall_us=300 stall_period_us=50000
	judged bursty brief_stalls 'of("stall") | each(timely(.duration_ns | within(2e5; 4e5)))'
}

test_a_wrong_tick_is_noticed_and_can_be_put_right()
{
	local arguments=()

	knobs mlx5_quirks=1 wait_bytes=32 stall_us=1000 stall_period_us=10000
	judged stalled 'wait_tick_wrong xmit_stalled'
	arguments=(--wait-bytes 32)
	judged stalled xmit_stalled \
		'of("congestion")[0] | (.stalled | near(0.1; 0.02)) and (.tick_is_assumed | not)'
}

test_the_tick_is_read_from_a_port_that_tells_it()
{
	local arguments=(--record run)

	knobs wait_bytes=32 stall_us=1000 stall_period_us=10000
	judged stalled xmit_stalled 'of("congestion")[0] | (.stalled | near(0.1; 0.02)) and
		.wait_bytes == 32 and .tick_is_assumed'
	ibscope congestion -j --from run | cmp - out
}

test_a_saturated_wait_counter_gives_a_lower_bound_then_undecided()
{
	knobs counters/port_xmit_wait=$((0xffffffff - 50000000))
	ibscope congestion -j -i 10ms sim0 -- sh -c "cd $RIG_KNOBS/sim0
		echo 9000 >stall_us; echo 10000 >stall_period_us; sleep 0.7" >out
	expect out 'findings("counter_saturated") | length == 1' \
		'of("congestion")[0] | .verdict == "stalled" and .stalled_is_lower_bound and
			.xmit_wait == 50000000' 'findings("xmit_stalled")[0].message | test("at least")'
	judged undecided counter_saturated 'of("congestion")[0].doubt | test("saturated")'
}

test_discards_count_only_within_the_window()
{
	knobs counters/port_xmit_discards=100
	judged clear '' 'of("congestion")[0].discards == 0'
	ibscope congestion -j -i 10ms sim0 -- \
		sh -c "echo 107 >$RIG_KNOBS/sim0/counters/port_xmit_discards" >out
	expect out 'of("congestion")[0] | .verdict == "dropping" and .discards == 7' \
		'findings("xmit_discards") | length == 1'
}

test_a_reset_makes_no_burst()
{
	knobs load_percent=30 counters/port_xmit_data=1000000000000
	ibscope congestion -j -i 5ms sim0 -- \
		sh -c "sleep 0.1; echo 1 >$RIG_KNOBS/sim0/reset; sleep 0.1" >out
	expect out 'findings("counter_reset") | length == 1' 'of("burst") == []' \
		'of("activity")[0] | (.mean | near(0.3; 0.01)) and (.peak | near(0.3; 0.01))'
}

test_a_slow_port_beside_a_fast_one_is_held_to_the_budget_without_the_module()
{
	local ports=sys/class/infiniband/two/ports

	mkdir -p $ports
	ln -s /sys/class/infiniband/sim0/ports/1 $ports/1
	ln -s /sys/class/infiniband/sim1/ports/1 $ports/2
	knobs query_latency_us=300000
	ibscope sample --sysfs sys -j -c symbol_error -i 100ms -n 4 --budget 5 >out 2>err
	expect out 'of("sample"; "two/1") | length == 4 and .[3].time_ns - .[1].time_ns >= 12e9'
	expect_no_text err 'has not answered'
}

tap_run
