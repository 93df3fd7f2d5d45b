#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: cpus=2
# Every byte arrives at 1 % loss on skewed planes, and only what was lost is sent again.
source "$LAB/scenario.sh"

fabric srv6
shape rate=10mbit delay_us=200 skew_us=300
lose_one_in 100

STREAM_SECONDS=3 transfers --size 100001
STREAM_SECONDS=2 transfers family=4 --size 5000 --qps 8
expect "packets dropped on the way there" "$(dropped h2)" -ge 5
expect "and on the way back" "$(dropped h1)" -ge 1
expect "resends, in % of the packets sent" \
	"$(query h1 dev '.[0].counters | .resent * 100 / .data_sent | ceil')" -le 10

stop_losing
wait_for "no path stays condemned" reads = 0 count_paths h1 '.state != "good"'
