#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The files that `ibscope fabric` reads and writes.

# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"
# shellcheck source=tests/fabric/rig.sh
. "$(dirname "$0")/../fabric/rig.sh"

setup()
{
	cp "$fabric_tools"/{mixed.topo,small.db_csv} .
}

contents()
{
	saved save "$1" | grep -v '"header"'
}

test_ibnetdiscovers_output_is_read()
{
	saved nodes mixed.topo -j >nodes.json
	expect_status 1 saved links mixed.topo -j >links.json
	cables_of nodes.json links.json | diff <(cables mixed.topo) -
	expect links.json 'findings("link_degraded") | map(.message) | sort == [
		"it runs at 1X SDR, on one lane", "it runs at 4X FDR10, though a cable beside it runs at 4X FDR"]'
	saved path mixed.topo -j 1,9,3 >out
	expect out 'of("hop") | .[-1].to.lid == 5 and .[0].health == "unknown"'
	expect_refusal 'no forwarding table' saved path mixed.topo admin half1
	expect_refusal 'holds no counters' saved errors mixed.topo
	sed '/Initiated/s/port .*/port 0/' mixed.topo >odd
	expect_refusal 'does not say where it was made' saved path odd half1
	saved path mixed.topo half1 half1 >out
	expect_text out 'no hop'
}

test_a_port_number_in_brackets_is_no_guid()
{
	sed -E 's/^\[([0-9]+)\]\t/[\1](\1) /' mixed.topo >director.topo
	contents director.topo | diff <(contents mixed.topo) -
}

test_the_link_within_a_switch_is_of_no_generation()
{
	sed -E 's/admin HCA-1/Aggregation Node/; s/2xHDR/2xEDR/' mixed.topo >sharp.topo
	expect_status 1 saved links sharp.topo -j >out
	expect out 'findings("mixed_generations") | each(.message | endswith("has EDR"))'
}

test_the_worst_come_first_where_all_are_in_trouble()
{
	"$fabric_tools/fattree.py" 4 >tree.topo
	troubled tree.topo 1 >snapshot.json
	expect_status 2 saved ber snapshot.json >out
	expect_text out '^and 71 more ports'
	expect_status 2 saved ber snapshot.json --all >out
	(($(grep -c ' symbol  *ppcnt ' out) == 96))
	saved congestion snapshot.json -j >out
	expect out 'findings("congestion_root") | map(select(.cause == "slow_host").victims) |
		.[0] > .[-1] and . == (sort | reverse)'
}

test_files_from_terminals_and_windows_give_the_same()
{
	local file form

	saved save small.db_csv -o snapshot.json
	for file in mixed.topo small.db_csv snapshot.json; do
		sed 's/$/\r/' $file >crlf
		iconv -t UTF-16 crlf >utf16
		{ printf '\xef\xbb\xbf' && sed G $file; } >spaced
		{ printf '\e[01;32mroot@ufm\e[0m:~# cat saved\n\e[?2004l\r' && tr -d '\t' <crlf &&
			printf '[root@ufm ~]# '; } >captured
		contents $file >expected
		for form in crlf utf16 spaced captured; do
			contents $form | diff expected -
		done
		contents - <$file | diff expected -
	done
}

test_a_list_of_ports_is_read_and_a_part_of_one_says_so()
{
	sim_start mixed.topo
	ibsim-run ibnetdiscover -p >ports
	expect_status 1 saved links ports -j >out
	expect out 'of("link") | length == 10' 'findings("partial_file") == []' \
		'of("link") | map(select(.b.name == "half2 HCA-1") | [.a.port, .b.lid, .width]) == [[4, 3, 2]]'
	head -n 3 ports >part
	expect_status 1 saved links part >out
	expect_text out "only a part of it: line 1's cable"
	head -c -20 ports >short
	expect_refusal 'short: line [0-9]+: this is cut short' saved links short
}

