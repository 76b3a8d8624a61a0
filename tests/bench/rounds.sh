# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Times rounds of tests/tools/traffic.c, alone and beside a monitor.

# round_ns TRAFFIC-ARGUMENT...: the median of TURNS.
round_ns()
{
	local turns=${TURNS:-1} turn

	for ((turn = 0; turn < turns; turn++)); do
		traffic "$@"
	done | cut -d ' ' -f 3 | sort -n | sed -n "$((turns / 2 + 1))p"
}

# round_ns_beside 'TRAFFIC ARGUMENTS' MONITOR...
round_ns_beside()
{
	local arguments monitor

	read -ra arguments <<<"$1"
	: >monitor.out
	"${@:2}" >>monitor.out 2>monitor.err &
	monitor=$!
	RIG_TRIES=10000 rig_wait "$2 to start" grep -q '^{' monitor.out || cat monitor.err >&2
	sleep 0.2
	round_ns "${arguments[@]}"
	kill -TERM $monitor
	wait $monitor || true
	# The module takes its hooks down a moment later.
	sleep 0.2
}
