#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: icount timeout=600
# What a byte costs: 1 MiB writes with no shaping, beside rxe. One instruction takes 1 ns,
# and both ends, the links and mrc-stream's check of the data share the one processor.
source "$LAB/scenario.sh"
source "$REPO/selftests/bench/report.bash"

# goodput FROM TO: in Gb/s.
goodput() {
	measure "$1" "$2" --size $((1 << 20)) --depth 4 --seconds 0.6
	stream_report '.goodput_mbps / 1000'
}

# mrc_on WHAT [TARGET_RATIO]
mrc_on() {
	local rate
	rate=$(goodput mrc1 mrc2)
	figure "$1" "$rate" Gb/s
	figure "  over rxe" "$(jq -n "$rate / $rxe")" times ${2:+ge "$2"}
}

title "One QP, 1 MiB writes, veth with an MTU of 9000, path MTU 4096"
rxe_pair
rxe=$(goodput rxe1 rxe2)
figure "rxe on one cable" "$rxe" Gb/s
remove_rxe_pair

fabric cables
mrc_on "mrc on eight cables, default settings" 1.5
for burst in 1 8; do
	on h1 mrcctl dev set mrc1 burst $burst
	mrc_on "mrc on eight cables, burst $burst"
done
remove_fabric

fabric srv6
mrc_on "mrc on eight SRv6 planes, with their three switches"
finish
