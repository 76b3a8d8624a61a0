#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# guest: --boot=isolcpus=1 --qemu=-smp --qemu=2,maxcpus=8
# A node that keeps its CPUs for jobs, and has one left for everything else.

. tests/tap.sh
. tests/selftests/rig.sh

# samplers FIELD: what ps says of the eight threads, without repeats.
samplers()
{
	ps -e -o "$1=,comm=" | awk '$2 ~ /^ibscope\// { print $1 }' >each
	(($(wc -l <each) == 8)) && sort -u each
}

have_yielded()
{
	[[ $(samplers ni) == 10 ]]
}

test_samplers_keep_off_the_isolated_cpu_and_yield_on_the_other()
{
	rig_load active=1 pairs=4
	# From there the test can see a failure through.
	taskset -p 2 $BASHPID >/dev/null
	ibscope congestion -j -i 10us -d 1h >out &
	await have_yielded
	[[ $(samplers psr) == 0 ]]
	kill -KILL $!
}

tap_run
