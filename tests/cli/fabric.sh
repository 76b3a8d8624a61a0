#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# `ibscope fabric` on ibsim, beside infiniband-diags.

# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"
# shellcheck source=tests/fabric/rig.sh
. "$(dirname "$0")/../fabric/rig.sh"

# Without the line that ibsim's library prints.
quietly()
{
	local status=0

	"$@" 2>noisy || status=$?
	grep -v sim_connect noisy >&2 || true
	return $status
}

same_as_ibnetdiscover()
{
	ibsim-run ibnetdiscover >theirs.topo
	fabric nodes -j >nodes.json
	fabric links -j >links.json || (($? < 3))
	cables theirs.topo >theirs
	(($(wc -l <theirs) == $1))
	cables_of nodes.json links.json | diff theirs -
}

test_nodes_and_links_equal_ibnetdiscovers()
{
	sim_tree 4 2
	same_as_ibnetdiscover 132
	SIM_HOST=$(sim_id core2 | tr -d '"') same_as_ibnetdiscover 132
	expect links.json 'of("finding") == []' 'of("fabric")[0].links == 48'
}

test_split_idle_and_mixed_ports_keep_their_own_rate_and_label()
{
	sim_start "$fabric_tools/mixed.topo"
	sim_manage
	same_as_ibnetdiscover 28
	fabric links -j split >out
	expect out 'of("link") | map([.a.port, .a.label, .width, .split])[:4] ==
		[[1, "1", 4, false], [3, "2/1", 2, true], [4, "2/2", 2, true], [7, "4", 4, false]]' \
		'of("open_port") | length == 75 and each(.state == "DOWN" and has("width") == false)' \
		'findings("link_degraded") == []' \
		'findings("mixed_generations") | map(.port) | sort == [7, 9, 11]'
	expect nodes.json 'of("node") | map([.split_mode, .split_mode_source])[:2] ==
		[["SPLIT_2X", "inferred"], [null, null]]'
	fabric links split/2/2 >out
	expect_text out '/4 \(panel 2/2\) +20 +half2 HCA-1/1 .* 2 +HDR +split'
}

test_a_split_mode_is_read_where_it_can_be_and_else_marked_as_inferred()
{
	sim_tree 4
	printf '%s\n' registers 'split 18 1' >rules
	relayed_fabric links >out
	expect_text out '^MF0;leaf1:MQM8700/U1 +SPLIT_2X +read$'
	relayed_fabric save >snapshot.json
	saved nodes snapshot.json -j leaf1 leaf2 >out
	expect out 'of("node") | map([.split_mode, .split_mode_source]) ==
		[["SPLIT_2X", "read"], ["NO_SPLIT_SUPPORT", "inferred"]]'
	relayed_fabric nodes leaf1 >out
	expect_text out ' SPLIT_2X +read +MF0;leaf1'
}

test_a_saved_topology_loads_in_ibsim()
{
	sim_start "$fabric_tools/mixed.topo"
	fabric save --topology -o ours.topo
	ibsim-run ibnetdiscover >first.topo
	diff <(grep -v '^#' first.topo | sort) <(grep -v '^#' ours.topo | sort)
	sim_stop
	sim_start ours.topo
	ibsim-run ibnetdiscover >second.topo
	diff <(cables first.topo) <(cables second.topo)
}

test_nodes_are_found_by_name_lid_guid_and_gid()
{
	local name

	sim_tree 4
	for name in node1 NODE1 'node1 HCA-1' 2 0x2 0x0002c90300000200 0002c90300000201 \
		fe80::2:c903:0:201 0002:c903:0000:0200; do
		fabric nodes -j "$name" >out
		expect out 'of("node") | map(.name) == ["node1 HCA-1"]' \
			'of("address") | each(.gid == "fe80::2:c903:0:201" and .peer.port == 2)'
	done
	fabric nodes -j '*core[01]*' >out
	expect out 'of("node") | map(.lid) == [33, 34]'
	printf '%s\n' '0x0002c90300000200 "rack 7" # moved' '0x0002c90300000300 ""' 0x400 >names
	fabric links -j --node-name-map names 'rack 7' >out
	expect out 'of("link") | map(.a.name) == ["rack 7"]'
	expect_refusal "no node has .* 'node99'" quietly fabric nodes node99
	expect_refusal 'has ports 1 to 4' quietly fabric links leaf1/5
	expect_refusal "'node' matches 16 nodes" quietly fabric path node node3
}

