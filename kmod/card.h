/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _IBSCOPE_CARD_H
#define _IBSCOPE_CARD_H

#include "ibscope_pacing.h"
#include "metronome.h"
#include "subscription.h"

/* A physical adapter. Its PCI functions share firmware, so they share this. */
struct ibscope_card {
	struct list_head node;
	u64 slot;
	unsigned int index;
	unsigned int users;

	/* Guards what follows and the subscriptions. Never held across a read. */
	struct mutex lock;
	struct list_head subscriptions;
	unsigned int subscription_count;
	u32 budget;
	struct task_struct *thread;
	bool is_running;
	struct ibscope_device *reading;
	wait_queue_head_t read_done;
	/* How long the last read counts for, and when it ended. */
	u64 busy_ns, idle_since_ns;
	u64 rest_until_ns;
	u64 next_pardon_ns;

	/* These belong to the thread. */
	struct ibscope_metronome metronome;
	struct ibscope_sample sample;
};

static inline void ibscope_card_plan_rest(struct ibscope_card *card)
{
	card->rest_until_ns = card->idle_since_ns + ibscope_rest_ns(card->busy_ns, card->budget);
}

struct ibscope_card *ibscope_card_get(struct ib_device *ibdev);
void ibscope_card_put(struct ibscope_device *device);
int ibscope_card_subscribe(struct ibscope_port *port, const struct ibscope_request *request);
bool ibscope_card_unsubscribe(u32 portid, const u32 *id);
void ibscope_card_end(struct ibscope_card *card, struct ibscope_subscription *subscription,
		      bool flush);
void ibscope_card_announce(struct ibscope_device *device, const struct ibscope_port *port,
			   enum ibscope_event_type type);
void ibscope_card_unload(void);

#endif /* _IBSCOPE_CARD_H */
