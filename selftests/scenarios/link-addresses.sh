#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: icount
# A peer whose link address changes is found again before a queue pair gives up, in half a second.
source "$LAB/scenario.sh"

TO_ALL="match u8 1 1 at -14"
ADVERTISEMENT="match u8 136 0xff at 40"
ARP_REPLY="match u16 2 0xffff at 6"

# knows FAMILY MAC
knows() {
	[[ $(ip -netns h1 neighbour show "$(address h2 "$1")" dev eth1) == *"lladdr $2"* ]]
}

fabric switched planes=1
shape rate=20mbit
number=10
for family in 6 4; do
	step "IPv$family: the node announces itself"
	pings h1 h2 $family
	ip -netns h2 link set eth1 address 02:00:00:00:09:$((++number))
	wait_for "an idle peer knows" knows $family 02:00:00:00:09:$number

	step "The announcement is lost"
	tc -netns h1 qdisc replace dev eth1 clsact
	tc_batch h1 "filter add dev eth1 ingress pref 1 protocol ipv6 u32 $TO_ALL $ADVERTISEMENT action drop
		filter add dev eth1 ingress pref 2 protocol arp u32 $TO_ALL $ARP_REPLY action drop"
	start_stream family=$family --seconds 1.5 --depth 2
	ip -netns h2 link set eth1 address 02:00:00:00:09:$((++number))
	finish_stream
	expect "announcements lost" "$(dropped h1)" -ge 1
	knows $family 02:00:00:00:09:$number
	tc -netns h1 qdisc delete dev eth1 clsact
done
