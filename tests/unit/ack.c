// SPDX-License-Identifier: GPL-2.0-only
/*
 * The module's ACK matching against a model, on seeded streams. The model counts bytes in 64
 * bits, so that it never wraps, and keeps no queue: it looks at every send on each event.
 */

#include "kernel.h"

#include "../../kmod/ack.c"

#define SENDS_MAX (2 * IBSCOPE_ACK_WAITING_MAX)

static struct truth {
	uint64_t from, until, posted_ns, acked_ns;
	bool is_waiting, is_resent, may_go_untimed, has_failed, is_finished;
} truths[SENDS_MAX];

static struct model {
	unsigned int count;
	uint64_t now_ns, sent, acked;
	/* Around all repeats since the last recovery; empty if until is 0. */
	uint64_t resent_from, resent_until;
	uint64_t repeats, timed, timed_ns;
} model;

static struct ibscope_send sends[SENDS_MAX];
static struct ibscope_cell tallies[__IBSCOPE_TALLY_COUNT], no_cell[2];
static struct ibscope_chain chain;
static struct ibscope_flow flow;
static const struct sk_buff unfreed;
static GRand *dice;

struct ibscope_flow_table ibscope_flow_table = { &chain };
struct ibscope_send_table ibscope_send_table = { .trace_ns = U64_MAX };
struct ibscope_cell *ibscope_tally_cells = no_cell;

u64 ktime_get_mono_fast_ns(void)
{
	return model.now_ns;
}

struct ibscope_cell *ibscope_tally_claim(struct ibscope_flow *owner, s64 tag, u32 index)
{
	return &tallies[(u32)tag >> 24];
}

void ibscope_socket_inspect(const struct net_device *dev, const struct ibscope_packet *packet,
			    int bound_ifindex, struct ibscope_socket *socket)
{
	assert_false(chain.lock);
	*socket = (struct ibscope_socket){ g_rand_int_range(dice, 0, IBSCOPE_SOCKET_NAGLE + 1),
					   g_rand_boolean(dice),
					   g_rand_int_range(dice, 0, NSEC_PER_MSEC) };
}

void ibscope_send_blame(struct ibscope_send *send, enum ibscope_tally_kind wait, u64 ns)
{
	assert_in_range(ns, 1, model.now_ns - send->posted_ns);
}

void ibscope_send_trace(struct ibscope_send *send)
{
	fail();
}

struct ibscope_packet ibscope_packet_parse_any(const struct sk_buff *skb, u32 netns,
					       unsigned int offset, bool is_incoming)
{
	abort();
}

/* The module is done with a send, so this is where it is judged. */
void ibscope_pool_put(struct ibscope_pool *pool, unsigned int index)
{
	struct truth *truth = &truths[index];
	const bool has_time = truth->acked_ns && !truth->is_resent && !truth->has_failed;

	assert_false(truth->is_finished || truth->is_waiting || sends[index].skb);
	truth->is_finished = true;
	if (truth->may_go_untimed && !sends[index].ack_ns)
		return;
	assert_int_equal(sends[index].ack_ns, has_time ? truth->acked_ns - truth->posted_ns : 0);
	model.timed += has_time;
	model.timed_ns += sends[index].ack_ns;
}

#define for_each_waiting(truth)                                                   \
	for (struct truth *truth = truths; truth < truths + model.count; truth++) \
		if (truth->is_waiting)

static uint32_t below(uint64_t limit)
{
	return (uint32_t)(g_rand_int(dice) % limit);
}

static void transmit(uint64_t from, uint32_t length, __be32 flags, bool is_tracked)
{
	union tcp_word_hdr tcp = { .hdr.seq = htonl((uint32_t)from) };
	struct ibscope_send *send = is_tracked ? &sends[model.count] : nullptr;

	tcp.words[3] = flags;
	if (send) {
		*send = (struct ibscope_send){ &unfreed, .flow = &flow, .posted_ns = model.now_ns,
					       .index = (u16)model.count++ };
		flow.sends++;
	}
	ibscope_ack_expect(&flow, send, &tcp.hdr, length);
}

static void give_up_oldest(void)
{
	for_each_waiting(truth)
	{
		truth->is_waiting = false;
		return;
	}
}

