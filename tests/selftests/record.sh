#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Recordings of the module's own samples, sends and events.

. tests/tap.sh
. tests/selftests/rig.sh

setup()
{
	knob sim0 load_percent 0
	knob sim0 burst_us 0
}

# same_again ARGUMENT...: the run's recording gives the very lines that it did.
same_again()
{
	local arguments=() argument

	for argument; do
		[[ $argument != -- ]] || break
		arguments+=("$argument")
	done
	ibscope "$1" --record run.ibs --force -j -o live "${@:2}" >/dev/null || (($? <= 3))
	ibscope "${arguments[@]}" --from run.ibs -j -o again || (($? <= 3))
	cmp live again
}

test_sample_and_status_replay_as_they_ran()
{
	knob sim0 load_percent 30
	same_again sample -i 1ms -n 50 -c all
	expect again 'of("sample"; "sim0/1") | length > 1 and all(.counters | length == 21)'
	same_again status
	expect again 'of("port") | length == 2'
}

test_an_adapter_that_hangs_in_mid_run_fails_the_check_and_is_in_the_report()
{
	ibscope record -i 50ms -o hang.ibs sim0 2>said &
	await test -s hang.ibs
	sleep 0.3
	knob sim0 query_hang 1
	await grep -q 'has not answered' said || true
	kill -INT $!
	wait $! || true
	knob sim0 query_hang 0
	expect_status 2 ibscope check --from hang.ibs >out
	expect_text out '^CRITICAL: sim0/1 does not answer'
	ibscope report hang.ibs -o trace.json
	expect_text trace.json no_answer
}

test_congestion_replays_as_it_ran()
{
	knob sim0 burst_period_us 100000
	knob sim0 burst_us 30000
	same_again congestion -i 1ms -d 500ms
	expect again 'of("congestion"; "sim0/1")[0].xmit_utilization > 0.1'
}

test_rtt_replays_as_it_ran()
{
	same_again rtt --trace -i 100ms -- ping -qc 5 -i 0.05 192.0.2.2
	expect again 'of("send") | map(select(.dst == "192.0.2.2:0")) | length == 5'
}

test_rtt_fails_again_where_the_module_was_unloaded()
{
	ibscope rtt --record run.ibs -j -i 100ms >live &
	await grep -q '"timing"' live
	rmmod ibscope
	expect_status 3 wait $!
	expect_status 3 ibscope rtt --from run.ibs -j -i 100ms >again 2>said
	expect_text said '^ibscope: the ibscope module was unloaded$'
	cmp live again
}

test_ber_replays_as_it_ran()
{
	same_again ber -- sleep 0.3
	expect again 'of("ber") | map(.bound | values) | each(. == "fixed")'
}

test_under_sudo_files_are_the_users_where_the_user_may_write()
{
	local -x SUDO_UID=65534 SUDO_GID=65534

	install -d -o 65534 home
	ibscope sample -n 1 -j --record home/run.ibs -o home/lines
	ibscope report home/run.ibs -o home/run.html
	[[ $(stat -c %u:%g:%a home/run.* | uniq) == 65534:65534:600 && $(stat -c %u home/lines) == 65534 ]]
	expect home/lines 'of("summary") | each(.source == "module")'
	ibscope check --state state -o home/verdict || (($? < 3))
	ibscope fabric links --config /dev/null -o home/links.dot >out || (($? < 3))
	[[ $(stat -c %u home/{verdict,links.dot} | uniq) == 65534 ]]
	ibscope record -n 1 -o run.ibs
	[[ $(stat -c %u:%a run.ibs) == 0:600 ]]
}

top_shows()
{
	tmux capture-pane -p >screen && grep -qE "$1" screen
}

test_top_shows_ports_and_flows_through_the_module()
{
	knob sim0 load_percent 30
	trap 'tmux kill-server' EXIT
	tmux -u -f /dev/null new-session -d -x 80 -y 24 'ibscope top' \; \
		new-window -d 'ping -qi 0.2 192.0.2.2'
	await top_shows '^>sim0/1 ACTIVE .* (29|30)\.. Gb/s' || fail "$(cat screen)"
	await top_shows '^ icmp 192.0.2.1.* [0-9.]+ [um]s +-$' || fail "$(cat screen)"
}

test_one_recording_serves_every_command()
{
	knob sim0 load_percent 30
	ibscope record -o run.ibs --trace -- bash -c "ping -qc 3 -i 0.1 192.0.2.2
		echo 50 >$RIG_KNOBS/sim0/flap_ms; sleep 0.3" >said
	expect_text said 'sim0/1: [0-9]+ samples from the module' '^run.ibs: [0-9.]+ kB'
	ibscope rtt --from run.ibs -j >result
	expect result 'of("flow") | map(select(.dst == "192.0.2.2:0").sends) == [3]'
	ibscope congestion sim0 --from run.ibs -j >result
	expect result 'of("congestion")[0].xmit_utilization | within(0.1; 0.31)' \
		'of("event") | map(.event) | contains(["port_down", "port_active"])' \
		'findings("link_flap") | length > 0'
}

# It replaces the rig, so it comes last.
test_record_says_why_it_reads_sysfs()
{
	rig_load active=1 hw_stats=out_of_buffer
	ibscope record sim0 -n 2 -o all.ibs &>said
	expect_text said 'sim0/1: reading sysfs.*-c port' 'samples from sysfs'
	ibscope record sim0 -n 2 -c port -o port.ibs &>said
	expect_text said 'samples from the module'
	expect_no_text said sysfs
}

rig_load pairs=1 && rig_opensm && rig_ipoib connected 65520 && tap_run
