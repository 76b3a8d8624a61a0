# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Builds a folder, ./sys, for --sysfs.

FAKE_COUNTERS="port_xmit_data port_rcv_data port_xmit_wait port_xmit_packets port_rcv_packets
	unicast_xmit_packets unicast_rcv_packets multicast_xmit_packets multicast_rcv_packets
	symbol_error link_error_recovery link_downed port_rcv_errors
	port_rcv_remote_physical_errors port_rcv_switch_relay_errors port_xmit_discards
	port_xmit_constraint_errors port_rcv_constraint_errors local_link_integrity_errors
	excessive_buffer_overrun_errors VL15_dropped"

# fake DEVICE FILE VALUE: replaces a file of port 1 in one step.
fake()
{
	local file=sys/class/infiniband/$1/ports/1/$2

	mkdir -p "${file%/*}"
	echo "$3" >"$file.new"
	mv "$file.new" "$file"
}

# fake_port DEVICE [NUMBER]: an active 4X EDR port whose LID and GUID end in NUMBER.
fake_port()
{
	local port=sys/class/infiniband/$1/ports/1 name

	mkdir -p "$port"/{counters,gids}
	echo "4: ACTIVE" >"$port/state"
	echo "5: LinkUp" >"$port/phys_state"
	echo InfiniBand >"$port/link_layer"
	echo "100 Gb/sec (4X EDR)" >"$port/rate"
	printf '0x%x\n' "${2:-1}" >"$port/lid"
	echo 0x9 >"$port/sm_lid"
	printf 'fe80:0000:0000:0000:0002:c903:0000:%04x\n' "${2:-1}" >"$port/gids/0"
	for name in $FAKE_COUNTERS; do
		echo 0 >"$port/counters/$name"
	done
}

# fake_hang FOLDER: whoever next reads the state of that device's port 1 is stuck.
fake_hang()
{
	rm -f hanging
	mkfifo hanging
	ln hanging "$1/ports/1/state.new"
	mv "$1"/ports/1/state{.new,}
}

# fake_recover DEVICE: lets the one who is stuck go on.
fake_recover()
{
	fake "$1" state '4: ACTIVE'
	echo '4: ACTIVE' >hanging
}

# fake_netdev NAME NUMBER FLAGS MODE: an IPoIB interface on the port with that NUMBER.
fake_netdev()
{
	local netdev=sys/class/net/$1

	mkdir -p "$netdev"
	printf '%s:00:00:48:fe:80:00:00:00:00:00:00:00:02:c9:03:00:00:00:%02x\n' "$3" "$2" \
		>"$netdev/address"
	echo "$4" >"$netdev/mode"
	echo 2044 >"$netdev/mtu"
	echo 0x1003 >"$netdev/flags"
}
