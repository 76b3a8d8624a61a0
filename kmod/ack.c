// SPDX-License-Identifier: GPL-2.0-only
/* Matches TCP ACKs to the sends that they cover, and says why one was late. */

#include <net/tcp.h>

#include "ack.h"
#include "socket.h"
#include "tally.h"

#define EXPIRY_NS (60ULL * NSEC_PER_SEC)
/* Probes of a closed window come up to two minutes apart. */
#define PROBE_GAP_NS (130ULL * NSEC_PER_SEC)
/* An ACK this late is worth a look at the socket. */
#define LATE_NS (5ULL * NSEC_PER_MSEC)
/* The shortest delayed-ACK timer is 40 ms, less a tick. */
#define DELAYED_NS (30ULL * NSEC_PER_MSEC)

static __always_inline void release_oldest(struct ibscope_stream *stream)
{
	struct ibscope_send *send = stream->oldest;

	stream->oldest = send->newer;
	stream->waiting--;
	send->awaits_ack = false;
	if (!send->skb)
		ibscope_send_finish(send);
}

/* A long closure is tallied in pieces, each in the bucket of its length so far. */
static void tally_window(struct ibscope_flow *flow, u64 now)
{
	struct ibscope_stream *stream = &flow->stream;

	if (!stream->window_closed_ns || now <= stream->window_tallied_ns)
		return;
	ibscope_tally_add(flow, IBSCOPE_TALLY_WAIT_WINDOW, 0,
			  ibscope_bucket(now - stream->window_closed_ns),
			  now - stream->window_tallied_ns);
	stream->window_tallied_ns = now;
}

static noinline void follow_window(struct ibscope_flow *flow, bool is_closed, u64 now)
{
	struct ibscope_stream *stream = &flow->stream;

	tally_window(flow, now);
	if (!is_closed)
		stream->window_closed_ns = 0;
	else if (!stream->window_closed_ns)
		stream->window_tallied_ns = stream->window_closed_ns = now;
	stream->window_seen_ns = now;
}

static noinline void reset(struct ibscope_flow *flow)
{
	struct ibscope_stream *stream = &flow->stream;

	while (stream->oldest)
		release_oldest(stream);
	stream->has_sent = false;
	stream->has_resent = false;
	if (stream->window_closed_ns)
		follow_window(flow, false, ktime_get_mono_fast_ns());
}

/* Karn's rule: an ACK of data that went out twice times neither copy. */
static noinline void note_resent(struct ibscope_flow *flow, struct ibscope_send *send, u32 seq,
				 u32 end_seq)
{
	struct ibscope_stream *stream = &flow->stream;

	if (!stream->has_resent || before(seq, stream->resent_from))
		stream->resent_from = seq;
	if (!stream->has_resent || after(end_seq, stream->resent_until))
		stream->resent_until = end_seq;
	stream->has_resent = true;
	if (after(end_seq, stream->sent_until))
		stream->sent_until = end_seq;
	if (send)
		send->waits |= BIT(IBSCOPE_TALLY_RETRANSMIT);
	ibscope_tally_add(flow, IBSCOPE_TALLY_RETRANSMIT, send ? send->size_class : 0, 0, 0);
}

void ibscope_ack_expect_any(struct ibscope_flow *flow, struct ibscope_send *send,
			    const struct tcphdr *tcp, u32 length)
{
	struct ibscope_stream *stream = &flow->stream;
	const __be32 flags = tcp_flag_word(tcp);
	const u32 seq = ntohl(tcp->seq);
	u32 end_seq = seq + length;

	if (unlikely(flags & (TCP_FLAG_SYN | TCP_FLAG_FIN | TCP_FLAG_RST))) {
		if (flags & TCP_FLAG_RST) {
			reset(flow);
			return;
		}
		end_seq++;
		/* A SYN that is no repeat opens a new connection on these ports. */
		if (flags & TCP_FLAG_SYN && end_seq != stream->sent_until)
			reset(flow);
	}
	if (end_seq == seq)
		return;
	if (unlikely(stream->has_sent && before(seq, stream->sent_until))) {
		note_resent(flow, send, seq, end_seq);
		return;
	}
	stream->has_sent = true;
	stream->sent_until = end_seq;

	/* ACKs that return over another network must not use up all sends. */
	if (unlikely(!send || stream->waiting == IBSCOPE_ACK_WAITING_MAX)) {
		if (stream->oldest)
			release_oldest(stream);
		if (!send)
			return;
	}
	ibscope_ack_enqueue(stream, send, seq, end_seq);
}

/* Before a report: gives up on what will not come, and tallies what goes on. */
void ibscope_ack_settle(struct ibscope_flow *flow, u64 now)
{
	struct ibscope_stream *stream = &flow->stream;

	while (stream->oldest && stream->oldest->posted_ns + EXPIRY_NS < now)
		release_oldest(stream);
	if (stream->window_seen_ns + PROBE_GAP_NS < now)
		stream->window_closed_ns = 0;
	tally_window(flow, now);
}

static __always_inline bool covers(const struct ibscope_packet *packet,
				   const struct ibscope_send *send)
{
	return send && !before(ntohl(packet->tcp->ack_seq), send->end_seq);
}

static bool was_resent(const struct ibscope_stream *stream, const struct ibscope_send *send)
{
	return stream->has_resent && before(send->seq, stream->resent_until) &&
	       after(send->end_seq, stream->resent_from);
}

