// SPDX-License-Identifier: GPL-2.0-only
/* Reads a recording. No record of a block is given until its checksum has held. */

#include <errno.h>
#include <inttypes.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "format/decoder.h"
#include "format/recording.h"
#include "model/error.h"

struct player {
	FILE *file;
	char *name;
	/* How far the file has been read, and where the block in hand began. */
	uint64_t offset, block_offset;
	uint64_t unpacked_size;
	bool is_over;
	ZSTD_DCtx *zstd;
	struct entry_decoder decoder;
	uint8_t packed[1 << 16];
	uint8_t unpacked[1 << BLOCK_LIMIT_BITS];
};

static bool check_read(const struct player *player, GError **error)
{
	return !ferror(player->file) ||
	       error_set(error, "cannot read %s: %s", player->name, g_strerror(errno));
}

static bool read_preamble(struct player *player, GError **error)
{
	struct recording_preamble preamble = {};
	uint32_t version;

	player->offset = fread(&preamble, 1, sizeof(preamble), player->file);
	version = GUINT32_FROM_LE(preamble.version_le);
	if (!check_read(player, error))
		return false;
	if (!player->offset)
		return error_set(error, "%s is empty", player->name);
	if (memcmp(preamble.magic, RECORDING_MAGIC, MIN(player->offset, sizeof(preamble.magic))) !=
	    0)
		return error_set(error, "%s is not a recording; `ibscope record` makes those",
				 player->name);
	if (version > RECORDING_VERSION)
		return error_set(error,
				 "%s has format version %u, and this ibscope reads up to %d; "
				 "use a newer one",
				 player->name, version, RECORDING_VERSION);
	return true;
}

struct player *player_open(FILE *file, const char *name, GError **error)
{
	struct player *player = g_new0(struct player, 1);

	player->file = file;
	player->name = g_strdup(name);
	player->zstd = ZSTD_createDCtx();
	ZSTD_DCtx_setParameter(player->zstd, ZSTD_d_windowLogMax, BLOCK_LIMIT_BITS);
	if (read_preamble(player, error))
		return player;
	player_close(player);
	return nullptr;
}

void player_close(struct player *player)
{
	entry_decoder_clear(&player->decoder);
	ZSTD_freeDCtx(player->zstd);
	fclose(player->file);
	g_free(player->name);
	g_free(player);
}

static bool give_up(const struct player *player, const char *cause, GError **error)
{
	return error_set(error, "%s is damaged from byte %" PRIu64 " on: %s", player->name,
			 player->block_offset, cause);
}

static bool refuse(const struct player *player, const char *limit, GError **error)
{
	return error_set(error, "%s is past a limit from byte %" PRIu64 " on: %s", player->name,
			 player->block_offset, limit);
}

/* Reads only as much as zstd asks for, so that a pipe is never waited on for more. */
static bool read_block(struct player *player, GError **error)
{
	ZSTD_outBuffer out = { player->unpacked, sizeof(player->unpacked) };
	size_t wanted = 1;

	player->block_offset = player->offset;
	while (wanted) {
		ZSTD_inBuffer in = { player->packed,
				     fread(player->packed, 1, MIN(wanted, sizeof(player->packed)),
					   player->file) };

		player->offset += in.size;
		if (!in.size) {
			check_read(player, error);
			return false;
		}
		if (player->decoder.has_ended)
			return give_up(player, "it goes on after its end", error);
		wanted = ZSTD_decompressStream(player->zstd, &out, &in);
		if (out.pos == out.size ||
		    ZSTD_getErrorCode(wanted) == ZSTD_error_frameParameter_windowTooLarge)
			return refuse(player, "a block must unpack to less than 1 MiB", error);
		if (ZSTD_isError(wanted))
			return give_up(player, ZSTD_getErrorName(wanted), error);
		if (in.pos < in.size)
			return give_up(player, "a block has the wrong size", error);
	}
	player->unpacked_size += out.pos;
	if (player->unpacked_size > sizeof(player->unpacked) + player->offset * PACKING_LIMIT)
		return refuse(player,
			      "it unpacks to over " G_STRINGIFY(PACKING_LIMIT) " times its size",
			      error);
	entry_decoder_load(&player->decoder, player->unpacked, out.pos);
	return true;
}

bool player_next(struct player *player, struct record *record, GError **error)
{
	while (!player->is_over) {
		if (entry_decoder_next(&player->decoder, record))
			return true;
		if (player->decoder.has_too_many_ports)
			player->is_over = !refuse(
				player, "it has over " G_STRINGIFY(PORTS_MAX) " ports", error);
		else if (player->decoder.block.is_bad)
			player->is_over = !give_up(player, "a record makes no sense", error);
		else
			player->is_over = !read_block(player, error);
	}
	return false;
}

const struct terms *player_terms(const struct player *player)
{
	return &player->decoder.terms;
}

bool player_is_cut(const struct player *player)
{
	return feof(player->file) && !player->decoder.has_ended;
}
