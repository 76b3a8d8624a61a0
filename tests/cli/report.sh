#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# report, as a page and as a trace. tests/tools/synthesize.c says what is in the recordings.
# shellcheck disable=SC2016

. tests/tap.sh
. tests/fake_sysfs.sh
. tests/browser.sh

reader=$PWD/tests/cli/report.js

# make_page RECORDING [OPTION...]: leaves the page's data in ./lines.
make_page()
{
	ibscope report "$@" -o page.html
	sed -n '/id="lines"/,/^<\/script>/{/^{/p}' page.html >lines
}

series='def levels($name): of("levels")[] | select(.port == "mlx5_0/1" and .name == $name);
	def cells($name): of("rises")[] | select(.name == $name).points |
		[foreach .[range(0; length; 2)] as $gap (0; . + $gap)];'

test_the_page_draws_zooms_and_keeps_names_as_text()
{
	local name='</script><img src=x>'

	synthesize --name "$name" a
	make_page a
	{ cat page.html && echo '<script>' && cat "$reader" && echo '</script>'; } >used.html
	browse used.html --virtual-time-budget=10000 >dom 2>console
	[[ ! -s console ]] || fail "$(cat console)"
	printf '%b' "$(sed -n 's/%/\\x/g; s/^SEEN //p' dom)" >seen
	expect seen ".[0].headings[:3] == [\"$name\", \"Findings\", \"Timeline\"]" \
		'.[0] | .injected == 0 and .fetched == 0' \
		".[0].findings | any(contains(\"${name}0/1: the link was down\"))" \
		'.[0].titles == ["Utilisation", "Stalled", "Errors and counters", "Events",
			"Slow sends", "RC round trip", "TCP ACK"]' \
		'.[0].steps | (.[0] | near(0.5; 0.02)) and (.[1] | near(0.58; 0.02))' \
		'.[0] | (.ber | contains(["symbol", "7"])) and .limits > 0' \
		'.[0].zoomed | length == 5 and all((.[0] | near(0.45; 0.02)) and (.[1] | near(0.65; 0.02)))' \
		'.[0].reset | each(.[0] == 0 and (.[1] | near(1; 0.01)))'
	[[ $(stat -c %a page.html) == 600 ]]
}

test_the_page_says_when_sends_have_no_status()
{
	local option

	for option in --offloaded --flows=2; do
		synthesize $option a
		make_page a
		browse page.html >dom
		# The script holds the sentence too.
		grep -c '>The driver.s own send path gives no status' dom >>notes || true
	done
	[[ $(<notes) == $'1\n0' ]]
}

test_a_burst_of_three_samples_survives_thinning()
{
	synthesize -n 500000 a
	make_page a
	expect lines 'of("axis")[0].cell_ns >= 3e6' \
		"$series"'(of("axis")[0].cells * 0.3) as $cell | levels("xmit") | (.means | max < 400) and
			([.peaks | to_entries[] | select(.value > 900).key] | each(. - $cell | fabs < 2))'
}

test_stale_counters_draw_no_false_spikes()
{
	synthesize --refresh 1000 a
	make_page a
	expect lines "$series"'levels("rcv") | (.means[10:] | length > 9000 and min > 200) and
		(.means + .peaks | max < 400)'
	ibscope report a -o trace.json
	expect trace.json '[.[0].traceEvents[] | select(.ph == "C" and .name == "rcv").args["%"]][1:] |
		each(within(20; 40))'
}

test_a_collapse_and_the_rare_counter_behind_it_share_a_timeline()
{
	synthesize --busy 30 a
	make_page a
	expect lines "$series"'cells("out_of_buffer") as $steps | levels("xmit").means as $load |
		($steps | length == 5) and all($steps[]; $load[. + 2] < 50) and $load[$steps[0] - 9] > 200'
}

test_record_keeps_hw_counters_and_the_page_shows_absent_as_unknown()
{
	fake_port mlx5_0
	fake mlx5_0 hw_counters/out_of_buffer 10
	fake mlx5_0 counters/port_xmit_wait 4294967295
	ibscope record --sysfs sys -i 5ms -o a -- bash -c \
		". $OLDPWD/tests/fake_sysfs.sh; sleep 0.05; fake mlx5_0 hw_counters/out_of_buffer 13"
	make_page a
	expect lines 'of("rises") | map([.name, .total]) == [["out_of_buffer", 3]]' \
		"$series"'levels("stall").means | each(. == null)' \
		"$series"'levels("xmit").means | map(values) | each(. == 0)' \
		'findings("counter_saturated") | length == 1'
}