test_links_wait_in_initializing_for_a_subnet_manager()
{
	"$fabric_tools/fattree.py" 4 >tree.topo
	sim_start tree.topo
	expect_status 2 fabric links >out
	expect_text out '^error \(48 times\): it is still Initializing' 'and 38 more'
	expect_refusal 'need a subnet manager' quietly fabric errors
	fabric path -j 1,3 >out
	expect out 'of("hop") | map([.state, .health]) | unique == [["INIT", "link_not_active"]]'
}

test_links_below_what_both_ends_enabled_are_flagged()
{
	sim_tree 4
	# PortInfo's active width, and its active and supported extended speeds.
	printf 'patch %s\n' '0,1 0x15 1 31 1' '0,1 0x15 2 62 0x27' '0,1,2 0x15 1 62 0x27' >rules
	expect_status 1 relayed_fabric links -j >out
	expect out 'of("finding") | map([.kind, .peer.name, .message]) == [
		["link_degraded", "node0 HCA-1", "it runs at 1X HDR, though both ends have enabled 4X HDR"],
		["link_degraded", "node1 HCA-1", "it runs at 4X EDR, though both ends have enabled 4X HDR"]]'
	relayed_fabric links --fail-on fail >out
	relayed_fabric links leaf5 >out
	# Now node1 has EDR alone enabled.
	echo 'patch 0,1,2 0x15 1 63 2' >>rules
	relayed_fabric links -j node1 >out
	expect out 'of("finding") | map(.kind) == ["mixed_generations"]'
}

test_errors_equal_ibqueryerrors()
{
	sim_tree 4 2
	sim_set node3 1 SymbolErrorCounter=77 PortRcvErrors=3
	sim_set leaf1 2 LinkErrorRecoveryCounter=2 PortRcvRemotePhysicalErrors=5 VL15Dropped=9
	sim_set core1 3 PortRcvSwitchRelayErrors=6 PortXmitDiscards=7 PortXmitConstraintErrors=8
	sim_set agg2 6 PortRcvConstraintErrors=9 LocalLinkIntegrityErrors=10 \
		ExcessiveBufferOverrunErrors=11 LinkDownedCounter=12 PortXmitWait=13
	expect_status 1 ibsim-run ibqueryerrors --skip-sl >theirs
	fabric errors --fail-on fail >out
	expect_status 1 fabric errors -j >out
	sed -nE 's/^ +GUID 0x(\w+)[0-9a-f] port ([0-9]+):/\1 \2/p' theirs | sed -E 's/\[\w+ == ([0-9]+)[^]]*\]/\1/g' |
		while read -r guid port values; do
			xargs -n 1 echo "$guid" "$port" <<<"$values"
		done | sort >expected
	(($(wc -l <expected) == 13))
	jq -r 'select(.type == "errors") | "\(.guid[5:17]) \(.port) \(.counters[] | select(. > 0))"' out |
		sort | diff expected -
	expect out 'of("errors") | map(.name[:9]) == ["MF0;leaf1", "node3 HCA", "MF0;agg2:", "MF0;core1"]' \
		'of("errors")[1] | .counters.symbol_error == 77 and .counters.port_rcv_errors == 3' \
		'of("errors")[1].peer == { guid: "0x0002c90300001200", port: 2, name: "MF0;leaf1:MQM8700/U1" }' \
		'findings("link_errors")[0] | (.advice | test("Reseat")) and (.message | endswith(": 77, both ends together"))'
}

