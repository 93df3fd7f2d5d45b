#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: icount timeout=180
# Planes of unequal delay reorder packets, and that is not taken for loss. The clock counts
# instructions, because a busy host would add delays of its own.
source "$LAB/scenario.sh"

# reorders SKEW_US MOST_RESENT
reorders() {
	local held
	step "Each plane is $1 us longer than the last"
	shape rate=20mbit delay_us=200 skew_us="$1"
	held=$(counter h2 held)
	sprays
	expect "packets that arrived early" $(($(counter h2 held) - held)) -ge 100
	expect "packets resent" "$(counter h1 resent)" -le "$2"
	expect "duplicates received" "$(counter h2 duplicates)" -le "$2"
}

fabric cables
reorders 50 0
# Until the planes have been timed anew, the shortest can be given a queue so long that a burst or
# two at its end pass for lost. That is under 1 % of the stream.
reorders 1000 24
