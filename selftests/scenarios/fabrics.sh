#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: timeout=240
# IPv6 and IPv4 node addresses work in each of the four fabrics, and use all of it.
source "$LAB/scenario.sh"

spine_bytes() {
	port_counter "p3spine$1" toleaf1 rx_bytes
}

# sprays_over_spines FAMILY: Linux hashes IPv6 at random. For IPv4 it takes the hash that the frame
# brings through veth, which is the one that spreads paths over a port's transmit queues.
sprays_over_spines() {
	local first second
	first=$(spine_bytes 0) second=$(spine_bytes 1)
	sprays family="$1"
	expect "the idler spine's load, in % of the other's" \
		"$(evenness $(($(spine_bytes 0) - first)) $(($(spine_bytes 1) - second)))" \
		-ge $(($1 == 4 ? 70 : 20))
}

for kind in srv6 ecmp; do
	step "Routed: $kind"
	fabric $kind hosts=3 planes=4
	for family in 6 4; do
		sprays_over_spines $family
		sprays family=$family target=h3
	done
	expect "paths to a peer, at least" "$(query h1 path 'group_by(.peer) | map(length) | min')" -ge 128
	expect "paths with an outer header" "$(query h1 path 'map(.srv6 != null) | unique | .[]')" = \
		"$([[ $kind == srv6 ]] && echo true || echo false)"
	remove_fabric
done

for kind in switched cables; do
	step "On-link: $kind"
	fabric $kind planes=4
	sprays family=6
	sprays family=4
	expect "paths to a peer that each plane reaches in one way" \
		"$(query h1 path 'group_by(.peer) | map(length) | unique | .[]')" = 16
	remove_fabric
done
