/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_MODEL_FEC_H
#define IBSCOPE_MODEL_FEC_H

/* Forward error correction. With PLR, what it cannot mend is sent again. */
enum fec_mode {
	FEC_UNKNOWN,
	FEC_NONE,
	FEC_FIRECODE,
	FEC_RS_528,
	FEC_RS_271,
	FEC_RS_272,
	FEC_RS_544,
	FEC_RS_271_PLR,
	FEC_RS_272_PLR,
	FEC_RS_288_PLR,
	FEC_RS_544_PLR,
	FEC_RS_546_PLR,
	FEC_MODE_COUNT
};

const char *fec_mode_name(enum fec_mode mode);
/* NULL if ibdiagnet's name for it is not known. */
const char *fec_mode_ibdiagnet_name(enum fec_mode mode);
bool fec_mode_retransmits(enum fec_mode mode);
/* Takes ibdiagnet's names too. All three give FEC_UNKNOWN for anything else. */
enum fec_mode fec_mode_parse(const char *name);
enum fec_mode fec_mode_of_register(unsigned int code);
enum fec_mode fec_mode_of_ibdiagnet(unsigned int code);

#endif /* IBSCOPE_MODEL_FEC_H */
