#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# guest: --icount
# `ibscope congestion` on RoCE, and ethtool's statistics, against known rates.

# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"
# shellcheck source=tests/selftests/rig.sh
. "$(dirname "$0")/rig.sh"

KNOBS=/sys/kernel/debug/simroce
MLX5_HW=np_ecn_marked_roce_packets,np_cnp_sent,rp_cnp_handled,rp_cnp_ignored,out_of_sequence
MLX5_HW+=,out_of_buffer,rx_pkts,rx_bytes,tx_bytes
MLX5_ETHTOOL=rx_packets,rx_prio3_pause,rx_prio3_pause_duration,tx_prio3_pause
MLX5_ETHTOOL+=,tx_prio3_pause_duration,rx_prio5_pause_duration,rx_bytes_phy,tx_bytes_phy
MLX5_ETHTOOL+=,rx_discards_phy,tx_pause_storm_error_events,rx_pcs_symbol_err_phy,rx_err_lane_2_phy
# Bytes a second in 1 % of the link.
PERCENT=125000000

# load HW_STATS ETHTOOL_STATS
load()
{
	[[ ! -d /sys/module/simroce ]] || rmmod simroce
	modprobe simroce "hw_stats=$1" "ethtool_stats=$2"
	[[ -d $KNOBS ]] || mount -t debugfs none /sys/kernel/debug
	ip link set simroce0 up
	await grep -qs simroce0 /sys/class/infiniband/roce0/ports/1/gid_attrs/ndevs/0
}

setup()
{
	load $MLX5_HW $MLX5_ETHTOOL
}

# rates NAME=PER_SECOND...
rates()
{
	local setting

	for setting; do
		echo "${setting#*=}" >"$KNOBS/${setting%=*}/per_s"
	done
}

# pulse NAME ON_US PERIOD_US
pulse()
{
	echo "$2" >"$KNOBS/$1/on_us"
	echo "$3" >"$KNOBS/$1/period_us"
}

# judged VERDICT FINDINGS FILTER...: the findings are exactly these.
judged()
{
	ibscope congestion -j -i "${INTERVAL:-20ms}" -d "${DURATION:-1s}" roce0 >out
	expect out "of(\"congestion\")[0].verdict == \"$1\"" \
		"(of(\"finding\") | map(.kind) | join(\" \")) == \"$2\"" "${@:3}"
}

test_a_busy_port_with_stray_events_is_clear()
{
	rates rx_bytes=$((40 * PERCENT)) tx_bytes=$((20 * PERCENT)) rx_bytes_phy=$((45 * PERCENT)) \
		rx_pkts=1000000 out_of_sequence=2 rp_cnp_handled=2 rx_prio3_pause_duration=100
	judged clear '' 'of("congestion")[0] | (.rcv_utilization | near(0.4; 0.01)) and
			(.xmit_utilization | near(0.2; 0.01)) and (has("xmit_wait") | not)' \
		'of("roce")[0] | .roles == [] and .marked_share == 0 and .dcqcn == "undecided" and
			(.link_rcv_utilization | near(0.45; 0.01))'
}

test_a_congested_receiver_and_a_slowed_sender_close_the_loop()
{
	rates rx_bytes=$((80 * PERCENT)) rx_pkts=1000000 np_ecn_marked_roce_packets=50000 \
		np_cnp_sent=20000 rp_cnp_handled=3000
	judged congested 'sender_slowed receiver_congested' 'of("roce")[0] |
		.dcqcn == "closed" and .ecn == "marking" and (.marked_share | near(0.05; 0.01)) and
		(.cnps_sent_per_s | near(20000; 0.01)) and (.cnps_handled_per_s | near(3000; 0.01))'
}

test_marks_without_cnps_and_ignored_cnps_open_the_loop()
{
	rates rx_bytes=$((80 * PERCENT)) np_ecn_marked_roce_packets=50000
	judged congested 'receiver_congested cnp_not_sent' 'of("roce")[0].dcqcn == "open"'
	rates np_ecn_marked_roce_packets=0 rp_cnp_ignored=500
	judged congested cnp_ignored 'of("roce")[0].dcqcn == "open"'
}

test_pauses_are_timed_by_priority_and_without_marks_blame_the_threshold()
{
	rates rx_prio3_pause_duration=1000000 rx_prio3_pause=4000 rx_prio5_pause_duration=10000
	pulse rx_prio3_pause_duration 20000 100000
	INTERVAL=2ms judged stalled 'paused_by_switch ecn_threshold_high' \
		'of("pause") | map(.priority) == ["3", "5"] and (.[0].paused | near(0.2; 0.03)) and
			(.[1].paused | near(0.01; 0.03)) and .[0].pausing == 0' \
		'of("stall") | length >= 8 and each(timely(.duration_ns | near(20e6; 0.1)))' \
		'findings("paused_by_switch")[0].message | test("priority 3 for")'
	rates rp_cnp_handled=1000
	judged stalled 'sender_slowed paused_by_switch'
}

