#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# What a production node may do to the module. The guest itself fails the run
# on any warning in the kernel log.

. tests/tap.sh
. tests/selftests/ipoib.sh

samples()
{
	grep -c "\"sample\",\"port\":\"$1" out || true
}

has_samples()
{
	(($(samples "$1") >= $2))
}

await_more_samples()
{
	await has_samples "$1" $(($(samples "$1") + 5))
}

test_odd_headers_are_counted_and_harm_nothing()
{
	timed -- garble 5000 1 "$(</sys/class/net/ib0/address)" \
		"$(ip netns exec peer cat /sys/class/net/ib1/address)" >taken
	expect out "of(\"flow\") | map(.sends) | add | within($(<taken) * 0.9; $(<taken) * 1.5)" \
		'flows("tcp") | map(.ack_ns.count) | add > 0' \
		'flows("tcp") | map(.retransmitted) | add > 0'
	(($(<taken) > 4500))
	timed -- traffic -n 50 $PEER
	expect out 'client | .completion_ns.count >= 50 and .ack_ns.count >= 50'
}

test_subscribers_that_never_read_cost_the_others_nothing()
{
	modprobe ibscope
	ping -qi 0.02 $PEER >/dev/null &
	netlink crowd sim0 5000000 400 >out
	# A socket takes one last message when it is not quite full.
	expect out 'map(select(.received > 0)) | length == 48 and
			each(.received == 400 and .lost == 0 and .drops == 0)' \
		'map(select(.received == 0)) | length == 16 and
			each(.drops > 100 and .queued < .limit + 65536)' \
		'.[0].more_skbs < 800'
	echo "# $(head -n 1 out)" >&3
}

test_a_cpu_goes_offline_under_the_sampler_and_the_tracker()
{
	local thread

	ibscope sample -j -i 5ms sim0 >out &
	local sampling=$!
	ibscope rtt -j --trace ib0 >sends &
	local timing=$!

	await_more_samples sim0
	await grep -q '"port"' sends
	thread=$(pgrep '^ibscope/')
	for _ in 1 2 3; do
		taskset -p 2 "$thread"
		taskset 2 ping -qi 0.01 $PEER >/dev/null &
		await grep -qx ping /proc/$!/comm
		await_more_samples sim0
		echo 0 >/sys/devices/system/cpu/cpu1/online
		await_more_samples sim0
		echo 1 >/sys/devices/system/cpu/cpu1/online
		kill $!
	done
	kill -INT $sampling $timing
	wait $sampling
	wait $timing
	expect out 'of("summary")[0] | .source == "module" and .lost == 0'
	expect sends 'of("send") | map(.cpu) | unique == [0, 1]' \
		'of("flow") | each(.dropped == 0 and .untracked == 0)'
}

is_hung()
{
	(($(knob sim1 in_flight)))
}

test_a_device_is_removed_while_its_query_hangs()
{
	local sampling

	ibscope sample -j -i 10ms >out &
	sampling=$!
	await_more_samples sim1
	knob sim1 query_hang 1
	await is_hung
	knob sim1 present 0 &
	await grep -q '"removed"' out
	await_more_samples sim0
	ibscope sample -j -n 3 -i 10ms sim0 >other
	expect other 'of("summary")[0] | .source == "module" and .samples == 3'
	kill -INT $sampling
	wait $sampling
	# The driver's memory has to outlast the query.
	is_hung
	kill -0 $!
	knob sim1 query_hang 0
	wait $!
	rmmod ibscope
}

tap_run 3>&1
