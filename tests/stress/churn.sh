#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Everything that can come and go does so, under traffic; tests/tools/churn.c
# says how. ROUNDS and SEED can be set.

. tests/tap.sh
. tests/selftests/rig.sh

: "${ROUNDS:=1000}" "${SEED:=1}"

test_upheavals_under_traffic()
{
	echo 1 >/proc/sys/net/ipv4/conf/all/accept_local
	echo 1 >/proc/sys/net/ipv6/conf/default/disable_ipv6
	rig_load
	rig_opensm
	modprobe ib_cm
	churn "$ROUNDS" "$SEED" "$(modinfo -n ib_ipoib)" "$(modinfo -n ibscope)" 2>said |
		tee out | sed -u 's/^/# /' >&3 || fail "$(tail -n 3 said)"
	[[ $(awk -v least=$((ROUNDS / 4)) '$3 == "times" && $2 >= least' out | wc -l) == 8 ]]
	rmmod ibscope
	rig_unload
}

tap_run 3>&1