test_thresholds_decide_what_is_an_error()
{
	sim_tree 4
	sim_set leaf1 1 PortXmitWait=5000 VL15Dropped=9
	sim_set node5 1 LinkDownedCounter=1
	fabric errors -j --threshold all=1 >out
	expect out 'of("errors") | map(.name) == ["node5 HCA-1"]' \
		'of("finding") | map([.kind, .severity]) == [["link_down_once", "info"]]'
	sim_set node6 1 SymbolErrorCounter=10
	expect_status 1 fabric errors --threshold symbol_error=10 >out
	fabric errors --threshold all=11 >out
	printf '# ours\r\nSymbolErrorCounter=10\r\n\r\nPortXmitWait = 1000\r\n' >limits
	fabric errors -j --threshold-file limits >out
	expect out 'of("errors") | map(.lid) | sort == [6, 18]'
	echo 'SymbolErors=1' >>limits
	expect_refusal "limits: line 5: 'SymbolErors' is no error counter" \
		fabric errors --threshold-file limits
	expect_refusal 'takes COUNTER=N' fabric errors --threshold 5
}

test_since_gives_changes_and_never_hides_a_full_or_cleared_counter()
{
	sim_tree 4
	sim_set node1 1 SymbolErrorCounter=500
	sim_set node2 1 SymbolErrorCounter=500
	sim_set node3 1 SymbolErrorCounter=500
	sim_set node4 1 PortRcvErrors=65535
	fabric save -o before.json
	sim_set node2 1 SymbolErrorCounter=60500
	sim_set node3 1 SymbolErrorCounter=2
	expect_status 2 fabric errors -j --since before.json >out
	expect out 'of("errors") | map([.lid, .counters.symbol_error]) == [[3, 60000]]' \
		'findings("counter_reset") | map(.name) == ["node3 HCA-1"]' \
		'findings("counter_saturated") | each(.message | endswith("perfquery -R 5 1 0x8"))'
	fabric save -o after.json
	expect_status 2 saved errors after.json --since before.json -j >again
	diff <(jq -c 'select(.type == "errors") | .counters' out) \
		<(jq -c 'select(.type == "errors") | .counters' again)
	expect_refusal 'later time' saved errors before.json --since after.json
}

test_since_names_vanished_nodes_moved_cables_and_slower_links()
{
	local file

	sim_tree 4 2
	fabric save -o before.json
	ibsim-run ibnetdiscover >before.topo
	ibsim-run ibnetdiscover -p >before.ports
	sim_do "Unlink $(sim_id node7)" "Unlink $(sim_id node9)" \
		"Link $(sim_id node9)[1] $(sim_id leaf6)[5]"
	sim_manage
	echo 'patch 0,1 0x15 2 31 16' >rules
	for file in before.json before.topo before.ports; do
		expect_status 2 relayed_fabric links -j --since $file >out
		expect out 'of("finding") | map(select(.kind != "link_degraded") | [.kind, .message]) == [
			["node_vanished", "the node has gone"],
			["link_lost", "it has lost its far end: it led to node7 HCA-1/1"],
			["link_slower", "it ran at 4X HDR, and now runs at 2X HDR"],
			["cable_moved", "the cable has been moved: node9 HCA-1/1 led to MF0;leaf4:MQM8700/U1/2"]]'
	done
	expect_status 2 fabric links --since before.topo node7 >out
	expect_text out '^MF0;leaf3:MQM8700/U1/2 .* DOWN .* link_lost'
	fabric path -j --since before.json node0 node9 >out
	expect out 'findings("route_changed") | length == 1' 'of("hop")[-1].health == "cable_moved"'
	fabric path --since before.json leaf3 >out
	expect_text out 'the table has changed' ': LID 8 left by port 2$'
}

test_paths_equal_ibtracerts()
{
	local pair

	sim_tree 4
	fabric save -o snapshot.json
	for pair in '1 2' '1 4' '3 16' '16 3' '7 10' '5 33' '20 9' '36 17'; do
		# shellcheck disable=SC2086
		ibsim-run ibtracert $pair |
			sed -nE 's/^\[([0-9]+)\] -> .*\}\[([0-9]+)\] lid ([0-9]+)-.*/\1 \2 \3/p' >theirs
		[[ -s theirs ]]
		# shellcheck disable=SC2086
		fabric path -j $pair >live
		# shellcheck disable=SC2086
		saved path snapshot.json -j $pair >>live
		jq -r 'select(.type == "hop") | "\(.from.port) \(.to.port) \(.to.lid)"' live |
			diff <(cat theirs theirs) -
	done
	ibsim-run ibroute 25 | awk '/^0x/ { print $1, $2 + 0 }' >theirs
	fabric path -j agg0 | jq -r 'select(.type == "route") | "\(.lid) \(.port)"' |
		xargs printf '0x%04x %d\n' | diff theirs -
}

