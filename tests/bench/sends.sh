#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# guest: --icount
# What timing a send costs, beside bpftrace. A round is a 64-byte request and
# its reply, so two sends; the agent's own work is included.

set -euo pipefail
. tests/selftests/rig.sh
. tests/bench/lib.sh
. tests/bench/rounds.sh
cd /tmp

# shellcheck disable=SC2016
PEER='kprobe:ipoib_cm_send { @posted[arg1] = nsecs; }
tracepoint:skb:kfree_skb /@posted[(uint64)args->skbaddr]/ {
	@ns = hist(nsecs - @posted[(uint64)args->skbaddr]);
	delete(@posted[(uint64)args->skbaddr]);
}
BEGIN { printf("{ready}\n"); }'

rig_load
rig_opensm
rig_ipoib connected 65520
traffic -n 100 192.0.2.2 >/dev/null

one="-n 25000 192.0.2.2"
many="-n 50000 -f 5000 192.0.2.2"
# shellcheck disable=SC2086
bare=$(round_ns $one)
bench_row "Instructions a send with no monitor" $((bare / 2))
peer=$((($(round_ns_beside "$one" bpftrace -q -e "$PEER") - bare) / 2))
bench_row "Added by bpftrace, completion time only" $peer
ours=$((($(round_ns_beside "$one" ibscope rtt -j) - bare) / 2))
bench_row "  by ibscope rtt, both times and diagnosis" "$ours (1/$(bench_ratio $peer $ours))" 1/3
bench_row "  by ibscope rtt --slower-than 1ms" \
	$((($(round_ns_beside "$one" ibscope rtt -j --slower-than 1ms) - bare) / 2))
bench_row "  by ibscope rtt --trace --json" \
	$((($(round_ns_beside "$one" ibscope rtt -j --trace) - bare) / 2))
# shellcheck disable=SC2086
bench_row "  by the module with no subscriber" $((($(round_ns $one) - bare) / 2)) "0, within noise"

# shellcheck disable=SC2086
bare=$(round_ns $many)
bench_row "Added to a send by ibscope rtt with 10,000 flows" \
	$((($(round_ns_beside "-p 5002 $many" ibscope rtt -j) - bare) / 2))
