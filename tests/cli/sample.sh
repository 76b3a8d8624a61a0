#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# status and sample, on folders that stand for /sys.
# shellcheck disable=SC2016

. tests/tap.sh
. tests/fake_sysfs.sh

setup()
{
	fake_port mlx5_0 1
	export -f fake
}

scope()
{
	ibscope "$1" --sysfs sys "${@:2}"
}

# across CHANGE OPTION...: samples before and after a shell command.
across()
{
	scope sample -i 1m "${@:2}" -- bash -c "$1"
}

test_status_shows_addresses_and_interfaces()
{
	fake_netdev ib0 1 80 connected
	fake_netdev ib7 7 80 datagram
	scope status >out 2>err
	expect_text out 'mlx5_0/1 .*ACTIVE.*100 Gb/s \(4X EDR\).* ib0 \(up, connected, MTU 2044\)' \
		'LID 1, LMC 0, SM LID 9, GUID 0x0002c90300000001, GID fe80::2:c903:0:1'
	[[ $(wc -l <err) == 1 ]]
	scope status -j >out
	expect out '.[0] | .type == "header" and .schema == 1 and .realtime_offset_ns > 0' \
		'of("port") | map({port, state, link_layer, rate_gbps, lid, sm_lid, guid, netdevs}) ==
		 [{port: "mlx5_0/1", state: "ACTIVE", link_layer: "InfiniBand", rate_gbps: 100,
		   lid: 1, sm_lid: 9, guid: "0x0002c90300000001", netdevs: ["ib0"]}]'
}

test_status_of_a_gpu_node_fits_one_screen()
{
	for number in {1..8}; do
		fake_port "mlx5_$number" $((number + 1))
		fake_netdev "ib$number" $((number + 1)) 00 datagram
	done
	scope status >out
	(($(wc -l <out) <= 23 + 1 && $(wc -L <out) <= 100))
	expect_text out 'mlx5_8/1 .* ib8' 'mlx5_8/1 .*0x0002c90300000009'
}

test_status_says_why_there_is_no_connected_mode()
{
	fake_netdev ib0 1 00 datagram
	mkdir sys/class/infiniband/mlx5_0/device
	ln -s ../drivers/mlx5_core sys/class/infiniband/mlx5_0/device/driver
	scope status >out
	expect_text out 'enhanced IPoIB has no connected mode'
}

test_a_port_goes_by_four_names()
{
	fake_port mlx5_1 2
	fake_netdev ib1 2 80 datagram
	for name in mlx5_1/1 mlx5_1:1 mlx5_1 ib1; do
		scope sample -j -n 1 $name >out
		expect out 'of("sample") | map(.port) == ["mlx5_1/1"]'
	done
	scope sample -j -n 1 >out
	expect out 'of("summary") | map(.port) == ["mlx5_0/1", "mlx5_1/1"]'
}

test_a_vf_whose_pf_is_here_is_skipped_unless_named()
{
	fake_port mlx5_1 2
	mkdir -p sys/class/infiniband/mlx5_1/device/physfn/infiniband/mlx5_0
	scope status -j >out
	expect out 'of("port") | map(.port) == ["mlx5_0/1"]'
	scope status -j mlx5_1 >out
	expect out 'of("port") | map(.port) == ["mlx5_1/1"]'
}

test_a_sub_function_whose_pf_is_here_is_skipped()
{
	fake_port mlx5_2 2
	mkdir -p pf/{infiniband/mlx5_0,mlx5_core.sf.2}
	ln -s "$PWD/pf/mlx5_core.sf.2" sys/class/infiniband/mlx5_2/device
	scope status -j >out
	expect out 'of("port") | map(.port) == ["mlx5_0/1"]'
}

