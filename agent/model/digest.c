// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>

#include "model/digest.h"

#define COPY(to, text) g_strlcpy(to, (text) ? (text) : "", sizeof(to))

static const char *counter_of(const struct finding *finding)
{
	for (size_t i = 0; i < finding->evidence_count; i++) {
		const struct field *field = &finding->evidence[i];

		if (field->type == FIELD_TEXT && !g_strcmp0(field->key, "counter"))
			return field->text;
	}
	return nullptr;
}

/* Notices, which have no advice, are all of one kind and differ only in their words. */
static bool is_same(const struct digest_entry *a, const struct digest_entry *b)
{
	return a->severity == b->severity && !strcmp(a->kind, b->kind) &&
	       !strcmp(a->subject, b->subject) && !strcmp(a->counter, b->counter) &&
	       (*a->advice || !strcmp(a->message, b->message));
}

static bool goes_before(const struct digest_entry *a, const struct digest_entry *b)
{
	return a->severity != b->severity ? a->severity > b->severity : a->time_ns > b->time_ns;
}

void digest_add(struct digest *digest, const struct finding *finding)
{
	struct digest_entry entry = { .severity = finding->severity,
				      .time_ns = finding->time_ns,
				      .count = 1 };
	struct digest_entry *entries = digest->entries;
	const char *counter = counter_of(finding);
	size_t place = 0;

	COPY(entry.kind, finding->kind);
	COPY(entry.subject, finding->subject);
	COPY(entry.counter, counter);
	COPY(entry.message, finding->message);
	COPY(entry.advice, finding->advice);
	while (place < digest->count && !is_same(&entries[place], &entry))
		place++;
	if (place < digest->count) {
		entry.count += entries[place].count;
	} else if (digest->count < DIGEST_MAX) {
		digest->count++;
	} else {
		digest->dropped++;
		if (!goes_before(&entry, &entries[--place]))
			return;
	}
	for (; place > 0 && goes_before(&entry, &entries[place - 1]); place--)
		entries[place] = entries[place - 1];
	for (; place + 1 < digest->count && goes_before(&entries[place + 1], &entry); place++)
		entries[place] = entries[place + 1];
	entries[place] = entry;
}
