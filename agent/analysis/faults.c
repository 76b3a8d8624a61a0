// SPDX-License-Identifier: GPL-2.0-only
/* Finds the bad cables among a fabric's error counters. */

#include "analysis/delta.h"
#include "analysis/errors.h"
#include "analysis/faults.h"
#include "model/units.h"

/* The specification's limit. */
#define BER_LIMIT 1e-12

/* These arise on the cable itself; the others have their cause elsewhere. */
#define OWN_ERRORS (COUNTERS_LINK_FAULTS | COUNTER_BIT(COUNTER_SYMBOL_ERROR))

static const enum counter most_telling_first[] = {
	COUNTER_LINK_INTEGRITY,	     COUNTER_SYMBOL_ERROR,     COUNTER_LINK_RECOVERY,
	COUNTER_RCV_ERRORS,	     COUNTER_BUFFER_OVERRUN,   COUNTER_LINK_DOWNED,
	COUNTER_RCV_REMOTE_PHYSICAL, COUNTER_XMIT_DISCARDS,    COUNTER_XMIT_CONSTRAINT,
	COUNTER_RCV_CONSTRAINT,	     COUNTER_RCV_SWITCH_RELAY, COUNTER_XMIT_WAIT,
	COUNTER_VL15_DROPPED,
};

static const struct remark_kind saturated = { "counter_saturated", SEVERITY_WARNING,
					      "Each command clears that counter alone" },
				cleared = { "counter_reset", SEVERITY_INFO,
					    "Another tool cleared them, or the node restarted" },
				undated = { "errors_undated", SEVERITY_WARNING,
					    "`ibscope fabric errors` alone shows the totals" },
				reboot = { "link_down_once", SEVERITY_INFO,
					   "If neither end was restarted, watch it with --since",
					   true };

struct thresholds faults_default_thresholds(void)
{
	struct thresholds thresholds = {};

	for_each_counter(counter, COUNTERS_FAULTS)
		thresholds.least[counter] = 1;
	return thresholds;
}

static void count_changes(struct port_counts *counts, const struct sample *first,
			  const struct sample *last)
{
	struct differ differ;

	memset(&differ, 0, offsetof(struct differ, last.hw));
	memset(&differ.delta, 0, offsetof(struct delta, hw));
	differ_take(&differ, first);
	differ_take(&differ, last);
	counts->known = differ.delta.known | differ.delta.filled;
	counts->reset = differ.delta.reset;
	counts->window_ns = (int64_t)differ.delta.elapsed_ns > 0 ? differ.delta.elapsed_ns : 0;
	memcpy(counts->value, differ.delta.value, sizeof(counts->value));
}

void faults_count(struct port_counts *counts, const struct fabric_port *port, bool is_total)
{
	const struct sample *last = port ? port->samples[READING_LAST] : nullptr;

	*counts = (struct port_counts){ .port = port, .saturated = last ? last->saturated : 0 };
	if (last && is_total) {
		counts->known = last->present;
		memcpy(counts->value, last->value, sizeof(counts->value));
	} else if (last && port->samples[READING_FIRST]) {
		count_changes(counts, port->samples[READING_FIRST], last);
	}
}

void faults_note_saturated(GPtrArray *remarks, const struct fabric_port *port, enum counter counter)
{
	const struct counter_info *info = &counter_table[counter];
	struct remark *remark =
		remark_add(remarks, &saturated, port,
			   "%s is saturated, so it shows no further change", info->name);

	remark->detail = g_strdup_printf("perfquery -R %u %u %#x", end_address(port)->lid,
					 port->number, 1U << info->clear_bit);
	remark->evidence[0] = field_text("counter", nullptr, info->name);
}

static bool is_failing(const struct port_counts *counts, enum counter counter)
{
	const double bits =
		link_signalling_rate(counts->port->rate) * (double)counts->window_ns / NS_PER_S;
	struct error_tally tally = { counts->window_ns, COUNTER_BIT(counter) };

	if (!(COUNTER_BIT(counter) & OWN_ERRORS))
		return false;
	if (counts->saturated & COUNTER_BIT(counter))
		return true;
	if (counter == COUNTER_SYMBOL_ERROR)
		return bits && (double)counts->value[counter] > BER_LIMIT * bits;
	tally.counts[counter] = counts->value[counter];
	return counts->window_ns && error_tally_excess(&tally);
}

/* Of a port that was off or silent at the first reading. Its link has come up since. */
static bool has_undated_errors(const struct port_counts *counts,
			       const struct thresholds *thresholds)
{
	struct port_counts totals;

	if (!counts->port || counts->known || counts->port->samples[READING_FIRST])
		return false;
	faults_count(&totals, counts->port, true);
	for_each_counter(counter,
			 totals.known & COUNTERS_FAULTS & ~COUNTER_BIT(COUNTER_LINK_DOWNED)) {
		if (thresholds->least[counter] &&
		    totals.value[counter] >= thresholds->least[counter])
			return true;
	}
	return false;
}