/* How soon an ACK could have come. A datagram's completion says nothing of the path. */
static u64 earliest_ack_ns(const struct ibscope_send *send, const struct ibscope_socket *socket)
{
	return max(send->completion_ns, socket->path_ns);
}

/* A slow reader's host keeps its ACK until it can open the window, which is never seen closed. */
static noinline void backdate_closure(struct ibscope_flow *flow,
				      const struct ibscope_socket *socket, u64 now)
{
	const struct ibscope_stream *stream = &flow->stream;
	const struct ibscope_send *last = stream->newest;
	u64 since;

	if (stream->window_closed_ns || stream->has_resent || !stream->oldest ||
	    !ibscope_send_succeeded(last))
		return;
	since = max(last->posted_ns + earliest_ack_ns(last, socket), stream->window_tallied_ns);
	follow_window(flow, true, min(since, now));
}

static noinline void blame_peer(struct ibscope_send *send, const struct ibscope_packet *packet,
				const struct ibscope_socket *socket)
{
	const u64 wait = send->ack_ns - earliest_ack_ns(send, socket);

	if (!ibscope_send_succeeded(send) || (s64)wait < (s64)DELAYED_NS)
		return;
	if (socket->state == IBSCOPE_SOCKET_NAGLE) {
		send->flow->nagle = socket->nagle;
		ibscope_send_blame(send, IBSCOPE_TALLY_WAIT_NAGLE, wait);
	} else if (socket->state == IBSCOPE_SOCKET_DRAINED && !packet->length) {
		ibscope_send_blame(send, IBSCOPE_TALLY_WAIT_DELAYED_ACK, wait);
	}
}

static __always_inline void acknowledge(struct ibscope_flow *flow,
					const struct ibscope_packet *packet,
					const struct ibscope_socket *socket, u64 now)
{
	struct ibscope_stream *stream = &flow->stream;
	struct ibscope_send *send;

	if (socket && socket->was_out_of_window)
		backdate_closure(flow, socket, now);
	while (covers(packet, send = stream->oldest)) {
		if (unlikely(was_resent(stream, send))) {
			const u64 since = max(send->posted_ns, stream->acked_ns);

			if (now > since)
				ibscope_send_blame(send, IBSCOPE_TALLY_WAIT_RETRANSMIT,
						   now - since);
		} else if (likely(now > send->posted_ns)) {
			send->ack_ns = now - send->posted_ns;
			/* The newest send covered is the one that was waited for. */
			if (socket && !covers(packet, send->newer))
				blame_peer(send, packet, socket);
		}
		stream->acked_ns = now;
		release_oldest(stream);
	}
	/* A large send may still wait, of which only the start was repeated. */
	if (unlikely(stream->has_resent) && !(send && was_resent(stream, send)) &&
	    !before(ntohl(packet->tcp->ack_seq), stream->resent_until))
		stream->has_resent = false;
	if (socket)
		follow_window(flow, socket->state == IBSCOPE_SOCKET_WINDOW, now);
	stream->window = ntohs(packet->tcp->window);
}

static __always_inline bool needs_explaining(const struct ibscope_stream *stream,
					     const struct ibscope_packet *packet, u64 now)
{
	/* TCP stops at a window that is too small, which may be well above zero. */
	if (ntohs(packet->tcp->window) < max_t(u16, stream->window, 1) &&
	    (!stream->oldest || covers(packet, stream->newest)))
		return true;
	return stream->window_closed_ns ||
	       (covers(packet, stream->oldest) && stream->oldest->posted_ns + LATE_NS <= now);
}

/* The socket is looked at only for the few ACKs that need explaining. */
static noinline void acknowledge_closely(struct ibscope_chain *chain, const struct net_device *dev,
					 struct ibscope_packet packet, int bound_ifindex, u64 now)
{
	struct ibscope_socket socket;
	struct ibscope_flow *flow;

	ibscope_socket_inspect(dev, &packet, bound_ifindex, &socket);
	raw_spin_lock(&chain->lock);
	flow = ibscope_flow_find(chain, &packet);
	if (flow)
		acknowledge(flow, &packet, &socket, now);
	raw_spin_unlock(&chain->lock);
}

void ibscope_ack_receive(const struct sk_buff *skb)
{
	const struct ibscope_packet packet = ibscope_packet_parse(skb, skb->dev, 0, true);
	struct ibscope_chain *chain;
	struct ibscope_flow *flow;
	int bound_ifindex;
	u64 now;

	if (!packet.tcp)
		return;
	chain = ibscope_flow_chain(&packet.key);
	now = ktime_get_mono_fast_ns();

	raw_spin_lock(&chain->lock);
	flow = ibscope_flow_find(chain, &packet);
	if (!flow)
		goto out;
	if (unlikely((tcp_flag_word(packet.tcp) & (TCP_FLAG_ACK | TCP_FLAG_RST)) != TCP_FLAG_ACK)) {
		if (tcp_flag_word(packet.tcp) & TCP_FLAG_RST)
			reset(flow);
		goto out;
	}
	if (unlikely(needs_explaining(&flow->stream, &packet, now))) {
		bound_ifindex = flow->stream.bound_ifindex;
		raw_spin_unlock(&chain->lock);
		acknowledge_closely(chain, skb->dev, packet, bound_ifindex, now);
		return;
	}
	acknowledge(flow, &packet, NULL, now);
out:
	raw_spin_unlock(&chain->lock);
}
