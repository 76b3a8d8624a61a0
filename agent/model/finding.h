/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_MODEL_FINDING_H
#define IBSCOPE_MODEL_FINDING_H

#include <stdint.h>

#include "model/field.h"

enum severity { SEVERITY_INFO, SEVERITY_WARNING, SEVERITY_ERROR };

/* A conclusion. Its strings last only for the call that it is passed to. */
struct finding {
	const char *kind;
	enum severity severity;
	uint64_t time_ns;
	const char *subject;
	const char *message;
	const char *advice;
	/* The figures behind the message, for programs. */
	const struct field *evidence;
	size_t evidence_count;
};

struct finding_sink {
	void (*take)(void *context, const struct finding *finding);
	void *context;
};

[[gnu::format(printf, 3, 4)]]
void finding_raise(const struct finding_sink *sink, const struct finding *finding,
		   const char *format, ...);
const char *severity_name(enum severity severity);

#endif /* IBSCOPE_MODEL_FINDING_H */
