#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# `ibscope daemon` on a made-up sysfs.

# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"
# shellcheck source=tests/fake_sysfs.sh
. "$(dirname "$0")/../fake_sysfs.sh"
# shellcheck source=tests/daemon.sh
. "$(dirname "$0")/../daemon.sh"

SERVICE=$(realpath "$(dirname "$0")/../../scripts/service")

has_alarm()
{
	ibscope check --sysfs sys --history history -j >out || (($? == 1))
	grep -q link_flap out
}

test_it_starts_with_no_device_and_follows_those_that_come()
{
	mkdir -p sys/class stage
	daemon_start --sysfs sys --textfile metrics.prom
	await_metric 'ports 0$'
	(cd stage && fake_port hca0 && fake hca0 counters/symbol_error 65535 &&
		fake hca0 counters/port_xmit_data 25)
	mv stage/sys/class/infiniband sys/class
	await_metric 'xmit_bytes_total\{port="hca0/1"\} 100$' 'saturated\{.*"symbol_error"\} 1$'
	expect_no_text page 'errors_total.*symbol_error'
	mv sys/class/infiniband/hca0 sys/class/infiniband/$'a"b\\\n\xff'
	await_metric 'xmit_bytes_total\{port="a\\"b\\\\\\\\x0a\\\\xff/1"\} 100$'
	promtool check metrics <page
	await grep -q '^ibscope_xmit_bytes_total{port="a' metrics.prom
	promtool check metrics <metrics.prom
	await_metric 'utilization_ratio_count'
	expect_no_text page '^ibscope_\w+_(bucket|count)\{.* [0-9]*\.'
	daemon_stop
	[[ ! -e metrics.prom && $(grep -c 'no RDMA device' log) == 1 ]]
}

test_a_name_that_no_port_has_yet_holds_up_no_other()
{
	fake_port hca0
	fake_port hca1 2
	daemon_start --sysfs sys --exclude hca7 hca0 ib1
	await_metric 'samples_total.*hca0.* [1-9]' 'ports 1$'
	expect_text log "for now there is no port 'ib1'"
	fake_netdev new 2 80 datagram
	mv sys/class/net/{new,ib1}
	await_metric 'samples_total.*hca1.* [1-9]'
	daemon_stop
	rm -r sys/class/infiniband/hca0
	daemon_start --sysfs sys hca0
	await_metric 'port_active\{port="hca0/1"\} 0'
}

# add_hanging DEVICE: its state cannot be read until fake_recover is called.
add_hanging()
{
	mkdir -p stage
	(cd stage && fake_port "$1" 2)
	fake_hang "stage/sys/class/infiniband/$1"
	mv "stage/sys/class/infiniband/$1" sys/class/infiniband
}

check_says()
{
	ibscope check --sysfs sys --history history "${@:2}" >out || true
	grep -qE "$1" out
}

test_a_device_that_does_not_answer_is_shown_for_as_long_as_that_lasts()
{
	fake_port hca0
	daemon_start --sysfs sys
	await_metric 'samples_total.*hca0.* [1-9]'
	add_hanging hca1
	await_metric 'port_unreadable\{port="hca1/1"\} 1' 'port_unreadable\{port="hca0/1"\} 0'
	mv sys/class/infiniband/{hca1,ibp1}
	await_metric 'port_unreadable\{port="ibp1/1"\} 1'
	fake_recover ibp1
	await_metric 'port_active\{port="ibp1/1"\} 1' 'ports 2$'
	await_slowly check_says '^OK: 2 of 2'

	mv sys/class/infiniband/ibp1 removed
	await_slowly check_says 'ibp1/1 is gone'
	add_hanging ibp1
	await grep -qzP '(?s)ibp1 does not answer.*ibp1 does not answer' log
	fake_recover ibp1
	await_slowly check_says '^WARNING: ibp1/1 went down 1 time[^;]*(; BER.*)?$'
	await_metric 'ports 2$'
}

test_a_port_is_followed_through_a_rename_and_a_return_under_another_name()
{
	fake_port hca0
	daemon_start --sysfs sys hca0
	await_metric 'samples_total.*hca0.* [1-9]'
	mv sys/class/infiniband/{hca0,ibp0}
	await_metric 'samples_total.*ibp0.* [1-9]' 'ports 1$'
	daemon_stop

	daemon_start --sysfs sys
	await_metric 'samples_total.*ibp0.* [1-9]'
	echo 1 1<>sys/class/infiniband/ibp0/ports/1/counters/link_downed
	await_metric 'link_flaps_total.* 1$'
	mv sys/class/infiniband/ibp0 removed
	await_metric 'port_active.*ibp0.* 0$'
	fake_port mlx5_0
	await_metric 'port_active.*mlx5_0.* 1$' 'ports 1$' 'link_flaps_total.*mlx5_0.* [12]$'
}

