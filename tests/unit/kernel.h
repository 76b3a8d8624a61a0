/* SPDX-License-Identifier: GPL-2.0-only */
/* As much of the kernel as kmod/ack.c needs, for one thread. Its own headers are left empty. */
#ifndef IBSCOPE_TESTS_KERNEL_H
#define IBSCOPE_TESTS_KERNEL_H

#include <arpa/inet.h>
#include <glib.h>
#include <linux/if_ether.h>
#include <linux/ip.h>
#include <setjmp.h>
#include <stdint.h>

#include <cmocka.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int64_t s64;
typedef int64_t atomic64_t;

#define raw_spinlock_t bool
#define __force
#define noinline
#define likely G_LIKELY
#define unlikely G_UNLIKELY
#define min MIN
#define max MAX
#define max_t(type, a, b) MAX((type)(a), (type)(b))
#define BIT(n) (1UL << (n))
#define READ_ONCE(x) (x)
#define U64_MAX UINT64_MAX
#define NSEC_PER_SEC 1000000000L
#define NSEC_PER_MSEC 1000000L
#define TASK_COMM_LEN 16

#define atomic64_read(value) (*(value))
#define hash_64(value, bits) ((u64)(value) * (bits) * 0)
#define hash_ptr(pointer, bits) hash_64((uintptr_t)(pointer), bits)
#define before(a, b) ((int32_t)((a) - (b)) < 0)
#define after(a, b) before(b, a)
#define ip_is_fragment(ip) ((ip)->frag_off != 0)
#define ipv6_addr_equal(a, b) (!memcmp(a, b, sizeof(struct in6_addr)))
#define skb_headlen(skb) ((skb)->len)
#define dev_net(dev) (dev)

/* A flow begins with its node. */
#define hlist_for_each_entry(item, head, member) \
	for (item = (void *)(head)->first; item; item = (void *)item->member.next)

struct hlist_node {
	struct hlist_node *next;
};

struct hlist_head {
	struct hlist_node *first;
};

struct llist_node {
	struct llist_node *next;
};

struct net_device {
	struct {
		u32 inum;
	} ns;
};

struct sk_buff {
	struct net_device *dev;
	const u8 *data;
	unsigned int len;
	__be16 protocol;
};

static inline void raw_spin_lock(raw_spinlock_t *lock)
{
	assert_false(*lock);
	*lock = true;
}

static inline void raw_spin_unlock(raw_spinlock_t *lock)
{
	assert_true(*lock);
	*lock = false;
}

u64 ktime_get_mono_fast_ns(void);

/* These two of the module's headers are stood in for as well. */
#define _IBSCOPE_INTERFACE_H
#define _IBSCOPE_POOL_H

struct ibscope_pool {
};

void ibscope_pool_put(struct ibscope_pool *pool, unsigned int index);

#endif /* IBSCOPE_TESTS_KERNEL_H */
