#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: icount timeout=600
# One queue pair on eight lanes of 50 Mb/s, beside rxe; then one plane goes silent.
source "$LAB/scenario.sh"
source "$REPO/selftests/bench/report.bash"

LANE_MBPS=50
LINE_MBPS=$((8 * LANE_MBPS))

# rxe fails its queue pair if its own qdisc drops a packet.
QUEUE_PACKETS=10000

# rxe_on LANES WHAT
rxe_on() {
	rxe_pair "$1" rate ${LANE_MBPS}mbit limit $QUEUE_PACKETS
	measure rxe1 rxe2 --seconds 2
	figure "$2" "$(stream_report .goodput_mbps)" Mb/s
	remove_rxe_pair
}

# The least that a port other than plane 3's has sent since the mark, in bytes.
idlest_survivor() {
	local sent
	sent_since_mark h1
	unset 'sent[3]'
	printf '%s\n' "${sent[@]}" | sort -n | sed -n 1p
}

silent_plane() {
	local fault_s marked_us bytes
	# The first fault installs a qdisc, which empties the port's queue.
	silence_plane 3
	mend_plane 3

	start_stream --seconds 2.5
	sleep 0.5
	fault_s=$EPOCHREALTIME
	silence_plane 3
	marked_us=${EPOCHREALTIME/./}
	mark_ports h1
	sleep 1
	bytes=$(idlest_survivor)
	marked_us=$((${EPOCHREALTIME/./} - marked_us))
	streaming || fail "the stream ended before the ports were read"
	wait "$STREAM_PID" || failed=1

	figure "packets that the plane swallowed" "$(dropped h2)" "" ge 1
	figure "failed completions" "$(stream_report .failed_completions)" "" eq 0
	figure "longest pause between completions" "$(stream_report .longest_pause_ms)" ms \
		ceiling 11 $WIDE_MARGIN
	figure "goodput from the fault on, of $((7 * LANE_MBPS))" "$(stream_report "[.intervals[] |
		select(.start_unix_s + 0.1 > $fault_s).goodput_mbps] | add / length")" \
		Mb/s floor $((7 * LANE_MBPS * 968 / 1000))
	figure "the idlest of the other planes, of $LANE_MBPS" \
		"$(jq -n "$bytes * 8 / $marked_us")" Mb/s ge $((LANE_MBPS * 9 / 10))
}

title "One QP, 64 KiB writes, eight lanes of $LANE_MBPS Mb/s with delays of 200 to 550 us"
rxe_on 1 "rxe on one lane"
rxe_on 8 "rxe on a round-robin bond of all eight"

fabric srv6
shape rate=${LANE_MBPS}mbit delay_us=200 skew_us=50 limit=$QUEUE_PACKETS
measure mrc1 mrc2 --seconds 2
figure "mrc on eight SRv6 planes, of $LINE_MBPS" "$(stream_report .goodput_mbps)" Mb/s \
	floor $((LINE_MBPS * 961 / 1000))
figure "packets resent" "$(counter h1 resent)" ""

title "The same, and one plane goes silent with its carrier up"
silent_plane
finish
