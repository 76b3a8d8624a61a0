#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# `ibscope fabric --since`, across reboots, clearings and absences. node3 is on port 2 of leaf1.
# shellcheck disable=SC2016

# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"
# shellcheck source=tests/fabric/rig.sh
. "$(dirname "$0")/../fabric/rig.sh"

HOUR=3600
HDR_BITS=212500000000

setup()
{
	"$fabric_tools/fattree.py" 4 >tree.topo
	saved save tree.topo -o bare.json
}

# register SECONDS ERRORS: PPCNT's physical statistics, so long after they were cleared.
register()
{
	printf '%016X' 0 $(($1 * 1000)) $(($1 * HDR_BITS)) "$2" | basenc -d --base16 | base64
}

# snapshot FILE SECONDS [FILTER [REGISTER]]: FILTER gets the lines, after clean counters were added.
# host and switch pick the counters at the two ends of node3's cable, and REGISTER is node3's.
snapshot()
{
	jq -sc --argjson ns "${2}000000000" --arg register "${4-}" '
		(map(select(.type == "node") | { (.name | capture("(?<n>[a-z]+[0-9]+)").n): .guid }) | add) as $guids |
		def at($node; $port): select(.guid == $guids[$node] and .port == $port);
		def host: .[] | select(.type == "counters") | at("node3"; 1);
		def switch: .[] | select(.type == "counters") | at("leaf1"; 2);
		def without($node): map(select([.guid, .a.guid, .b.guid] | index($guids[$node]) | not));
		map(if .type == "snapshot" then .time_ns = $ns
		elif .type == "fabric_port" and .port > 0 then
			(.state = "ACTIVE"),
			({ guid, port, time_ns: $ns } |
				{ type: "counters", counters: { symbol_error: 0, link_downed: 0 } } + .,
				(at("node3"; 1) | select($register != "") | { type: "phy", page: 0, bytes: $register } + .))
		else . end) | '"${3:-.}"' | .[-1].lines = length - 3 | .[]' bare.json >"$1"
}

# since STATUS COMMAND [ARGUMENT...]
since()
{
	expect_status "$1" saved "$2" after.json --since before.json -j "${@:3}" >out
}

test_a_clearing_is_seen_though_the_counts_have_grown_past_the_old_ones()
{
	snapshot before.json $HOUR 'host.counters.symbol_error = 50000' "$(register 600 50000)"
	snapshot after.json $((3 * HOUR)) 'host.counters.symbol_error = 50010' "$(register 7000 50010)"
	since 2 ber node3
	expect out 'of("ber") | map(select(.port == 1 and .judged) | [.errors, .window_ns]) == [[50010, 7e12]]'
	snapshot after.json $((3 * HOUR)) 'host.counters.symbol_error = 50010' "$(register 7800 50010)"
	since 0 ber node3
	expect out 'of("ber") | map(select(.port == 1 and .judged) | [.errors, .window_ns]) == [[10, 72e11]]'
}

test_a_reboot_that_only_the_switch_has_counted_is_a_flap_and_no_bad_cable()
{
	snapshot before.json $HOUR . "$(register $HOUR 0)"
	snapshot after.json $((HOUR + 600)) \
		'host.counters.symbol_error = 2000 | switch.counters.link_downed = 1' "$(register 200 2000)"
	since 1 ber node3
	expect out 'of("finding") | map(.kind) == ["link_flap", "link_flap"]'
}

test_flaps_are_not_hidden_by_a_clearing_or_a_full_counter()
{
	local full='.counters.link_downed = 255 | .saturated = ["link_downed"]'

	snapshot before.json $HOUR '(host, switch).counters.link_downed = 254'
	snapshot after.json $((9 * HOUR)) '(host, switch).counters.link_downed = 5'
	since 1 ber node3
	expect out 'findings("link_flap") != []'
	snapshot after.json $((9 * HOUR)) "(host, switch) |= ($full)"
	since 2 errors
	snapshot before.json $HOUR "(host, switch) |= ($full)"
	since 1 ber node3
	expect out 'findings("counter_saturated") != []'
}

test_errors_of_a_node_that_was_off_are_not_passed_over()
{
	snapshot before.json $HOUR 'without("node3")'
	snapshot after.json $((2 * HOUR)) 'host.counters.link_downed = 1'
	since 0 errors
	snapshot after.json $((2 * HOUR)) 'host.counters.symbol_error = 60000'
	since 1 errors
	expect out 'findings("errors_undated") | map(.name) == ["node3 HCA-1"]'
	since 0 errors --threshold symbol_error=60001
}

test_a_node_that_vanished_with_its_switch_can_be_asked_after()
{
	snapshot before.json $HOUR
	snapshot after.json $((2 * HOUR)) 'without("leaf1") | without("node2") | without("node3")'
	since 2 links node3
	expect out 'of("finding") | map([.kind, .name]) == [["node_vanished", "node3 HCA-1"]]'
}

tap_run