test_pausing_the_switch_and_a_storm()
{
	rates tx_prio3_pause_duration=300000 tx_pause_storm_error_events=3 np_cnp_sent=1000
	judged congested 'receiver_congested pausing_switch pause_storm' \
		'of("pause")[0].pausing | near(0.3; 0.01)'
}

test_loss_blames_the_threshold_but_a_late_receiver_does_not()
{
	rates out_of_sequence=200 rx_discards_phy=100
	judged dropping 'roce_loss port_drops ecn_threshold_high'
	rates out_of_sequence=0 rx_discards_phy=0 out_of_buffer=200
	judged dropping receiver_not_ready
}

test_only_steady_marks_on_an_underused_link_blame_a_low_threshold()
{
	rates rx_bytes=$((10 * PERCENT)) rx_bytes_phy=$((10 * PERCENT)) rx_pkts=300000 \
		np_ecn_marked_roce_packets=9000 np_cnp_sent=9000
	judged congested 'receiver_congested ecn_threshold_low'
	# Pauses that were not read may be there.
	ibscope congestion -j -i 20ms -d 1s -c port,hw roce0 >out
	expect out 'of("finding") | map(.kind) == ["receiver_congested"]'
	rates rx_bytes_phy=$((95 * PERCENT))
	judged congested receiver_congested
	rates rx_bytes_phy=$((10 * PERCENT))
	pulse np_ecn_marked_roce_packets 200000 1000000
	judged congested receiver_congested
}

test_the_names_of_irdma_and_ice_and_a_driver_with_none()
{
	load RxECNMrkd,cnpSent,cnpHandled,cnpIgnored,ip4InPkts,ip6InPkts rx_priority_4_xoff.nic
	rates RxECNMrkd=1000 cnpSent=1000 ip4InPkts=30000 ip6InPkts=70000 rx_priority_4_xoff.nic=500
	judged stalled 'receiver_congested paused_by_switch' \
		'of("roce")[0].marked_share | near(0.01; 0.01)' \
		'of("pause")[0] | .priority == "4" and (has("paused") | not) and
			(.frames_received_per_s | near(500; 0.01))'
	load rcvd_pkts rx_packets
	judged undecided '' 'of("roce")[0] | has("marks_per_s") | not'
}

test_ethtool_is_read_only_when_asked_for_and_follows_a_changing_list()
{
	local fec=''

	! rig_has_fec_statistics || fec=', ["fec_corrected_bits", 5000], ["fec_corrected_blocks", 7000]'
	modprobe ibscope
	rates rx_pcs_symbol_err_phy=1000 rx_err_lane_2_phy=3000 fec_corrected_bits=5000 \
		fec_corrected_blocks=7000
	ibscope sample -j -n 2 -i 10ms -c all >out
	[[ $(<$KNOBS/ethtool_reads) == 0 ]]
	ibscope sample -j -i 100ms -c 'ethtool,np_*' -- \
		sh -c "sleep 0.3; echo 2 >$KNOBS/ethtool_hidden; sleep 0.3" >out
	# shellcheck disable=SC2016
	expect out 'of("summary")[0].source == "sysfs"' \
		'of("sample")[0].counters | .rx_prio3_pause == 0 and .np_cnp_sent == 0 and
			(has("rx_packets") or has("fec_uncorrectable_blocks") | not)' \
		'of("sample")[-1].counters | has("rx_prio3_pause") | not' \
		'of("sample") | .[0] as $a | .[-1] as $b | [["rx_pcs_symbol_err_phy", 1000],
			["rx_err_lane_2_phy", 3000]'"$fec"'] | each(.[1] as $rate |
			($b.counters[.[0]] - $a.counters[.[0]]) * 1e9 / ($b.time_ns - $a.time_ns) |
			near($rate; 0.02))'
}

test_an_empty_list_of_statistics_is_not_asked_for()
{
	ibscope sample -j -i 1m -c rx_prio3_pause,rx_pkts -- sh -c "echo 99 >$KNOBS/ethtool_hidden" >out
	expect out 'of("sample") | map(.counters | has("rx_prio3_pause")) == [true, false]'
	if rig_has_fec_statistics; then
		ibscope sample -j -n 1 -c ethtool >out
		expect out 'of("sample")[0].counters | keys == ["fec_corrected_bits", "fec_corrected_blocks"]'
	else
		expect_status 3 ibscope sample -j -n 1 -c ethtool
	fi
	dmesg >log
	expect_no_text log 'WARNING.*ethtool'
}

test_more_counters_than_netlink_can_carry_are_read_from_their_files()
{
	local long

	long=$(printf '%0200d' 0)
	load "np_cnp_sent$(printf ",$long%d" {1..23})" rx_packets
	rates np_cnp_sent=1000
	judged congested receiver_congested
}

tap_run
