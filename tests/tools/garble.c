// SPDX-License-Identifier: GPL-2.0-only
/*
 * garble COUNT SEED ADDRESS0 ADDRESS1
 *
 * Sends truncated and odd IP, TCP and UDP headers both ways between ib0 and, in
 * the network namespace "peer", ib1, whose link-layer addresses are given. They
 * are for a few flows, so that what one end sends reads as ACKs at the other.
 * Prints how many packets ib0 took.
 */

#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <glib.h>
#include <linux/if_infiniband.h>
#include <net/ethernet.h>
#include <net/if.h>
#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <netinet/tcp.h>
#include <netpacket/packet.h>
#include <sched.h>
#include <stdio.h>

/* The kernel keeps little more than the link's header of so long a packet linear. */
#define PAGED_LENGTH 9000

struct end {
	int fd;
	uint8_t host;
	union {
		struct sockaddr_ll link;
		uint8_t bytes[offsetof(struct sockaddr_ll, sll_addr) + INFINIBAND_ALEN];
	} peer;
};

static GRand *generator;

static int below(int limit)
{
	return g_rand_int_range(generator, 0, limit);
}

static void open_end(struct end *end, const char *name, uint8_t host, const char *peer)
{
	uint8_t *address = end->peer.bytes + offsetof(struct sockaddr_ll, sll_addr);

	end->fd = socket(AF_PACKET, SOCK_DGRAM, 0);
	end->host = host;
	end->peer.link = (struct sockaddr_ll){ .sll_family = AF_PACKET,
					       .sll_ifindex = (int)if_nametoindex(name),
					       .sll_halen = INFINIBAND_ALEN };
	if (end->fd < 0 || !end->peer.link.sll_ifindex || strlen(peer) != 3 * INFINIBAND_ALEN - 1)
		errx(2, "cannot send from %s to %s", name, peer);
	for (size_t i = 0; i < INFINIBAND_ALEN; i++)
		address[i] = strtoul(peer + 3 * i, nullptr, 16);
}

static size_t put_ipv4(uint8_t *packet, const struct end *end, uint8_t protocol)
{
	const struct iphdr ip = { .version = 4,
				  .ihl = below(4) ? 5 : below(16),
				  .frag_off = below(16) ? 0 : below(65536),
				  .protocol = protocol,
				  .saddr = htonl(0xc0000200 + end->host),
				  .daddr = htonl(0xc0000203 - end->host) };

	memcpy(packet, &ip, sizeof(ip));
	return MAX(ip.ihl, 5) * 4UL;
}

static size_t put_ipv6(uint8_t *packet, const struct end *end, uint8_t protocol)
{
	static const uint8_t extensions[] = { IPPROTO_HOPOPTS, IPPROTO_ROUTING, IPPROTO_DSTOPTS,
					      IPPROTO_FRAGMENT };
	const struct ip6_hdr ip = { .ip6_vfc = 0x60,
				    .ip6_src.s6_addr = { 0x20, 1, 0xd, 0xb8, [15] = end->host },
				    .ip6_dst.s6_addr = { 0x20, 1, 0xd, 0xb8,
							 [15] = 3 - end->host } };
	uint8_t *next = packet + offsetof(struct ip6_hdr, ip6_nxt);
	size_t length = sizeof(ip);

	memcpy(packet, &ip, sizeof(ip));
	for (int count = below(2) ? 0 : below(7); count; count--) {
		*next = extensions[below(sizeof(extensions))];
		next = packet + length;
		next[1] = below(8) ? 0 : below(64);
		length += (next[1] + 1UL) * 8;
	}
	*next = protocol;
	return length;
}

/* UDP has its ports in the same place. */
static size_t put_tcp(uint8_t *packet)
{
	const uint16_t port = htons(7000 + below(4));
	const struct tcphdr tcp = { .th_sport = port,
				    .th_dport = port,
				    .th_seq = htonl(below(20000) - 10000),
				    .th_ack = htonl(below(20000) - 10000),
				    .th_off = below(4) ? 5 : below(16),
				    .th_flags = below(8) ? TH_ACK : below(256),
				    .th_win = below(4) ? UINT16_MAX : 0 };

	memcpy(packet, &tcp, sizeof(tcp));
	return sizeof(tcp);
}

static bool send_one(struct end *end)
{
	const uint8_t protocol = below(4) ? IPPROTO_TCP : below(2) ? IPPROTO_UDP : below(256);
	const bool is_ipv6 = below(2);
	uint8_t packet[PAGED_LENGTH] = {};
	size_t length = (is_ipv6 ? put_ipv6 : put_ipv4)(packet, end, protocol);

	length += put_tcp(packet + length);
	for (int count = below(4) ? 0 : below(4); count; count--)
		packet[below((int)length)] = below(256);
	if (below(2))
		length = 1 + below((int)length);
	else
		length = below(4) ? length + below(100) : sizeof(packet);
	end->peer.link.sll_protocol = htons(is_ipv6 == !!below(16) ? ETHERTYPE_IPV6 : ETHERTYPE_IP);
	return sendto(end->fd, packet, length, 0, (void *)&end->peer, sizeof(end->peer)) >= 0;
}

int main(int argc, char **argv)
{
	struct end here, there;
	int taken = 0;

	if (argc != 5)
		errx(2, "see the source for the usage");
	generator = g_rand_new_with_seed(atoi(argv[2]));
	open_end(&here, "ib0", 1, argv[4]);
	if (setns(open("/run/netns/peer", O_RDONLY), CLONE_NEWNET))
		err(2, "peer");
	open_end(&there, "ib1", 2, argv[3]);
	for (int count = atoi(argv[1]); count > 0; count--) {
		taken += send_one(&here);
		send_one(&there);
	}
	printf("%d\n", taken);
	return 0;
}
