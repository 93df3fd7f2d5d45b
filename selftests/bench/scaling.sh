#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: icount timeout=1800
# mrc against itself: more queue pairs, planes, peers, routes and memory.
source "$LAB/scenario.sh"
source "$REPO/selftests/bench/report.bash"
source "$REPO/selftests/bench/perftest.bash"

# on_queue_pairs TRANSPORT N: 4096 writes of 64 KiB in all. Sets `gbps`.
on_queue_pairs() {
	bandwidth "$1" write $((64 * KiB)) --qp "$2" --iters $((4096 / $2 + 1)) --tx-depth 4
}

more_queue_pairs() {
	local count gbps kmps
	local -A rate
	title "64 KiB writes on more queue pairs, total rate"
	columns mrc rxe
	rxe_pair
	for count in 1 64 1024; do
		on_queue_pairs mrc $count
		rate[$count]=$gbps
		on_queue_pairs rxe $count
		row "$count QPs" Gb/s "mrc=${rate[$count]}" "rxe=$gbps"
	done
	remove_rxe_pair
	ratio "mrc on 1024 QPs, over 1" "${rate[1024]}" "${rate[1]}" floor 0.98
}

# scale WHAT COUNT JQ_FILTER
scale() {
	on h1 mrc-scale "mrc1:$(gid_index h1)" "mrc2:$(gid_index h2)" "$1" "$2" | jq -r "$3"
}

idle_queue_pairs() {
	local bytes timers
	title "10,000 queue pairs, idle after a write each"
	read -r bytes timers < <(scale qps 10000 '"\(.kernel_bytes / 10000) \(.timers)"')
	figure "timers running in the module" "$timers" "" eq 0
	figure "kernel memory for each, beyond its rings" "${bytes%.*}" bytes le $((8 * KiB))
}

# tenfold WHAT COUNT PUBLISHED_TIME PUBLISHED_MEMORY
tenfold() {
	local few many
	read -ra few < <(scale "$1" "$2" '"\(.seconds) \(.kernel_bytes)"')
	read -ra many < <(scale "$1" $(($2 * 10)) '"\(.seconds) \(.kernel_bytes)"')
	ratio "$1, $(($2 * 10)) over $2: time to set up" "${many[0]}" "${few[0]}" ceiling "$3"
	ratio "$1, $(($2 * 10)) over $2: kernel memory" "${many[1]}" "${few[1]}" ceiling "$4"
}

# shellcheck disable=SC2034
more_planes() {
	local planes gbps kmps
	local -A rate
	title "1 MiB writes on more planes"
	for planes in 1 16; do
		fabric cables planes=$planes
		bandwidth mrc write "$MiB"
		rate[$planes]=$gbps
		figure "$planes planes" "$gbps" Gb/s
		remove_fabric
	done
	ratio "cost of a byte on 16 planes, over 1" "${rate[1]}" "${rate[16]}" ceiling 1.13
}

more_planes
fabric cables
more_queue_pairs
idle_queue_pairs
title "Ten times as much"
tenfold qps 1000 10.35 9.93
tenfold routes 3000 10.01 10.13
tenfold region-mib 128 9.82 10.17
# Each address is a neighbour on every plane, and the hosts share one kernel's table.
sysctl -qw net.ipv6.neigh.default.gc_thresh{2,3}=16384
for host in 1 2; do
	seq -f "address add fd00:0:0:$host::1%02g/48 dev mrc$host nodad" 60 | ip -netns h$host -batch -
done
sleep 1
tenfold peers 360 10.14 9.84
# Until they are forgotten. Telling them all of each plane that goes would take the one processor.
sleep 100
finish
