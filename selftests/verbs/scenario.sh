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
	MRC_TEST_DEVICE_A=$(device_and_gid $first $family)
	MRC_TEST_DEVICE_B=$(device_and_gid $second $family)
	rm -f $MRC_TEST_REQUESTS $MRC_TEST_REPLIES
	mkfifo $MRC_TEST_REQUESTS $MRC_TEST_REPLIES
	serve_requests <>$MRC_TEST_REQUESTS 1<>$MRC_TEST_REPLIES &
	server=$!
	$program --rng-seed "${SEED:-1}" --min-duration 3 --abortx 10 "$@" || status=$?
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

# expect_disorder: the faults did reach the queue pairs from h1 to h2.
expect_disorder() {
	expect "packets that the fabric dropped at h2" "$(dropped h2)" -gt 0
	expect "packets that h1 resent" "$(counter h1 resent)" -gt 0
	expect "packets that h2 held for their turn" "$(counter h2 held)" -gt 0
}

await_good_paths() {
	wait_for "all of h1's paths are good" reads -eq 0 count_paths h1 '.state != "good"'
}

# expect_clean_run: no queue pair failed, and the planes carried RDMA from h1 to h2.
expect_clean_run() {
	expect "queue pairs that failed" $(($(counter h1 qp_errors) + $(counter h2 qp_errors))) = 0
	expect "RDMA packets that reached h2" "$(counter h2 data_received)" -ge 100
}
