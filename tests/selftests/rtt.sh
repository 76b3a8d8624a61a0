#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# kernels: 6.1 6.12
# guest: --icount
# Send times on stock IPoIB in connected mode, and the causes of slow ones.

. tests/tap.sh
. tests/selftests/ipoib.sh

test_a_wire_delay_comes_back_as_both_times()
{
	knob sim0 delay_us 500
	for address in $PEER $PEER6; do
		timed -- traffic -n 50 "$address"
		expect out 'client | .mode == "connected" and .netdev == "ib0" and .process == "traffic"' \
			'client.completion_ns | .count >= 50 and .min > 1e6 and timely(.p90 < 1.1e6)' \
			'client.ack_ns | .count == 52 and .min > 1e6 and timely(.p50 < 1.1e6)' 'alarms_are([])'
	done
}

test_icmp_and_udp_have_only_a_completion()
{
	knob sim0 delay_us 500
	timed -- sh -c "ping -qc 5 -i 0.01 $PEER; traffic -u -n 50 -s 8000 $PEER"
	expect out 'flows("icmp")[0] | .sends == 5 and .ack_ns.count == 0' \
		'flows("udp")[0] | .completion_ns.count == 50 and .ack_ns.count == 0' 'alarms_are([])'
}

test_nagle_waiting_for_a_delayed_ack_is_named()
{
	timed -- traffic -s 4096 -w 2 $PEER
	expect out 'alarms_are(["nagle_delayed_ack"])' \
		'findings("nagle_delayed_ack")[-1] | .mtu == 65520 and .mss > 4096 and .write_size == 4096
		 and .process == "traffic" and .count >= 17 and .share > 0.5 and
		 (.advice | test("TCP_NODELAY.*larger write.*MTU"))' \
		'client | .ack_ns.p90 > 4e7 and timely(.completion_ns.p90 < 1e6)' \
		'findings("delayed_ack") == []'
}

test_nagle_is_named_over_connections_that_are_each_too_short()
{
	timed -- sh -c "traffic -s 4096 -w 2 -f 12 -n 24 $PEER6; sleep 0.3"
	expect out 'alarms_are(["nagle_delayed_ack"])' 'findings("nagle_delayed_ack")[-1] |
		.flows == 12 and .count >= 10 and .subject == "tcp 2001:db8::1 > 2001:db8::2"'
}

test_no_alarm_without_the_stall()
{
	timed -- sh -c "traffic -N -s 4096 -w 2 $PEER && traffic -s 8192 $PEER &&
		traffic -s 8192 -r 0 -n 300 $PEER"
	expect out 'alarms_are([])' 'flows("tcp") | length == 3' \
		'findings("rdma_traffic") + findings("dropped_sends") == []'
	rig_ipoib connected 2044
	timed -- traffic -s 4096 -w 2 $PEER
	rig_ipoib connected 65520
	expect out 'alarms_are([])' 'client.sends > 80'
}

test_a_delayed_ack_with_nothing_waiting_is_harmless()
{
	timed -- traffic -r 0 -n 40 -g 50 --pause 2100 $PEER
	expect out 'alarms_are([])' 'findings("delayed_ack")[-1] | .severity == "info" and .lost_ns == 0'
	# An ACK that is as late for the wire's sake is not the peer's doing.
	knob sim0 delay_us 25000
	timed -- traffic -r 0 -n 8 -g 100 $PEER
	expect out 'client.ack_ns | .count >= 8 and .min > 5e7' 'findings("delayed_ack") == []'
}

test_a_slow_completion_blames_the_fabric_only_on_evidence()
{
	knob sim0 completion_delay_us 5000
	timed -- traffic -g 10 $PEER
	expect out 'alarms_are(["slow_completion"])' \
		'findings("slow_completion")[-1].advice | test("interrupt")' \
		'client | .ack_ns.count == 22 and .ack_ns.p50 < .completion_ns.min' \
		'client.completion_ns | .min > 5e6 and timely(.p50 < 5.5e6)'
	knob sim0 counters/symbol_error 65535
	timed -- traffic -g 10 $PEER
	expect out 'findings("slow_completion")[-1].message | test("unknown or saturated")'
	knob sim0 counters/symbol_error 0
	knob sim0 stall_period_us 1000
	knob sim0 stall_us 100
	timed -- traffic -g 10 $PEER
	expect out 'findings("slow_completion")[-1] | .port_xmit_wait > 0 and (.advice | test("fabric"))'
	timed --wait-bytes 1 --record ticks.ibs -- traffic -g 10 $PEER
	expect out 'findings("slow_completion")[-1] | .port_xmit_wait > 0 and (.advice | test("interrupt"))'
	ibscope report ticks.ibs --wait-bytes 1 -o trace.json
	expect_text trace.json 'slow_completion.*interrupt'
	expect_no_text trace.json 'fabric is a suspect'
}

test_errors_make_the_fabric_a_suspect_of_sends_that_overlap()
{
	knob sim0 completion_delay_us 50000
	timed -- sh -c "traffic -u -n 300 -g 1 $PEER; echo 5 >$RIG_KNOBS/sim0/counters/port_rcv_errors
		sleep 0.1"
	expect out 'alarms_are(["slow_completion"])' 'findings("slow_completion")[-1] |
		.count >= 290 and .port_errors == 5 and (.advice | test("fabric")) and
		timely(.message | test("took 50")) and .lost_ns > 1e8'
}

