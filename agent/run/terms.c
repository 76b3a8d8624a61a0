// SPDX-License-Identifier: GPL-2.0-only
/* What a recording was asked to hold, and so which questions it can answer. */

#include "model/error.h"
#include "model/names.h"
#include "model/selection.h"
#include "model/units.h"
#include "run/terms.h"

void terms_make(struct terms *terms, const struct live_request *request, uint64_t duration_ns,
		const char *module_problem)
{
	g_autofree char *lists =
		request->counters ? g_strjoinv("\n", (char **)request->counters) : nullptr;

	*terms = (struct terms){ .release = IBSCOPE_VERSION,
				 .duration_ns = duration_ns,
				 .timing_ns = request->timing_ns,
				 .trace_ns = request->trace_ns,
				 .phy_interval_ns = request->phy_interval_ns };
	if (lists)
		g_strlcpy(terms->counters, lists, sizeof(terms->counters));
	if (module_problem)
		g_strlcpy(terms->module_problem, module_problem, sizeof(terms->module_problem));
}

bool terms_check_interval(uint64_t recorded_ns, const char *name, const struct options *options,
			  GError **error)
{
	return !options->has_interval || options->interval_ns >= recorded_ns ||
	       error_set(error, "%s was recorded every %s, so --interval cannot be shorter", name,
			 units_ns((double)recorded_ns).s);
}

bool terms_check_sends(const struct terms *terms, const char *name, const struct options *options,
		       const struct live_request *request, GError **error)
{
	if (!terms->timing_ns && *terms->module_problem)
		return error_set(error, "%s holds no send times, since %s", name,
				 terms->module_problem);
	if (!terms->timing_ns)
		return error_set(error, "%s holds no send times", name);
	if (request->trace_ns < terms->trace_ns && terms->trace_ns == UINT64_MAX)
		return error_set(error, "%s holds no single sends", name);
	if (request->trace_ns < terms->trace_ns)
		return error_set(error, "%s holds single sends only from %s up", name,
				 units_ns((double)terms->trace_ns).s);
	return terms_check_interval(terms->timing_ns, name, options, error);
}

/* The name of a counter that is @wanted and was not @kept, or NULL. */
static const char *left_out(const struct port *port, const struct selection *wanted,
			    const struct selection *kept)
{
	for_each_counter(counter, wanted->counters & ~kept->counters)
		return counter_table[counter].name;
	for (uint32_t i = 0; i < port->hw_count; i++) {
		if (wanted->hw[i] && !kept->hw[i])
			return port->hw_names[i];
	}
	return nullptr;
}

bool terms_check_counters(const struct terms *terms, const char *name, const char *const *counters,
			  const GPtrArray *ports, GError **error)
{
	g_auto(GStrv) lists = *terms->counters ? g_strsplit(terms->counters, "\n", 0) : nullptr;

	for (guint i = 0; counters && i < ports->len; i++) {
		struct selection wanted, kept;
		const char *counter;

		selection_make(&wanted, ports->pdata[i], counters);
		selection_make(&kept, ports->pdata[i], (const char *const *)lists);
		counter = left_out(ports->pdata[i], &wanted, &kept);
		if (counter)
			return error_set(error, "%s was recorded without %s", name, counter);
	}
	return names_check_counters(counters, ports, error);
}
