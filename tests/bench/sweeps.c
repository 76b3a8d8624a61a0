// SPDX-License-Identifier: GPL-2.0-only
/* Prints the seconds that the fastest of a few further sweeps of all counters takes. */

#include <stdio.h>

#include "model/units.h"
#include "source/discover.h"
#include "source/sweep.h"

#define SWEEPS 4

int main(void)
{
	struct subnet *subnet = subnet_new(&mad_defaults);
	g_autoptr(GError) error = nullptr;
	uint64_t best_ns = UINT64_MAX;
	bool ok = gateway_open(&subnet->gateway, nullptr, 0, &error) &&
		  discover_fabric(subnet, false, &error);

	for (int i = 0; ok && i <= SWEEPS; i++) {
		const uint64_t start_ns = clock_now_ns();

		ok = sweep_counters(subnet, subnet->fabric->ports, COUNTERS_ALL, READING_LAST,
				    &error);
		if (i)
			best_ns = MIN(best_ns, clock_now_ns() - start_ns);
	}
	if (ok)
		printf("%.3f\n", (double)best_ns / NS_PER_S);
	else
		fprintf(stderr, "%s\n", error->message);
	subnet_free(subnet);
	return !ok;
}
