#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# `ibscope daemon` and `ibscope check` with the module, and with a real Prometheus.

# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"
# shellcheck source=tests/selftests/rig.sh
. "$(dirname "$0")/rig.sh"
# shellcheck source=tests/daemon.sh
. "$(dirname "$0")/../daemon.sh"

SERVICE=$(realpath "$(dirname "$0")/../../scripts/service")
PROMETHEUS=127.0.0.1:9090
NOBODY=(setpriv --reuid 65534 --regid 65534 --clear-groups)

setup()
{
	# On a slow kernel, the first test lasts long enough to fill port_xmit_wait.
	for name in load_percent stall_us counters/port_xmit_wait errors_per_s query_hang \
		completion_delay_us; do
		knob sim0 $name 0
	done
}

prometheus_start()
{
	local target=${url#http://}

	cat >prometheus.yml <<-EOF
		global: {scrape_interval: 1s, evaluation_interval: 3s}
		rule_files: [$SERVICE/alerts.yml]
		scrape_configs: [{job_name: ibscope, static_configs: [{targets: ['${target%/*}']}]}]
	EOF
	prometheus --config.file prometheus.yml --storage.tsdb.path data \
		--web.listen-address $PROMETHEUS &>prometheus.log &
}

# has_data QUERY: some series has a number.
has_data()
{
	local query=${1//+/%2B}

	get "http://$PROMETHEUS/api/v1/query?query=${query// /+}" >answer &&
		grep -qE '"value":\[[0-9.]+,"-?[0-9]' answer
}

await_data()
{
	await_slowly has_data "$1" 2>/dev/null || fail "no data for $1: $(cat answer prometheus.log)"
}

dashboard_queries()
{
	# shellcheck disable=SC2016
	jq -r '.panels[].targets[].expr | gsub("\\$instance"; ".*") |
		gsub("\\$__(range|rate_interval)"; "1h")' "$SERVICE/dashboard.json"
}

test_prometheus_fires_alerts_and_fills_the_dashboard()
{
	local query

	daemon_start --sends --fabric 2s --fast-every 2s --fast-interval 5ms --budget 30
	prometheus_start
	knob sim0 load_percent 30
	knob sim0 stall_period_us 1000000
	knob sim0 stall_us 300000
	ping -qi 0.2 192.0.2.2 >/dev/null &
	await_data 'ibscope_link_flaps_total == 0 and on (port) ibscope_port_info{far_end=~".+"}'
	await_data 'rate(ibscope_send_completion_seconds_count[1m]) > 0'
	expect_status 1 has_data 'ALERTS{alertname=~"Ibscope(LinkFlapped|BerFailed)"}'

	knob sim0 errors_per_s 500
	knob sim0 flap_ms 200
	await_data 'ALERTS{alertname="IbscopeLinkFlapped", alertstate="firing", far_end=~".*sim1.*"}'
	await_data 'ALERTS{alertname="IbscopeBerFailed", alertstate="firing", port="sim0/1"}'
	while read -r query; do
		await_data "$query"
	done < <(dashboard_queries)
	scrape
	promtool check metrics <page
	expect_text page '^ibscope_fabric_links 1$' '^ibscope_fabric_errors_total.*"link_downed"'
	expect_no_text page '192\.0\.2'
}

holds_slow_send()
{
	ibscope rtt --from "$recording" --slower-than 200ms -j >replayed 2>said &&
		expect replayed 'of("send") | any(.dst == "192.0.2.2:0" and .completion_ns >= 3e8)' >said
}

# The trigger may come while the send is still out, so the recording must go on until it is back.
test_a_slow_send_is_recorded_where_only_root_can_read_it()
{
	daemon_start --sends --after 10m --slow-send 200ms --fast-interval off
	await_metric 'port_info.*far_end=".*sim1'
	knob sim0 completion_delay_us 300000
	ping -qc 1 192.0.2.2 >/dev/null
	knob sim0 completion_delay_us 0
	await_trigger slow_send
	await_slowly holds_slow_send || fail "$(cat said log)"
	expect_no_text log '192\.0\.2'
	expect_status 1 "${NOBODY[@]}" cat "$recording"
}

test_a_stall_and_an_error_burst_each_save_a_recording()
{
	# Unless it goes by the adapter's tick, it sees a quarter of the stall.
	knob sim0 wait_bytes 512
	daemon_start --after 0 --long-stall 300ms --fast-interval off
	await_metric 'samples_total.*sim0.* [1-9]'
	knob sim0 stall_period_us 1000000
	knob sim0 stall_us 1000000
	await_recording long_stall
	knob sim0 counters/port_rcv_errors 50
	await_recording error_burst
	expect_text log 'sim0/1: a burst of 50 errors \(port_rcv_errors\)'
}

# A look-up gets 0.1 s, which a loaded host may pass.
knows_far_end()
{
	rm -f state
	ibscope check --state state --expect-ports 2 --expect-rate 100 -j sim0 sim1 >out &&
		grep -q "far_end.*sim1" out
}

test_check_names_the_far_end_of_a_dead_link()
{
	knob sim0 reset 1
	await knows_far_end
	knob sim0 link 0
	expect_status 2 ibscope check --state state sim0 >out
	knob sim0 link 1
	expect_text out '^CRITICAL: sim0/1 \(to .*sim1.*\) is DOWN .*; sim0/1 went down 1 time'
}

test_a_hung_adapter_stops_no_scrape_check_or_exit()
{
	local samples

	daemon_start --fast-interval off
	await_metric 'samples_total.*sim0.* [1-9]'
	knob sim0 query_hang 1
	expect_status 2 ibscope check --state state >out
	expect_text out '^CRITICAL: sim0/1 does not answer'
	await_metric 'port_unreadable\{port="sim0/1"\} 1'
	expect_no_text page '^ibscope_xmit_bytes_total.*sim0'
	samples=$(metric 'samples_total{port="sim1/1"}')
	expect_status 2 ibscope check --history history >out
	expect_text out '^CRITICAL: sim0/1 .*does not answer'
	await_metric 'port_unreadable\{port="sim1/1"\} 0'
	await_slowly exceeds 'samples_total{port="sim1/1"}' "$samples"
	daemon_stop
}

scrapes_query_nothing()
{
	local queries

	queries=$(knob sim0 queries)
	# A page is reused for 0.1 s.
	for _ in 1 2 3; do
		sleep 0.2
		scrape || return
	done
	(($(knob sim0 queries) == queries))
}

test_the_module_is_picked_up_and_a_scrape_touches_no_hardware()
{
	modprobe -r ibscope
	echo 'install ibscope false' >/etc/modprobe.d/ibscope.conf
	daemon_start --interval 1m --fast-interval off
	await_metric 'module_in_use 0' 'port_info.*source="sysfs"'
	rm /etc/modprobe.d/ibscope.conf
	modprobe ibscope
	await_metric 'module_in_use 1' 'port_info.*source="module"' 'samples_total.*sim0.* [1-9]'
	# The next sample may fall due meanwhile.
	await_slowly scrapes_query_nothing
}

rig_load pairs=1 && rig_opensm && rig_ipoib connected 65520 && tap_run