test_a_few_slow_completions_after_many_quick_ones_are_no_alarm()
{
	timed -i 100ms -- sh -c "ping -qc 100 -i 0.002 $PEER; sleep 0.2
		echo 3000 >$RIG_KNOBS/sim0/completion_delay_us; ping -qc 4 -i 0.02 $PEER; sleep 0.1"
	expect out 'flows("icmp")[-1].completion_ns.min > 3e6' 'alarms_are([])'
}

test_a_reader_that_dawdles_closes_the_window()
{
	timed -- traffic -s 131072 -r 0 -n 300 --dawdle 15 $PEER
	expect out 'alarms_are(["receive_window_closed"])' \
		'timely(findings("receive_window_closed")[-1].share > 0.7)'
}

test_a_closed_window_is_the_readers_fault()
{
	timed -- traffic -s 65536 -r 0 -n 40 --pause 500 $PEER
	expect out 'alarms_are(["receive_window_closed"])' \
		'findings("receive_window_closed")[-1].lost_ns | . > 4e8 and timely(. < 5.1e8)'
}

test_a_window_that_stays_closed_is_counted_to_the_end()
{
	timed -d 1.2 -- traffic -s 65536 -r 0 -n 40 --pause 1500 $PEER
	expect out 'findings("receive_window_closed")[-1].share | . > 0.5 and timely(. > 0.85)'
}

test_a_datagram_that_is_too_long_is_a_drop_and_no_teardown()
{
	timed -- ping -q -c 1 -W 0.1 -s 9000 -I ib0 224.0.0.1 || true
	expect out 'flows("icmp")[0] | .dropped == 1 and .torn_down == 0' 'alarms_are([])'
}

test_a_retransmission_is_named_and_times_nothing()
{
	knob sim0 fault_min_bytes 1000
	knob sim0 lose_sends 1
	timed -- traffic -s 2000 $PEER
	expect out 'alarms_are(["retransmission"])' 'findings("retransmission")[-1].lost_ns > 1.9e8' \
		'client | .retransmitted == 1 and .ack_ns.count == 21 and .ack_ns.max < 1e8'
}

test_sequence_numbers_may_wrap()
{
	timed -- traffic -s 1000 --wrap 5500 $PEER
	expect out 'client | .ack_ns.count == 22 and .retransmitted == 0'
}

test_failed_completions_are_counted_with_their_status()
{
	knob sim0 fault_min_bytes 1000
	knob sim0 fail_sends 1
	timed -- traffic -u -s 2000 -n 1 $PEER
	expect out 'flows("udp")[0] | .failed == 1 and .sends == 1 and .completion_ns.count == 0' \
		'findings("failed_completion")[-1] | .status == 12 and (.message | test("retry"))'
}

test_drops_on_a_cold_connection_enter_no_histogram()
{
	local sent dropped

	knob sim0 delay_us 20000
	knob sim0 fault_min_bytes 1000
	# A packet of the kernel's own may connect again before ours do.
	for _ in {1..5}; do
		rig_wait "a ping" rig_pings $PEER
		knob sim0 fail_sends 1
		traffic -u -s 2000 -n 1 $PEER
		sleep 0.1
		sent=$(statistic tx_packets) dropped=$(statistic tx_dropped)
		timed -- sh -c "traffic -u -n 20 $PEER; sleep 0.5"
		sent=$(($(statistic tx_packets) - sent)) dropped=$(($(statistic tx_dropped) - dropped))
		((dropped < 10)) || break
	done
	((dropped >= 10))
	expect out "flows(\"udp\")[0] | .sends == 20 and .dropped == $dropped and .failed == 0" \
		"flows(\"udp\")[0].completion_ns | .count == 20 - $dropped and .min >= 4e7" \
		"[of(\"flow\")[].completion_ns.count] | add == $sent" 'findings("dropped_sends") != []'
}

test_a_full_ring_that_never_drains_is_shown_and_then_torn_down()
{
	knob sim0 fault_min_bytes 1000
	knob sim0 wedge 2
	timed --record ring.ibs -- sh -c "traffic -u -s 1000 -n 140 $PEER; sleep 0.7"
	ibscope rtt ib0 --from ring.ibs --by size >sizes
	expect_text sizes '^128 had not completed'
	expect out 'flows("udp")[0] | .unfinished == 128 and .oldest_ns > 7e8 and .completion_ns.count == 0' \
		'alarms_are(["send_ring_full", "unfinished_sends"])' \
		'findings("unfinished_sends")[-1] | .count == 128 and .oldest_ns > 7e8'
	ip link set ib0 down
	knob sim0 wedge 0
	rig_ipoib connected 65520

	knob sim0 wedge 2
	timed -- sh -c "traffic -u -s 1000 -n 10 $PEER; ip link set ib0 down; sleep 6"
	knob sim0 wedge 0
	rig_ipoib connected 65520
	expect out 'flows("udp")[0] | .torn_down == 10 and .dropped == 10 and .completion_ns.count == 0'
}

test_rdma_traffic_is_pointed_out()
{
	knob sim0 load_percent 8
	ibscope rtt -j -o out -d 0.5
	expect out 'findings("rdma_traffic") | each(.bytes | near(5e8; 0.1)) and
		map([.subject, .direction]) == [["sim0/1", "xmit"], ["sim1/1", "rcv"]]'
}

tap_run
