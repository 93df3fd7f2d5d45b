#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: icount timeout=180
# A plane gets data as it can deliver it, wherever it is slow, and doctor names it. The clock counts
# instructions, because a busy host would add delays of its own.
source "$LAB/scenario.sh"

# second_plane_takes LEAST MOST OPTION...: percent of a stream's bytes, once it has been measured.
second_plane_takes() {
	local sent share
	transfers "${@:3}"
	mark_ports h1
	transfers "${@:3}"
	sent_since_mark h1
	share=$((100 * sent[1] / (sent[0] + sent[1])))
	expect "plane 1's share in %" $share -ge "$1"
	expect "plane 1's share in %" $share -le "$2"
}

# far_link NETEM_OPTION...: from plane 1's switch to h2.
far_link() {
	tc -netns p1switch qdisc replace dev toh2 root netem "$@"
}

fabric switched planes=2
shape rate=100mbit delay_us=50

step "A tenth of the speed at the far end"
far_link rate 10mbit
second_plane_takes 7 11
ask 0 h1 doctor
expect_text "doctor" "$answer" 'plane 1 \(eth2\) delivers only [0-9]{1,2}M to fd00:0:0:2::2'
second_plane_takes 0 2 --size 16384 --depth 1

step "The link is mended"
far_link rate 0bit
second_plane_takes 45 55
expect "paths of a slow plane" "$(count_paths h1 .slow_mbps)" = 0

step "A plane that is ten times as long serves a stream, and not a lone write"
far_link rate 0bit delay 5ms
second_plane_takes 40 55
expect "paths of a slow plane" "$(count_paths h1 .slow_mbps)" = 0
second_plane_takes 0 2 --size 16384 --depth 1
