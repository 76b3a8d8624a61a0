/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_SOURCE_READER_H
#define IBSCOPE_SOURCE_READER_H

#include "model/record.h"
#include "model/selection.h"
#include "source/schedule.h"
#include "source/sysfs.h"

/* The agent's end of a poller, which does all of one device's reads that reach the firmware. */
struct reader;

/* A description has the port's number for an index; a sample has what reader_sample() was given. */
struct reader *reader_new(const struct sink *sink);
/* Also after a failure, or once it has died. */
bool reader_start(struct reader *reader, const struct sysfs_device *device, const char *name,
		  GError **error);
bool reader_is_running(const struct reader *reader);
void reader_free(struct reader *reader);
void reader_describe(struct reader *reader, uint32_t number);
void reader_sample(struct reader *reader, uint32_t number, uint32_t index,
		   const struct selection *selection, const struct schedule *schedule);
bool reader_has_backlog(const struct reader *reader);
void reader_drain(struct reader *reader);

#endif /* IBSCOPE_SOURCE_READER_H */
