#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: icount timeout=180
# Planes of unequal delay reorder packets, and that is not taken for loss. The clock counts
# instructions, because a busy host would add delays of its own.
source "$LAB/scenario.sh"

fabric cables
for skew_us in 50 1000; do
	step "Each plane is $skew_us us longer than the last"
	shape rate=20mbit delay_us=200 skew_us=$skew_us
	held=$(counter h2 held)
	sprays
	expect "packets that arrived early" $(($(counter h2 held) - held)) -ge 100
	expect "packets resent" "$(counter h1 resent)" = 0
	expect "duplicates received" "$(counter h2 duplicates)" = 0
done
