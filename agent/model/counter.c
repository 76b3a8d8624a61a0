// SPDX-License-Identifier: GPL-2.0-only
/* The one description of the standard port counters. */

#include <math.h>

#include "model/counter.h"

#define NARROW(byte, bits, clear) \
	.narrow_bit_offset = (uint16_t)((byte) * 8), .narrow_bits = (bits), .clear_bit = (clear)

#define SERVICE_THE_CABLE "Reseat and clean both ends of the cable; replace it if errors go on"

const struct counter_info counter_table[COUNTER_COUNT] = {
	[COUNTER_XMIT_DATA] = {
		"port_xmit_data", "PortXmitData", UNIT_WORDS, LAYER_TRAFFIC,
		NARROW(24, 32, 12), .wide_offset = 8,
		.meaning = "Data sent, in 4-byte words",
	},
	[COUNTER_RCV_DATA] = {
		"port_rcv_data", "PortRcvData", UNIT_WORDS, LAYER_TRAFFIC,
		NARROW(28, 32, 13), .wide_offset = 16,
		.meaning = "Data received, in 4-byte words",
	},
	[COUNTER_XMIT_WAIT] = {
		"port_xmit_wait", "PortXmitWait", UNIT_TICKS, LAYER_CONGESTION,
		NARROW(40, 32, 16), .wide_offset = 168,
		.meaning = "Ticks in which the port had data but could not send",
		.cause = "The far end gave no credits: it, or a link beyond it, is oversubscribed",
		.remedy = "Look downstream for the slow receiver or the overloaded link",
	},
	[COUNTER_XMIT_PACKETS] = {
		"port_xmit_packets", "PortXmitPkts", UNIT_PACKETS, LAYER_TRAFFIC,
		NARROW(32, 32, 14), .wide_offset = 24,
		.meaning = "Packets sent",
	},
	[COUNTER_RCV_PACKETS] = {
		"port_rcv_packets", "PortRcvPkts", UNIT_PACKETS, LAYER_TRAFFIC,
		NARROW(36, 32, 15), .wide_offset = 32,
		.meaning = "Packets received",
	},
	[COUNTER_UNICAST_XMIT] = {
		"unicast_xmit_packets", "PortUnicastXmitPkts", UNIT_PACKETS, LAYER_TRAFFIC,
		.wide_offset = 40,
		.meaning = "Unicast packets sent",
	},
	[COUNTER_UNICAST_RCV] = {
		"unicast_rcv_packets", "PortUnicastRcvPkts", UNIT_PACKETS, LAYER_TRAFFIC,
		.wide_offset = 48,
		.meaning = "Unicast packets received",
	},
	[COUNTER_MULTICAST_XMIT] = {
		"multicast_xmit_packets", "PortMulticastXmitPkts", UNIT_PACKETS, LAYER_TRAFFIC,
		.wide_offset = 56,
		.meaning = "Multicast packets sent",
	},
	[COUNTER_MULTICAST_RCV] = {
		"multicast_rcv_packets", "PortMulticastRcvPkts", UNIT_PACKETS, LAYER_TRAFFIC,
		.wide_offset = 64,
		.meaning = "Multicast packets received",
	},
	[COUNTER_SYMBOL_ERROR] = {
		"symbol_error", "SymbolErrorCounter", UNIT_EVENTS, LAYER_PHYSICAL,
		NARROW(4, 16, 0), .wide_offset = 72, .hourly_limit = INFINITY,
		.meaning = "Bit errors on a lane that error correction did not mend",
		.cause = "A dirty, loose or damaged cable, connector or transceiver",
		.remedy = SERVICE_THE_CABLE,
	},
	[COUNTER_LINK_RECOVERY] = {
		"link_error_recovery", "LinkErrorRecoveryCounter", UNIT_EVENTS, LAYER_PHYSICAL,
		NARROW(6, 8, 1), .wide_offset = 80,
		.meaning = "Times the link retrained and came back",
		.cause = "A signal so poor that the receiver lost its lock",
		.remedy = SERVICE_THE_CABLE,
	},
	[COUNTER_LINK_DOWNED] = {
		"link_downed", "LinkDownedCounter", UNIT_EVENTS, LAYER_PHYSICAL,
		NARROW(7, 8, 2), .wide_offset = 88,
		.meaning = "Times the link went down",
		.cause = "A reboot or reset of either end, a pulled cable, or a failing one",
		.remedy = "If neither end was restarted, reseat the cable; replace it if it recurs",
	},
	[COUNTER_RCV_ERRORS] = {
		"port_rcv_errors", "PortRcvErrors", UNIT_PACKETS, LAYER_LINK,
		NARROW(8, 16, 3), .wide_offset = 96, .hourly_limit = 10,
		.meaning = "Packets that arrived damaged or malformed",
		.cause = "Bit errors on this link, most often from the cable",
		.remedy = SERVICE_THE_CABLE,
	},
	[COUNTER_RCV_REMOTE_PHYSICAL] = {
		"port_rcv_remote_physical_errors", "PortRcvRemotePhysicalErrors", UNIT_PACKETS,
		LAYER_LINK, NARROW(10, 16, 4), .wide_offset = 104, .hourly_limit = 100,
		.meaning = "Packets that a switch had already marked as bad",
		.cause = "Bit errors on an earlier link of the path, not on this one",
		.remedy = "Find the upstream port whose receive errors are rising",
	},
	[COUNTER_RCV_SWITCH_RELAY] = {
		"port_rcv_switch_relay_errors", "PortRcvSwitchRelayErrors", UNIT_PACKETS,
		LAYER_ROUTING, NARROW(12, 16, 5), .wide_offset = 112, .hourly_limit = 1000,
		.meaning = "Packets that a switch could not forward",
		.cause = "No route to the destination: a node that left, or stale multicast",
		.remedy = "Harmless while nodes come and go; otherwise check the subnet manager",
	},
	[COUNTER_XMIT_DISCARDS] = {
		"port_xmit_discards", "PortXmitDiscards", UNIT_PACKETS, LAYER_CONGESTION,
		NARROW(14, 16, 6), .wide_offset = 120, .hourly_limit = 100,
		.meaning = "Packets dropped instead of sent",
		.cause = "The port was down, stalled past the packet lifetime, or over its MTU",
		.remedy = "Look for link flaps, then for a receiver that has stopped draining",
	},
	[COUNTER_XMIT_CONSTRAINT] = {
		"port_xmit_constraint_errors", "PortXmitConstraintErrors", UNIT_PACKETS,
		LAYER_PARTITION, NARROW(16, 8, 7), .wide_offset = 128, .hourly_limit = 100,
		.meaning = "Packets that partition enforcement kept from being sent",
		.cause = "A P_Key that this port is not a member of",
		.remedy = "Compare the job's P_Key with the subnet manager's partitions",
	},
	[COUNTER_RCV_CONSTRAINT] = {
		"port_rcv_constraint_errors", "PortRcvConstraintErrors", UNIT_PACKETS,
		LAYER_PARTITION, NARROW(17, 8, 8), .wide_offset = 136, .hourly_limit = 100,
		.meaning = "Packets that partition enforcement dropped on arrival",
		.cause = "A sender using a P_Key that this port is not a member of",
		.remedy = "Compare the sender's P_Key with the subnet manager's partitions",
	},
	[COUNTER_LINK_INTEGRITY] = {
		"local_link_integrity_errors", "LocalLinkIntegrityErrors", UNIT_EVENTS,
		LAYER_PHYSICAL, NARROW(19, 4, 9), .wide_offset = 144,
		.meaning = "Times that physical errors passed the port's threshold",
		.cause = "A badly degraded cable or transceiver",
		.remedy = "Replace the cable",
	},
	[COUNTER_BUFFER_OVERRUN] = {
		"excessive_buffer_overrun_errors", "ExcessiveBufferOverrunErrors", UNIT_EVENTS,
		LAYER_LINK, NARROW(19.5, 4, 10), .wide_offset = 152,
		.meaning = "Times that the receive buffer overran again and again",
		.cause = "The far end sent without credits: lost flow control, or unequal MTUs",
		.remedy = "Compare MTU and virtual lanes at both ends, then suspect the cable",
	},
	[COUNTER_VL15_DROPPED] = {
		"VL15_dropped", "VL15Dropped", UNIT_PACKETS, LAYER_MANAGEMENT,
		NARROW(22, 16, 11), .wide_offset = 160, .hourly_limit = INFINITY,
		.meaning = "Subnet management packets dropped for lack of a buffer",
		.cause = "A busy subnet manager or discovery tool; their lane has no flow control",
		.remedy = "None; it is harmless, as the sender tries again",
	},
};

const char *counter_layer_name(enum counter_layer layer)
{
	static const char *const names[] = {
		[LAYER_TRAFFIC] = "traffic",
		[LAYER_PHYSICAL] = "physical",
		[LAYER_LINK] = "link",
		[LAYER_CONGESTION] = "congestion",
		[LAYER_ROUTING] = "routing",
		[LAYER_PARTITION] = "partition",
		[LAYER_MANAGEMENT] = "management",
	};

	return names[layer];
}

/* Where the counter stops in PortCounters; UINT64_MAX if it is never narrow. */
uint64_t counter_narrow_max(enum counter counter)
{
	const unsigned int bits = counter_table[counter].narrow_bits;

	return bits ? (UINT64_C(1) << bits) - 1 : UINT64_MAX;
}
