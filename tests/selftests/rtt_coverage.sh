#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# guest: --icount
# The views of rtt, and every other kind of IPoIB.
# shellcheck disable=SC2016

. tests/tap.sh
. tests/selftests/ipoib.sh
. tests/daemon.sh

test_views_group_and_filter()
{
	local load="traffic -s 100 -n 10 $PEER; traffic -s 3000 -n 7 -p 5002 $PEER6"

	timed --by size -- sh -c "$load"
	expect out 'of("size") | map(select(.min_bytes > 0) | [.max_bytes, .sends]) == [[128, 10], [4096, 7]]'
	timed --by peer --address 2001:db8::/32 -- sh -c "$load"
	expect out 'of("peer") | map([.dst, .ack_ns.count]) == [["2001:db8::2", 9]]'
	ibscope rtt -j -o out --port 5002 -- sh -c "$load"
	expect out 'of("flow") | map(.netdev) | sort == ["ib0", "ib1"]' \
		'of("flow") | .[0].netns != .[1].netns'
	ibscope rtt -j -o out --netdev ib1 --port 5001 -- sh -c "$load"
	expect out 'of("flow") | map(.src) == ["192.0.2.2:5001"]'
}

test_each_interval_is_printed_alone()
{
	ping -q -i 0.01 $PEER >/dev/null &
	timed -i 200ms -n 3
	expect out 'flows("icmp") | length == 3 and each(.sends | within(5; 24))' \
		'of("timing") | each(.window_ns | near(2e8; 0.2))'
}

test_the_table_shows_both_modes_of_the_stall()
{
	ibscope rtt ib0 -- traffic -s 4096 -w 2 $PEER >out
	expect_text out '^tcp 192.0.2.1:[0-9]+ > 192.0.2.2:5001 +ib0 +connected' 'RC ROUND TRIP' \
		'^33.6 ms +0 +[12][0-9]  #+' '^ ?[0-9.]+ [um]s .* [0-9]+  #+ *$' 'TCP_NODELAY'
}

test_a_trace_has_each_send_on_the_clock_of_ftrace()
{
	local tracing=/sys/kernel/tracing

	echo mono >$tracing/trace_clock
	echo 'name == "ib0" && len > 4000' >$tracing/events/net/net_dev_start_xmit/filter
	echo 1 >$tracing/events/net/net_dev_start_xmit/enable
	timed --trace -- traffic -s 4096 -w 2 -n 5 $PEER
	echo 0 >$tracing/events/net/net_dev_start_xmit/enable
	local first

	first=$(sed -nE 's/.* ([0-9]+\.[0-9]+): net_dev_start_xmit.*/\1/p' $tracing/trace | head -1)
	expect out '(of("send") | length) == of("timing")[0].sends' \
		'of("send") | each(.status == "success" and .qpn > 0 and .cpu == 0)' \
		"of(\"send\") | map(select(.length == 4096))[0].time_ns - $first * 1e9 | fabs | . < 1e6 and timely(. < 2e4)"
	timed --slower-than 20ms -- traffic -s 4096 -w 2 -n 5 $PEER
	expect out 'of("send") | length >= 4 and length <= 6 and each(.ack_ns > 2e7)' \
		'of("send")[1].causes == ["nagle_delayed_ack"]'
}

test_a_trace_counts_the_sends_that_are_out()
{
	knob sim0 completion_delay_us 200000
	timed --trace -- sh -c "traffic -u -n 10 $PEER; sleep 0.3"
	expect out 'of("send") | map(select(.protocol == "udp").depth) | length == 10 and
		. == [range(.[0]; .[0] + 10)]'
}

test_a_group_of_both_modes_keeps_them_apart_in_the_histograms()
{
	timed --by size -- sh -c "traffic -u -s 50 -n 20 $PEER; ping -qc 1 -W 0.1 192.0.2.77; true"
	expect out 'of("size") | any(.mode == "mixed" and .sends > 20)' \
		'of("bucket") | map(select(.of == "connected_completion").count) | add >= 20'
}

add_children()
{
	ip link add link ib0 name ib0.8001 type ipoib pkey 0x8001
	ip -n peer link add link ib1 name ib1.8001 type ipoib pkey 0x8001
	ip address add 203.0.113.1/24 dev ib0.8001
	ip -n peer address add 203.0.113.2/24 dev ib1.8001
	ip link set ib0.8001 up
	ip -n peer link set ib1.8001 up
	rig_wait "a ping" rig_pings 203.0.113.2
}

