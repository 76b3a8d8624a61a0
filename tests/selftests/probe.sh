#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# ibscope probe between two rdma_rxe devices at the ends of a veth pair.

# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"
# shellcheck source=tests/selftests/rxe.sh
. "$(dirname "$0")/rxe.sh"

# A case that fails must not leave its delays to the next.
setup()
{
	tc qdisc delete dev near root 2>/dev/null || true
	tc qdisc delete dev far root 2>/dev/null || true
}

# listen [OPTION...]: the last case's listener may not have died yet.
listen()
{
	await no_listener
	ibscope probe --listen $PEER "$@" 2>listener.log &
	listener=$!
	await grep -q listening listener.log
}

no_listener()
{
	[[ $(rdma resource show cm_id) != *LISTEN* ]]
}

has_no_clients()
{
	[[ $(rdma resource show qp link rxe1/1) != *"type RC"* ]]
}

# Only newer kernels' rdma_rxe has the standard ones.
has_counters()
{
	[[ -d /sys/class/infiniband/rxe0/ports/1/counters ]] && echo true || echo false
}

# probe_on [OPTION...]: returns once it has printed a row.
probe_on()
{
	ibscope probe $PEER -j -w 50ms "$@" >out 2>err &
	client=$!
	await grep -q '"probe"' out
}

test_completion_and_echo_match_the_injected_delays()
{
	listen
	# 20 ms for everything on the way out; 200 ms more for RC SEND Only on the way back.
	tc -batch - <<-EOF
		qdisc add dev near root netem delay 20ms
		qdisc add dev far root handle 1: prio
		qdisc add dev far parent 1:3 netem delay 200ms
		filter add dev far parent 1: protocol ip u32 match u8 0x04 0xff at 28 flowid 1:3
	EOF
	ibscope probe $PEER -n 3 --size 1000 -j >out
	tc qdisc delete dev near root
	tc qdisc delete dev far root
	expect out '.[0].type == "header"' 'of("port") | map(.port) == ["rxe0/1"]' \
		'of("probe_summary") | each(.sent == 3 and .unanswered == 0 and .size == 1000 and
			.skipped >= 40 and .completion_ns.min >= 20e6 and .echo_ns.min >= 220e6 and
			.completion_ns.min < .echo_ns.min - 100e6)' \
		"of(\"probe_summary\") | each(has(\"xmit_utilization\") == $(has_counters))" \
		'of("probe") | map(.sent) | add == 3' \
		'of("bucket") | group_by(.of) | map(map(.count) | add) == [3, 3]'
}

test_queueing_shows_beside_utilisation_until_ctrl_c()
{
	local port=sys/class/infiniband/rxe0/ports/1

	mkdir -p $port/counters
	cp /$port/{state,rate,link_layer} $port
	echo 0 | tee $port/counters/port_{xmit,rcv}_data
	# Adding a qdisc drops packets for a moment, which rdma_rxe takes for a broken link.
	tc qdisc add dev near root netem delay 0ms
	listen
	probe_on --sysfs sys
	await grep -q xmit_utilization out
	echo 2000000 1<>$port/counters/port_xmit_data
	echo 1000000 1<>$port/counters/port_rcv_data
	await grep -qE '"rcv_utilization":(0\.|[1-9])' out
	tc qdisc change dev near root netem delay 100ms
	await grep -qE '"queueing_ns":\{"p50":(9[0-9]{7}|[0-9]{9})' out
	kill -INT $client
	wait $client
	expect out 'of("probe_summary") | each(.xmit_utilization / .rcv_utilization | near(2; 0.01))' \
		'of("probe_summary") | each(.queueing_ns.p99 == .completion_ns.p99 - .completion_ns.min)'
}

test_text_says_whether_utilisation_is_known_and_no_memory_is_exposed()
{
	local tracing=/sys/kernel/tracing

	# shellcheck disable=SC2016
	echo 'p:region rxe_reg_user_mr access=$arg5:u32' >$tracing/kprobe_events
	echo 1 >$tracing/events/kprobes/region/enable
	listen --port 7000
	ibscope probe $PEER --source 10.0.0.1 --port 7000 -d 300ms >out
	expect_text out 'COMPLETION P50.*ECHO P50.*QUEUEING P50' '^echo .* [mu]?s$' '#'
	if [[ $(has_counters) == true ]]; then
		expect_text out 'rxe0/1 sent at .* % of its rate'
	else
		expect_text out 'utilisation of rxe0/1 is unknown: its driver has no standard byte counter'
	fi
	# One region at each end, with IB_ACCESS_LOCAL_WRITE alone.
	[[ $(grep -o 'access=.*' $tracing/trace | xargs) == 'access=1 access=1' ]]
	kill -INT $listener
	wait $listener
}

test_a_stalled_listener_is_told_from_a_dead_one()
{
	listen
	probe_on --timeout 2s
	kill -STOP $listener
	expect_status 3 wait $client
	expect_text err 'adapter of 10.0.0.2 answers, but its listener has not'
	expect out 'of("probe_summary") |
		each(.unanswered == 1 and .completion_ns.count == .echo_ns.count + 1)'
	kill -CONT $listener
	rm out
	probe_on
	kill -KILL $listener
	expect_status 3 wait $client
	expect_text err 'closed the connection|connection to 10.0.0.2 broke'
	expect out 'of("probe_summary") | each(.echo_ns.count > 0)'
}

has_no_callers()
{
	[[ $(rdma resource show cm_id) != *bad_prober* ]]
}

# misbehave MODE PATTERN
# One that lingered would have its host refuse the next, where rdma_rxe reuses QP numbers.
misbehave()
{
	bad_prober $PEER "$1" &
	await grep -q "$2" listener.log
	await has_no_clients
	kill -KILL $!
	await has_no_callers
}

test_the_listener_outlives_bad_clients()
{
	local files

	listen --timeout 100ms
	files=(/proc/"$listener"/fd/*)
	misbehave mute 'fell silent'
	misbehave deaf 'RNR retry'
	misbehave oversize 'error, after 0 probes'
	misbehave greedy 'refused as invalid'

	bad_prober $PEER crowd >answers &
	await grep -q joined answers
	expect_text answers 'no room for another client' '^64 joined'
	kill -KILL $!
	await has_no_clients
	await has_no_callers
	ibscope probe $PEER -n 1 -i 1m -j >last
	expect last 'of("probe_summary") | each(.echo_ns.count == 1)'
	# Each client had one descriptor; the device, once opened, keeps two.
	(($(find /proc/"$listener"/fd -mindepth 1 | wc -l) <= ${#files[@]} + 3))
}

test_each_refusal_is_one_line()
{
	await no_listener
	expect_refusal "nothing listens at $PEER port 18620" ibscope probe $PEER
	expect_refusal 'no route to 10.8.0.1' ibscope probe 10.8.0.1
	expect_refusal 'does not answer address resolution' ibscope probe 10.0.0.9 --timeout 200ms
	expect_refusal 'from 10.9.0.1, which is not on an RDMA interface' ibscope probe 10.9.0.2
	expect_refusal 'from 127.0.0.1, which is not on an RDMA interface' ibscope probe 127.0.0.1
	expect_refusal 'not the address of an RDMA interface' ibscope probe --listen 10.9.0.1
}

rxe_wire_up
tap_run