/* A SYN or a FIN takes up a number of its own. */
static void send_new(uint32_t length, __be32 flags, bool is_tracked)
{
	const uint64_t from = model.sent;

	model.sent += length + !!flags;
	if (is_tracked)
		truths[model.count] = (struct truth){ from, model.sent, model.now_ns,
						      .is_waiting = model.sent > from };
	else if (model.sent > from)
		give_up_oldest();
	transmit(from, length, flags, is_tracked);
}

/* TCP cuts a repeat anew, so it may hold parts of several sends, and new bytes too. */
static void send_again(uint64_t from, uint32_t length)
{
	const uint64_t until = from + length;

	for_each_waiting(truth) truth->is_resent |= truth->from < until && from < truth->until;
	model.resent_from = model.resent_until ? MIN(model.resent_from, from) : from;
	model.resent_until = MAX(model.resent_until, until);
	model.sent = MAX(model.sent, until);
	model.repeats++;
	transmit(from, length, 0, true);
}

static void receive(uint64_t number, __be32 flags, uint16_t port)
{
	struct {
		struct iphdr ip;
		union tcp_word_hdr tcp;
	} packet = { { .ihl = 5, .protocol = IPPROTO_TCP },
		     { { .source = port, .ack_seq = htonl((uint32_t)number), .doff = 5 } } };

	packet.tcp.words[3] |= flags | htonl(below(4));
	ibscope_ack_receive(&(struct sk_buff){ &(struct net_device){}, (u8 *)&packet,
					       sizeof(packet), htons(ETH_P_IP) });
	assert_false(chain.lock);
}

/* What lies between two repeats may be taken for one. */
static void ack_up_to(uint64_t number)
{
	bool has_recovered = number >= model.resent_until;

	for_each_waiting(truth)
	{
		const bool is_amid =
			model.resent_from < truth->until && truth->from < model.resent_until;

		if (truth->until > number) {
			has_recovered &= !is_amid;
			continue;
		}
		truth->is_waiting = false;
		truth->acked_ns = model.now_ns;
		truth->may_go_untimed = is_amid;
	}
	if (has_recovered)
		model.resent_until = 0;
	model.acked = MAX(model.acked, number);
	receive(number, TCP_FLAG_ACK, 0);
}

/* What send.c does when the skb is freed. */
static void complete(unsigned int index, bool has_failed)
{
	struct ibscope_send *send = &sends[index];

	if (!send->skb)
		return;
	truths[index].has_failed = has_failed;
	send->skb = nullptr;
	send->outcome = has_failed ? IBSCOPE_TALLY_FAILED : IBSCOPE_TALLY_CONNECTED;
	send->completion_ns = has_failed ? 0 : model.now_ns - send->posted_ns;
	if (!send->awaits_ack)
		ibscope_send_finish(send);
}

static void forget_all(void)
{
	for_each_waiting(truth) truth->is_waiting = false;
	model.resent_until = 0;
	model.acked = model.sent;
}

static void report(void)
{
	for_each_waiting(truth) truth->is_waiting =
		model.now_ns - truth->posted_ns <= 60 * NSEC_PER_SEC;
	ibscope_ack_settle(&flow, model.now_ns);
}

/* Half of the streams begin a little before the numbers wrap or change their sign. */
static void choose_numbers(void)
{
	const uint64_t edge = (UINT64_C(2) + below(2)) << 31;

	model.sent = model.acked = edge - (below(2) ? below(4) * 50000 : below(1U << 31));
}

static void begin(void)
{
	memset(truths, 0, model.count * sizeof(truths[0]));
	memset(tallies, 0, sizeof(tallies));
	model = (struct model){ .now_ns = 1000 * NSEC_PER_SEC };
	flow = (struct ibscope_flow){ .key.protocol = IPPROTO_TCP };
	chain = (struct ibscope_chain){ .flows.first = &flow.node };
	choose_numbers();
}

