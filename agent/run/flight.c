// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/encoder.h"
#include "format/recording.h"
#include "model/error.h"
#include "model/units.h"
#include "run/flight.h"
#include "source/sysfs.h"

#define MEMORY_MAX (16 << 20)
#define BLOCK_NS (5 * NS_PER_S)
/* Room for a recording's opening and its end. */
#define MARGIN (16 << 10)
/* Only files with such names are counted, or ever removed. They sort by age. */
#define NAMES "flight-????????T??????.???Z-*.ibs"

struct block {
	GBytes *bytes;
	uint64_t end_ns;
	/* The descriptions of ports that it holds, by index, with NULL for a removal; or NULL. */
	GHashTable *ports;
	struct timing_tick tick;
};

struct flight {
	char *folder;
	uint64_t quota, after_ns;
	struct terms terms;

	/* How things stood where the oldest block begins. */
	struct header header;
	struct block past;
	GQueue blocks;
	size_t size;
	struct encoder *encoder;
	struct block open;
	uint64_t cut_ns;
	bool is_gone[PORTS_MAX];

	struct recorder *recorder;
	char *path;
	uint64_t until_ns;
	GError *failure;
};

static void note_port(struct block *block, void *index, struct port *copy)
{
	if (!block->ports)
		block->ports = g_hash_table_new_full(nullptr, nullptr, nullptr, g_free);
	g_hash_table_insert(block->ports, index, copy);
}

static gboolean hand_down(void *index, void *port, void *past)
{
	note_port(past, index, port);
	return true;
}

static void drop_oldest(struct flight *flight)
{
	g_autofree struct block *block = g_queue_pop_head(&flight->blocks);

	if (block->ports)
		g_hash_table_foreach_steal(block->ports, hand_down, &flight->past);
	g_clear_pointer(&block->ports, g_hash_table_unref);
	flight->past.tick = block->tick;
	flight->header.start_ns = block->end_ns;
	flight->size -= g_bytes_get_size(block->bytes);
	g_bytes_unref(block->bytes);
}

/* Removes the oldest recordings until @size more bytes fit. The open one stays. */
static bool make_room(const struct flight *flight, uint64_t size, GError **error)
{
	g_autoptr(GPtrArray) names = sysfs_list(AT_FDCWD, flight->folder);
	uint64_t total = size + MARGIN + (flight->recorder ? recorder_size(flight->recorder) : 0);

	if (total > flight->quota)
		return error_set(error, "%s would pass the quota, so it ends here", flight->path);
	for (guint i = names->len; i--;) {
		g_autofree char *path = g_build_filename(flight->folder, names->pdata[i], nullptr);
		struct stat status;

		if (fnmatch(NAMES, names->pdata[i], 0) || !strcmp(path, flight->path) ||
		    lstat(path, &status))
			continue;
		total += (uint64_t)status.st_size;
		if (total > flight->quota && unlink(path))
			return error_set(error, "cannot remove %s: %s", path, g_strerror(errno));
	}
	return true;
}

static void end_recording(struct flight *flight)
{
	if (flight->recorder)
		recorder_close(g_steal_pointer(&flight->recorder),
			       flight->failure ? nullptr : &flight->failure);
}

static void cut(struct flight *flight)
{
	struct block *open = &flight->open;

	open->end_ns = flight->cut_ns = clock_now_ns();
	open->bytes = encoder_cut(flight->encoder);
	if (!open->bytes)
		return;
	if (flight->recorder && make_room(flight, g_bytes_get_size(open->bytes), &flight->failure))
		recorder_put_block(flight->recorder, open->bytes);
	else
		end_recording(flight);
	flight->size += g_bytes_get_size(open->bytes);
	g_queue_push_tail(&flight->blocks, g_memdup2(open, sizeof(*open)));
	open->ports = nullptr;
	while (flight->size > MIN(MEMORY_MAX, flight->quota / 2) ||
	       (flight->blocks.head &&
		((struct block *)flight->blocks.head->data)->end_ns + NS_PER_MIN < flight->cut_ns))
		drop_oldest(flight);
}

struct flight *flight_new(const char *folder, uint64_t quota, uint64_t after_ns)
{
	struct flight *flight = g_new0(struct flight, 1);

	flight->folder = g_strdup(folder);
	flight->quota = quota;
	flight->after_ns = after_ns;
	flight->encoder = encoder_new();
	return flight;
}

