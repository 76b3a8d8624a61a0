#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Every command that reads a recording, in each output form: its CPU time and
# memory on a small input, and on large ones of six shapes, most of them with
# BENCH_RECORDS samples, flow reports or sends. Then those that read ports, on a
# folder that stands for /sys.

set -euo pipefail
. tests/bench/lib.sh
. tests/fake_sysfs.sh

records=${BENCH_RECORDS:-1000000}
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
ln -s /dev/null null.json

forms=(sample{,' --json',' --csv'} rtt{,' --json'} ber{,' --json'} congestion{,' --all',' --json'}
	check{,' --json'} 'report -o page.html' 'report -o null.json')

origin=(--from input)

# measure FORM...
measure()
{
	local TIMEFORMAT='%3U %3S' form user system

	for form; do
		# shellcheck disable=SC2086
		{ time command time -qf %M -o held ibscope $form "${origin[@]}" &>/dev/null; } 2>took ||
			[[ $? -le 3 && $form =~ ^(ber|check) ]]
		read -r user system < <(tr -d . <took)
		bench_row "  ${form/null.json/trace.json}" "$((10#$user + 10#$system)) ms, $(($(<held) / 1024)) MB"
	done
}

# input WHAT OPTION...
input()
{
	synthesize "${@:2}" input
	bench_row "$1" "$(($(stat -c %s input) / 1000)) kB"
}

input "2 ports, 100 samples each" -p 2 -n 100 -i 10000
measure "${forms[@]}"
input "One port, $records samples" -n "$records" -i 1000
measure "${forms[@]}"
input "1,000 ports, $((records / 1000)) samples each" -p 1000 -n $((records / 1000)) -i 1000
measure "${forms[@]}"
input "250 ports that burst and flap every 10 samples" -p 250 -n $((records / 250)) -i 1000 -t 10
measure "${forms[@]}"
input "25,000 sick flows, $((records / 25000)) reports each" -f 25000 -t 10 -n 100 -i $((records / 10))
measure rtt{,' --all',' --json',' --by peer',' --by size',' -i 250ms --json'} "${forms[@]: -2}"
input "$((records / 32)) sick flows, one after another" -f 1 --churn -t 10 -n $((records / 32)) -i 250000
measure rtt{,' --json'} "${forms[@]: -2}"
input "$records single sends of 1,000 flows" -f 1000 -s 100 -n $((records / 100))
measure 'rtt --trace'{,' --json'} 'record -o /dev/null' "${forms[@]: -2}"

origin=(--sysfs sys)
fake_port hca0
for ports in 8 80 500; do
	for ((number = 1; number < ports; number++)); do
		[[ -e sys/class/infiniband/hca$number ]] || cp -al sys/class/infiniband/hca{0,$number}
	done
	bench_row "$ports ports in sysfs; the readers' time is left out" ''
	measure status{,' --json'} 'check --state state'{,' --json'} 'sample -i 100ms -d 1'{,' --json'}
	TERM=xterm script -qec "command time -qf '%U %S %M %e' -o held ibscope top -d 2 --sysfs sys" \
		/dev/null >/dev/null
	read -r user system held wall < <(tr -d . <held)
	bench_row '  top, for 2 s' \
		"$((10 * (10#$user + 10#$system))) ms, $((held / 1024)) MB, over in $((10 * 10#$wall)) ms"
done
