# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Runs a daemon whose files are all in the working folder, on a port that the kernel picks.

# daemon_start ARGUMENT...: sets daemon and url. Its messages go to ./log.
daemon_start()
{
	: >log
	ibscope daemon --config "${DAEMON_CONFIG:-/dev/null}" --listen 127.0.0.1:0 \
		--history history --recordings flights "$@" 2>log &
	daemon=$!
	await has_started
	url=$(grep -o 'http://.*' log) || fail "$(<log)"
}

has_started()
{
	[[ $(<log) == *'serving http'* ]] || ! kill -0 "$daemon" 2>/dev/null
}

daemon_stop()
{
	kill -TERM "$daemon"
	wait "$daemon"
}

# get URL: prints the body. It starts far sooner than curl in an emulated guest.
get()
{
	local place=${1#http://} socket status line
	local address=${place%%/*}

	exec {socket}<>"/dev/tcp/${address/://}" || return
	printf 'GET /%s HTTP/1.0\r\n\r\n' "${place#*/}" >&$socket
	read -r _ status _ <&$socket
	while read -r line && [[ $line != $'\r' ]]; do
		:
	done <&$socket
	cat <&$socket
	exec {socket}>&-
	[[ $status == 200 ]]
}

# Of a series that comes twice Prometheus keeps one value, and promtool does not mind.
scrape()
{
	get "$url" >page &&
		awk '!/^#/ { NF--; if (seen[$0]++) { print "# twice: " $0; exit 1 } }' page
}

# await_slowly COMMAND...: for one that costs too much to try 50 times a second.
await_slowly()
{
	local start=$SECONDS

	until "$@"; do
		((SECONDS - start < 120)) || fail "gave up waiting for: $*" || return
		sleep 0.2
	done
}

has_metric()
{
	scrape && grep -qE -- "^ibscope_$1" page
}

# await_metric PATTERN...: each must come to match a line of ./page, after "ibscope_".
await_metric()
{
	local pattern

	for pattern; do
		await_slowly has_metric "$pattern" ||
			fail "$(grep -F "${pattern%%[\\\{ ]*}" page; tail -n 20 log)" || return
	done
}

# metric SERIES: its value on the last page.
metric()
{
	awk -v series="ibscope_$1" '$1 == series { print $2; found = 1 } END { exit !found }' page
}

# exceeds SERIES VALUE
exceeds()
{
	scrape && (($(metric "$1") > $2))
}

# await_trigger KIND: sets recording, once one of that kind has begun.
await_trigger()
{
	await_slowly grep -q "recording to .*-$1.ibs" log
	recording=$(grep -om 1 "flights/.*-$1.ibs" log)
}

# await_recording KIND: the same, once it is complete.
await_recording()
{
	await_trigger "$1"
	await_slowly is_closed "$recording"
}

is_closed()
{
	[[ -z $(find "/proc/$daemon/fd" -lname "*$1" 2>/dev/null) ]]
}
