#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# record, --record and --from.

. tests/tap.sh
. tests/fake_sysfs.sh

recordings=$PWD/tests/recordings

setup()
{
	fake_port mlx5_0 1
	fake_port mlx5_1 2
}

test_every_command_replays_as_it_ran()
{
	local command status

	for command in sample congestion ber; do
		fake mlx5_0 counters/symbol_error 0
		status=0
		ibscope $command --sysfs sys -i 10ms -x mlx5_1 -j --record $command.ibs -- bash -c \
			". $OLDPWD/tests/fake_sysfs.sh; sleep 0.05; fake mlx5_0 counters/symbol_error 65535
			fake mlx5_0 counters/port_xmit_data $RANDOM; sleep 0.05" >live || status=$?
		expect_status $status ibscope $command -i 10ms -x mlx5_1 -j --from $command.ibs >again
		cmp live again
		expect again 'findings("counter_saturated") | length == 1'
	done
	expect again 'of("ber") | map(.bound | values) | each(. == "fixed")'
}

test_a_count_or_a_duration_replays_as_it_ran()
{
	local limit

	for limit in -n5 -d50ms; do
		ibscope sample --sysfs sys -i 5ms "${limit::2}" "${limit:2}" --csv --record a --force >live
		ibscope sample --from a -i 5ms "${limit::2}" "${limit:2}" --csv | cmp live -
		ibscope sample --from a --csv | cmp live -
	done
}

test_a_recording_of_version_1_still_reads()
{
	ibscope sample --from "$recordings/version-1.ibs" -j >result
	expect result '.[0].host == "node17"' 'of("port") | map(.port) | unique == ["sim0/1", "sim1/1"]' \
		'of("event"; "sim0/1") | map(.event) == ["port_down", "port_active"]' \
		'of("sample") | each(.counters | length == 21)'
	[[ $(jq -c 'select(.type == "sample") | [.time_ns, .read_ns, .counters[]]' result | cksum) == '3121465191 5511' ]]
	ibscope rtt --from "$recordings/version-1.ibs" --trace -j >result
	expect result 'of("flow") | map(select(.dst == "192.0.2.2:0").sends) == [3]' \
		'of("send") | map(select(.dst == "192.0.2.2:0").length) == [64, 64, 64]'
	ibscope ber --from "$recordings/version-1.ibs" sim0 -j >result || true
	expect result 'of("ber_lane") | map(.errors) == [531, 531, 531, 531]'
}

test_a_narrower_view_picks_ports_counters_and_times()
{
	synthesize -p 3 a
	ibscope sample --from a ib1 -c port_rcv_data,out_of_buffer -i 100ms -j >result
	expect result 'of("sample") | length == 11 and all(.port == "mlx5_1/1")' \
		'of("sample") | each(.counters | keys == ["out_of_buffer", "port_rcv_data"])' \
		'of("summary")[0] | .missed == 0 and (.interval_ns | near(1e8; 0.01))' 'of("event") == []'
	ibscope record --from a mlx5_0 -c packet_seq_err -o b
	ibscope report b -o b.json
	expect_no_text b.json out_of_buffer
	ibscope sample --from a -x mlx5_1 -n 3 -j >result
	expect result 'of("summary") | map([.port, .samples]) == [["mlx5_0/1", 3], ["mlx5_2/1", 3]]'
	ibscope congestion --from a mlx5_0 -d 400ms -j >result
	expect result 'of("congestion")[0].window_ns | near(4e8; 0.01)' 'of("burst") | length == 1' \
		'of("stall") + of("event") == []'
	ibscope rtt --from a -d 500ms --slower-than 1ms -j >result
	expect result 'of("flow") | map(.sends) == [200, 200]' 'of("send") == []'
}

# mlx5's IPoIB has such counters, and reading one would keep the port from the module.
test_ethtool_is_left_alone_on_infiniband_unless_asked_for()
{
	fake mlx5_0 hw_counters/rx_corrected_bits_phy 1
	fake mlx5_0 hw_counters/out_of_buffer 2
	ibscope record --sysfs sys mlx5_0 -n 2 -o a
	ibscope sample --from a -c hw -j >result
	expect result 'of("sample") | each(.counters == {out_of_buffer: 2})'
	expect_refusal 'without rx_corrected_bits_phy' ibscope sample --from a -c ethtool
}

test_a_default_duration_does_not_shorten_a_recording()
{
	synthesize -i 100000 -n 2000 a
	ibscope congestion --from a -j >result
	expect result 'of("congestion")[0].window_ns | near(200e9; 0.01)'
}

test_a_finer_view_is_refused()
{
	synthesize a
	expect_refusal 'a was recorded every 100 us' ibscope congestion --from a -i 50us
	expect_refusal 'a was recorded every 250 ms' ibscope rtt --from a -i 100ms
	expect_refusal 'single sends only from 1 ms up' ibscope rtt --from a --trace
	expect_refusal "no port 'mlx5_9'; choose from mlx5_0/1" ibscope sample --from a mlx5_9
	expect_refusal "no port here has a counter 'nope'" ibscope sample --from a -c nope
	ibscope record --sysfs sys -n 2 -c traffic -o b
	expect_refusal 'b was recorded without symbol_error' ibscope sample --from b -c errors
	expect_refusal 'b holds no send times, since --sysfs' ibscope rtt --from b
	expect_refusal 'cannot be measured with --from' ibscope sample --from a -- true
}

test_a_recording_can_be_cut_down_and_piped()
{
	synthesize -p 2 a
	ibscope record --from a mlx5_1 -i 10ms -d 200ms -o - 2>said | ibscope sample --from - -j >again
	ibscope sample --from a mlx5_1 -i 10ms -d 200ms -j | cmp - again
	expect_text said 'mlx5_1/1: 21 samples'
	zstd -tq a
}

