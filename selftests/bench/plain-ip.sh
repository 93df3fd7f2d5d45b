#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: icount timeout=900
# One TCP flow through the mrc netdev: what it costs, and what it makes of eight planes.
source "$LAB/scenario.sh"
source "$REPO/selftests/bench/report.bash"
source "$REPO/selftests/bench/timeline.bash"

LANE_MBPS=50

# gbps_to ADDRESS
gbps_to() {
	start_server h2 iperf3 --server --one-off
	await_server listening h2 5201
	on h1 iperf3 --client "$1" --bytes 64M --json | jq '.end.sum_received.bits_per_second / 1e9'
	wait "$SERVER_PID"
}

# cost MTU PUBLISHED
cost() {
	local bare through
	fabric cables mtu="$1"
	bare=$(gbps_to fe80::12%eth1)
	through=$(gbps_to "$(address h2)")
	row "MTU $1" Gb/s "veth=$bare" "mrc=$through"
	ratio "  mrc, over the bare veth" "$through" "$bare" floor "$2"
	remove_fabric
}

# start_flow SECONDS: the report leaves out its first second.
start_flow() {
	on h2 chrt --other 0 python3 -S "$REPO/selftests/bench/tcp_sink.py" 5000 "$1" >"$RESULTS/stream.json" &
	SINK_PID=$!
	poll listening h2 5000
	on h1 chrt --other 0 bash -c "cat /dev/zero >/dev/tcp/$(address h2)/5000 2>/dev/null || true" &
}

# spread WHAT PUBLISHED_SHARE PUBLISHED_PAUSE_MS [PREPARATION...]
spread() {
	fabric cables
	shape rate=${LANE_MBPS}mbit delay_us=200 skew_us=50
	"${@:4}"
	# The first use loads modules, which would be a pause of its own.
	silence_plane 3
	mend_plane 3
	start_flow 2.5
	wait "$SINK_PID"
	figure "$1: goodput, of line rate" "$(percent "$(stream_report .goodput_mbps)" $((8 * LANE_MBPS)))" % floor "$2"
	start_flow 2.5
	sleep 1.5
	silence_plane 3
	wait "$SINK_PID"
	figure "  a plane goes silent: longest pause" "$(stream_report .longest_pause_ms)" ms ceiling "$3" "$WIDE_MARGIN"
	figure "  packets that it swallowed" "$(dropped h2)" "" ge 1
	remove_fabric
}

title "One TCP flow, with no shaping"
columns veth mrc
cost 9000 0.72
cost 1500 0.67

title "One TCP flow on eight planes of $LANE_MBPS Mb/s with delays of 200 to 550 us"
spread "buffers whole" 88 19
spread "frame by frame" 88 19 segment_tunnels h1
finish
