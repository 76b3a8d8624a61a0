#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# guest: --icount
# What probe costs on rdma_rxe, through each output form, in a short run and in a long one.

set -euo pipefail
. tests/selftests/rig.sh
. tests/selftests/rxe.sh
. tests/bench/lib.sh
cd /tmp

PROBES=3000

rxe_wire_up
ibscope probe --listen $PEER 2>log &
rig_wait 'the listener' grep -q listening log
ibscope probe $PEER -n 1 >/dev/null

for form in '' --json; do
	for size in 64 4096; do
		probe=(ibscope probe "$PEER" -i 1ms -s "$size" ${form:+"$form"})
		short=$(cputime 3 "${probe[@]}" -n 1)
		long=$(cputime 1 "${probe[@]}" -n $((PROBES + 1)))
		bench_row "Instructions of probe -s $size${form:+ $form}: one probe" "$short"
		bench_row "  each further one" $(((long - short) / PROBES))
	done
done
kill $!
