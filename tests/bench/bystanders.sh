#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# guest: --icount --qemu=-device --qemu=e1000,romfile=
# kernels: 6.12 7.3
# What timing sends costs the traffic of other interfaces. The e1000 is plugged into
# nothing; unlike veth, it frees what it has sent as a real adapter's driver does.

set -euo pipefail
. tests/selftests/rig.sh
. tests/bench/lib.sh
. tests/bench/rounds.sh
cd /tmp

TURNS=5

# The fair scheduler's choices would differ between runs by as much as is being measured.
traffic()
{
	chrt --fifo 1 traffic "$@"
}

# added WHAT PACKETS-A-ROUND 'TRAFFIC ARGUMENTS'
added()
{
	local bare

	# shellcheck disable=SC2086
	bare=$(round_ns $3)
	bench_row "  $1" $((($(round_ns_beside "$3" ibscope rtt -j) - bare) / $2)) 60
}

modprobe -a e1000 veth
ip netns add peer
ip -batch - <<EOF
link add veth0 up type veth peer veth1 netns peer
address add 198.51.100.1/24 dev veth0
link set eth0 up
address add 203.0.113.1/24 dev eth0
neighbour add 203.0.113.2 lladdr 02:00:00:00:00:02 dev eth0
EOF
ip -n peer address add 198.51.100.2/24 dev veth1
ip -n peer link set veth1 up
rig_wait 'the e1000' grep -q up /sys/class/net/eth0/operstate
modprobe ib_ipoib

for driver in stock:0 "mlx5's kind of":1; do
	[[ ! -d /sys/module/simhca ]] || rmmod simhca
	modprobe simhca active=1 enhanced="${driver#*:}"
	traffic -u -n 1000 203.0.113.2 >/dev/null
	bench_row "Added to a packet by rtt, $(uname -r | cut -d . -f -2), ${driver%:*} IPoIB" ''
	added 'TCP, sent and received on a veth pair' 2 '-n 500 198.51.100.2'
	added 'UDP, likewise' 1 '-u -n 5000 198.51.100.2'
	added 'UDP, sent by an e1000' 1 '-u -n 1000 203.0.113.2'
done
