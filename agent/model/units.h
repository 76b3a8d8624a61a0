/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_MODEL_UNITS_H
#define IBSCOPE_MODEL_UNITS_H

#include <stdint.h>

#define NS_PER_US UINT64_C(1000)
#define NS_PER_MS UINT64_C(1000000)
#define NS_PER_S UINT64_C(1000000000)
#define NS_PER_MIN (60 * NS_PER_S)

/* Returned by value, so that `units_ns(t).s` can be an argument of printf. */
struct label {
	char s[32];
};

/* A cast is undefined for what is out of range, which any figure from a file can be. */
static inline uint64_t units_whole(double value)
{
	return value >= 0x1p64 ? UINT64_MAX : value > 0 ? (uint64_t)value : 0;
}

struct label units_ns(double ns);
struct label units_si(double value, const char *unit);
struct label units_percent(double share);
bool units_parse_ns(const char *text, uint64_t *ns);

#endif /* IBSCOPE_MODEL_UNITS_H */