test_a_pipe_gives_results_as_it_goes_and_a_signal_ends_the_wait()
{
	synthesize -n 100 a
	mkfifo pipe
	ibscope sample --from pipe -j >result &
	exec 3>pipe
	ibscope record --from a -o b
	# The last block holds only the end.
	head -c -1 b >&3
	await grep -q '"sample"' result
	kill -TERM $!
	wait $!
	expect result 'of("summary")[0].samples == 100'
}

test_a_signal_does_not_make_a_whole_file_seem_cut_short()
{
	synthesize -n 50000 a
	mkfifo pipe
	ibscope sample --from a -j >pipe 2>said &
	exec 3<pipe
	read -r <&3
	kill -TERM $!
	tail -n 1 <&3 >result
	wait $!
	expect result 'of("summary")[0].samples < 50000'
	expect_no_text said 'cut short'
}

test_only_its_owner_can_read_it_and_nothing_is_replaced_unasked()
{
	umask 0
	echo precious >a
	expect_refusal 'a exists; .* --force' ibscope record --sysfs sys -n 2 -o a
	expect_refusal 'no port' ibscope record --sysfs sys -n 2 -o a --force mlx5_7
	expect_refusal "no command 'typo'" ibscope record --sysfs sys -o a --force -- typo
	expect_text a precious
	ibscope record --sysfs sys -n 2 -o a --force
	[[ $(stat -c %a a) == 600 ]]
	ln -s a link
	expect_refusal 'a is being read' ibscope sample --from a -o link
	expect_refusal 'a is being read' ibscope record --from a -o a --force
	expect_refusal 'a file each' ibscope sample --sysfs sys --record b -o b
	expect_refusal 'name the recording' ibscope record --sysfs sys
	ibscope status --from a
}

holds()
{
	ibscope sample --from "$1" -j 2>/dev/null | grep -F "$2" >/dev/null
}

test_a_killed_recorder_leaves_what_it_had()
{
	ibscope record --sysfs sys -i 10ms -o a &
	await holds a '"symbol_error":0'
	fake mlx5_0 counters/symbol_error 42
	await holds a '"symbol_error":42'
	kill -KILL $!
	wait $! || true
	ibscope sample --from a -j >result 2>said
	expect result 'of("sample"; "mlx5_0/1")[-1].counters.symbol_error == 42' 'of("summary") | length == 2'
	expect_text said 'a was cut short after'
}

test_a_full_disk_ends_the_run_and_leaves_what_fitted()
{
	synthesize -n 50000 a
	(
		ulimit -f 500
		expect_status 3 ibscope record --from a -o b 2>said >/dev/null
	)
	expect_text said 'cannot write b: File too large'
	ibscope congestion --from b -j >result 2>said
	expect result 'of("summary")[0].samples | within(20000; 30000)'
	expect_text said 'b was cut short'
	expect_status 3 ibscope record --sysfs sys -o /dev/full 2>said >result
	expect_text said 'No space left on device'
	expect_text result '^mlx5_0/1: [0-9]+ samples? from sysfs'
}

test_a_foreign_newer_or_damaged_file_is_named_as_such()
{
	synthesize -n 20000 a
	: >empty
	ibscope sample --from a -n 1 -j >lines
	zstd -q lines -o packed
	{ head -c 16 a && printf '\2\0\0\0' && tail -c +21 a; } >newer
	head -c 100 a >stub
	expect_refusal 'cannot read nothing: No such file' ibscope sample --from nothing
	expect_refusal 'cannot read sys: Is a directory' ibscope sample --from sys
	expect_refusal 'empty is empty' ibscope sample --from empty
	expect_refusal 'lines is not a recording' ibscope sample --from lines
	expect_refusal 'packed is not a recording' ibscope sample --from packed
	expect_refusal 'newer has format version 2' ibscope sample --from newer
	expect_refusal 'stub was cut short before its first record' ibscope sample --from stub

	cat a a >twice
	expect_status 3 ibscope congestion --from twice 2>said >/dev/null
	expect_text said 'goes on after its end'
	printf damage | dd of=a bs=1 seek=250000 conv=notrunc status=none
	expect_status 3 ibscope congestion --from a -j >result 2>said
	expect_text said '^ibscope: a is damaged from byte [0-9]+ on'
	expect result 'of("summary")[0].samples | within(5000; 15000)'
}

pack()
{
	zstd -q --zstd=wlog=20
}

# crafted FILE: a block with a header and a port, and then those on standard input.
crafted()
{
	{ head -c 20 "$recordings/version-1.ibs" && printf '\3\0\0\4\0\0' | pack && cat; } >"$1"
}

test_a_recording_past_a_limit_is_refused_by_name()
{
	local name

	# Zeros are samples in which nothing has changed.
	head -c 999999 /dev/zero >samples
	zstd -q samples
	head -c 3000000 /dev/zero | pack | crafted long
	head -c 3000000 /dev/zero | zstd -q --long=27 | crafted wide
	cat samples.zst{,,,,,,,,,} | crafted dense
	printf '\4\200\10\0' | pack | crafted ports
	for name in long wide dense ports; do
		(cap_memory && expect_status 3 ibscope congestion --from $name 2>$name.said >/dev/null)
	done
	expect_text long.said 'past a limit .* less than 1 MiB'
	expect_text wide.said 'past a limit .* less than 1 MiB'
	expect_text dense.said 'past a limit .* over 1000 times its size'
	expect_text ports.said 'past a limit .* over 1024 ports'
}

tap_run
