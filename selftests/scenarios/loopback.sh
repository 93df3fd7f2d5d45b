#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: cpus=2
# Programs on one host reach each other without any plane.
source "$LAB/scenario.sh"

loops_back() {
	transfers target=h1 family=6
	transfers target=h1 family=4 --size 100001
}

fabric cables planes=2

step "With planes, none of them carries it"
mark_ports h1
loops_back
sent_since_mark h1
expect "bytes on the ports" $((sent[0] + sent[1])) -lt 4096

step "With every plane down"
ip -netns h1 link set eth1 down
ip -netns h1 link set eth2 down
loops_back
expect_text "two processes" "$(pair server=h1 ibv_rc_pingpong -c -e -n 20)" '20 iters in'
mrc-stream mrc1:0 mrc1:0 --seconds 0.2 >"$RESULTS/link-local.json"

step "With no plane at all, in bursts"
on h1 mrcctl plane del mrc1 eth1
on h1 mrcctl plane del mrc1 eth2
on h1 mrcctl dev set mrc1 burst 8
loops_back