test_db_csv_is_read()
{
	expect_status 1 saved links small.db_csv -j >out
	expect out 'of("link") | map([.a.label, .b.lid, .speed]) == [["1/1/1", 17, "NDR"], ["1/2/2", 18, "HDR"]]' \
		'findings("link_degraded") | map(.peer.name) == ["node18 HCA-1"]'
	expect_status 2 saved errors small.db_csv -j >out
	expect out 'of("errors") | map([.name[:6], .counters.symbol_error, .counters.port_rcv_errors, .saturated]) ==
		[["MF0;le", 0, null, ["link_downed"]], ["node17", 70000, 12, null]]'
	saved congestion small.db_csv -j >out
	expect out 'findings("congestion_root") | map([.peer.name, .cause, .stalled, .utilization]) ==
		[["node17 HCA-1", "slow_host", 0.75, 0.25]]'
	expect_status 2 saved ber small.db_csv --log log --db-csv csv >out
	sed -n '/^START_ERRORS/,$p' small.db_csv | diff - csv
	expect_text log '^-E- node17/U1/P1 - BER exceeds threshold - .* = 5\.000000e-12$'
}

test_a_repeated_section_loses_no_rows()
{
	awk '/^START_/ { name = substr($0, 7); row = 0 }
		row == 1 { header = $0 }
		row++ == 3 && name != "NODES" && !/^END_/ { print "END_" name "\nSTART_" name "\n" header }
		1' small.db_csv >repeated
	[[ $(grep -c START_PM_INFO repeated) == 2 ]]
	contents small.db_csv >expected
	contents repeated | diff expected -
}

test_the_later_of_two_readings_counts()
{
	{
		cat small.db_csv
		printf '%s\n' START_PM_INFO NodeGUID,PortNumber,LinkDownedCounter \
			0x0002c90300001000,4,0 END_PM_INFO
	} >cleared
	expect_status 1 saved errors cleared -j >out
	expect out 'of("errors") | map(.name[:6]) == ["node17"]'
}

test_db_csv_gives_bit_errors_and_cables()
{
	{
		sed '/^START_ERRORS/,$d' small.db_csv
		printf '%s\n' START_SOMETHING_NEW END_SOMETHING_NEW START_PHY_DB16 \
			"NodeGuid,PortNum,Version,$(seq -s , -f field%g 0 18)" \
			0x0002c90300000110,1,3,3600000,1530000000000000,0x7530,0,7000000,8000000,0,0,0,0,0,0,9,9,1,9,1,11,0 \
			0x0002c90300000120,1,3,3600000,765000000000000,0,0,7000000,0,0,0,0,0,0,0,9,9,15,255,15,255,0 \
			0x0002c90300001000,1,3,3600000,1530000000000000,90000,0,7000000,0,0,0,0,0,0,0,4,9,15,255,15,255,0 \
			0x0002c90300001000,4,3,3600000,765000000000000,0,0,0,0,0,0,0,0,0,0,9,4000000000,0,0,0,0,0 \
			END_PHY_DB16 START_CABLE_INFO NodeGuid,PortNum,Vendor,PN,SN 0x0002c90300001000,5 \
			'0x0002c90300001000,1,"Maker ","P-400G","SN77"' 0x0002c90300001000,4,N/A,N/A,N/A END_CABLE_INFO
	} >phy.db_csv
	expect_status 2 saved ber phy.db_csv -j >out 2>err
	expect out 'of("ber") | map(select(.judged and .source == "ppcnt") | [.name[:6], .verdict, .errors, .window_ns]) ==
		[["node17", "fail", 30000, 3600e9], ["node18", "pass", 0, 3600e9]]'
	expect_text err '2 rows of PHY_DB16 are left out'
	expect_status 1 saved links phy.db_csv -j >out
	expect out 'of("link") | map(.cable) == [{ vendor: "Maker", part: "P-400G", serial: "SN77" }, null]'
	saved save small.db_csv >snapshot.json
	expect_status 2 saved ber snapshot.json >out
	expect_text out 'ibdiagnet itself reported 1'
}