static void weigh_end(struct cable_errors *cable, struct port_counts *counts,
		      const struct thresholds *thresholds, GPtrArray *remarks)
{
	for_each_counter(counter, COUNTERS_WATCHED) {
		const uint32_t bit = COUNTER_BIT(counter);
		const uint64_t least = thresholds->least[counter], value = counts->value[counter];

		if (least && counts->saturated & bit)
			faults_note_saturated(remarks, counts->port, counter);
		if (!least || !(counts->known & bit) ||
		    (value < least && !(counts->saturated & bit)))
			continue;
		counts->over |= bit;
		cable->total += bit & COUNTERS_FAULTS ? (double)value : 0;
		cable->own += bit & OWN_ERRORS ? (double)value : 0;
		if (bit & COUNTERS_FAULTS)
			cable->severity = MAX(cable->severity, is_failing(counts, counter) ?
								       SEVERITY_ERROR :
								       SEVERITY_WARNING);
	}
	if (counts->reset & COUNTERS_FAULTS)
		remark_add(remarks, &cleared, counts->port,
			   "counters fell in the window, so their change is unknown");
	if (has_undated_errors(counts, thresholds))
		remark_add(remarks, &undated, counts->port,
			   "it has errors, and no earlier reading to show whether they are new");
}

static bool may_be_reboot(const struct cable_errors *cable)
{
	const struct port_counts *a = &cable->ends[0], *b = &cable->ends[1];

	return ((a->over | b->over) & COUNTERS_FAULTS) == COUNTER_BIT(COUNTER_LINK_DOWNED) &&
	       !((a->saturated | b->saturated) & COUNTER_BIT(COUNTER_LINK_DOWNED)) &&
	       MAX(a->value[COUNTER_LINK_DOWNED], b->value[COUNTER_LINK_DOWNED]) == 1;
}

static void judge(struct cable_errors *cable)
{
	const uint32_t over = cable->ends[0].over | cable->ends[1].over;

	for (size_t i = 0; !cable->is_faulty && i < G_N_ELEMENTS(most_telling_first); i++) {
		cable->is_faulty = over & COUNTER_BIT(most_telling_first[i]);
		cable->worst = cable->is_faulty ? most_telling_first[i] : 0;
	}
	if (may_be_reboot(cable))
		cable->severity = SEVERITY_INFO;
}

static char *tally_of(const struct cable_errors *cable)
{
	const uint32_t bit = COUNTER_BIT(cable->worst);
	const struct port_counts *a = &cable->ends[0], *b = &cable->ends[1];

	return g_strdup_printf("%s%.0f, both ends together",
			       (a->saturated | b->saturated) & bit ? "at least " : "",
			       (double)a->value[cable->worst] + (double)b->value[cable->worst]);
}

static void note_cause(const struct cable_errors *cable, GPtrArray *remarks)
{
	const struct counter_info *info = &counter_table[cable->worst];
	const struct remark_kind kind = { "link_errors", cable->severity, info->remedy, true };
	const struct fabric_port *port = cable->ends[0].port;
	struct remark *remark;

	if (may_be_reboot(cable)) {
		remark_add(remarks, &reboot, port, "it went down once, which may be a reboot");
		return;
	}
	remark = remark_add(remarks, &kind, port, "%s: %c%s", info->name,
			    g_ascii_tolower(*info->cause), info->cause + 1);
	remark->detail = tally_of(cable);
	remark->evidence[0] = field_text("counter", nullptr, info->name);
}

static int compare(double a, double b)
{
	return (a > b) - (a < b);
}

static int worst_first(const void *left, const void *right)
{
	const struct cable_errors *a = left, *b = right;

	return b->is_faulty - a->is_faulty		   ?:
		       (int)b->severity - (int)a->severity ?:
		       compare(b->own, a->own)		   ?:
							     compare(b->total, a->total);
}

GArray *faults_review(const GPtrArray *ports, const struct thresholds *thresholds, bool is_total,
		      GPtrArray *remarks)
{
	GArray *cables = g_array_new(false, false, sizeof(struct cable_errors));

	for_each_item(struct fabric_port, port, ports) {
		struct cable_errors cable = {};

		if (!end_is_first(port))
			continue;
		faults_count(&cable.ends[0], port, is_total);
		faults_count(&cable.ends[1], port->peer, is_total);
		weigh_end(&cable, &cable.ends[0], thresholds, remarks);
		weigh_end(&cable, &cable.ends[1], thresholds, remarks);
		judge(&cable);
		g_array_append_val(cables, cable);
	}
	g_array_sort(cables, worst_first);
	for (guint i = 0;
	     i < cables->len && g_array_index(cables, struct cable_errors, i).is_faulty; i++)
		note_cause(&g_array_index(cables, struct cable_errors, i), remarks);
	return cables;
}