# The first may come before the first sample, and so be no rise.
shows_a_drop()
{
	fake hca1 counters/VL15_dropped $((++drops))
	check_says VL15 --summary --window 3s
}

test_an_error_after_a_return_does_not_renew_the_removal()
{
	fake_port hca0
	fake_port hca1 2
	daemon_start --sysfs sys
	await_metric 'samples_total.*hca1.* [1-9]'
	mv sys/class/infiniband/hca1 away
	await_slowly check_says 'hca1/1 went down'
	await_slowly check_says '^OK: 1 of 1' --window 3s
	mv away sys/class/infiniband/hca1
	await_metric 'port_active.*hca1.* 1$'
	await shows_a_drop
	expect_text out '^OK: 2 of 2'
}

test_errors_that_came_while_it_was_stopped_are_no_burst()
{
	fake_port hca0
	daemon_start --sysfs sys
	await_metric 'samples_total.* [1-9]'
	daemon_stop
	fake hca0 counters/port_xmit_discards 12
	sleep 1
	daemon_start --sysfs sys
	await_metric 'samples_total.* [1-9]' 'triggers_total.*error_burst.* 0$'
	fake hca0 counters/port_xmit_discards 1000
	await_trigger error_burst
}

test_a_state_that_cannot_be_read_is_no_flap()
{
	fake_port hca0
	rm sys/class/infiniband/hca0/ports/1/counters/link_downed
	daemon_start --sysfs sys
	await_metric 'samples_total.*hca0.* [1-9]'
	fake hca0 state ''
	await_metric 'port_active\{port="hca0/1"\} 0'
	expect_no_text page '^ibscope_port_state'
	fake hca0 state '4: ACTIVE'
	await_metric 'port_active\{port="hca0/1"\} 1' 'link_flaps_total.* 0$'
	expect_no_text log 'went down'
	fake hca0 state ''
	await_metric 'port_active\{port="hca0/1"\} 0'
	fake hca0 state '1: DOWN'
	await_metric 'link_flaps_total.* 1$'
}

test_a_flap_is_recorded_and_check_learns_of_it_across_a_restart()
{
	fake_port hca0
	daemon_start --sysfs sys --after 0
	await_metric 'samples_total.* [1-9]'
	fake hca0 counters/link_downed 1
	await_recording link_flap
	[[ $(grep -c 'hca0/1: the link went down' log) == 1 ]]
	[[ $(stat -c %a flights "$recording" history.lock) == $'700\n600\n600' ]]
	ibscope sample --from "$recording" -j >replayed
	expect replayed 'of("sample") | map(.counters.link_downed) | first == 0 and last == 1'
	await has_alarm
	expect out 'of("check")[0].history == "daemon"'
	expect_refusal 'another daemon' ibscope daemon --config /dev/null --history history
	daemon_stop
	fake hca0 counters/link_downed 2
	daemon_start --sysfs sys
	await_metric 'link_flaps_total.* 2$'
}

test_a_flap_soon_after_another_is_recorded_late_and_not_lost()
{
	fake_port hca0
	daemon_start --sysfs sys --after 0 --hold-off 6s --fast-interval off
	await_metric 'samples_total.* [1-9]'
	fake hca0 counters/link_downed 1
	await_trigger link_flap
	# Any sooner, it would be taken for the same one.
	sleep 3.2
	fake hca0 counters/link_downed 2
	await_metric 'triggers_total\{kind="link_flap"\} 2$'
	daemon_stop
	recording=$(grep -o 'flights/.*ibs' log | tail -n 1)
	ibscope sample --from "$recording" -j >replayed
	expect replayed 'of("sample") | map(.counters.link_downed) | unique == [0, 1, 2]'
}

test_the_quota_takes_only_the_oldest_recordings()
{
	local old=flights/flight-2020010

	fake_port hca0
	mkdir flights
	truncate -s 70K "$old"{1,2}T000000.000Z-signal.ibs flights/mine.ibs
	daemon_start --sysfs sys --after 0 --quota 128K
	kill -USR1 "$daemon"
	await_recording signal
	[[ ! -e ${old}1T000000.000Z-signal.ibs && -e ${old}2T000000.000Z-signal.ibs ]]
	[[ -e flights/mine.ibs ]]
	rm -r flights
	touch flights
	kill -USR1 "$daemon"
	await_metric 'recording_failures_total 1$'
	expect_text log 'got SIGUSR1; not recorded: cannot write'
}

descriptors()
{
	find "/proc/$daemon/fd" -mindepth 1 | wc -l
}

has_descriptors()
{
	(($(descriptors) <= $1))
}