test_a_complaint_of_ibdiagnets_is_no_counter()
{
	sed '/^START_PM_INFO/,/^END_PM_DELTA/d' small.db_csv >bare.db_csv
	saved save bare.db_csv >snapshot.json
	expect_refusal 'holds no counters' saved errors snapshot.json
}

test_db_csv_may_come_from_a_spreadsheet()
{
	local form

	for form in 'delimiter=";"' 'delimiter="\t"' quoting=csv.QUOTE_ALL; do
		python3 -c "import csv, sys
csv.writer(sys.stdout, $form).writerows(row + ['note'] * bool(row) for row in csv.reader(sys.stdin))" \
			<small.db_csv >sheet
		contents sheet | diff <(contents small.db_csv) -
	done
}

test_db_csv_columns_may_come_in_any_order_and_case()
{
	python3 -c 'import csv, sys
out = csv.writer(sys.stdout)
for row in csv.reader(open("small.db_csv")):
    out.writerow([cell.upper() if "Guid" in cell or "Port" in cell else cell for cell in row][::-1]
                 + [""] * 3 * (len(row) < 2))' >shuffled
	contents shuffled | diff <(contents small.db_csv) -
}

test_a_cut_or_foreign_file_is_refused_with_its_line()
{
	saved save small.db_csv -o snapshot.json
	head -n 40 mixed.topo >short
	expect_refusal '^ibscope: short: line 11: this cable is not listed at its far end' saved nodes short
	tail -n +12 mixed.topo >short
	expect_refusal 'line 1: a port comes before any node' saved nodes short
	head -n 20 small.db_csv >short
	expect_refusal 'line 20: the file ends before END_PORTS' saved nodes short
	head -n 25 small.db_csv >short
	expect_refusal 'line 24: the file ends with no START_LINKS' saved nodes short
	sed 's/,17,0,/,1.7E+01,0,/' small.db_csv >odd
	expect_refusal "line 22: in PORTS, LID cannot be '1.7E.01'" saved nodes odd
	head -n 9 snapshot.json >short
	expect_refusal 'line 9: the snapshot has no end' saved nodes short
	sed 9d snapshot.json >short
	expect_refusal 'had [0-9]+ lines of data, and now has' saved nodes short
	sed 's/"version":1/"version":2/' snapshot.json >odd
	expect_refusal 'line 2: this snapshot is of version 2' saved nodes odd
	saved nodes snapshot.json -j >odd
	expect_refusal 'line 2: this JSON is not from' saved nodes odd
	expect_refusal 'line 1: this is not a snapshot' saved nodes "$fabric_tools/relay.c"
	gzip -k mixed.topo
	expect_refusal 'not a text file' saved nodes mixed.topo.gz
	expect_refusal 'it is empty' saved nodes /dev/null
	cat small.db_csv small.db_csv >odd
	expect_refusal 'START_NODES comes twice' saved nodes odd
	expect_refusal 'missing: No such file' saved links mixed.topo --since missing
	echo 'node1 0x12' >names
	expect_refusal 'names: line 1: this is not 0xGUID' saved nodes mixed.topo --node-name-map names
}

test_input_past_a_limit_is_refused_in_little_memory()
{
	truncate -s 2G huge
	{ cat mixed.topo && printf '%0300000d\n' 0; } >long
	seq -f 'Switch 254 "S-%g" # ""' 4000 >many
	{ cat small.db_csv && printf 'START_A\nEND_A\n%.0s' {1..100000}; } >parted
	cap_memory
	expect_refusal 'over 1024 MiB' saved nodes huge
	expect_refusal 'line 1: this is not a text file' saved nodes /dev/zero
	expect_refusal 'line 1: this line is over 256 KiB' saved nodes <(tr '\0' x </dev/zero)
	expect_refusal 'line 73: this line is over 256 KiB' saved nodes long
	expect_refusal 'line 3938: a fabric may have 1000000 ports at most' saved nodes many
	expect_refusal 'over 100000 sections' saved nodes parted
	expect_refusal 'not enough memory|over 1024 MiB' saved nodes <(yes "$(seq 100 | xargs)")
}

