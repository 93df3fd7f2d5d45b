#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# `mrcctl top` on a terminal of 80 x 24, without colour, and in a pipe.
source "$LAB/scenario.sh"

terminal() {
	tmux -S "$SOCKET" -f /dev/null "$@"
}

# open_top ENVIRONMENT: the shell that it returns to reports the terminal's modes.
open_top() {
	SOCKET=$(mktemp -u /run/top.XXXXXX)
	terminal new-session -d -x 80 -y 24 "$1 ip netns exec h1 mrcctl top; echo status \$?; stty -a; sleep 600"
}

shows() {
	terminal capture-pane -p "${@:2}" >"$RESULTS/screen.txt" && grep -Eq "$1" "$RESULTS/screen.txt"
}

export LC_ALL=C.UTF-8
fabric srv6 planes=4 spines=3
start_stream --seconds 600 --depth 4
silence_spine 2 1
on h1 mrcctl path deny mrc1 plane 3 uplink 0

step "On a terminal"
open_top ""
wait_for "the dead spine" shows '^ 2 eth3 +up .*\|.*\] [1-9]X[1-9]$'
wait_for "the denied one" shows '^ 3 eth4 +up .*\] D[1-9][1-9]$'
wait_for "its paths' events share a line" shows 'mrc1 [0-9]+ paths bad: .* plane 2 uplink 1$'
cat "$RESULTS/screen.txt"
expect_text "nothing has scrolled" "$(head -n 1 "$RESULTS/screen.txt")" '^mrc1: up, 4/4 planes'
wait_for "in red" shows $'\e\\[31mX' -e
terminal resize-window -x 120 -y 30
wait_for "it follows the size" shows '^ 0 eth1 .{90,}\]'
terminal send-keys q
wait_for "q gives the terminal back" shows ' icanon .* echo '
expect_text "cleanly" "$(<"$RESULTS/screen.txt")" 'status 0'
terminal kill-server

step "With NO_COLOR"
open_top NO_COLOR=1
wait_for "the dead spine" shows 'X[1-9]$' -e
expect_failure "no colour" grep -q $'\e' "$RESULTS/screen.txt"
terminal kill-server

step "In a pipe"
ask 0 h1 top count 2 every 300ms
expect "pictures" "$(grep -c '^mrc1: up' <<<"$answer")" = 2
expect_failure "no control sequence" grep -q $'\e' <<<"$answer"
ask 0 h1 -j top count 1
holds "JSON" "$answer" '.devices[0].planes | map(.port) == ["eth1", "eth2", "eth3", "eth4"]'
stop_stream
