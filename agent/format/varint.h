/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_FORMAT_VARINT_H
#define IBSCOPE_FORMAT_VARINT_H

#include <stdint.h>

#define VARINT_MAX 10

/* Bytes being read. Past their end it gives zeros, and is marked as bad. */
struct bytes {
	const uint8_t *at, *end;
	bool is_bad;
};

static inline uint8_t *varint_put(uint8_t *out, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*out++ = (uint8_t)(value | 0x80);
	*out++ = (uint8_t)value;
	return out;
}

static inline uint64_t varint_get(struct bytes *in)
{
	uint64_t value = 0;

	for (unsigned int shift = 0; shift < 64 && in->at < in->end; shift += 7) {
		const uint8_t byte = *in->at++;

		value |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return value;
	}
	in->is_bad = true;
	return 0;
}

/* A length, and that many bytes. */
static inline struct bytes varint_get_bytes(struct bytes *in)
{
	uint64_t length = varint_get(in);

	if (length > (uint64_t)(in->end - in->at)) {
		in->is_bad = true;
		length = 0;
	}
	in->at += length;
	return (struct bytes){ in->at - length, in->at, in->is_bad };
}

/* Makes a small difference of either sign a small number. */
static inline uint64_t zigzag(uint64_t difference)
{
	return (difference << 1) ^ (0 - (difference >> 63));
}

static inline uint64_t unzigzag(uint64_t number)
{
	return (number >> 1) ^ (0 - (number & 1));
}

#endif /* IBSCOPE_FORMAT_VARINT_H */
