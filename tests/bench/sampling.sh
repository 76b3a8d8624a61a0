#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# guest: --icount
# What sampling a port costs, and how fast it can go, beside polling sysfs.

set -euo pipefail
. tests/selftests/rig.sh
. tests/bench/lib.sh

counters=/sys/class/infiniband/sim0/ports/1/counters
cd /tmp

summary()
{
	jq -r "select(.type == \"summary\") | $1" result
}

rate()
{
	summary '"\(.missed * 1e4 / (.samples + .missed) | round / 100) % missed, \(.lost) lost"'
}

rig_load active=1
knob sim0 load_percent 30
ibscope congestion sim0 -d 10ms >/dev/null
steal 0.01 >/dev/null

peer=$(bench_steal 5000 sysfs_poll $counters 200000 60)
ours=$(bench_steal 5000 ibscope congestion sim0 -i 200us -d 60)
bench_row "Instructions a sample at 5 kHz: sysfs poller" "$peer"
bench_row "  ibscope congestion" "$ours (1/$(bench_ratio "$peer" "$ours"))" "1/8"
for form in --json --csv; do
	bench_row "  ibscope sample $form" \
		"$(bench_steal 5000 ibscope sample sim0 -i 200us -d 60 $form)"
done

knob sim0 queries 0
read -r samples _ < <(sysfs_poll $counters 200000 0.1)
bench_row "Driver queries a sample: sysfs poller" $(($(knob sim0 queries) / samples))
knob sim0 queries 0
ibscope sample sim0 -i 200us -n 500 -j >result
bench_row "  ibscope" "$(bench_ratio "$(knob sim0 queries)" "$(summary .samples)")" 2

ibscope congestion sim0 -i 10us -d 1 -j >result
bench_row "100 kHz: ibscope congestion" "$(rate)" "under 1 %, none lost"
ibscope sample sim0 -i 10us -d 1 -j >result
bench_row "  ibscope sample --json" "$(rate)"
(while :; do :; done) &
ibscope congestion sim0 -i 100us -d 1 -j >result
kill $!
bench_row "10 kHz beside a busy loop" "$(rate)" "under 0.1 %"

knob sim0 query_latency_us 100
read -r _ peer < <(sysfs_poll $counters 10000 0.5)
ibscope congestion sim0 -i 10us -d 0.5 --budget 100 -j >result
ours=$(summary .interval_ns)
bench_row "Shortest interval when a query takes 100 us: sysfs poller" "$((peer / 1000)) us"
bench_row "  ibscope" "$((ours / 1000)) us (1/$(bench_ratio "$peer" "$ours"))" "1/10"

loaded=$(steal 1)
rmmod ibscope
bench_row "Instructions a second that the idle module adds" \
	"$((loaded - $(steal 1))) of $loaded" "0, within noise"

rig_load active=1 pairs=4
modprobe ibscope
(while :; do :; done) &
start_us=${EPOCHREALTIME/.}
ibscope congestion -i 10us -d 0.5 -j >result
read -r job_ns _ </proc/$!/schedstat
bench_row "What a busy loop keeps beside 8 cards at 100 kHz" \
	"$((job_ns / 10 / (${EPOCHREALTIME/.} - start_us))) % of the CPU"
kill $!
