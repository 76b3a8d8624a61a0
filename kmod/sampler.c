// SPDX-License-Identifier: GPL-2.0-only
/* The thread that reads a card's ports, earliest deadline first. */

#include <linux/kthread.h>
#include <linux/sched/task.h>

#include "compat.h"
#include "priority.h"
#include "sampler.h"

static void charge_budget(struct ibscope_card *card, u64 start, u64 end)
{
	card->busy_ns = ibscope_read_charge(start, end, &card->next_pardon_ns);
	card->idle_since_ns = end;
	ibscope_card_plan_rest(card);
}

static void welcome(struct ibscope_card *card, struct ibscope_subscription *subscription, u64 now)
{
	ibscope_source_retry(subscription->port);
	card->next_pardon_ns = 0;
	/* The time that it took to start this thread is no missed deadline. */
	if (card->subscription_count == 1)
		subscription->deadline_ns = now;
}

/* One read serves every subscription to the port that is due. */
static u64 serve(struct ibscope_card *card, struct ibscope_port *port, u64 now)
{
	struct ibscope_subscription *subscription, *next;
	unsigned long sources = 0;
	u64 end;

	list_for_each_entry(subscription, &card->subscriptions, node) {
		subscription->is_served =
			subscription->port == port && subscription->deadline_ns <= now;
		if (!subscription->is_served)
			continue;
		if (unlikely(subscription->is_new))
			welcome(card, subscription, now);
		ibscope_subscription_skip(subscription, now, card->rest_until_ns);
		sources |= subscription->request.sources;
	}

	card->reading = port->device;
	mutex_unlock(&card->lock);
	end = ibscope_source_read(port, sources, &card->sample, now);
	mutex_lock(&card->lock);
	WRITE_ONCE(card->reading, NULL);
	if (unlikely(wq_has_sleeper(&card->read_done)))
		wake_up_all(&card->read_done);

	charge_budget(card, now, end);
	list_for_each_entry_safe(subscription, next, &card->subscriptions, node) {
		if (!subscription->is_served)
			continue;
		ibscope_subscription_deliver(subscription, &card->sample, now, card->rest_until_ns);
		if (!--subscription->request.count)
			ibscope_card_end(card, subscription, true);
	}
	return end;
}

static struct ibscope_subscription *earliest(struct ibscope_card *card)
{
	struct ibscope_subscription *subscription, *first = NULL;

	list_for_each_entry(subscription, &card->subscriptions, node) {
		if (!first || subscription->deadline_ns < first->deadline_ns)
			first = subscription;
	}
	return first;
}

/* The thread does this itself: newer kernels reset its CPUs as it starts. */
static void keep_off_isolated_cpus(void)
{
	cpumask_var_t cpus;

	if (!alloc_cpumask_var(&cpus, GFP_KERNEL))
		return;
	if (cpumask_and(cpus, housekeeping_cpumask(HK_TYPE_DOMAIN),
			housekeeping_cpumask(HK_TYPE_TIMER)))
		set_cpus_allowed_ptr(current, cpus);
	free_cpumask_var(cpus);
}

static int sampler_run(void *data)
{
	struct ibscope_subscription *first;
	struct ibscope_card *card = data;
	struct ibscope_priority priority;
	u64 now;

	keep_off_isolated_cpus();
	ibscope_priority_enter(&priority);
	mutex_lock(&card->lock);
	now = ktime_get_ns();
	while ((first = earliest(card))) {
		const bool is_resting = card->rest_until_ns > first->deadline_ns;
		const u64 wake_ns = is_resting ? card->rest_until_ns : first->deadline_ns;
		const u64 period_ns = is_resting ? 0 : first->request.interval_ns;

		if (now >= wake_ns) {
			if (unlikely(now - priority.since_ns >= IBSCOPE_PRIORITY_WINDOW_NS))
				ibscope_priority_choose(&priority, now);
			now = serve(card, first->port, now);
			if (likely(!need_resched()))
				continue;
			mutex_unlock(&card->lock);
			schedule();
		} else {
			__set_current_state(TASK_IDLE);
			mutex_unlock(&card->lock);
			ibscope_metronome_sleep(&card->metronome, wake_ns, period_ns);
		}
		mutex_lock(&card->lock);
		now = ktime_get_ns();
	}
	ibscope_metronome_stop(&card->metronome);
	card->is_running = false;
	mutex_unlock(&card->lock);
	ibscope_priority_leave();
	return 0;
}

/* Waits for a thread that has no subscription left to serve. */
void ibscope_sampler_reap(struct ibscope_card *card)
{
	if (!card->thread)
		return;
	kthread_stop(card->thread);
	put_task_struct(card->thread);
	card->thread = NULL;
}

/*
 * Makes the thread look at the subscriptions again. It ends by itself when
 * there are none, so that nobody has to wait for a read that hangs.
 */
int ibscope_sampler_wake(struct ibscope_card *card)
{
	struct task_struct *thread;

	lockdep_assert_held(&card->lock);
	if (!card->is_running) {
		if (list_empty(&card->subscriptions))
			return 0;
		ibscope_sampler_reap(card);
		thread = kthread_create(sampler_run, card, "ibscope/%u", card->index);
		if (IS_ERR(thread))
			return PTR_ERR(thread);
		card->thread = get_task_struct(thread);
		card->is_running = true;
	}
	if (!card->reading)
		wake_up_process(card->thread);
	return 0;
}
