# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Two rdma_rxe devices at the ends of a veth pair. Source it inside the guest.

PEER=10.0.0.2

# rdma_rxe knows no namespaces, so rules keep these two local addresses from
# being short-circuited by the loopback interface.
rxe_wire_up()
{
	modprobe -a rdma_rxe rdma_ucm veth dummy sch_netem sch_prio cls_u32
	echo 1 >/proc/sys/net/ipv4/conf/all/accept_local
	ip -batch - <<-EOF
		link add near address 02:00:00:00:00:01 type veth peer name far address 02:00:00:00:00:02
		link add plain up type dummy
		address add 10.0.0.1/24 dev near
		address add $PEER/24 dev far
		address add 10.9.0.1/24 dev plain
		link set near up
		link set far up
		neighbour add $PEER lladdr 02:00:00:00:00:02 dev near
		neighbour add 10.0.0.1 lladdr 02:00:00:00:00:01 dev far
		route add 10.0.0.0/24 dev near src 10.0.0.1 table 7
		route add 10.0.0.1 dev far src $PEER table 7
		rule add pref 10 iif near lookup local
		rule add pref 10 iif far lookup local
		rule add pref 20 lookup 7
		rule add pref 30 lookup local
		rule delete pref 0
	EOF
	rdma link add rxe0 type rxe netdev near
	rdma link add rxe1 type rxe netdev far
}