test_a_directed_route_shows_each_hops_health()
{
	sim_tree 4 2
	sim_set agg0 1 SymbolErrorCounter=5
	fabric path -j 1,3,2,1 >out
	fabric path -j 0,1,3,2,1 | grep '"hop"' | diff - <(grep '"hop"' out)
	expect out 'of("hop") | map([.to.lid, .health]) ==
		[[17, "ok"], [25, "link_errors"], [18, "ok"], [3, "ok"]]'
	expect_status 3 fabric path 1,5,1 >out 2>err
	expect_text err 'ends at MF0;leaf0:MQM8700/U1/5, which has no link'
	expect_status 3 fabric path 1,2,1 >out 2>err
	expect_text err 'node1 HCA-1, which is not a switch'
	sim_do "Unlink $(sim_id leaf7)[3]"
	expect_status 3 fabric path node0 node14 >out 2>err
	expect_text err 'ends at MF0;agg6:MQM8700/U1/2'
}

# The requests to them are all in flight at once, whatever the window.
test_fifty_silent_nodes_are_named_and_their_timeouts_overlap()
{
	local host

	sim_tree 8
	for host in {10..59}; do
		echo "Error $(sim_id "node$host")[1] 100"
	done >commands
	sim_do '!commands'
	sim_do "Error $(sim_id node70)[1] 100 1"
	expect_status 2 relayed_fabric errors -j --timeout 4s --retries 0 >out
	expect out 'findings("link_silent") | length == 50 and
		each(.message | test("directed route 0,1,[0-9,]+; last node reached: MF0;leaf"))' \
		'findings("no_answer") | map(.name) == ["node70 HCA-1"]' 'of("fabric")[0].adapters == 78'
	(($(awk '$2 == "0x81" { print $7 }' mads | sort -n | tail -n 1) > 50))
}

test_a_switch_that_stops_answering_costs_one_timeout()
{
	"$fabric_tools/fattree.py" 4 60 >tree.topo
	sim_start tree.topo
	sim_manage
	sim_do "Error $(sim_id core0)[0] 100 18"
	expect_status 1 relayed_fabric errors -j --timeout 200 --retries 1 >out
	expect out 'findings("no_answer") | map(.message) == ["counters could not be read: 64 ports, LID 33"]'
	(($(grep -c ' 0x4 0x1 0x12 33 ' mads) <= 16))
}

test_only_gets_are_sent_and_few_at_once()
{
	sim_tree 4
	printf '%s\n' 'delay 1' registers 'busy 2' >rules
	relayed_fabric save --timeout 1m -y 0x5ec2e7 --vs_key 0xfeed >out 2>&1
	expect_no_text out '5ec2e7|feed|6210279|counters could not'
	awk '$3 != "0x1" || ($2 == "0x81") != ($6 == "0x5ec2e7") || ($2 == "0xa") != ($6 == "0xfeed") ||
		$8 > ($2 == "0x81" ? 2 : 4) || $7 > ($2 == "0x81" ? 16 : 128) + 128 { exit 1 }' mads
	# A window of one request stays so, unless the machine is too slow to answer in time.
	relayed_fabric links --smp-window 1 >out
	(($(awk '$2 == "0x81" { print $7 }' mads | sort -n | head -n 100 | tail -n 1) == 1))
	expect_refusal '^ibscope: --m_key takes a number of 64 bits, or .ask.$' fabric nodes -y 0x5ec2e7g
	printf 'CA=mlx5_0\nCA=mlx5_3\nm_key=0167\n' >conf
	echo 'device mlx5_3 4 InfiniBand 0 1' >rules
	echo 'device mlx5_0 4 InfiniBand 0 2' >>rules
	relayed_fabric nodes -z conf >out
	[[ $(cut -d ' ' -f 1,6 mads | sort -u) == 'mlx5_3 0x77' ]]
}