static void end(void)
{
	model.now_ns++;
	ack_up_to(model.sent);
	for (unsigned int i = 0; i < model.count; i++) {
		complete(i, false);
		assert_true(truths[i].is_finished);
	}
	assert_int_equal(flow.sends | flow.stream.waiting, 0);
	assert_int_equal(tallies[IBSCOPE_TALLY_ACK].count, model.timed);
	assert_int_equal(tallies[IBSCOPE_TALLY_ACK].sum_ns, model.timed_ns);
	assert_int_equal(tallies[IBSCOPE_TALLY_RETRANSMIT].count, model.repeats);
}

/* From a byte to what TSO, or BIG TCP, hands over at once. */
static uint32_t any_length(void)
{
	return 1 + below(1U << below(20));
}

/* Mostly the edge of a recent send, or a byte beside it. */
static uint64_t any_unacked(void)
{
	const uint64_t near = truths[model.count - 1 - below(MIN(model.count, 8))].until;
	const uint64_t number = below(4) ? near + below(3) - 1 : model.sent - any_length();

	return CLAMP(number, model.acked, model.sent);
}

static void do_something_rare(void)
{
	switch (below(7)) {
	case 0:
		receive(model.sent, TCP_FLAG_ACK, 1);
		return receive(model.sent, TCP_FLAG_SYN, 0);
	case 1:
		return send_new(any_length(), 0, false);
	case 2:
		return send_new(below(2), TCP_FLAG_FIN, true);
	case 3:
		model.now_ns += below(70) * NSEC_PER_SEC;
		return report();
	case 4:
		/* TCP may well ignore the reset, and go on. */
		forget_all();
		return receive(model.sent, TCP_FLAG_RST | TCP_FLAG_ACK, 0);
	case 5:
		forget_all();
		return transmit(model.sent, 0, TCP_FLAG_RST, true);
	default:
		forget_all();
		for (const uint64_t old = model.sent; (u32)(model.sent + 1 - old) <= 1;)
			choose_numbers();
		return send_new(0, TCP_FLAG_SYN, true);
	}
}

static void do_something(unsigned int repeat_percent)
{
	const uint32_t choice = below(100);
	const uint64_t unacked = any_unacked();

	model.now_ns += 1 + below(below(20) ? 50000 : 50 * NSEC_PER_MSEC);
	if (choice < repeat_percent && unacked < model.sent)
		send_again(unacked, any_length());
	else if (choice < 45)
		send_new(below(10) ? any_length() : 0, 0, true);
	else if (choice < 70)
		complete(model.count - 1 - below(MIN(model.count, 6)), !below(20));
	else if (choice < 90)
		ack_up_to(unacked);
	else if (choice < 97)
		ack_up_to(model.acked - below(2) * any_length());
	else
		do_something_rare();
}

static void each_send_gets_its_own_time_or_none(void **state)
{
	uint64_t timed = 0, repeats = 0;

	for (unsigned int stream = 0; stream < 2000; stream++) {
		g_rand_set_seed(dice, stream);
		begin();
		send_new(any_length(), below(2) ? TCP_FLAG_SYN : 0, true);
		for (int step = 0; step < 200; step++)
			do_something(stream % 4 * 4);
		end();
		timed += model.timed;
		repeats += model.repeats;
	}
	assert_true(timed > 50000 && repeats > 5000);
}

static void without_acks_only_the_newest_sends_are_kept(void **state)
{
	begin();
	for (unsigned int i = 0; i < IBSCOPE_ACK_WAITING_MAX + 100; i++) {
		if (i >= IBSCOPE_ACK_WAITING_MAX)
			give_up_oldest();
		send_new(1000, 0, true);
		complete(i, false);
	}
	end();
	assert_int_equal(model.timed, IBSCOPE_ACK_WAITING_MAX);
}

static void a_repeated_syn_is_no_new_connection(void **state)
{
	begin();
	send_new(0, TCP_FLAG_SYN, true);
	truths[0].is_resent = true;
	model.repeats++;
	transmit(truths[0].from, 0, TCP_FLAG_SYN, true);
	end();
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_send_gets_its_own_time_or_none),
		cmocka_unit_test(without_acks_only_the_newest_sends_are_kept),
		cmocka_unit_test(a_repeated_syn_is_no_new_connection),
	};

	dice = g_rand_new_with_seed(1);
	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
