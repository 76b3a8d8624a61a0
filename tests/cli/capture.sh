#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# rtt against outside tools, on one run. tshark is too slow to run in the guest.
# shellcheck disable=SC2016

. tests/tap.sh

top=$PWD

in_the_guest()
{
	local before

	. tests/selftests/ipoib.sh
	cd "$1"
	setup
	knob sim0 delay_us 300
	tcpdump -i ib0 -s 128 --time-stamp-precision nano --immediate-mode -Z root \
		-w /tmp/capture tcp 2>/tmp/tcpdump &
	await grep -q listening /tmp/tcpdump
	before=$(statistic tx_packets)
	ibscope rtt -j -o /tmp/out ib0 --trace -- traffic -s 4096 -w 2 -n 10 $PEER
	echo "{\"type\": \"interface\", \"sent\": $(($(statistic tx_packets) - before))}" >>/tmp/out
	kill -INT $!
	wait $!
	cp /tmp/out /tmp/capture .
}

test_ack_times_agree_with_tshark_and_counts_with_the_interface()
{
	local shared

	mkdir -p "$top/build/guest-out"
	shared=$(mktemp -d "$top/build/guest-out/capture.XXXXXX")
	"$top/scripts/modules" 6.12
	(cd "$top" && scripts/guest --icount tests/cli/capture.sh --guest "$shared")
	mv "$shared"/* .
	rmdir "$shared"

	# tshark times only the newest send that an ACK covers.
	tshark -n -r capture -Y "ip.src == 192.0.2.2 && tcp.analysis.ack_rtt" -T fields \
		-e tcp.analysis.ack_rtt | jq -sc '{type: "tshark", ns: map(. * 1e9)}' >>out
	expect out 'of("timing")[0].sends == of("interface")[0].sent' \
		'of("tshark")[0].ns | length >= 20 and any(. > 4e7)' \
		'[(of("send") | map(select(.ack_ns)) | group_by(.time_ns + .ack_ns) |
		   map(max_by(.time_ns).ack_ns)), of("tshark")[0].ns] | transpose |
		 each(.[0] - .[1] | fabs < 2e4)'
}

if [[ ${1-} == --guest ]]; then
	set -e
	in_the_guest "$2"
else
	tap_run
fi
