// SPDX-License-Identifier: GPL-2.0-only
/* A RoCE port's role in congestion, and whether ECN and DCQCN do their job. */

#include <glib.h>
#include <math.h>

#include "analysis/ecn.h"
#include "model/units.h"

/* Fewer events than this, in all or in a second, are noise. */
#define EVENTS_MIN 10
#define EVENTS_PER_S_MIN 1
#define PAUSE_SHARE_MIN 0.001
#define STEADY_TIME 0.8
#define STEADY_MARKS 0.001
#define UNDERUSED 0.5

static bool is_known(const struct roce_summary *roce, enum roce_signal signal)
{
	return !isnan(roce->count[signal]);
}

static bool is_notable(const struct roce_summary *roce, enum roce_signal signal)
{
	return roce->count[signal] >= EVENTS_MIN && roce->per_second[signal] >= EVENTS_PER_S_MIN;
}

static size_t busiest_priority(const struct roce_summary *roce, enum roce_signal signal)
{
	const double *rates = roce->by_priority[signal];
	size_t busiest = 0;

	for (size_t i = 1; i < ROCE_PRIORITIES; i++) {
		if (isnan(rates[busiest]) || rates[i] > rates[busiest])
			busiest = i;
	}
	return busiest;
}

/* Some drivers count only the frames. */
static bool has_pauses(const struct roce_summary *roce, enum roce_signal time,
		       enum roce_signal frames)
{
	if (!(roce->count[time] > 0))
		return is_notable(roce, frames);
	return roce_pause_share(roce, time, busiest_priority(roce, time)) >= PAUSE_SHARE_MIN;
}

static bool has_loss(const struct roce_summary *roce)
{
	return is_notable(roce, ROCE_LOSS) || is_notable(roce, ROCE_PORT_DROPS);
}

static bool counts_marks(const struct roce_summary *roce)
{
	return (is_known(roce, ROCE_MARKED) || is_known(roce, ROCE_CNP_SENT)) &&
	       is_known(roce, ROCE_CNP_HANDLED);
}

static bool counts_pauses(const struct roce_summary *roce)
{
	return is_known(roce, ROCE_PAUSED_US) || is_known(roce, ROCE_PAUSED_FRAMES);
}

static bool marks_bring_no_cnps(const struct roce_summary *roce)
{
	return is_notable(roce, ROCE_MARKED) && roce->count[ROCE_CNP_SENT] == 0;
}

static enum dcqcn_loop loop_of(const struct roce_summary *roce)
{
	if (marks_bring_no_cnps(roce) || is_notable(roce, ROCE_CNP_IGNORED))
		return DCQCN_OPEN;
	if (roce->has_role[ROLE_SLOWED] ||
	    (roce->has_role[ROLE_CONGESTED] && roce->count[ROCE_CNP_SENT] > 0))
		return DCQCN_CLOSED;
	return DCQCN_UNDECIDED;
}

/* The most that the link is known to have received; NaN if that is only a part of it. */
static double received_most(const struct congestion_summary *summary)
{
	if (summary->traffic_is_partial && isnan(summary->roce.link_rcv))
		return NAN;
	return fmax(summary->activity[ACTIVITY_RCV].peak, summary->roce.link_rcv);
}

static enum ecn_state ecn_of(const struct congestion_summary *summary)
{
	const struct roce_summary *roce = &summary->roce;
	const bool is_pressed =
		roce->has_role[ROLE_PAUSED] || roce->has_role[ROLE_PAUSING] || has_loss(roce);

	/* A sender learns of marks through the CNPs that they bring. */
	if (!roce->has_role[ROLE_CONGESTED] && !roce->has_role[ROLE_SLOWED] &&
	    !is_notable(roce, ROCE_CNP_IGNORED))
		return is_pressed && counts_marks(roce) ? ECN_TOO_HIGH : ECN_UNDECIDED;
	if (is_notable(roce, ROCE_MARKED) && counts_pauses(roce) && !is_pressed &&
	    roce->marked_time >= STEADY_TIME && !(roce->marked_share < STEADY_MARKS) &&
	    received_most(summary) < UNDERUSED)
		return ECN_TOO_LOW;
	return ECN_MARKING;
}

static const char *doubt_about(const struct roce_summary *roce)
{
	if (!counts_marks(roce))
		return "the driver gives no ECN or CNP counters";
	if (!counts_pauses(roce))
		return "no marks, CNPs or loss to speak of, but ethtool gives no pause counters";
	return nullptr;
}

/* Also sets the roles, the loop, the state of ECN and the doubt. */
enum congestion_verdict ecn_judge(struct congestion_summary *summary)
{
	struct roce_summary *roce = &summary->roce;
	bool *has_role = roce->has_role;

	has_role[ROLE_SLOWED] = is_notable(roce, ROCE_CNP_HANDLED);
	has_role[ROLE_CONGESTED] = is_notable(roce, ROCE_MARKED) || is_notable(roce, ROCE_CNP_SENT);
	has_role[ROLE_PAUSED] = has_pauses(roce, ROCE_PAUSED_US, ROCE_PAUSED_FRAMES);
	has_role[ROLE_PAUSING] = has_pauses(roce, ROCE_PAUSING_US, ROCE_PAUSING_FRAMES);
	roce->loop = loop_of(roce);
	roce->ecn = ecn_of(summary);
	summary->doubt = doubt_about(roce);
	if (has_loss(roce) || is_notable(roce, ROCE_NO_BUFFER))
		return CONGESTION_DROPPING;
	if (has_role[ROLE_PAUSED])
		return CONGESTION_STALLED;
	if (has_role[ROLE_SLOWED] || has_role[ROLE_CONGESTED] || has_role[ROLE_PAUSING] ||
	    roce->loop == DCQCN_OPEN || roce->count[ROCE_PAUSE_STORMS] > 0)
		return CONGESTION_CONGESTED;
	return CONGESTION_CLEAR;
}

