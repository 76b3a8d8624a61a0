/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_MODEL_FIELD_H
#define IBSCOPE_MODEL_FIELD_H

#include <stddef.h>
#include <stdint.h>

enum field_type {
	/* Left out of JSON, and a dash in a table. */
	FIELD_ABSENT,
	/* .text; absent if NULL. */
	FIELD_TEXT,
	/* .names, ended by NULL. */
	FIELD_NAMES,
	/* .integer */
	FIELD_BOOL,
	FIELD_COUNT,
	FIELD_GUID,
	FIELD_NS,
	FIELD_TIME,
	/* .real; absent unless finite. */
	FIELD_REAL,
	FIELD_SHARE,
	FIELD_RATIO,
	FIELD_PER_SECOND,
	FIELD_BIT_RATE,
};

/* One value of a result, described once for both tables and JSON. */
struct field {
	/* NULL keeps it out of JSON. The first dot nests it: "ack_ns.p50". */
	const char *key;
	/* NULL keeps it out of tables. */
	const char *title;
	enum field_type type;
	union {
		const char *text;
		const char *const *names;
		uint64_t integer;
		double real;
	};
};

#define FIELD(key_, title_, type_, ...) \
	((struct field){ .key = (key_), .title = (title_), .type = (type_), __VA_ARGS__ })

#define field_text(key, title, value) FIELD(key, title, FIELD_TEXT, .text = (value))
#define field_names(key, title, value) FIELD(key, title, FIELD_NAMES, .names = (value))
#define field_bool(key, title, value) FIELD(key, title, FIELD_BOOL, .integer = (value))
#define field_count(key, title, value) FIELD(key, title, FIELD_COUNT, .integer = (value))
#define field_guid(key, title, value) FIELD(key, title, FIELD_GUID, .integer = (value))
#define field_ns(key, title, value) FIELD(key, title, FIELD_NS, .integer = (value))
#define field_time(key, title, value) FIELD(key, title, FIELD_TIME, .integer = (value))
#define field_real(key, title, value) FIELD(key, title, FIELD_REAL, .real = (value))
#define field_share(key, title, value) FIELD(key, title, FIELD_SHARE, .real = (value))
#define field_ratio(key, title, value) FIELD(key, title, FIELD_RATIO, .real = (value))
#define field_per_second(key, title, value) FIELD(key, title, FIELD_PER_SECOND, .real = (value))
#define field_bit_rate(key, title, value) FIELD(key, title, FIELD_BIT_RATE, .real = (value))

static inline struct field field_if(bool is_known, struct field field)
{
	if (!is_known)
		field.type = FIELD_ABSENT;
	return field;
}

#endif /* IBSCOPE_MODEL_FIELD_H */
