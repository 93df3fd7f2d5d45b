#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: icount timeout=900
# One queue pair between hosts whose ports are all on one switch.
source "$LAB/scenario.sh"
source "$REPO/selftests/bench/report.bash"
source "$REPO/selftests/bench/timeline.bash"

PORT_MBPS=50

# reaches WHAT PORTS STREAM_OPTION...
reaches() {
	start_stream "${@:3}" --seconds 1
	finish_stream
	figure "$1" "$(percent "$(goodput_from "$(stream_report .start_unix_s) + 0.3")" "$2 * $PORT_MBPS")" % floor 97
}

title "One QP, all ports of $PORT_MBPS Mb/s on one switch; of the summed rate of the host with fewer"
fabric flat planes=4
shape rate=${PORT_MBPS}mbit delay_us=100
for port in toh{1,2}p{0..3}; do
	tc -netns switch qdisc add dev "$port" root netem rate ${PORT_MBPS}mbit
done
mrc-stream mrc1 mrc2 --seconds 0.01 --depth 1 >/dev/null
reaches "four ports to four" 4
ip -netns switch link set toh2p0 down
reaches "  with a cable of the target's pulled" 3
ip -netns switch link set toh2p0 up
for ports in 3 2; do
	on h2 mrcctl plane del mrc2 eth$((ports + 1))
	sleep 3
	reaches "four ports to $ports" $ports
	reaches "$ports ports to four" $ports writer=h2 target=h1
done
finish
