#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: icount timeout=1200 nics=e1000e
# What a byte costs through a real driver: stock perftest over mrc and rxe, each on one cable
# between two emulated e1000e ports. No ethtool setting is changed.
source "$LAB/scenario.sh"
source "$REPO/selftests/bench/report.bash"
source "$REPO/selftests/bench/perftest.bash"

SIZES=($((64 * KiB)) $((4 * MiB)))
MTUS=(1500 9000)
# The published ratios, by MTU. Of the two sizes, the lower.
declare -A TIMES_RXE=([1500]=1.3 [9000]=1.5)
declare -A rate

# measure_writes TRANSPORT MTU
measure_writes() {
	# shellcheck disable=SC2034
	local size gbps kmps
	for size in "${SIZES[@]}"; do
		bandwidth "$1" write "$size"
		rate[$1 $2 $size]=$gbps
	done
}

# The hosts' cable is the second, which leaves the first for rxe.
rxe_on_nics() {
	local end
	new_namespace_defaults 0
	modprobe -a e1000e rdma_rxe
	for end in 1 2; do
		ip link set "$(find_nic 0 1 $((end - 1)))" down name "lane$end-0" mtu "$1"
		rxe_end $end 1
	done
	poll rxe_ends_meet || fail "the ends of rxe's link do not reach each other"
}

for mtu in "${MTUS[@]}"; do
	step "rxe, MTU $mtu"
	rxe_on_nics "$mtu"
	measure_writes rxe "$mtu"
	rdma link delete rxe1
	rdma link delete rxe2

	step "mrc, MTU $mtu"
	fabric cables mtu="$mtu"
	measure_writes mrc "$mtu"
	remove_fabric
done

title "One QP on one cable between two e1000e ports"
columns mrc rxe
for mtu in "${MTUS[@]}"; do
	for size in "${SIZES[@]}"; do
		ours=${rate[mrc $mtu $size]} theirs=${rate[rxe $mtu $size]}
		row "write, $((size / KiB)) KiB, MTU $mtu" Gb/s "mrc=$ours" "rxe=$theirs"
		ratio "  over rxe" "$ours" "$theirs" floor "${TIMES_RXE[$mtu]}"
	done
done
finish
