#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: cpus=2 timeout=180
# Planes come and go under a running job, which sees one steady device throughout.
source "$LAB/../verbs/scenario.sh"

# while_streaming COMMAND...: three times under one stream.
while_streaming() {
	start_stream --seconds 600
	for _ in 1 2 3; do
		"$@"
	done
	stop_stream
	wait_for "every path is good" reads = 0 count_paths h1 '.state != "good"'
	sprays
}

# flap HOST
flap() {
	ip -netns "$1" link set eth2 down
	sleep 0.1
	ip -netns "$1" link set eth2 up
}

take_out_and_put_back() {
	on h1 mrcctl plane del mrc1 eth3
	on h1 mrcctl plane add mrc1 eth3 via fe80::2
}

drain_and_undrain() {
	on h1 mrcctl plane drain mrc1 eth4
	on h1 mrcctl plane undrain mrc1 eth4
}

identity() {
	rdma dev show mrc1
	ibv_devinfo -v -d mrc1 | grep GID
}

fabric srv6 planes=4
# A port that goes down loses its addresses, and cannot find its neighbour without one.
for host in h1 h2; do
	on $host sysctl -qw net.ipv6.conf.eth2.addr_gen_mode=0
done
before=$(identity)
stdbuf -oL ibv_asyncwatch -d mrc1 >"$RESULTS/events.log" &
wait_for "a program watches for events" grep -q "async event FD" "$RESULTS/events.log"
start_server h1 rping -s -a "$(address h1)" -V -C 3
await_server listening_on_rdma_cm h1

step "A port goes down and up"
while_streaming flap h1
step "So does one of the peer's"
while_streaming flap h2
step "A plane is removed and added"
while_streaming take_out_and_put_back
step "A plane is drained and undrained"
while_streaming drain_and_undrain

step "A drained plane carries no data"
on h1 mrcctl plane drain mrc1 eth4
mark_ports h1
transfers
sent_since_mark h1
expect "its load, in % of another's" $((100 * sent[3] / sent[0])) = 0

step "A plane's netdev is deleted"
start_stream --seconds 600
ip -netns h1 link del eth1
stop_stream
expect "the planes left" "$(query h1 plane 'map(select(.missing | not).port) | join(",")')" = eth2,eth3,eth4

[[ $(identity) == "$before" ]] || fail "the device or its GIDs changed:"$'\n'"$(identity)"
expect "events" "$(grep -c event_type "$RESULTS/events.log" || true)" = 0
run_client h2 rping -c -a "$(address h1)" -V -C 3
echo "ok: the listener from before all this still accepts"
