// SPDX-License-Identifier: GPL-2.0-only
/*
 * What the sending socket is waiting for as an ACK arrives, before TCP has
 * seen it. Looking the socket up costs other traffic nothing, where the
 * tcp_probe tracepoint would tax every segment on the host.
 */

#include <net/inet6_hashtables.h>
#include <net/tcp.h>

#include "compat.h"
#include "socket.h"

static struct sock *lookup(struct net *net, const struct ibscope_packet *packet, int ifindex)
{
	const struct ibscope_key *key = &packet->key;

	if (!packet->src6)
		return tcp_lookup(__inet_lookup_established, net, key->dst, key->dst_port, key->src,
				  ntohs(key->src_port), ifindex, 0);
#if IS_ENABLED(CONFIG_IPV6)
	return tcp_lookup(__inet6_lookup_established, net, packet->dst6, key->dst_port,
			  packet->src6, ntohs(key->src_port), ifindex, 0);
#else
	return NULL;
#endif
}

/* The tests of tcp_nagle_check(), with every other cause of delay ruled out. */
static bool nagle_holds(const struct sock *sk, u32 held)
{
	const struct inet_connection_sock *icsk = inet_csk(sk);
	const struct tcp_sock *tp = tcp_sk(sk);

	return !(tp->nonagle & (TCP_NAGLE_OFF | TCP_NAGLE_CORK)) && tp->packets_out &&
	       held < tp->mss_cache && after(tp->snd_sml, tp->snd_una) &&
	       !after(tp->snd_sml, tp->snd_nxt) && tcp_packets_in_flight(tp) < tp->snd_cwnd &&
	       !after(tp->snd_nxt + held, tcp_wnd_end(tp)) && icsk->icsk_ca_state == TCP_CA_Open &&
	       !icsk->icsk_retransmits;
}

static void read_state(const struct sock *sk, const struct tcphdr *ack,
		       struct ibscope_socket *socket)
{
	const struct tcp_sock *tp = tcp_sk(sk);
	const u32 held = READ_ONCE(tp->write_seq) - READ_ONCE(tp->snd_nxt);
	const u32 segment = min(held, tp->mss_cache);

	if (!held)
		socket->state = IBSCOPE_SOCKET_DRAINED;
	else if ((u32)ntohs(ack->window) << tp->rx_opt.snd_wscale < segment)
		socket->state = IBSCOPE_SOCKET_WINDOW;
	else if (nagle_holds(sk, held))
		socket->state = IBSCOPE_SOCKET_NAGLE;
	socket->was_out_of_window = held && after(tp->snd_nxt + segment, tcp_wnd_end(tp));
	if (tcp_min_rtt(tp) != U32_MAX)
		socket->path_ns = (u64)tcp_min_rtt(tp) * NSEC_PER_USEC;
	socket->nagle = (struct ibscope_nagle){
		.mtu = inet_csk(sk)->icsk_pmtu_cookie,
		.mss = tp->mss_cache,
		.held_bytes = held,
		.unacked_bytes = tp->snd_nxt - tp->snd_una,
	};
}

/* Reads the socket unlocked: one that is stalled is not being changed. */
void ibscope_socket_inspect(const struct net_device *dev, const struct ibscope_packet *packet,
			    int bound_ifindex, struct ibscope_socket *socket)
{
	struct sock *sk;

	*socket = (struct ibscope_socket){ IBSCOPE_SOCKET_OTHER };
	rcu_read_lock();
	sk = lookup(dev_net(dev), packet, bound_ifindex ?: dev->ifindex);
	if (sk) {
		if (sk_fullsock(sk))
			read_state(sk, packet->tcp, socket);
		sock_gen_put(sk);
	}
	rcu_read_unlock();
}
