# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The lab's library, and what the scenarios of verbs programs add to it.
source "$LAB/scenario.sh"

# verbs_test [first=h1] [second=h2] [family=6] [program=mrc-verbs-test] CATCH2_ARGUMENT...
#
# Runs the tests between two hosts. Meanwhile it runs the lines of shell that
# the tests send, and answers each with "STATUS OUTPUT" and a null byte.
verbs_test() {
	local first=h1 second=h2 family=6 program=mrc-verbs-test server status=0
	while [[ $1 == [a-z]*=* ]]; do
		set_options "first second family program" "$1"
		shift
	done
	local -x MRC_TEST_REQUESTS=/run/verbs-requests MRC_TEST_REPLIES=/run/verbs-replies
	local -x MRC_TEST_DEVICE_A MRC_TEST_DEVICE_B
	MRC_TEST_DEVICE_A=$(device $first):$(gid_index $first $family)
	MRC_TEST_DEVICE_B=$(device $second):$(gid_index $second $family)
	rm -f $MRC_TEST_REQUESTS $MRC_TEST_REPLIES
	mkfifo $MRC_TEST_REQUESTS $MRC_TEST_REPLIES
	serve_requests <>$MRC_TEST_REQUESTS 1<>$MRC_TEST_REPLIES &
	server=$!
	$program --warn NoTests --rng-seed "${SEED:-1}" --use-colour no --min-duration 3 \
		--abortx 10 "$@" || status=$?
	kill $server
	((status == 0)) || fail "$program $* with SEED=${SEED:-1}"
}

# stress_test [OPTION...] CATCH2_ARGUMENT...
stress_test() {
	verbs_test program=mrc-stress-test "$@"
}

serve_requests() {
	local request output
	while read -r request; do
		# As a job, because a tested command would go on after its first failure.
		(eval "$request") </dev/null >/run/verbs-output &
		if wait $!; then printf '0 '; else printf '1 '; fi
		output=$(</run/verbs-output)
		printf '%s\0' "$output"
	done
}

# set_burst N: on every host.
set_burst() {
	local host
	for host in "${HOSTS[@]}"; do
		on "$host" mrcctl dev set "$(device "$host")" burst "$1"
	done
}

# lossy_and_skewed: 1 % loss, and one-way delays from 0.2 to 3.7 ms on eight planes.
lossy_and_skewed() {
	shape delay_us=200 skew_us=500
	lose_one_in 100
}

# expect_disorder: the faults did reach the queue pairs from h1 to h2.
expect_disorder() {
	expect "packets that the fabric dropped at h2" "$(dropped h2)" -gt 0
	expect "packets that h1 resent" "$(counter h1 resent)" -gt 0
	expect "packets that h2 held for their turn" "$(counter h2 held)" -gt 0
}

# each_plane COMMAND: gives it the number of every plane in turn.
each_plane() {
	local plane
	for ((plane = 0; plane < PLANES; plane++)); do
		"$1" $plane
	done
}

await_good_paths() {
	wait_for "all of h1's paths are good" reads -eq 0 count_paths h1 '.state != "good"'
}

# hold_plane PLANE: h2's leaf lets one more small packet through, and queues the rest.
hold_plane() {
	tc -netns "p$1leaf2" qdisc add dev toh2 root tbf rate 80bit burst 1400 limit 10m
}

# release_plane PLANE: the leaf sends what it has held. It takes a packet to wake its queue.
release_plane() {
	tc -netns "p$1leaf2" qdisc change dev toh2 root tbf rate 1gbit burst 1m limit 10m
	on "p$1leaf2" ping -q -c 1 -W 10 fe80::1%toh2
	tc -netns "p$1leaf2" qdisc delete dev toh2 root
}

# start_server HOST COMMAND...: in the background, with its output in $RESULTS/server.log.
start_server() {
	{ on "$1" chrt -i 0 "${@:2}" >"$RESULTS/server.log" 2>&1 || exit; } &
	SERVER_PID=$!
}

# await_server COMMAND...: until the command says that it listens.
await_server() {
	poll "$@" || fail "the server does not listen: $(<"$RESULTS/server.log")"
}

# listening_on_rdma_cm HOST
listening_on_rdma_cm() {
	[[ $(on "$1" rdma resource show cm_id) == *LISTEN* ]]
}

# run_client HOST COMMAND...: it and the server must succeed. Its output is left in `output`.
run_client() {
	output=$(on "$1" chrt -i 0 "${@:2}" 2>&1) ||
		fail "${*:2}: $output"$'\n'"The server said: $(<"$RESULTS/server.log")"
	wait "$SERVER_PID" || fail "the server of ${*:2}: $(<"$RESULTS/server.log")"
}

# rpings CLIENT SERVER 6|4: rping connects, READs, WRITEs and SENDs, and compares the data.
rpings() {
	local options=(-a "$(address "$2" "$3")" -V -C 10 -S 20000)
	start_server "$2" rping -s "${options[@]}"
	await_server listening_on_rdma_cm "$2"
	run_client "$1" rping -c -v "${options[@]}"
	expect "rping -V from $1 to $2 over IPv$3, rounds" "$(grep -c '^ping data' <<<"$output")" = 10
}

# expect_clean_run: no queue pair failed, and the planes carried RDMA from h1 to h2.
expect_clean_run() {
	expect "queue pairs that failed" $(($(counter h1 qp_errors) + $(counter h2 qp_errors))) = 0
	expect "RDMA packets that reached h2" "$(counter h2 data_received)" -ge 100
}

# kill_a_writer [OPTION...]: starts one more mrc-stream, and kills it in mid-transfer.
kill_a_writer() {
	local writer
	rm -f /run/doomed-started
	{ stream "$@" --seconds 3600 --started /run/doomed-started >/dev/null 2>&1 || exit; } &
	writer=$!
	poll test -e /run/doomed-started || fail "mrc-stream did not start"
	pkill -KILL -P $writer || fail "mrc-stream ended by itself"
	wait $writer || true
}