test_a_file_that_is_read_is_not_written()
{
	expect_refusal 'is being read' saved save mixed.topo -o ./mixed.topo
	expect_refusal 'is being read' saved ber small.db_csv --db-csv small.db_csv
	cmp mixed.topo "$fabric_tools/mixed.topo"
	expect_refusal 'cannot write the results' saved save mixed.topo -o /dev/full
}

test_names_of_64_bytes_and_namesakes_stay_apart()
{
	sim_start mixed.topo
	# A NodeDescription with no NUL, and a quote in it.
	for byte in {0..63}; do
		echo "patch 0,1,3 0x10 0 $byte $((byte == 9 ? 34 : 120))"
	done >rules
	relayed_fabric nodes -j >out
	expect out 'of("node") | map(select(.lid == 2).name) == ["x" * 9 + "\"" + "x" * 54]' \
		'of("node") | map(select(.name == "twin").lid) == [6, 7]' 'of("node")[1].name == "old  switch # 7"'
	relayed_fabric save --topology >ours.topo
	saved nodes ours.topo -j | grep '"node"' | diff <(grep '"node"' out) -
	expect_status 1 saved links mixed.topo twin >out
	expect_text out '^twin 0x0002c90300000500/1 ' '^twin 0x0002c90300000600/1 '
}

# page FILE[#SEARCH]: as a browser has it, once its script has run.
page()
{
	chromium --headless --no-sandbox --disable-gpu --disable-background-networking \
		--user-data-dir="$PWD/profile" --dump-dom "file://$PWD/$1" 2>/dev/null |
		sed 's/<script.*//'
}

test_a_crowded_map_starts_with_the_switches_that_have_findings()
{
	"$fabric_tools/fattree.py" 18 | sed '/"node1000 HCA-1" lid/s/4xHDR/1xHDR/' >tree.topo
	expect_status 1 saved links tree.topo -o map.html >text
	page 'map.html#5%' | tr '\n' ' ' >dom
	expect_text dom '0 nodes found' 'class="rack quiet"' \
		'Tier 1: 162 switches</h2><div class="tier crowded"><div class="rack"><button class="switch s2"'
}

test_a_hostile_name_stays_text_in_every_output()
{
	local name=$'=1+1 </script><img src=x> ""q"" \e[2J\xff {{data}}' command

	LC_ALL=C sed "s|node17 HCA-1|${name//[/\\[}|" small.db_csv >hostile
	for command in nodes links errors congestion 'ber --log log --db-csv csv' 'save --topology'; do
		# shellcheck disable=SC2086
		ibscope fabric $command --from hostile || (($? < 3))
	done >text
	cat log csv >>text
	expect_no_text text $'\e'
	iconv -f UTF-8 text >/dev/null
	expect_text text '<img src=x> "q" \\x1b\[2J\\xff' '^-E- _1\+1/U1/P1 '
	saved save hostile >snapshot.json
	saved nodes snapshot.json -j >out
	expect out 'of("node")[1].name == "=1+1 </script><img src=x> \"q\" \u001b[2J\ufffd {{data}}"'
	expect_status 2 saved errors hostile -o map.html >text
	expect_no_text map.html '<img|src="|href='
	page 'map.html#img' >dom
	expect_text dom '<h2 class="">=1\+1 &lt;/script&gt;&lt;img src=x&gt; "q" \\x1b' '1 node found' \
		'Tier 1: 1 switch' 'class="host s2 lit picked"' '<line '
}

tap_run
