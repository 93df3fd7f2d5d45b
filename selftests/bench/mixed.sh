#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: icount timeout=900
# One queue pair on a plane of 1000 Mb/s and a second that is slower or longer.
source "$LAB/scenario.sh"
source "$REPO/selftests/bench/report.bash"
source "$REPO/selftests/bench/timeline.bash"

FIRST_MBPS=1000
DELAY_US=50

# Sizes and depths. The first is a stream.
LOADS=("65536 32" "1048576 1" "65536 1" "4096 1")

# rates: sets `mbps`, for each load. The first 0.1 s of each is not counted.
rates() {
	local load size depth
	mbps=()
	for load in "${LOADS[@]}"; do
		read -r size depth <<<"$load"
		mrc-stream mrc1 mrc2 --size "$size" --depth "$depth" --seconds 0.3 >"$RESULTS/stream.json"
		mbps+=("$(goodput_from "$(stream_report .start_unix_s) + 0.09")")
	done
}

# second_plane NEAR_MBPS FAR_MBPS DELAY_US: the far link is from its switch to h2.
second_plane() {
	shape_plane 1 rate "$1mbit" delay "$3us"
	tc -netns p1switch qdisc replace dev toh2 root netem rate "$2mbit"
}

# compare WHAT SECOND_MBPS
compare() {
	local index shares=()
	rates
	for index in "${!LOADS[@]}"; do
		shares+=("$(percent "${mbps[index]}" "${alone[index]}")")
	done
	row "$1" Mb/s "64Kx32=${mbps[0]}" "1Mx1=${mbps[1]}" "64Kx1=${mbps[2]}" "4Kx1=${mbps[3]}"
	figure "  the stream, of both planes' sum" "$(percent "${mbps[0]}" "$FIRST_MBPS + $2")" % floor 97
	figure "  the worst load, of the first plane alone" \
		"$(printf '%s\n' "${shares[@]}" | sort -g | sed -n 1p)" % floor 91.5
}

slows_under_load() {
	local changed_s
	second_plane $FIRST_MBPS 0 $DELAY_US
	start_stream --seconds 0.9
	sleep 0.2
	tc -netns p1switch qdisc change dev toh2 root netem rate 100mbit
	changed_s=$EPOCHREALTIME
	finish_stream
	figure "1000 falls to 100 under load: of the sum, 0.1 s on" \
		"$(percent "$(goodput_from "$changed_s + 0.1")" "$FIRST_MBPS + 100")" % ge 90
}

fabric switched planes=2
shape rate=${FIRST_MBPS}mbit delay_us=$DELAY_US
mrc-stream mrc1 mrc2 --seconds 0.01 --depth 1 >/dev/null

title "One QP on a plane of $FIRST_MBPS Mb/s, and a second; bytes a write, and writes in flight"
columns 64Kx32 1Mx1 64Kx1 4Kx1
on h1 mrcctl plane drain mrc1 eth2
rates
alone=("${mbps[@]}")
row "no second plane" Mb/s "64Kx32=${mbps[0]}" "1Mx1=${mbps[1]}" "64Kx1=${mbps[2]}" "4Kx1=${mbps[3]}"
on h1 mrcctl plane undrain mrc1 eth2
for second in 250 100 10; do
	second_plane $second 0 $DELAY_US
	compare "$second Mb/s" $second
done
second_plane $FIRST_MBPS 100 $DELAY_US
compare "100 Mb/s at the far end" 100
second_plane $FIRST_MBPS 0 $((20 * DELAY_US))
compare "1000 Mb/s, and ten times as long" $FIRST_MBPS
slows_under_load
finish
