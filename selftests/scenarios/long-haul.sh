#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: icount timeout=180
# With nothing tuned, a round trip of 20 ms works, with and without loss.
source "$LAB/scenario.sh"

fabric cables
shape rate=20mbit delay_us=10000
sprays
expect "packets resent" "$(counter h1 resent)" = 0
expect "the shortest round trip that mrcctl shows, in ms" \
	"$(query h1 path 'map(.rtt_ns // empty) | min / 1e6 | floor')" -ge 20

lose_one_in 100
STREAM_SECONDS=1 transfers
expect "packets dropped" "$(dropped h2)" -ge 1
remove_fabric

step "A round trip of 400 ms: the first probes are all taken for missed, and later ones are not"
fabric cables planes=4
shape rate=20mbit delay_us=200000
STREAM_SECONDS=3 transfers --depth 2 --ack-timeout 20
probes=$(counter h2 path_probes_sent) data=$(counter h2 data_received)
STREAM_SECONDS=5 transfers --depth 2 --ack-timeout 20
expect "the target's probes, in % of the data" \
	$((100 * ($(counter h2 path_probes_sent) - probes) / ($(counter h2 data_received) - data))) -le 30
