// SPDX-License-Identifier: GPL-2.0-only
/* The one table of the names that drivers give to RoCE's counters. */

#include <glib.h>

#include "model/roce.h"

#define NAMES(...) ((const char *const[]){ __VA_ARGS__, nullptr })

/* A port's counters of one signal add up. `#` stands for a priority or a lane. */
static const struct {
	const char *const *names, *const *fallbacks;
} signals[ROCE_SIGNAL_COUNT] = {
	[ROCE_XMIT_BYTES] = { NAMES("tx_bytes", "ip4OutOctets", "ip6OutOctets", "sent_bytes") },
	[ROCE_RCV_BYTES] = { NAMES("rx_bytes", "ip4InOctets", "ip6InOctets", "rcvd_bytes") },
	[ROCE_RCV_PACKETS] = { NAMES("rx_pkts", "ip4InPkts", "ip6InPkts", "rx_pkt", "rcvd_pkts") },
	[ROCE_MARKED] = { NAMES("np_ecn_marked_roce_packets", "rx_ecn_marked_pkts", "RxECNMrkd",
				"rx_rdma_ecn_pkts") },
	[ROCE_CNP_SENT] = { NAMES("np_cnp_sent", "tx_cnp_pkts", "cnpSent", "tx_cnp_pkt",
				  "tx_rdma_cnp_pkts", "np_cnp_pkts") },
	[ROCE_CNP_HANDLED] = { NAMES("rp_cnp_handled", "rx_cnp_pkts", "cnpHandled", "rx_cnp_pkt",
				     "rx_rdma_cnp_pkts") },
	[ROCE_CNP_IGNORED] = { NAMES("rp_cnp_ignored", "cnpIgnored") },
	[ROCE_LOSS] = { NAMES("out_of_sequence", "packet_seq_err", "implied_nak_seq_err",
			      "local_ack_timeout_err", "roce_adp_retrans", "oos_drop_count",
			      "seq_err_naks_rcvd", "to_retransmits", "ip4InDiscards",
			      "ip6InDiscards", "out_of_seq_request", "rcvd_seq_err",
			      "completer_retry_err", "rx_drops") },
	[ROCE_NO_BUFFER] = { NAMES("out_of_buffer", "rx_out_of_buffer") },
	[ROCE_LINK_XMIT_BYTES] = { NAMES("tx_bytes_phy", "tx_bytes.nic", "port.tx_bytes",
					 "mac_tx_total_oct_num", "octets_tx_ok") },
	[ROCE_LINK_RCV_BYTES] = { NAMES("rx_bytes_phy", "rx_bytes.nic", "port.rx_bytes",
					"mac_rx_total_oct_num", "octets_rx_ok") },
	[ROCE_PORT_DROPS] = { NAMES("rx_discards_phy") },
	[ROCE_PAUSE_STORMS] = { NAMES("tx_pause_storm_warning_events",
				      "tx_pause_storm_error_events") },
	[ROCE_PAUSED_FRAMES] = { NAMES("rx_prio#_pause", "rx_global_pause", "rx_pause_prio_#",
				       "rx_pfc_ena_frames_pri#", "rx_pause_frames",
				       "rx_priority_#_xoff.nic", "link_xoff_rx.nic",
				       "port.rx_priority_#_xoff_rx", "port.link_xoff_rx",
				       "mac_rx_pfc_pri#_pkt_num", "mac_rx_mac_pause_num",
				       "frames_rx_pripause", "frames_rx_pause"),
				 NAMES("rx_pause_ctrl_phy") },
	[ROCE_PAUSING_FRAMES] = { NAMES("tx_prio#_pause", "tx_global_pause", "tx_pause_prio_#",
					"tx_pfc_ena_frames_pri#", "tx_pause_frames",
					"tx_priority_#_xoff.nic", "link_xoff_tx.nic",
					"port.tx_priority_#_xoff_tx", "port.link_xoff_tx",
					"mac_tx_pfc_pri#_pkt_num", "mac_tx_mac_pause_num",
					"frames_tx_pripause", "frames_tx_pause"),
				  NAMES("tx_pause_ctrl_phy") },
	[ROCE_PAUSED_US] = { NAMES("rx_prio#_pause_duration", "rx_global_pause_duration",
				   "pfc_pri#_rx_duration_us", "rx_pripause_#_1us_count",
				   "rx_pause_1us_count") },
	[ROCE_PAUSING_US] = { NAMES("tx_prio#_pause_duration", "tx_global_pause_duration",
				    "pfc_pri#_tx_duration_us", "tx_pripause_#_1us_count") },
};

static const char *const *const physical_names =
	NAMES("fec_corrected_bits", "fec_corrected_blocks", "fec_uncorrectable_blocks",
	      "rx_pcs_symbol_err_phy", "rx_corrected_bits_phy", "rx_err_lane_#_phy");

static bool matches(const char *pattern, const char *name, unsigned int *digit)
{
	*digit = ROCE_GLOBAL;
	for (; *pattern; pattern++, name++) {
		if (*pattern == '#' && *name >= '0' && *name <= '7')
			*digit = (unsigned int)(*name - '0');
		else if (*pattern == '#' || *pattern != *name)
			return false;
	}
	return !*name;
}

static bool matches_any(const char *const *patterns, const char *name, unsigned int *digit)
{
	for (; patterns && *patterns; patterns++) {
		if (matches(*patterns, name, digit))
			return true;
	}
	return false;
}

bool roce_meaning_of(const char *name, struct roce_meaning *meaning)
{
	for (enum roce_signal signal = 0; signal < ROCE_SIGNAL_COUNT; signal++) {
		meaning->signal = signal;
		meaning->is_fallback =
			matches_any(signals[signal].fallbacks, name, &meaning->priority);
		if (meaning->is_fallback ||
		    matches_any(signals[signal].names, name, &meaning->priority))
			return true;
	}
	return false;
}

/* Of ethtool's thousands of statistics, these join a port's hw counters. */
bool is_ethtool_counter(const char *name)
{
	struct roce_meaning meaning;

	if (roce_meaning_of(name, &meaning))
		return meaning.signal >= ROCE_LINK_XMIT_BYTES;
	return matches_any(physical_names, name, &meaning.priority);
}
