#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: timeout=240
# Two mrc nodes take each other for plain RoCE peers, which lets every verbs test run on that stream.
source "$LAB/../verbs/scenario.sh"

fabric cables planes=2
speak_roce

step "Every operation, and every error"
verbs_test "[rc],[read],[atomic],[window],[extended],[srq],[ud]"
expect "SACKs" "$(counter h2 sacks_sent)" = 0

step "At 2 % loss, one packet at a time"
segment_bursts h1
segment_bursts h2
lose_one_in 50
verbs_test family=4 "[mixed]"
stop_losing

step "A mark slows the sender down"
shape_plane 0 rate 50mbit loss 20% ecn
shape_plane 1 rate 50mbit loss 20% ecn
transfers
expect "notifications sent" "$(counter h2 cnps_sent)" -gt 10
expect "and received" "$(counter h1 cnps_received)" -gt 10
