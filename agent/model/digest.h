/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_MODEL_DIGEST_H
#define IBSCOPE_MODEL_DIGEST_H

#include <stddef.h>

#include "model/finding.h"

#define DIGEST_MAX 200

/* The latest of the findings that have one kind, subject and severity, and are about one counter. */
struct digest_entry {
	char kind[48], subject[128], counter[72], message[512], advice[384];
	enum severity severity;
	uint64_t time_ns, count;
};

/* Findings in a fixed space, the gravest and then the latest first. Starts out zeroed. */
struct digest {
	size_t count;
	/* The least grave entries, which made room for others. */
	uint64_t dropped;
	struct digest_entry entries[DIGEST_MAX];
};

void digest_add(struct digest *digest, const struct finding *finding);

#endif /* IBSCOPE_MODEL_DIGEST_H */