# OpenSM's own cache, with each port's GUID as its key.
test_each_port_is_given_its_own_key()
{
	sim_tree 4
	echo registers >rules
	awk 'NF { print $1, $1 "\n" }' guid2lid | tee guid2vskey >guid2mkey
	relayed_fabric save --keys . -y 0x77 -Y 3 >snapshot.json
	jq -r 'select(.port_guid) | "\(.lid) 0x\(.port_guid[5:])"' snapshot.json | sort >expected
	awk '$2 == "0xa" && $9 == 3 { print $5, $6 }' mads | sort -u | diff expected -
	# A route always leads to one key, whether or not its node was known yet.
	awk '$2 == "0x81" { print $5, $6 }' mads | sort -u >routes
	[[ -z $(cut -d ' ' -f 1 routes | uniq -d) ]]
	cut -d ' ' -f 2 routes | sort -u | diff <(cut -d ' ' -f 2 expected | sort) -
	echo '0x12 secret' >guid2mkey
	expect_refusal '^ibscope: ./guid2mkey: line 1: this is not a GUID and its value$' \
		fabric nodes --keys .
	expect_refusal 'nowhere has no guid2mkey' fabric nodes --keys nowhere
	# With no terminal, the prompt is answered by standard input.
	relayed setsid -w ibscope fabric nodes --no-registers -y x <<<0x55 >out
	[[ $(cut -d ' ' -f 6 mads | sort -u) == 0x55 ]]
	echo m_key=ask >conf
	expect_refusal 'm_key in conf is not a number' fabric nodes -z conf
}

test_a_wrong_vendor_key_is_tried_on_a_few_nodes_only()
{
	sim_tree 4
	printf '%s\n' registers locked >rules
	relayed_fabric links --timeout 1m --retries 0 >out 2>err
	expect_text err 'registers are unread, for want of an answer: 36;'
	(($(grep -c ' 0xa 0x1 ' mads) == 16))
}

test_counters_are_followed_to_where_a_node_redirects()
{
	sim_tree 4
	sim_set node3 1 SymbolErrorCounter=77
	echo 'redirect 4 9' >rules
	expect_status 1 relayed_fabric errors -j --timeout 1m --retries 0 >out
	expect out 'of("errors") | map(.counters.symbol_error) == [77]' 'findings("no_answer") == []'
}

test_fdr10_is_not_asked_for_if_the_configuration_forbids_it()
{
	sim_start "$fabric_tools/mixed.topo"
	relayed_fabric nodes >out
	expect_text mads ' 0xff90 '
	echo MLX_EPI=false >conf
	relayed_fabric nodes -z conf >out
	expect_no_text mads ' 0xff90 '
}

attributes_asked()
{
	relayed_fabric save >out
	awk '$2 != "0x81" { print $2 ":" $4 }' mads | sort -u | xargs
}

test_nodes_are_asked_only_for_what_they_offer()
{
	sim_tree 4
	echo 'class 0 0' >rules
	[[ $(attributes_asked) == '0x4:0x1 0x4:0x12' ]]
	expect out 'of("counters") | each(.counters | keys | length == 16 and index("port_xmit_wait") == null)'
	echo 'class 0x1200 2' >rules
	[[ $(attributes_asked) == '0x4:0x1 0x4:0x1d' ]]
	expect out 'of("counters") | each(.counters | length == 21)'
	echo 'class 0x5400 0' >rules
	[[ $(attributes_asked) == '0x4:0x1 0x4:0x12 0x4:0x1d 0x4:0x1f' ]]
	expect out 'of("counters") | each(.counters | length == 17)'
}

test_a_port_that_can_carry_mads_is_picked()
{
	sim_tree 4
	printf 'device %s\n' 'mlx5_0 4 Ethernet 0 1' 'mlx5_1 1 InfiniBand 0 2' 'qib0 0' >rules
	expect_refusal 'mlx5_0/1 is not InfiniBand; mlx5_1/1 is down; qib0/1 cannot be read' \
		quietly relayed_fabric nodes
	printf 'device %s\n' 'mlx5_2 4 InfiniBand 0x400 3' 'smi2 4 InfiniBand 0 3' >>rules
	quietly relayed_fabric errors >out 2>err
	[[ ! -s err && $(cut -d ' ' -f 1,2 mads | sort -u | xargs) == 'mlx5_2 0x4 smi2 0x81' ]]
	echo 'device mlx5_4 4 InfiniBand 0 4' >>rules
	relayed_fabric nodes >out 2>err
	expect_text err 'asking through mlx5_2/1'
	relayed_fabric nodes -C mlx5_4 -P 1 >out
	expect_text out '^From mlx5_4/1'
	expect_refusal 'no local port matches' quietly relayed_fabric nodes -C mlx5_9
	expect_refusal 'write .-C mlx5_0.' fabric errors -i mlx5_0
}

