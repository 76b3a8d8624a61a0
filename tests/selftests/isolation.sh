#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# guest: --cpus 8 --boot=maxcpus=4 --boot=isolcpus=1-3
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

test_samplers_keep_off_isolated_cpus_and_yield_on_the_other()
{
	[[ $(</sys/devices/system/cpu/offline) == 4-7 ]]
	rig_load active=1 pairs=4
	# From there the test can see a failure through.
	taskset -p 2 $BASHPID >/dev/null
	ibscope congestion -j -i 10us -d 1h >out &
	await have_yielded
	[[ $(samplers psr) == 0 ]]
	kill -KILL $!
}

tap_run
