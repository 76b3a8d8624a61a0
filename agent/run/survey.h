/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_RUN_SURVEY_H
#define IBSCOPE_RUN_SURVEY_H

#include "analysis/changes.h"
#include "model/fabric_result.h"
#include "run/access.h"
#include "run/options.h"

/* Which of the arguments that `fabric` commands share one takes. */
enum survey_set {
	SURVEY_SINCE = 1 << 0,
	/* Its operands name the part of the fabric that is wanted. */
	SURVEY_SCOPE = 1 << 1,
};

/* One run of a `fabric` command. Starts out zeroed. A step that fails sets its error. */
struct survey {
	struct options options;
	struct access access;
	char *from, *since;
	gboolean is_full;
	/* What the command needs of a file. */
	enum fabric_part parts;

	/* NULL with --from. */
	struct subnet *subnet;
	struct fabric *fabric;
	/* NULL without --since. */
	struct fabric *earlier;
	struct changes *changes;

	/* Both ends of every cable that is wanted; and by index, the ports that were named. */
	GPtrArray *ports;
	bool *is_named;
	/* The nodes that were named as the earlier fabric knew them. */
	GHashTable *named_earlier;
	bool is_scoped;

	GPtrArray *remarks;
	/* For the map; may be NULL. */
	struct link_load *loads;
	struct output output;
	FILE *map;
	GError *error;
};

void survey_clear(struct survey *survey);
#define auto_survey [[gnu::cleanup(survey_clear)]] struct survey

/* @usage's entries are the command's own. */
bool survey_parse(struct survey *survey, struct usage usage, enum survey_set sets,
		  char **arguments);
/* Discovers the fabric, or reads it. */
bool survey_open(struct survey *survey);
/* Narrows what is wanted to the cables of @ports. */
void survey_narrow(struct survey *survey, const GPtrArray *ports);
bool survey_may_write(struct survey *survey, const char *path);
bool survey_begin_output(struct survey *survey);
/* Prints the findings, writes the map, and gives the status that the findings call for. */
enum status survey_finish(struct survey *survey);
enum status survey_close(struct survey *survey, enum status status);
enum status survey_fail(struct survey *survey);

/* In readings.c. Takes the wanted ports' readings: two, if there is a window. */
bool survey_read(struct survey *survey, uint32_t counters, bool has_phy);
/* Reads the split modes of the wanted switches, and with @has_cables the labels too. */
bool survey_read_labels(struct survey *survey, bool has_cables);
bool survey_has_readings(const struct fabric *fabric, enum reading reading);
/* Fails if the fabric is from a file that lacks that reading. */
bool survey_needs(struct survey *survey, enum reading reading);
bool survey_is_total(const struct survey *survey);
void survey_show_progress(const char *what, uint64_t done, uint64_t total);

#endif /* IBSCOPE_RUN_SURVEY_H */
