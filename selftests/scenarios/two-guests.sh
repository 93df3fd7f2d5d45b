#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: timeout=400 peer=today nics=e1000e,virtio-net-pci,vmxnet3
# Two machines on emulated NICs and SRv6: a plane fails, the peer pauses, and the peer reboots.
source "$LAB/scenario.sh"

goes_on() {
	wait_for "$1" reads -gt $(($(counter h1 data_sent) + 500)) counter h1 data_sent
}

# ib_write_bw runs only when nothing else does, so asking must leave it some time.
connected_qps() {
	sleep 2
	query h1 qp 'map(select(.type == "rc" and .state == "rts")) | length'
}

stream_ended() {
	! streaming
}

fabric srv6
transfers family=4 writer=h2 target=h1

step "Stock ib_write_bw and a checked stream, while plane 1 goes silent"
# Slow enough to leave both programs some of the processor.
shape rate=4mbit
# 1.1 s for each of seven retries, which outlasts the pause below.
start_stream --seconds 600 --depth 4 --ack-timeout 18
# ib_write_bw must outlast the next three commands, which take 15 s each on the debug kernel.
seconds=16
[[ $LAB_KERNEL != debug ]] || seconds=160
pair ib_write_bw -D $seconds -t 4 -u 18 >"$RESULTS/ib_write_bw.log" &
perftest=$!
PATIENCE=150 wait_for "both are connected" reads -ge 2 connected_qps
silence_plane 1
wait_for "the writers lose packets" reads -ge 1 dropped h2
kill -0 $perftest || fail "ib_write_bw ended before the plane failed"
wait_for "they leave it" reads -eq 0 count_paths h1 \
	".peer == \"$(address h2)\" and .plane == 1 and .state == \"good\""
wait $perftest
expect_text "ib_write_bw finished" "$(<"$RESULTS/ib_write_bw.log")" ' 65536 +[1-9][0-9]* +[0-9.]+ +[0-9.]+'
goes_on "the stream goes on"
mend_plane 1

step "The peer stands still for two seconds"
tell_qemu peer stop
sleep 2
tell_qemu peer cont
goes_on "the stream goes on"
stop_stream
expect "its longest pause, in ms" "$(stream_report '.longest_pause_ms | floor')" -ge 1900
expect "queue pairs that failed" "$(counter h1 qp_errors)" = 0

for ((round = 0; round < ${REBOOTS:-1}; round++)); do
	step "The peer is reset under a stream, which must fail and not hang"
	start_stream --seconds 600 --interval 60
	reset_peer
	wait_for "the writer ends" stream_ended
	wait "$STREAM_PID" && fail "the writer saw no error"
	expect "its failed writes" "$(stream_report .failed_completions)" -ge 1
	expect "writes that completed with wrong bytes" "$(stream_report .wrong_writes)" = 0

	step "It comes back, and this node needs nothing"
	wire_peer
	await_carriers h2
	add_device h2
	wait_for "it answers" pings h1 h2
	transfers
done