answers()
{
	[[ $(curl -s --noproxy '*' -o /dev/null -w '%{http_code}' "${@:2}") == "$1" ]]
}

test_slow_and_oversized_requests_harm_no_one()
{
	local port before fd fds=() samples

	fake_port hca0
	daemon_start --sysfs sys
	port=${url##*:}
	before=$(descriptors)
	answers 404 "${url%metrics}"
	answers 405 -d x "$url"
	answers 431 -H "Padding: $(printf %040000d 0)" "$url"
	answers 414 "$url?$(printf %040000d 0)"
	answers 405 --expect100-timeout 600 -T /dev/zero "$url"
	for _ in {1..200}; do
		exec {fd}<>"/dev/tcp/127.0.0.1/${port%/*}"
		printf 'GET /met' >&$fd
		fds+=("$fd")
	done
	await_metric samples_total
	samples=$(metric 'samples_total{port="hca0/1"}')
	await_slowly exceeds 'samples_total{port="hca0/1"}' $((samples + 5))
	expect_text page '^ibscope_lost_samples_total.* 0$'
	await has_descriptors $((before + 64))
	for fd in "${fds[@]}"; do
		exec {fd}>&-
	done
	await has_descriptors "$before"
	expect_refusal 'in use' ibscope daemon --config /dev/null --history off \
		--listen "127.0.0.1:${port%/*}"
}

# The small window and segments keep the kernel from taking a whole page off the daemon's hands.
ask_and_never_read()
{
	exec python3 - "$@" <<-'EOF'
		import signal, socket, sys
		clients = [socket.socket() for _ in range(int(sys.argv[2]))]
		for client in clients:
		    client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
		    client.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 256)
		    client.connect(("127.0.0.1", int(sys.argv[1])))
		    client.send(b"GET /metrics HTTP/1.0\r\n\r\n")
		    client.recv(1, socket.MSG_PEEK)
		print("asked", flush=True)
		signal.pause()
	EOF
}

test_clients_that_never_read_their_page_harm_no_one()
{
	local number port before samples

	for number in {1..64}; do
		fake_port "hca$number" "$number"
	done
	daemon_start --sysfs sys
	port=${url##*:}
	before=$(descriptors)
	await_metric 'samples_total\{port="hca64/1"\} [1-9]'
	ask_and_never_read "${port%/*}" 20 >said &
	await grep -q asked said
	scrape
	samples=$(metric 'samples_total{port="hca1/1"}')
	await_slowly exceeds 'samples_total{port="hca1/1"}' $((samples + 5))
	expect_no_text page '^ibscope_lost_samples_total.* [1-9]'
	(($(descriptors) >= before + 20))
	kill $!
	await has_descriptors "$before"
}

test_the_config_file_as_shipped_and_as_people_save_it()
{
	fake_port hca0
	fake_port hca1 2
	sed -E 's/^#([a-z-]+ =)/\1/' "$SERVICE/ibscope.conf" >config
	DAEMON_CONFIG=config daemon_start --sysfs sys
	await_metric 'ports 2$' 'budget_ratio 0.02$'
	daemon_stop
	printf '\xef\xbb\xbf[Main]\r\n\r\n BUDGET=7%% # more\r\nPorts = "hca1"\r\nfast_every = Off\r\n' >config
	DAEMON_CONFIG=config daemon_start --sysfs sys
	await_metric 'ports 1$' 'budget_ratio 0.07$' 'port_active.*hca1'
	daemon_stop
	DAEMON_CONFIG=config daemon_start --sysfs sys --budget 9 --threshold 3e-9 hca0
	await_metric 'ports 1$' 'budget_ratio 0.09$' 'port_active.*hca0' 'ber_limit_ratio.* 3e-09$'
}

test_every_alert_fires_when_it_should()
{
	local cases=$SERVICE/../../tests/alerts.yml

	promtool test rules "$cases"
	diff <(grep -oP 'alert: \K\w+' "$SERVICE/alerts.yml" | sort) \
		<(grep -oP '^ +alertname: \K\w+' "$cases" | sort -u)
}

# refuses LINE PATTERN
refuses()
{
	echo "$1" >config
	expect_refusal "$2" ibscope daemon --config config --history off
}

test_bad_settings_get_one_line()
{
	refuses 'intervall = 1s' '^ibscope: config: .*intervall'
	refuses 'quota = plenty' 'config: --quota takes a size'
	refuses 'sends = maybe' 'config: sends takes yes or no'
	refuses 'budget 2' 'config: .*budget 2'
	refuses 'listen = 9684' 'listen takes ADDRESS:PORT'
	refuses $'listen = off\ntextfile = no/such.prom' 'no/such.prom'
	expect_refusal 'absent' ibscope daemon --config absent
}

tap_run
