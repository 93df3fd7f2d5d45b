#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A spine and then a plane go silent, carrier up. Their paths are avoided, then probed back.
source "$LAB/scenario.sh"

# outage FAULT "ARGUMENTS" JQ_CONDITION PATHS NODE PORT
# The condition picks the paths that the fault hits, and the port receives their traffic.
outage() {
	local where resent before
	read -ra where <<<"$2"

	step "Silence in mid-stream: $1 $2"
	resent=$(counter h1 resent)
	start_stream --seconds 600
	"silence_$1" "${where[@]}"
	wait_for "packets are resent" reads -gt "$resent" counter h1 resent
	wait_for "its paths are bad" reads = 0 count_paths h1 "$3 and .state != \"bad\""
	stop_stream
	expect "their number, with the spares tried" "$(count_paths h1 "$3")" -ge "$4"
	expect "other paths condemned" "$(count_paths h1 "($3 | not) and .state == \"bad\"")" = 0

	step "A new queue pair avoids it from the start"
	before=$(query h1 path "map(select($3).losses) | add")
	transfers
	expect "data packets lost there, as before" "$(query h1 path "map(select($3).losses) | add")" = "$before"

	step "Mended"
	"mend_$1" "${where[@]}"
	wait_for "every path is good" reads = 0 count_paths h1 '.state != "good"'
	before=$(port_counter "$5" "$6" rx_bytes)
	sprays
	expect "bytes through it" $(($(port_counter "$5" "$6" rx_bytes) - before)) -ge 65536
}

fabric srv6
outage spine "3 1" '(.srv6 | contains(":3801:"))' 8 p3spine1 toleaf1
outage plane 5 '.plane == 5' 16 h2 eth6
expect "queue pairs that failed" "$(counter h1 qp_errors)" = 0
