#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: icount timeout=300
# Whether a WRITE has to wait a round trip for the atomic before it.
source "$LAB/scenario.sh"
source "$REPO/selftests/bench/report.bash"

PAIRS=32

title "One QP with $PAIRS pairs of requests in flight, 64 B writes, a round trip of 1 ms"
fabric cables
shape delay_us=500
measure mrc1 mrc2 --size 64 --depth $((2 * PAIRS)) --seconds 0.5
writes=$(stream_report '.bytes / .size / .seconds / 2 | floor')
figure "WRITE and WRITE" "$writes" pairs/s
measure mrc1 mrc2 --size 64 --depth $PAIRS --seconds 0.5 --after-atomic
atomics=$(stream_report '.bytes / .size / .seconds | floor')
figure "FETCH_ADD and WRITE" "$atomics" pairs/s
ratio "the second, against the first" "$atomics" "$writes" floor 0.87
finish
