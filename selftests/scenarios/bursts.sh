#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: timeout=180
# By default packets travel as GSO buffers: whole over veth, or segmented on the way.
source "$LAB/scenario.sh"

# bursts_cross: in both families, and with a short last packet that needs padding.
bursts_cross() {
	transfers family=6 --size 262144
	transfers family=4 --size 100001
	expect "packets that were damaged" \
		"$(query h2 dev '.[0].counters | .rx_bad_icrc + .rx_malformed')" = 0
}

for kind in srv6 cables; do
	step "Whole: $kind"
	fabric $kind planes=4
	bursts_cross
	bursts=$(counter h2 rx_bursts)
	expect "buffers received" "$bursts" -ge 10

	step "Segmented: $kind"
	segment_bursts h1
	bursts_cross
	expect "buffers received, as before" "$(counter h2 rx_bursts)" = "$bursts"

	step "Segmented, and merged again by GRO: $kind"
	merge_bursts h2
	bursts_cross
	[[ $kind != cables ]] || expect "buffers received" "$(counter h2 rx_bursts)" -gt "$bursts"

	step "Segmented, with 2 % loss: $kind"
	lose_one_in 50
	STREAM_SECONDS=1 bursts_cross
	expect "packets dropped" "$(dropped h2)" -ge 1
	remove_fabric
done