test_an_unreadable_counter_is_absent_and_the_rest_go_on()
{
	fake mlx5_0 counters/symbol_error "N/A (no PMA)"
	fake mlx5_0 counters/port_rcv_data 18446744073709551614
	# Reading this file at offset 0 fails.
	ln -sf /proc/self/mem sys/class/infiniband/mlx5_0/ports/1/counters/link_downed
	scope sample -j -n 2 -i 10ms >out
	expect out 'of("sample") | length == 2' \
		'of("sample") | each(.counters | length == 19 and .symbol_error == null)'
	expect_text out '"port_rcv_data":18446744073709551614,'
}

test_a_device_with_only_hw_counters_gives_those()
{
	rm -r sys/class/infiniband/mlx5_0/ports/1/counters
	fake mlx5_0 hw_counters/rx_drops 5
	fake mlx5_0 hw_counters/lifespan 10
	fake mlx5_0 'hw_counters/RxFlitVL0,32' 6
	fake mlx5_0 'hw_counters/=cmd"x' 7
	fake mlx5_0 hw_counters/clear 0
	chmod 200 sys/class/infiniband/mlx5_0/ports/1/hw_counters/clear
	scope sample -j -n 1 >out
	expect out 'of("sample")[0].counters == {rx_drops: 5, "RxFlitVL0,32": 6, "=cmd\"x": 7}'
	scope sample --csv -n 1 >out
	expect_text out "^port,time_ns,read_ns,\"'=cmd\"\"x\",\"RxFlitVL0,32\",rx_drops,saturated,reset$" \
		'^mlx5_0/1,[0-9]+,[0-9]+,7,6,5,,$'
	scope sample -j -n 1 -c RxFlitVL0,32 >out
	expect out 'of("sample")[0].counters == {"RxFlitVL0,32": 6}'
}

test_counters_are_picked_by_name_glob_or_group()
{
	fake mlx5_0 hw_counters/out_of_buffer 3
	scope sample -j -n 1 -c 'SymbolErrorCounter, port_*_data' -c hw >out
	expect out 'of("sample")[0].counters | keys ==
		["out_of_buffer", "port_rcv_data", "port_xmit_data", "symbol_error"]'
	scope sample --list >out
	expect_text out '^symbol_error +physical' 'mlx5_0/1 +out_of_buffer'
}

test_a_full_counter_is_saturated_and_has_no_rate()
{
	fake mlx5_0 counters/port_xmit_wait 4294967295
	fake mlx5_0 counters/port_xmit_data 4294967295
	scope sample -j -n 2 -i 10ms >out
	expect out 'of("sample") | each(.saturated == ["port_xmit_wait"])' \
		'findings("counter_saturated") | length == 1' \
		'findings("counter_saturated")[0].advice | test("perfquery .* -R 1 1 0x10000$")'
	scope sample -n 1 -i 10ms >out
	expect_text out ' - +port_xmit_wait saturated$'
}

test_a_cleared_counter_is_marked_and_has_no_rate()
{
	fake mlx5_0 counters/port_xmit_data 1000000
	across 'fake mlx5_0 counters/port_xmit_data 5' -j >out
	expect out 'of("sample") | map(.reset) == [null, ["port_xmit_data"]]'
	across 'fake mlx5_0 counters/port_xmit_data 0' >out
	expect_text out 'mlx5_0/1 +- +0 b/s .*port_xmit_data reset$'
}

test_an_empty_cage_has_no_rate()
{
	for rate in '0 GB/sec' '1600 Gb/sec (4X GDR)' ''; do
		fake mlx5_0 rate "$rate"
		scope status -j >out
		expect out 'of("port") | each(.speed == null)'
		across "fake mlx5_0 counters/port_xmit_data $((++words))" >out
		expect_text out 'mlx5_0/1 +[0-9.]+ k?b/s +0 b/s +- '
	done
}

test_a_flap_between_two_polls_is_found_by_its_counter()
{
	across 'fake mlx5_0 counters/link_downed 1' -j >out
	expect out 'findings("link_flap") | length == 1' \
		'findings("link_flap")[0].time_ns == of("sample")[1].time_ns'
}

