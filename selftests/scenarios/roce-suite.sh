#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: timeout=900
# rdma-core's own test suite with its two players on different devices: mrc and rxe, then two of mrc.
source "$LAB/../rdma-core/scenario.sh"

# rxe's FLUSH has an ICRC of its own, and rxe repeats an atomic write with address 0.
ONLY_WITH_ITSELF='flush|odp_qp_ex_rc_atomic_write'
# A datagram or a fatal NAK is sent once, and rdma_cm repeats later than the suite waits. rxe cannot
# repeat the others.
ONLY_WITHOUT_LOSS='_ud|invalid|non_aligned|rdmacm|mw|atomic_write|zero_size'

# passed_between FIRST SECOND TEST...: the names of those that did.
passed_between() {
	suite_python "$1" "$LAB/../rdma-core/two_ends.py" "$SUITE" "$1:$(device_and_gid "$1" 4)" \
		"$2:$(device_and_gid "$2" 4)" "${@:3}" 2>>"$RESULTS/suite.log"
}

# all_pass FIRST SECOND TEST...
all_pass() {
	passed_between "$@" >"$RESULTS/passed"
	expect "of $(($# - 2)) tests from $1 to $2, those that did not pass" \
		"$(printf '%s\n' "${@:3}" | comm -23 - "$RESULTS/passed")" = ""
}

# Plain RoCE leaves multicast to the network.
forward_groups() {
	local ports from to
	for ports in "eth1 toplain" "eth2 toplain" "toplain eth1"; do
		read -r from to <<<"$ports"
		tc_batch h2 "qdisc replace dev $from clsact
filter add dev $from ingress pref 3 protocol ip u32 match ip dst 230.0.0.0/8 action mirred egress redirect dev $to"
	done
}

has_received() {
	(($(counter h1 data_received) > $1))
}

# passes_despite_faults FIRST SECOND PORT: the port goes down while the tests run.
passes_despite_faults() {
	local enough=$(($(counter h1 data_received) + 500)) fault_pid
	{ PATIENCE=200 poll has_received "$enough" && ip -netns h1 link set "$3" down; } &
	fault_pid=$!
	lose_at_router 100
	all_pass "$1" "$2" "${reliable[@]}"
	expect_failure "$3 is down by now" on h1 grep -qx up "/sys/class/net/$3/operstate"
	wait "$fault_pid"
	stop_losing_at_router
	ip -netns h1 link set "$3" up
	ip -netns h1 address add fe80::11/64 dev "$3"
	poll on h2 ping -qc 1 -W 1 "fe80::11%$3" >/dev/null || fail "$3 does not come back"
}

plain_host 2
trap remove_plain_host EXIT
add_device h1

step "What rxe passes with itself"
passed_between plain plain tests flush_range >"$RESULTS/on-rxe"
mapfile -t all <"$RESULTS/on-rxe"
mapfile -t with_rxe < <(grep -vE "$ONLY_WITH_ITSELF" "$RESULTS/on-rxe")
mapfile -t reliable < <(grep -vE "$ONLY_WITH_ITSELF|$ONLY_WITHOUT_LOSS" "$RESULTS/on-rxe")
expect "tests that join two ends" "${#with_rxe[@]}" -gt 45
expect "and that bear a loss" "${#reliable[@]}" -gt 15
# Linux 6.1 has no FLUSH.
if grep -q 'test_qp_ex_rc_flush$' "$RESULTS/on-rxe"; then
	expect "our own FLUSH tests on rxe" "$(grep -c '^flush_range' "$RESULTS/on-rxe")" = 3
fi
expect "without a route, what passes" "$(passed_between h1 plain "${reliable[0]}")" = ""

step "With rxe, both ways"
on h1 sh -ec "$(roce_routes mrc1 h2)"
on h1 mrcctl route add mrc1 230.0.0.0/8 roce
forward_groups
all_pass h1 plain "${with_rxe[@]}"
all_pass plain h1 "${with_rxe[@]}"

step "At 1 % loss, while a plane goes down"
passes_despite_faults h1 plain eth1
passes_despite_faults plain h1 eth2
expect "packets that h1 resent" "$(counter h1 resent)" -gt 0
expect "packets that rxe repeated" "$(counter h1 duplicates)" -gt 0

step "Two mrc nodes pass them all, in MRC and in plain RoCE"
trap - EXIT
remove_plain_host
remove_fabric
fabric cables planes=2
all_pass h1 h2 "${all[@]}"
speak_roce
all_pass h1 h2 "${all[@]}"
