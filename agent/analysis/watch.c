// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>
#include <inttypes.h>

#include "analysis/watch.h"
#include "model/units.h"

/* The counter can step before the driver raises its event. */
#define EVENT_GRACE_NS NS_PER_S
/* One clearing may be seen across several samples. */
#define RESET_QUIET_NS NS_PER_S
/* Longer than the longest wait before a refused query is tried again. */
#define REFUSAL_QUIET_NS (10 * NS_PER_MIN)

static struct finding about(const struct watch *watch, const char *kind, enum severity severity,
			    uint64_t time_ns, const char *advice)
{
	return (struct finding){ .kind = kind,
				 .severity = severity,
				 .time_ns = time_ns,
				 .subject = watch->port->name,
				 .advice = advice };
}

static struct finding flap(const struct watch *watch, uint64_t time_ns)
{
	return about(watch, "link_flap", SEVERITY_WARNING, time_ns,
		     counter_table[COUNTER_LINK_DOWNED].remedy);
}

static void report_saturated(const struct watch *watch, enum counter counter, uint64_t time_ns)
{
	const struct port *port = watch->port;
	const bool is_plain = !port->device[strspn(port->device, G_CSET_a_2_z G_CSET_DIGITS "_")];
	g_autofree char *device = is_plain ? g_strdup(port->device) : g_shell_quote(port->device);
	g_autofree char *lid = port->lid ? g_strdup_printf("%u", port->lid) : g_strdup("LID");
	g_autofree char *advice = g_strdup_printf(
		"To clear this counter alone: perfquery -C %s -P %u -R %s %u %#x", device,
		port->number, lid, port->number, 1U << counter_table[counter].clear_bit);
	struct finding finding =
		about(watch, "counter_saturated", SEVERITY_WARNING, time_ns, advice);

	finding.evidence = &field_text("counter", nullptr, counter_table[counter].name);
	finding.evidence_count = 1;
	if (port->link_layer != LINK_INFINIBAND || !counter_table[counter].narrow_bits)
		finding.advice = "Reload the driver to clear it";
	finding_raise(watch->sink, &finding, "%s is saturated, so it shows no further change",
		      counter_table[counter].name);
}

static void report_unexplained_downs(struct watch *watch)
{
	const struct finding finding = flap(watch, watch->unexplained.end_ns);

	finding_raise(
		watch->sink, &finding,
		"the link went down %" PRId64 " time%s in the %s before this",
		watch->unexplained_downs, watch->unexplained_downs == 1 ? "" : "s",
		units_ns((double)(watch->unexplained.end_ns - watch->unexplained.start_ns)).s);
	watch->unexplained_downs = 0;
}

static void count_downs(struct watch *watch, const struct sample *sample, const struct delta *delta)
{
	const uint64_t downs = delta->value[COUNTER_LINK_DOWNED];

	if (downs) {
		if (watch->unexplained_downs <= 0)
			watch->unexplained.start_ns = sample->time_ns - delta->elapsed_ns;
		watch->unexplained.end_ns = sample->time_ns;
		watch->unexplained_downs += (int64_t)MIN(downs, UINT32_MAX);
	}
	if (watch->unexplained_downs > 0 &&
	    (watch->port->source != SOURCE_MODULE ||
	     sample->time_ns - watch->unexplained.end_ns >= EVENT_GRACE_NS))
		report_unexplained_downs(watch);
}

static void end_outage(struct watch *watch, uint64_t time_ns)
{
	const uint64_t down_ns = time_ns - watch->down_since_ns;
	struct finding finding = flap(watch, watch->down_since_ns);

	finding.evidence = &field_ns("duration_ns", nullptr, down_ns);
	finding.evidence_count = 1;
	finding_raise(watch->sink, &finding, "the link was down for %s",
		      units_ns((double)down_ns).s);
	watch->down_since_ns = 0;
	watch->has_come_back = false;
}

/* Notes that something was seen. Returns whether it had not been for @quiet_ns. */
static bool is_news(uint64_t *seen_ns, uint64_t now_ns, uint64_t quiet_ns)
{
	const uint64_t before_ns = *seen_ns;

	*seen_ns = now_ns;
	return !before_ns || now_ns - before_ns >= quiet_ns;
}

static void look_closer(struct watch *watch, const struct sample *sample, const struct delta *delta)
{
	/* A port that returns may be active before anyone can hear of that. */
	if (watch->has_come_back && watch->port->state == PORT_ACTIVE)
		end_outage(watch, sample->time_ns);
	for_each_counter(counter, sample->saturated & ~watch->saturated)
		report_saturated(watch, counter, sample->time_ns);
	watch->saturated = (watch->saturated & ~sample->present) | sample->saturated;

	if (sample->error && is_news(&watch->refused_ns, sample->time_ns, REFUSAL_QUIET_NS)) {
		const struct finding finding =
			about(watch, "counters_refused", SEVERITY_WARNING, sample->time_ns,
			      "The kernel log may say why; --exclude leaves a device alone");

		finding_raise(watch->sink, &finding,
			      "the driver refuses a counter query (%s); backing off",
			      g_strerror(sample->error));
	}
	if ((delta->reset || delta->has_hw_reset) &&
	    is_news(&watch->reset_ns, sample->time_ns, RESET_QUIET_NS)) {
		const struct finding finding =
			about(watch, "counter_reset", SEVERITY_INFO, sample->time_ns,
			      "None: that interval is left out of their rates");

		finding_raise(watch->sink, &finding, "counters were reset by someone else");
	}
	count_downs(watch, sample, delta);
}

void watch_sample(struct watch *watch, const struct sample *sample, const struct delta *delta)
{
	if (G_UNLIKELY(sample->saturated != watch->saturated || sample->error || delta->reset ||
		       delta->has_hw_reset || delta->value[COUNTER_LINK_DOWNED] ||
		       watch->unexplained_downs > 0 || watch->has_come_back))
		look_closer(watch, sample, delta);
}

void watch_event(struct watch *watch, const struct event *event)
{
	if (event->type == EVENT_PORT_DOWN && !watch->down_since_ns) {
		watch->down_since_ns = event->time_ns;
		watch->unexplained_downs--;
	} else if (event->type == EVENT_PORT_ACTIVE && watch->down_since_ns) {
		end_outage(watch, event->time_ns);
	} else if (event->type == EVENT_ADDED && watch->down_since_ns) {
		watch->has_come_back = true;
	}
}

void watch_finish(struct watch *watch)
{
	const struct finding finding = flap(watch, watch->down_since_ns);

	if (watch->down_since_ns)
		finding_raise(watch->sink, &finding,
			      "the link went down, and the port is not active again yet");
	if (watch->unexplained_downs > 0)
		report_unexplained_downs(watch);
}