test_the_series_follows_a_rename()
{
	scope sample -j -i 50ms mlx5_0 -o out -- bash -c 'cd sys/class/infiniband; mv mlx5_0 ibp59s0
		until grep -q "sample.*ibp59s0" ../../../out; do sleep 0.05; done'
	expect out 'of("summary") | map(.port) == ["ibp59s0/1"]' \
		'of("summary")[0].samples == (of("sample") | length)' \
		'of("event") | map(.event) == ["renamed"]'
}

# As after a driver is reloaded: IPoIB makes its interface once the device is there.
test_a_port_named_by_its_interface_is_followed_through_a_return()
{
	fake_port mlx5_1 2
	fake_netdev ib1 2 80 datagram
	ibscope sample --sysfs sys -j -i 50ms mlx5_0 ib1 >out &
	await grep -q 'sample.*mlx5_1' out
	mv sys/class/infiniband/mlx5_1 sys/class/net/ib1 .
	await grep -q '"removed"' out
	mv mlx5_1 sys/class/infiniband
	# A rename shows that a scan has been made since.
	mv sys/class/infiniband/mlx5_{0,2}
	await grep -q '"renamed"' out
	mv ib1 sys/class/net
	await grep -q '"added"' out
	kill -TERM $!
	wait $!
}

holds_open()
{
	[[ $(readlink /proc/"$1"/task/*/fd/* 2>/dev/null || true) == *"$2"* ]]
}

lets_go_of()
{
	! holds_open "$@"
}

test_a_removed_device_leaves_nothing_open()
{
	local reader

	fake_port mlx5_1 2
	ibscope sample --sysfs sys -j -i 50ms >out &
	await grep -q 'sample.*mlx5_1' out
	reader=$(pgrep -P $!)
	holds_open "$reader" mlx5_1/ports/1
	mv sys/class/infiniband/mlx5_1 .
	await lets_go_of "$reader" mlx5_1
	holds_open "$reader" mlx5_0/ports/1
	kill -INT $!
	wait $!
}

# devices COUNT
devices()
{
	local number

	for ((number = 1; number < $1; number++)); do
		cp -al sys/class/infiniband/mlx5_{0,"$number"}
	done
}

# children_cpu_ms PID
children_cpu_ms()
{
	pgrep -P "$1" | sed 's|.*|/proc/&/stat|' | xargs awk '{ ms += 10 * ($14 + $15) } END { print ms }'
}

test_many_readers_leave_half_of_the_cpus()
{
	local used_ms start_us cpu

	devices 70
	cpu=$(awk -F'[\t,-]' '/^Cpus_allowed_list/ { print $2 }' /proc/self/status)
	taskset -c "$cpu" ibscope sample --sysfs sys -j -i 100us --budget 100 >out 2>err &
	await grep -q '"sample".*mlx5_69/1' out
	start_us=${EPOCHREALTIME/.}
	used_ms=$(children_cpu_ms $!)
	sleep 2
	used_ms=$(($(children_cpu_ms $!) - used_ms))
	((used_ms * 1000 < (${EPOCHREALTIME/.} - start_us) * 6 / 10)) || fail "they used $used_ms ms"
	kill -INT $!
	wait $!
	grep '"summary"' out >summaries
	expect summaries 'length == 70 and each(.samples > 2 and .limited_by == "cpu")'
	expect_no_text err answer
}

test_an_agent_that_is_far_behind_does_not_blame_the_adapter()
{
	local agent

	devices 30
	mkfifo pipe
	ibscope sample --sysfs sys -j -i 1ms >pipe 2>err &
	agent=$!
	{
		for _ in {1..50}; do
			head -c 50000 >/dev/null
			sleep 0.1
		done
		cp err meanwhile
		kill -INT $agent
		cat >/dev/null
	} <pipe
	wait $agent
	expect_no_text meanwhile answer
}

test_many_devices_need_one_descriptor_each()
{
	devices 100
	(ulimit -Sn 220 && exec ibscope sample --sysfs sys -j -c link_downed) >out &
	await grep -q '"sample".*mlx5_99/1' out
	kill -TERM $!
	wait $!
}

test_devices_share_one_reader_process_which_is_replaced_if_it_dies_or_stops()
{
	ibscope sample --sysfs sys -j -i 50ms >out 2>err &
	await grep -q '"sample"' out
	fake_port mlx5_1 2
	await grep -q 'sample.*mlx5_1' out
	[[ $(pgrep -c -P $!) == 1 ]]
	pkill -KILL -P $!
	fake_port mlx5_2 3
	await grep -q 'sample.*mlx5_2' out
	fake mlx5_0 counters/symbol_error 77
	await grep -q 'mlx5_0.*"symbol_error":77' out
	pkill -STOP -P $!
	fake_port mlx5_3 4
	await grep -q 'sample.*mlx5_3' out
	fake mlx5_0 counters/symbol_error 78
	await grep -q 'mlx5_0.*"symbol_error":78' out
	kill -INT $!
	wait $!
	expect_text err 'a new reader was started for mlx5_0'
}

test_an_agent_that_was_stopped_does_not_blame_the_adapter()
{
	ibscope sample --sysfs sys -j -i 1ms >out 2>err &
	await grep -q '"sample"' out
	kill -STOP $!
	sleep 3.5
	kill -CONT $!
	sleep 1.2
	kill -INT $!
	wait $!
	expect_no_text err 'answer'
}

test_an_adapter_that_never_answered_can_be_removed()
{
	fake_port mlx5_1 2
	fake_hang sys/class/infiniband/mlx5_1
	ibscope sample --sysfs sys -j -i 50ms >out 2>err &
	await grep -q 'mlx5_1 does not answer' err
	mv sys/class/infiniband/mlx5_1 removed
	(mkdir apart && cd apart && fake_port mlx5_2 3)
	mv {apart/,}sys/class/infiniband/mlx5_2
	await grep -q 'sample.*mlx5_2' out
	kill -INT $!
	wait $!
	expect out 'of("event") | map([.port, .event]) == [["mlx5_2/1", "added"]]'
}

test_an_ethernet_bond_with_no_slaves_still_excludes_its_port()
{
	fake_port rxe0 2
	fake rxe0 link_layer Ethernet
	fake rxe0 gid_attrs/ndevs/0 bond0
	mkdir -p sys/class/net/bond0/bonding
	echo 1 >sys/class/net/bond0/type
	: >sys/class/net/bond0/bonding/slaves
	ibscope sample --sysfs sys -j -n 1 -x bond0 >out
	expect out 'of("port") | map(.port) == ["mlx5_0/1"]'
}

test_a_bond_stands_for_its_slaves()
{
	local bond=sys/class/net/bond0

	fake_port mlx5_1 2
	fake_port mlx5_2 3
	fake_netdev ib1 2 00 datagram
	fake_netdev ib2 3 00 datagram
	mkdir -p $bond/bonding
	echo 32 >$bond/type
	echo 'ib1 ib2 ' >$bond/bonding/slaves
	ibscope sample --sysfs sys -j -n 1 bond0 >out
	expect out 'of("sample") | map(.port) | unique == ["mlx5_1/1", "mlx5_2/1"]'
	ibscope sample --sysfs sys -j -n 1 -x bond0 >out
	expect out 'of("sample") | map(.port) | unique == ["mlx5_0/1"]'
	ibscope check --sysfs sys --state state --expect-ports bond0 >out
	: >$bond/bonding/slaves
	expect_refusal 'bond0 is a bond with no slaves' ibscope sample --sysfs sys bond0
	ibscope sample --sysfs sys -j -n 1 -x bond0 >out
	expect out 'of("summary") | length == 3'
	expect_status 2 ibscope check --sysfs sys --state state --expect-ports bond0 >out
	expect_text out 'bond0 is absent'
}

test_a_device_that_could_not_be_read_at_first_is_tried_again()
{
	local reader

	ibscope sample --sysfs sys -j -i 50ms >out 2>err &
	await grep -q '"sample"' out
	reader=$(pgrep -P $!)
	prlimit --pid "$reader" --nofile=1:
	fake_port mlx5_1 2
	await grep -q 'cannot start to read mlx5_1: Too many open files' err
	prlimit --pid "$reader" --nofile=1000:
	await grep -q 'sample.*mlx5_1' out
	kill -INT $!
	wait $!
	[[ $(grep -c 'cannot start' err) == 1 ]]
}

test_a_reader_with_no_room_for_descriptors_says_so()
{
	devices 32
	ulimit -n 64
	expect_refusal 'cannot start to read mlx5_[0-9]+: Too many open files' scope sample -n 1
}

test_a_run_that_ends_within_its_interval_says_so()
{
	across true >out
	expect_text out '2 samples .*as the run ended sooner'
}

test_a_value_may_be_joined_to_its_option()
{
	ibscope sample --sysfs sys -j -n2 -i10ms mlx5_0 -o -n1 -- echo -i5 >said
	expect ./-n1 'of("sample") | length == 2'
	expect_text said '^-i5$'
}

test_names_stay_text()
{
	printf 'a\033[2Jb\377"\n' >sys/class/infiniband/mlx5_0/node_desc
	scope status >out
	expect_text out 'a\\x1b\[2Jb\\xff"'
	scope status -j >out
	expect out 'of("port")[0].description == "a\u001b[2Jb\ufffd\""'
}

test_a_command_sets_the_window_and_the_status()
{
	expect_status 7 across 'echo hello; exit 7' -j -o out >stdout
	[[ $(<stdout) == hello ]]
	expect out 'of("summary")[0] | .samples == 2 and .source == "sysfs"'
	expect_status 3 scope sample -- /no/such/program 2>err
	expect_text err 'no/such/program'
}

test_ctrl_c_ends_with_the_summary()
{
	ibscope sample --sysfs sys -j -i 10ms >out &
	await grep -q '"sample"' out
	kill -INT $!
	wait $!
	expect out '.[-1].type == "summary"'
}

test_a_full_disk_is_an_error()
{
	expect_status 3 scope sample -n 1 -j -o /dev/full 2>err
	expect_text err 'cannot write the results: No space'
}

test_bad_usage_gets_one_line()
{
	expect_refusal "no port 'mlx5_9'; choose from mlx5_0/1" scope sample mlx5_9
	expect_refusal "no port 'mlx5_0/2'" scope status mlx5_0/2
	expect_refusal "from 10 us to 60 s, not '1us'" scope sample -i 1us
	expect_refusal "from 10 us to 60 s, not '2m'" scope sample -i 2m
	expect_refusal "such as 50us.*not '5 parsecs'" scope sample -d '5 parsecs'
	expect_refusal 'write `ibscope sample mlx5_0`' scope sample -i mlx5_0
	expect_refusal "budget.* 1 to 100, not '0'" scope sample --budget 0
	expect_refusal "count.*not '-1'" scope sample -n -1
	expect_refusal "Unknown option --fast" scope sample --fast
	expect_refusal "counter 'symbols'" scope sample -c link_downed,symbols
	expect_refusal "one of --json and --csv" scope sample -j --csv
	expect_refusal "no command 'stats'; choose from status, sample" ibscope stats
	expect_refusal "one of flow, peer, size, not 'host'" ibscope rtt --by host
	expect_refusal "needs root and the ibscope module" scope rtt
	echo precious >results
	expect_refusal "no port" scope sample -o results mlx5_9
	[[ $(<results) == precious ]]
}

test_a_host_with_no_rdma_device_gets_one_line()
{
	rm -r sys/class
	expect_refusal "no RDMA device" scope status
	expect_refusal "no RDMA device" scope sample
}

tap_run