static void forget(struct flight *flight)
{
	cut(flight);
	end_recording(flight);
	while (flight->blocks.length)
		drop_oldest(flight);
	g_clear_pointer(&flight->past.ports, g_hash_table_unref);
	flight->past = flight->open = (struct block){};
}

void flight_free(struct flight *flight)
{
	forget(flight);
	encoder_free(flight->encoder);
	g_clear_error(&flight->failure);
	g_free(flight->folder);
	g_free(flight->path);
	g_free(flight);
}

void flight_begin(struct flight *flight, const struct terms *terms)
{
	forget(flight);
	flight->terms = *terms;
}

void flight_put(struct flight *flight, const struct record *record)
{
	void *index = GUINT_TO_POINTER(record->port_index);
	bool *is_gone = &flight->is_gone[record->port_index];

	if (record->type == RECORD_HEADER) {
		flight->header = *record->header;
		return;
	}
	if (record->type == RECORD_PORT) {
		*is_gone = false;
		note_port(&flight->open, index, g_memdup2(record->port, port_size(record->port)));
	} else if (*is_gone && entry_table[entry_kind_of(record->type)].is_of_port) {
		/* A straggler could outlast the description, which ends with the removal. */
		return;
	} else if (record_is_removal(record)) {
		*is_gone = true;
		note_port(&flight->open, index, nullptr);
	} else if (record->type == RECORD_TICK) {
		flight->open.tick = *record->tick;
	}
	encoder_put(flight->encoder, record);
	if (encoder_is_full(flight->encoder))
		cut(flight);
}

bool flight_tick(struct flight *flight, GError **error)
{
	if (flight->recorder || clock_now_ns() >= flight->cut_ns + BLOCK_NS)
		cut(flight);
	if (flight->recorder &&
	    (flight->cut_ns >= flight->until_ns || !recorder_flush(flight->recorder, nullptr)))
		end_recording(flight);
	if (!flight->failure)
		return true;
	g_propagate_error(error, g_steal_pointer(&flight->failure));
	return false;
}

static void put_past(const struct flight *flight)
{
	struct recorder *recorder = flight->recorder;

	recorder_put(recorder, &(struct record){ RECORD_HEADER, .header = &flight->header });
	for (uint32_t index = 0; flight->past.ports && index < PORTS_MAX; index++) {
		const struct port *port =
			g_hash_table_lookup(flight->past.ports, GUINT_TO_POINTER(index));

		if (port)
			recorder_put(recorder,
				     &(struct record){ RECORD_PORT, index, .port = port });
	}
	if (flight->past.tick.time_ns)
		recorder_put(recorder, &(struct record){ RECORD_TICK, .tick = &flight->past.tick });
	for (const GList *link = flight->blocks.head; link; link = link->next)
		recorder_put_block(recorder, ((const struct block *)link->data)->bytes);
}

static bool open_recording(struct flight *flight, const char *kind, GError **error)
{
	g_autoptr(GDateTime) now = g_date_time_new_now_utc();
	g_autofree char *time = g_date_time_format(now, "%Y%m%dT%H%M%S.%f");
	g_autofree char *name = g_strdup_printf("flight-%.19sZ-%s.ibs", time, kind);

	cut(flight);
	g_clear_error(&flight->failure);
	g_free(flight->path);
	flight->path = g_build_filename(flight->folder, name, nullptr);
	/* The wall clock may have been set since the source began. */
	flight->header.realtime_offset_ns =
		g_get_real_time() * (int64_t)NS_PER_US - (int64_t)clock_now_ns();
	g_mkdir_with_parents(flight->folder, 0700);
	if (!make_room(flight, flight->size, error))
		return false;
	flight->recorder = recorder_open(flight->path, false, &flight->terms, error);
	if (flight->recorder)
		put_past(flight);
	return flight->recorder;
}

const char *flight_save(struct flight *flight, const char *kind, const char *reason, GError **error)
{
	if (!flight->header.start_ns) {
		error_set(error, "no port has been measured yet");
		return nullptr;
	}
	flight_put(flight, &(struct record){ RECORD_NOTICE, .notice = reason });
	flight->until_ns = clock_now_ns() + flight->after_ns;
	return flight->recorder || open_recording(flight, kind, error) ? flight->path : nullptr;
}