static struct label rate_of(const struct roce_summary *roce, enum roce_signal signal)
{
	return units_si(roce->per_second[signal], "");
}

static char *describe_pauses(const struct roce_summary *roce, enum roce_signal time,
			     enum roce_signal frames)
{
	const bool has_time = roce->count[time] > 0;
	const size_t priority = busiest_priority(roce, has_time ? time : frames);
	g_autofree char *where = priority == ROCE_GLOBAL ?
					 g_strdup("the whole link") :
					 g_strdup_printf("priority %zu", priority);

	if (has_time)
		return g_strdup_printf("%s for %s of the time", where,
				       units_percent(roce_pause_share(roce, time, priority)).s);
	return g_strdup_printf("%s with %s frames a second", where,
			       units_si(roce->by_priority[frames][priority], "").s);
}

static void raise_roles(const struct verdict_report *report)
{
	const struct roce_summary *roce = &report->summary->roce;
	const bool is_marked = is_notable(roce, ROCE_MARKED);
	g_autofree char *paused = describe_pauses(roce, ROCE_PAUSED_US, ROCE_PAUSED_FRAMES);
	g_autofree char *pausing = describe_pauses(roce, ROCE_PAUSING_US, ROCE_PAUSING_FRAMES);

	if (roce->has_role[ROLE_SLOWED])
		verdict_say(report, roce_role_name(ROLE_SLOWED), SEVERITY_INFO,
			    "A queue on the way to its receivers is filling; look at them next",
			    "a sender being slowed: it receives %s CNPs a second",
			    rate_of(roce, ROCE_CNP_HANDLED).s);
	if (roce->has_role[ROLE_CONGESTED])
		verdict_say(report, roce_role_name(ROLE_CONGESTED), SEVERITY_INFO,
			    "More is sent towards this port than a link on the way can carry",
			    "a congested receiver: %s %s a second",
			    rate_of(roce, is_marked ? ROCE_MARKED : ROCE_CNP_SENT).s,
			    is_marked ? "ECN-marked packets" : "CNPs sent");
	if (roce->has_role[ROLE_PAUSED])
		verdict_say(report, roce_role_name(ROLE_PAUSED), SEVERITY_WARNING,
			    "The switch's buffer is full; look for the port that pauses the switch",
			    "the switch pauses %s", paused);
	if (roce->has_role[ROLE_PAUSING])
		verdict_say(report, roce_role_name(ROLE_PAUSING), SEVERITY_WARNING,
			    "This host drains too slowly: check its PCIe link and memory bandwidth",
			    "it makes the switch pause %s", pausing);
	if (roce->count[ROCE_PAUSE_STORMS] > 0)
		verdict_say(report, "pause_storm", SEVERITY_ERROR,
			    "The adapter stopped draining; the kernel log may say why",
			    "the adapter counted %.0f pause storm events",
			    roce->count[ROCE_PAUSE_STORMS]);
}

static void raise_loss(const struct verdict_report *report)
{
	const struct roce_summary *roce = &report->summary->roce;

	if (is_notable(roce, ROCE_LOSS))
		verdict_say(report, "roce_loss", SEVERITY_WARNING,
			    "Check PFC and ECN for this priority on each switch, and `ibscope ber`",
			    "%s signs of loss a second: gaps in sequence, time-outs or resends",
			    rate_of(roce, ROCE_LOSS).s);
	if (is_notable(roce, ROCE_PORT_DROPS))
		verdict_say(
			report, "port_drops", SEVERITY_WARNING,
			"Its receive buffer overflows: check PFC on this port, and its PCIe link",
			"the port drops %s packets a second", rate_of(roce, ROCE_PORT_DROPS).s);
	if (is_notable(roce, ROCE_NO_BUFFER))
		verdict_say(report, "receiver_not_ready", SEVERITY_WARNING,
			    "Not the network's doing: an application posts receives too late",
			    "%s packets a second find no receive buffer",
			    rate_of(roce, ROCE_NO_BUFFER).s);
}

static void raise_control(const struct verdict_report *report)
{
	const struct roce_summary *roce = &report->summary->roce;

	if (marks_bring_no_cnps(roce))
		verdict_say(report, "cnp_not_sent", SEVERITY_WARNING,
			    "Enable DCQCN's notification point for this priority, unless another "
			    "scheme carries the marks back",
			    "%s marks a second bring no CNP, so senders are not told to slow down",
			    rate_of(roce, ROCE_MARKED).s);
	if (is_notable(roce, ROCE_CNP_IGNORED))
		verdict_say(report, "cnp_ignored", SEVERITY_WARNING,
			    "Enable DCQCN's reaction point for this priority",
			    "it ignores %s CNPs a second", rate_of(roce, ROCE_CNP_IGNORED).s);
	if (roce->ecn == ECN_TOO_HIGH)
		verdict_say(report, "ecn_threshold_high", SEVERITY_WARNING,
			    "Turn on ECN marking in the switches, or lower its threshold to below "
			    "where they pause or drop",
			    "%s with no marks or CNPs to speak of",
			    has_loss(roce) ? "packets are lost" : "pauses come");
	if (roce->ecn == ECN_TOO_LOW)
		verdict_say(
			report, "ecn_threshold_low", SEVERITY_WARNING,
			"Raise the switches' marking threshold, unless a link further upstream "
			"is full",
			"marks come steadily, though the link was seen to receive at %s at most",
			units_percent(received_most(report->summary)).s);
}

void ecn_raise(const struct verdict_report *report)
{
	raise_roles(report);
	raise_loss(report);
	raise_control(report);
}
