/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_MODEL_LINK_H
#define IBSCOPE_MODEL_LINK_H

enum link_speed {
	SPEED_UNKNOWN,
	SPEED_SDR,
	SPEED_DDR,
	SPEED_QDR,
	SPEED_FDR10,
	SPEED_FDR,
	SPEED_EDR,
	SPEED_HDR,
	SPEED_NDR,
	SPEED_XDR,
	SPEED_COUNT
};

struct link_rate {
	enum link_speed speed;
	/* Lanes; 0 if unknown. */
	unsigned int width;
};

const char *link_speed_name(enum link_speed speed);
enum link_speed link_speed_parse(const char *name);

/* In bits a second, and 0 if the rate is unknown. */
double link_signalling_rate(struct link_rate rate);
double link_data_rate(struct link_rate rate);

#endif /* IBSCOPE_MODEL_LINK_H */
