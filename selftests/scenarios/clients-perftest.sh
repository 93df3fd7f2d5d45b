# SPDX-License-Identifier: GPL-2.0
# lab: cpus=2 timeout=300
# perftest: every operation, for bandwidth and latency, and its options that change the verbs used.
source "$LAB/../verbs/scenario.sh"

# A row of results: the size, the iterations, and a figure.
ROW=$'\n'' [0-9]+ +[0-9]+ +[0-9]+\.[0-9]+'

# With -R, perftest's server listens for the measured connection only after a handshake that lets its
# client go. A server that waits for a CPU just then has the client rejected with these words.
SERVER_WAS_LATE='RDMA_CM_EVENT_REJECTED; error: 8.'

# through_rdma_cm PROGRAM OPTION...
through_rdma_cm() {
	local attempt
	for attempt in 1 2 3; do
		start_server h2 "$@" -R -F -d mrc2
		await_server listening_on_rdma_cm h2
		output=$(on h1 chrt -i 0 "$@" -R -F -d mrc1 "$(address h2 4)" 2>&1) && break
		if [[ $output != *"$SERVER_WAS_LATE"* ]] || ((attempt == 3)); then
			fail "$* -R: $output"$'\n'"The server said: $(<"$RESULTS/server.log")"
		fi
		echo "$1: the server was late to listen"
		await_server listening_on_rdma_cm h2
		pkill -KILL -x "$1"
		wait "$SERVER_PID" || true
	done
	wait "$SERVER_PID" || fail "the server of $* -R: $(<"$RESULTS/server.log")"
	expect_text "$* -R" "$output" "$ROW"
}

# measures PROGRAM OPTION...
measures() {
	output=$(pair "$@")
	expect_text "$*" "$output" "$ROW"
}

fabric srv6 planes=4
for program in ib_{write,read,send,atomic}_{bw,lat}; do
	step "$program"
	measures "$program" -n 20
	through_rdma_cm "$program" -n 20
done

step "64 queue pairs"
for program in ib_{write,read,send}_bw; do
	measures "$program" -n 5 -s 8192 -q 64
done
measures ib_atomic_bw -n 5 -q 64 -A CMP_AND_SWAP

step "A shared receive queue"
measures ib_send_bw -n 20 -s 8192 -q 4 --use-srq
measures ib_send_lat -n 20 --use-srq

step "Both ways at once, UC and UD"
measures ib_write_bw -n 20 -b
measures ib_write_bw -n 20 -c UC
measures ib_send_lat -n 20 -c UD
expect_clean_run
