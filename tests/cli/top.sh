#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# top, in tmux.

. tests/tap.sh
. tests/fake_sysfs.sh

terminal()
{
	tmux -u -f /dev/null -S "$PWD/socket" "$@"
}

# start COMMAND: at 80x24. The terminal stays, and shows the exit status.
start()
{
	trap 'terminal kill-server' EXIT
	terminal new-session -d -x 80 -y 24 "$1; echo status \$?; sleep 600"
}

# shows PATTERN...: and leaves the screen in ./screen.
shows()
{
	terminal capture-pane -p >screen
	expect_text screen "$@" 2>/dev/null
}

see()
{
	await shows "$@" || expect_text screen "$@"
}

press()
{
	terminal send-keys "$@"
}

test_sixteen_ports_flows_and_findings_fit_and_every_page_opens()
{
	synthesize -p 16 -n 1000 -i 1500 -f 5 a
	start 'ibscope top --from a'
	see ENDED '^>mlx5_0/1 +ACTIVE +(▁|▂|▃)+ +[23][0-9]\.[0-9] % +100 % .* [45]\.[0-9] % +7$' \
		'^ mlx5_15/1 +ACTIVE +(▂)+ .* Gb/s +0\.2 % +0$' \
		':30004 > 192.0.2.2:5001 .* 50 us +150 us' 'warning mlx5_0/1: the link was down'
	terminal capture-pane -pe >coloured
	expect_text coloured $'\e\\[31m'
	press Enter
	see '^ mlx5_0/1  ACTIVE, InfiniBand, 100 Gb/s, ib0' '^ BER ' '^ stall .* peak 50\.. %' \
		'7 symbol_error +5 out_of_buffer'
	press f
	see '\[link_flap\]' 'reseat the cable'
	press '?'
	see 'q +quit'
	press Escape
	see '^>mlx5_0/1'
	terminal resize-window -x 60 -y 12
	see '1-5 of 16' FINDINGS
	press NPage NPage
	see '12-16 of 16' '^>mlx5_15/1'
	terminal resize-window -x 5 -y 2
	press Enter f '?' '?'
	terminal resize-window -x 132 -y 43
	see '^ mlx5_0/1' ':30000 >' 'STALL ERRORS$'
	press q
	see '^status 0'
}

test_a_flow_with_a_stuck_send_is_the_slowest()
{
	synthesize -n 1000 -i 1000 -f 30 --stuck a
	start 'ibscope top --from a'
	see ENDED
	grep -A 2 'SLOWEST FLOWS' screen | tail -n 2 >slowest
	head -n 1 slowest | grep -qE ':30000 > .* >1(\.0+)? s '
	expect_text slowest ':30029 > .* 300 us'
}

test_an_outage_is_current_when_it_ends_however_long_it_was()
{
	synthesize -n 100 -i 1000 --outage a
	start 'ibscope top --from a'
	see ENDED 'warning mlx5_0/1: the link was down for 2.* min'
}

test_a_removal_ends_the_window_that_is_judged()
{
	synthesize -n 1000 -i 1000 --absence a
	start 'ibscope top --from a'
	see ENDED 'symbol_error rose by 7 in 849 ms'
}

first_is()
{
	shows . && sed -n 3p screen | grep -q "$1"
}

test_live_ports_sort_and_pause()
{
	fake_port mlx5_0 1
	fake_port mlx5_1 2
	fake mlx5_0 counters/port_xmit_wait 4294967295
	fake mlx5_0 state '1: DOWN'
	start 'ibscope top --sysfs sys --record a'
	see '^>mlx5_0/1 DOWN .* full +0$' '^ mlx5_1/1 ACTIVE .* 0 b/s +0.0 % +0$' 'without the module' \
		'port_xmit_wait is saturated'
	press p s s s s
	see 'PAUSED +by errors'
	fake mlx5_1 counters/port_rcv_errors 3
	await eval "ibscope sample --from a -j 2>/dev/null | grep '\"port_rcv_errors\":3' >/dev/null"
	shows '^ mlx5_1/1 .* 0$'
	press p
	see '^ mlx5_1/1 .* 3$'
	first_is mlx5_1/1
	press C-c
	see '^status 0'
}

test_it_works_without_colour_or_unicode_and_names_stay_text()
{
	synthesize -n 1000 -i 1000 --name $'\e[2Jx' a
	start 'NO_COLOR=1 ibscope top --from a --ascii --wait-bytes 64 -t 1e-3'
	see ENDED '^>\\x1b\[2Jx0/1 +ACTIVE +-+ '
	terminal capture-pane -pe >coloured
	expect_no_text coloured $'\e\\[[0-9;]*3[0-7]m'
	LC_ALL=C expect_no_text screen '[^ -~]'
	press Enter
	see '^ stall .* peak 25\.. %' '^ BER +pass'
}

test_it_refuses_what_is_no_terminal_and_says_why_in_one_that_is()
{
	expect_refusal 'needs a terminal' ibscope top
	start 'TERM=dumb ibscope top; ibscope top --from nothing'
	see "terminal type 'dumb'" 'cannot read nothing' '^status 3'
}

tap_run
