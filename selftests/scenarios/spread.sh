#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: icount timeout=180
# One queue pair spreads evenly over every plane and path, as the wire itself shows. The clock
# counts instructions, because a plane that a busy host delays would rightly get less.
source "$LAB/scenario.sh"

# packets_by_path: for each outer address and source port in the capture, a count.
packets_by_path() {
	tcpdump -Z root -ntr "$RESULTS/spread.pcap" 2>/dev/null |
		awk '{ packets[$6 $8]++ } END { for (path in packets) print packets[path] }'
}

fabric srv6
# Frames take turns, so their sizes must be equal for so few of them to come out even.
set_everywhere burst 2
planes_are_timed_truly || set_everywhere equal-turns on
expect "paths by default" "$(query h1 dev '.[0].paths')" -ge 128

for paths in 128 256; do
	step "$paths paths"
	on h1 mrcctl dev set mrc1 paths $paths
	start_capture h1 spread -i any -Q out greater 4096
	pair ib_write_bw -n $((paths / 2)) -m 4096 >/dev/null
	# An idle peer is forgotten after a minute, which this clock leaps while it waits for the capture.
	expect "paths in each plane" "$(query h1 path 'map(select(.peer == "fd00:0:0:2::2")) |
		group_by(.plane) | map(length) | unique | .[]')" = $((paths / 8))
	stop_capture
	mapfile -t packets < <(packets_by_path)
	expect "paths on the wire" ${#packets[@]} = $paths
	expect "the idlest's packets, in % of the busiest's" "$(evenness "${packets[@]}")" -ge 50
done

expect "the idlest plane's load, in % of the busiest's" "$(plane_evenness h1)" -ge 95
expect "the idler spine's load, in % of the other's" "$(evenness \
	"$(port_counter p5spine0 toleaf1 rx_bytes)" "$(port_counter p5spine1 toleaf1 rx_bytes)")" -ge 90
