#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: icount timeout=900
# How much of a bulk transfer's work is done under a queue pair's lock, where one processor at a
# time can do it. Each sample of the kernel's stack is sorted by the functions in it.
source "$LAB/scenario.sh"
source "$REPO/selftests/bench/report.bash"
source "$REPO/selftests/bench/perftest.bash"

# A prime, and large beside the cost of unwinding a stack.
INSTRUCTIONS_PER_SAMPLE=200003
MESSAGES=256
PACKETS=$((MESSAGES * 4 * MiB / 4096))
UNDER_LOCK=' (finish_pass|mrc_transport_receive)[ .]'
SENDING=' mrc_(outbound|burst|requester|tracker)_'

# Prints instructions a packet: the sender's, those of them under the lock, and the receiver's two.
sort_samples() {
	perf script -i /tmp/perf.data -F ip,sym,dso 2>/dev/null |
		awk -v RS= -v locked="$UNDER_LOCK" -v sending="$SENDING" \
			-v scale="$INSTRUCTIONS_PER_SAMPLE" -v packets=$PACKETS '
			/mrc/ { all[$0 ~ sending]++; serial[$0 ~ sending] += $0 ~ locked }
			END {
				scale /= packets
				print all[1] * scale, serial[1] * scale, all[0] * scale, serial[0] * scale
			}'
}

# measure_shares WHAT PUBLISHED_SENDER PUBLISHED_RECEIVER: the published shares under the lock.
measure_shares() {
	local sender sender_locked receiver receiver_locked
	recorded "-g -c $INSTRUCTIONS_PER_SAMPLE" bandwidth mrc write $((4 * MiB)) --iters $MESSAGES
	read -r sender sender_locked receiver receiver_locked < <(sort_samples)
	title "$1"
	columns all locked
	row "the sender's, a packet" instructions "all=$sender" "locked=$sender_locked"
	ratio "  share under the lock" "$sender_locked" "$sender" ceiling "$2" "$WIDE_MARGIN"
	row "the receiver's, a packet" instructions "all=$receiver" "locked=$receiver_locked"
	ratio "  share under the lock" "$receiver_locked" "$receiver" ceiling "$3" "$WIDE_MARGIN"
}

fabric cables
measure_shares "4 MiB writes whose packets come in order" 0.18 0.31
shape skew_us=100
measure_shares "The same, where most come early, as they do through several processors" 0.15 0.14
finish