delete_children()
{
	ip link delete ib0.8001
	ip -n peer link delete ib1.8001
}

test_a_pkey_child_is_an_interface_of_its_own()
{
	ibscope rtt -j -o out sim0 &
	await grep -qs '"port"' out
	add_children
	traffic 203.0.113.2
	kill -INT $!
	wait $!
	expect out 'client | .netdev == "ib0.8001" and .ack_ns.count == 22'
	delete_children
}

test_a_bond_counts_each_send_once_and_may_be_named()
{
	local file

	ip address flush dev ib0
	ip link set ib0 down
	ip link add bond7 type bond mode active-backup
	ip link set ib0 master bond7
	ip address add 192.0.2.1/24 dev bond7
	ip link set bond7 up
	rig_wait "a ping" rig_pings $PEER
	add_children
	# As udev may name them.
	rdma dev set sim0 name ib0
	ibscope rtt -j -o all -- ibscope rtt bond7 -j -o named -- \
		ibscope rtt --netdev bond7 -j -o filtered -- \
		sh -c "traffic $PEER; traffic -p 5002 203.0.113.2"
	rdma dev set ib0 name sim0
	delete_children
	ip link delete bond7
	rig_ipoib connected 65520
	for file in all named filtered; do
		expect $file 'client | .netdev == "ib0" and .ack_ns.count == 22 and .sends <= 25' \
			'client | .retransmitted == 0 and .untracked == 0'
	done
	expect all 'of("flow") | any(.netdev == "ib0.8001")'
	for file in named filtered; do
		expect $file 'of("flow") | all(.netdev == "ib0")'
	done
}

test_ipoib_may_come_and_go_in_mid_run()
{
	rmmod ib_ipoib
	ibscope rtt -j -o out sim0 &
	await grep -qs '"port"' out
	for port in 5001 5002; do
		rig_ipoib connected 65520
		traffic -p $port $PEER
		rmmod ib_ipoib
	done
	kill -INT $!
	wait $!
	rig_ipoib connected 65520
	expect out 'flows("tcp") | length == 2 and each(.mode == "connected" and .ack_ns.count >= 21)'
}

test_datagrams_with_tso_and_gro_are_no_round_trip()
{
	rig_load offloads=1
	rig_opensm
	rig_ipoib datagram 2044
	knob sim0 delay_us 500
	timed --by size -- traffic -s 30000 $PEER
	expect out 'of("size") | each(.mode == "datagram" and .dropped == 0 and .retransmitted == 0)' \
		'of("size")[-1] | .min_bytes > 2044 and .ack_ns.count == .sends and .ack_ns.min > 1e6' \
		'timely(of("size")[0].completion_ns.p50 < 5e5)'
	ibscope rtt ib0 -- traffic $PEER >out
	expect_text out 'DATAGRAM LEFT'
	expect_no_text out '(ROUND TRIP|round trip)'
	# A long path is not the peer's doing here either, though no completion shows it.
	knob sim0 delay_us 25000
	timed -- traffic -s 100 -r 0 -n 60 -g 5 $PEER
	expect out 'client.ack_ns.min > 5e7' 'alarms_are([])' 'timely(findings("delayed_ack") == [])'
}

test_a_drivers_own_send_path_is_timed_without_status()
{
	rig_load enhanced=1
	rig_opensm
	rig_ipoib datagram 2044
	knob sim0 completion_delay_us 300
	timed -- traffic -g 1 $PEER
	expect out 'client | .mode == "datagram" and .has_status == false and .dropped == 0' \
		'client | .ack_ns.count == 22 and .completion_ns.min > 3e5 and timely(.completion_ns.p50 < 3.5e5)'
	timed -- traffic -s 500 -w 2 $PEER
	expect out 'alarms_are(["nagle_delayed_ack"])'
	ibscope status sim0 >out
	expect_text out 'no connected mode'
	daemon_start --sends --fast-interval off
	await_metric 'send_losses_total'
	traffic -g 1 $PEER
	await_metric 'sends_total\{netdev="ib0",outcome="datagram"\} [2-9][0-9]' \
		'send_completion_seconds_count\{netdev="ib0",mode="datagram"\} [2-9][0-9]'
	daemon_stop
}

tap_run