test_many_ports_and_flows_keep_the_page_small()
{
	synthesize -p 200 -n 200 -i 1000 -f 20000 --busy 30 a
	make_page a
	(($(stat -c %s page.html) < 4000000))
	expect lines 'of("rises") | length == 4000' 'of("unlisted") | length == 200' \
		'of("port") | length == 200' 'of("flow") | length == 100' \
		'of("bucket") | map(select(.of == "ack").count) | add == 2000000'
}

test_events_reach_to_the_end_however_many_there_are()
{
	synthesize --trouble 10 -n 20000 a
	make_page a
	expect lines 'of("events") | map(select(.name == "port_down").points)[0] |
		([.[range(1; length; 2)]] | add == 2001) and ([.[range(0; length; 2)]] | add > 9990)'
}

test_means_are_not_cut_off_at_the_proven_peak()
{
	synthesize a
	make_page a
	expect lines "$series"'levels("rcv").means | add / length | near(300; 0.005)'
}

test_limits_and_ticks_are_those_of_ber_and_congestion()
{
	local options=(--wait-bytes 16 --burst 20)

	synthesize -i 10000 a
	make_page a -t 1e-16 "${options[@]}"
	{ ibscope ber --from a -t 1e-16 -j || true; } | grep '"type":"ber"' >expected
	ibscope congestion --from a "${options[@]}" -j | grep -E '"type":"(congestion|activity)"' >>expected
	expect expected 'of("ber") | any(.threshold == 1e-16)' 'of("congestion")[0].wait_bytes == 16'
	expect lines 'findings("high_ber") | map(.severity) == ["error"]' \
		'of("ber") | each(.reason != "link_down")'
	expect_status 1 grep -vxFf lines expected
}

test_a_cut_recording_says_so_in_its_report()
{
	synthesize a
	head -c 150000 a >b
	make_page b 2>said
	expect_text said 'b was cut short'
	expect lines 'of("axis")[0].incomplete'
}

# The rules are those by which Perfetto's JSON importer takes or drops an event.
test_the_trace_is_well_formed_and_on_the_monotonic_clock()
{
	synthesize -p 2 --name 'a"\b' a
	ibscope report a -o trace.json
	jq -c '.traceEvents[] | .type = .ph' trace.json >events
	expect trace.json '.[0].metadata["clock-domain"] == "LINUX_CLOCK_MONOTONIC"'
	expect events 'map(.ph) | unique == ["C", "M", "X", "b", "e", "i"]' \
		'each([.pid, .tid, .ts, .name] | map(type) == ["number", "number", "number", "string"])' \
		'of("C") | each(.args | length == 1 and (.[] | type == "number"))' \
		'of("X") | each(.dur > 0)' 'of("i") | each(.s == "t")' \
		'of("X") | group_by(.tid) | each([.[:-1], .[1:]] | transpose | all(.[0].ts + .[0].dur <= .[1].ts))' \
		'[of("b"), of("e") | map([.cat, .id2.local, .name, .pid])] | .[0] == .[1]' \
		'map(.pid) - (of("M") | map(select(.name == "process_name").pid)) == []' \
		'of("M") | any(.args.name == "a\"\\b1/1")' \
		'of("i") | map(select(.name == "port_down").ts) == [1000800000]' \
		'of("i") | any(.name == "link_flap")' \
		'[of("b")[0].ts, of("e")[0].ts] == [1000700000, 1000742000]' \
		'of("X") | map(select(.name == "stall").dur) | each(near(100000; 0.01))' \
		'of("C") | map(select(.name == "symbol_error").args[]) == [0, 7]'
}

test_an_absence_is_a_gap_and_no_part_of_the_pace()
{
	synthesize -n 100100 --absence a
	ibscope report a -o trace.json
	expect trace.json '.[0].traceEvents | map(select(.ph == "X" and .dur > 9e5 and
		(.ts | near(1008508400; 1e-6)))) | length == 3 and each(.dur | near(1001100; 1e-3))'
	make_page a
	expect lines "$series"'levels("xmit").means | map(select(. == null)) | length | near(1250; 0.01)'
	ibscope congestion --from a -j >out
	expect out 'of("summary")[0].interval_ns | near(1e5; 1e-3)'
}

test_bad_usage_is_refused()
{
	synthesize a.json
	expect_refusal 'name the recording' ibscope report -o a.html
	expect_refusal 'NAME.html for a page' ibscope report a.json
	expect_refusal 'NAME.html for a page' ibscope report a.json -o a.pdf
	expect_refusal 'is being read' ibscope report a.json -o a.json
	expect_refusal 'cannot read b' ibscope report b -o b.html
	[[ ! -e b.html ]]
}

tap_run
