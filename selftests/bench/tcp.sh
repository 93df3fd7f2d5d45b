#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: icount timeout=900
# One queue pair and one TCP flow, with Linux's defaults, share a port of 100 Mb/s.
source "$LAB/scenario.sh"
source "$REPO/selftests/bench/report.bash"
source "$REPO/selftests/bench/timeline.bash"

PORT_MBPS=100
SETTLE_S=2
MEASURED_S=4

# share WHAT NAMESPACE PORT QDISC...: the queue in front of that port is the bottleneck. TCP goes
# through the mrc netdev, unless TCP_ADDRESS says otherwise.
share() {
	local start_s least=(ge 25)
	[[ ! ${TCP_ADDRESS:-} ]] || least=()
	tc -netns "$2" qdisc add dev "$3" root handle 1: tbf rate ${PORT_MBPS}mbit burst 10k limit 1
	tc -netns "$2" qdisc add dev "$3" parent 1: "${@:4}"
	start_server h2 iperf3 --server --one-off
	await_server listening h2 5201
	start_stream --seconds $((SETTLE_S + MEASURED_S + 2)) --depth 128
	on h1 iperf3 --client "${TCP_ADDRESS:-$(address h2)}" --time $MEASURED_S --omit $SETTLE_S --json >"$RESULTS/tcp.json"
	finish_stream
	tc -netns "$2" qdisc del dev "$3" root
	start_s="$(stream_report .start_unix_s) + $SETTLE_S"
	figure "$1: mrc" "$(percent "$(goodput_between "$start_s" "$start_s + $MEASURED_S")" $PORT_MBPS)" % "${least[@]}"
	figure "  TCP" "$(percent "$(jq '.end.sum_received.bits_per_second / 1e6' "$RESULTS/tcp.json")" $PORT_MBPS)" \
		% "${least[@]}"
	# Idle peers are forgotten by then.
	sleep 150
}

fabric switched planes=1
mrc-stream mrc1 mrc2 --seconds 0.01 --depth 1 >/dev/null

title "One QP and one TCP flow on a port of $PORT_MBPS Mb/s; each one's share"
share "the host's port, a FIFO" h1 eth1 pfifo limit 1000
share "the host's port, fq_codel" h1 eth1 fq_codel
# The lab's switch shares the kernel. As a cable does, netem hides its queue from the sockets.
shape delay_us=50
for kib in 128 512 2048; do
	share "a switch's port, $kib KiB of queue" p0switch toh2 bfifo limit ${kib}k
done

title "The same, with TCP on the port's own address"
TCP_ADDRESS=fe80::12%eth1
for kib in 128 2048; do
	share "a switch's port, $kib KiB of queue" p0switch toh2 bfifo limit ${kib}k
done
finish