test_ber_comes_from_registers_in_ibdiagnets_forms_too()
{
	sim_tree 4
	printf '%s\n' registers 'errors 4 1 21250 2125000' >rules
	expect_status 2 relayed_fabric ber -j -d 0.5 --threshold 1e-9 --log log --db-csv csv >out
	expect out 'of("ber") | map(select(.judged)) | group_by(.verdict) | map(length) == [1, 95]' \
		'of("ber") | each(.source == "ppcnt" and .fec == "rs271+plr")' \
		'of("ber") | map(select(.name == "node3 HCA-1" and .kind == "symbol"))[0] |
			.verdict == "fail" and (.ber | near(1e-7; 0.01))' \
		'of("ber") | map(select(.name == "node3 HCA-1" and .kind == "raw"))[0].ber | near(1e-5; 0.01)' \
		'findings("bad_lane") | map(.lane) == [2]'
	local message='BER exceeds threshold - BER type: Symbol BER, FEC mode: MLNX_RS_271_257_PLR,'
	message+=' BER value = [0-9]\.[0-9]{6}e-0[78] / threshold = 1\.000000e-09'
	expect_text log '^-E- Symbol BER Check finished with errors$' "^-E- node3/U1/P1 - $message\$" \
		'^Links at 4x50 +: 48$' '^High BER reported by 1 ports$'
	expect_text csv "^PORT,0x0002c90300000400,0x0002c90300000401,1,BER_EXCEEDS_THRESHOLD,\"$message \"\$"
	RELAY_START=$((EPOCHSECONDS - 3600)) relayed_fabric save -o once.json
	expect_status 2 saved ber once.json >out
	expect_text out '1 fail, 0 warn, 95 pass' 'began at the last clear'
	relayed_fabric links -j node3 >out
	expect out 'of("link") | map(.cable) == [{ vendor: "Cable Maker", part: "PART-200G", serial: "SN18P2" }]'
}

test_ber_falls_back_to_counters_and_spans_snapshots()
{
	sim_tree 4
	export RELAY_START=$EPOCHSECONDS
	printf '%s\n' 'class 0x5200 2' 'errors 18 2 21250 2125000' >rules
	relayed_fabric save -o before.json
	sleep 0.3
	expect_status 2 relayed_fabric ber -j --since before.json node3 >out
	expect out 'of("ber") | map(select(.port == 2 and .errors > 0) | .source) == ["fec_counters", "symbol_error"]'
	: >rules
	relayed_fabric save -d 0.1 -o window.json
	expect_status 3 saved ber window.json >out
	expect_text out '0 fail, 0 warn, 0 pass and 96 are undecided' 'would settle it'
	saved ber window.json --threshold 1e-8 >out
	expect_refusal 'needs dated counters' quietly fabric ber --since tree.topo
}

test_a_long_sweep_shows_its_progress_on_a_terminal()
{
	sim_tree 4
	echo 'delay 60' >rules
	relayed python3 -c 'import pty, sys; pty.spawn(sys.argv[1:])' ibscope fabric nodes \
		--no-registers </dev/null >out
	expect_text out 'discovering: [0-9]+ of [0-9]+ MADs'
}

test_ctrl_c_ends_a_window_with_its_results()
{
	sim_tree 4
	printf '%s\n' 'class 0x1200 2' 'errors 4 1 1e9 0' >rules
	relayed sh -c 'echo $$ >pid; exec ibscope fabric errors -j -d 1h' >out &
	await test -s pid
	await grep -qE '^SigCgt:\s*[0-9a-f]*[4-7c-f]..[2367abef]$' "/proc/$(cat pid)/status"
	kill -INT "$(cat pid)"
	expect_status 2 wait $!
	expect out 'of("errors") | map(.lid) == [4]' 'of("errors")[0].window_ns | within(1; 6e10)'
}

tap_run
