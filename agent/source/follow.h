/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_SOURCE_FOLLOW_H
#define IBSCOPE_SOURCE_FOLLOW_H

#include "source/links.h"
#include "source/live.h"
#include "source/stream.h"

struct live {
	struct live_request request;
	struct sink sink;
	struct inventory inventory;
	struct module *module;
	char *module_problem;
	struct links *links;
	bool is_started;
	guint patrol, trials, rescan;
	uint64_t patrolled_ns;
	GPtrArray *streams;
};

#define for_each_stream(live, stream)                                                              \
	for (struct stream **at_ = (struct stream **)(live)->streams->pdata, *stream; /* NOLINT */ \
	     at_ != (struct stream **)(live)->streams->pdata + (live)->streams->len &&             \
	     ((stream) = *at_);                                                                    \
	     at_++)

struct inventory_hooks follow_hooks(struct live *live);
void follow_notification(void *context, enum ibscope_command command, const void *attributes,
			 size_t length);
void follow_links(void *context);
void follow_rescan(struct live *live);
struct stream *follow_stream_for(struct live *live, const struct device *device, uint32_t number,
				 uint64_t guid);
bool follow_is_described(const struct live *live, const struct device *device);
void follow_put_port(const struct live *live, const struct stream *stream);
void follow_start_stream(struct live *live, struct stream *stream, const struct schedule *schedule);

#endif /* IBSCOPE_SOURCE_FOLLOW_H */
