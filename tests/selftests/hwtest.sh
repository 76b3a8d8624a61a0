#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# ibscope-hwtest, with a stand-in for mlxlink. tests/bench/hwtest.sh has the time to create a QP.
# guest: --icount --qemu=-device --qemu=edu

. tests/tap.sh
. tests/selftests/rig.sh

HWTEST=$PWD/scripts/ibscope-hwtest

# It has mlxlink's labels and colours, and is wrong about the link's downs.
fake_mlxlink()
{
	cat >mlxlink <<-'EOF'
		#!/bin/sh
		[ "$*" = "-d ibx0014050000000100 -c" ] || exit 1
		printf 'Width             : \033[32m4x\n\033[0mSymbol Errors     : 70000\n'
		printf 'Link Down Counter : 9\n'
	EOF
	chmod +x mlxlink
	PATH=$PWD:$PATH
}

test_it_measures_the_firmwares_query_time_and_the_highest_rate()
{
	rig_load active=1
	modprobe ibscope
	knob sim0 query_latency_us 10000
	"$HWTEST" -s 0.5 sim0 >out || fail "$(cat out)"
	expect_text out 'an error counter +median 10[0-9]{3}\.[0-9] us' \
		'all standard counters +median 2[01][0-9]{3}\.[0-9] us' \
		'budget 25 % +1[1-3] samples/s, limited by budget' \
		'budget 100 % +(4[5-9]|50) samples/s, limited by firmware'
	rmmod ibscope
}

test_it_tells_what_agrees_from_what_differs_and_clears_nothing()
{
	rig_load active=1 driver_id=1 pci_driver=mlx5_core hw_stats=out_of_buffer
	modprobe ibscope
	knob sim0 wide_counters 2
	knob sim0 load_percent 10
	knob sim0 counters/symbol_error 70000
	knob sim0 counters/link_downed 2
	rdma dev set sim0 name ibx0014050000000100
	fake_mlxlink
	expect_status 1 "$HWTEST" -s 0 ibx0014050000000100 >out || fail "$(cat out)"
	expect_text out 'sysfs +21 agree, 0 differ' 'perfquery +20 agree, 0 differ' \
		'full there: symbol_error is 70000' 'mlxlink +2 agree, 1 differ' \
		'DIFFERS: link_downed is 2, there 9 and then 9' \
		'DEVICE/1: reading the whole port' '^44 values compared, 1 differ'
	expect_no_text out '0014050|fe80'
	[[ $(knob sim0 counters/symbol_error) == 70000 ]]
}

tap_run
