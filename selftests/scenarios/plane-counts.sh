#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: icount timeout=180
# A device works with the fewest planes and with the most. The clock counts instructions, because
# a plane that a busy host delays would rightly get less.
source "$LAB/scenario.sh"

for planes in 1 16; do
	step "Planes: $planes"
	fabric srv6 planes=$planes spines=1
	# Only the CPU limits this stream, so no plane is needed for its speed.
	set_everywhere equal-turns on
	STREAM_SECONDS=0.05 sprays
	expect "planes with good paths" \
		"$(query h1 path 'map(select(.state == "good").plane) | unique | length')" = $planes
	expect "what they delivered, the idlest in % of the busiest" \
		"$(query h2 plane 'map(.counters.rx_bytes) | min * 100 / max | floor')" -ge 80
	remove_fabric
done

# A write of 64 KiB ends in a packet that fits no burst, so its frames' sizes repeat with the rotation.
for shape in 4:5 3:8 4:8; do
	step "Planes: ${shape%:*}, bursts of ${shape#*:}"
	fabric srv6 planes=${shape%:*}
	set_everywhere burst ${shape#*:} equal-turns on
	STREAM_SECONDS=0.05 sprays
	for ((plane = 0; plane < PLANES; plane++)); do
		expect "plane $plane's idler spine, in % of the other" "$(evenness \
			"$(port_counter p${plane}spine0 toleaf1 rx_bytes)" \
			"$(port_counter p${plane}spine1 toleaf1 rx_bytes)")" -ge 60
	done
	remove_fabric
done
