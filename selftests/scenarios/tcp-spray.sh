#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: icount timeout=240
# One TCP flow takes all planes, and arrives in order. The clock counts instructions, because a host
# that stalls for longer than a segment waits would reorder it.
source "$LAB/scenario.sh"

# The planes must be the limit, or the shortest rightly carry all.
RATE=50mbit
[[ $LAB_KERNEL != debug ]] || RATE=10mbit

# sprays_in_order WHAT
sprays_in_order() {
	local family
	shape rate=$RATE delay_us=200 skew_us=500
	for family in 6 4; do
		step "IPv$family, $1"
		mark_ports h1
		# A plane whose first buffer was slow is tried again only after some dozens.
		TCP_MIB=12 tcp_copies h1 h2 $family
		sent_since_mark h1
		expect "the idlest plane's load, in % of the busiest's" "$(evenness "${sent[@]}")" -ge 40
	done
	# Of nearly 3000. How long one waits is a prediction, which now and then falls short.
	expect "segments that TCP got out of order" "$(tcp_counter h2 TcpExtTCPOFOQueue)" -le 3
	expect "and with a bad checksum" "$(tcp_counter h2 TcpInCsumErrors)" = 0
}

fabric srv6 planes=4
sprays_in_order "under SRv6"
remove_fabric
fabric cables planes=4
sprays_in_order "with the buffers whole"
remove_fabric
fabric cables planes=4
segment_tunnels h1
sprays_in_order "with the buffers split"

step "An idle connection writes while every plane is out, for longer than TCP would stand refusals"
on h2 timeout 100 busybox nc -l -p 5001 -e sh -c "cat >/tmp/late" &
listener=$!
poll listening h2 5001
mkfifo /tmp/words
on h1 bash -c "cat >/dev/tcp/$(address h2 4)/5001" </tmp/words &
{
	wait_for "it is connected" test -e /tmp/late >&2
	for port in eth{1..4}; do ip -netns h2 link set "$port" down; done
	wait_for "no plane is up" reads = 0 query h1 dev '.[0].planes_up' >&2
	echo late
	sleep 12
	for port in eth{1..4}; do ip -netns h2 link set "$port" up; done
} >/tmp/words
wait $listener
expect "what arrived" "$(</tmp/late)" = late

step "Under loss and corruption"
# At several times this rate, TCP itself sometimes runs out of retries.
for plane in 0 1 2 3; do
	shape_plane $plane rate 50mbit loss 1% corrupt 8%
done
TCP_MIB=12 tcp_copies h1 h2
expect "segments that TCP's checksum caught" "$(tcp_counter h2 TcpInCsumErrors)" -ge 1
