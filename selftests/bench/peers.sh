#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: icount timeout=2400
# What a byte and a message cost: stock perftest over mrc, rxe and siw, and TCP, with no
# shaping. An instruction takes 1 ns, and both ends and the links share the one processor.
source "$LAB/scenario.sh"
source "$REPO/selftests/bench/report.bash"
source "$REPO/selftests/bench/perftest.bash"

SIZES=(64 $((4 * KiB)) $((64 * KiB)) "$MiB")
OPERATIONS=(write send read)
declare -A rate median tail

# measure_rates NAME TRANSPORT [SIZE...]: every operation, at those sizes or at all.
measure_rates() {
	local sizes=("${@:3}") operation size gbps kmps
	(($# > 2)) || sizes=("${SIZES[@]}")
	for operation in "${OPERATIONS[@]}"; do
		for size in "${sizes[@]}"; do
			bandwidth "$2" "$operation" "$size"
			rate[$1 $operation $size]=$gbps
			((size > 64)) || rate[$1 $operation $size]=$kmps
		done
	done
}

# measure_transport NAME
# shellcheck disable=SC2034
measure_transport() {
	local operation median_us tail_us
	measure_rates "$1" "$1"
	for operation in read send; do
		latency "$1" $operation 64
		median[$1 $operation]=$median_us tail[$1 $operation]=$tail_us
	done
}

tcp_gbps() {
	on h2 iperf3 --server --one-off >/dev/null &
	poll listening h2 5201
	on h1 iperf3 --client fe80::12%eth1 --bytes 256M --json | jq '.end.sum_received.bits_per_second / 1e9'
	wait $!
}

# Instructions a byte, as Gb/s.
floor_gbps() {
	insmod "$BUILD/floor-$LAB_KERNEL/mrc_floor.ko" message_size="$MiB"
	jq -n "$MiB * 8 / $(</sys/module/mrc_floor/parameters/all_ns)"
	rmmod mrc_floor
}

# compare WHAT UNIT TABLE KEY NAME...: a row of that table, for those that were measured.
compare() {
	local -n table=$3
	local name cells=()
	for name in "${@:5}"; do
		cells+=("$name=${table[$name $4]:-}")
	done
	row "$1" "$2" "${cells[@]}"
}

print_tables() {
	local names=(mrc "burst 1" segmented "with GRO" SRv6 RoCE rxe siw) operation size
	title "One QP, path MTU 4096. mrc has eight veth planes, and bursts cross them whole"
	columns "${names[@]}"
	for operation in "${OPERATIONS[@]}"; do
		compare "$operation, 64 B" k/s rate "$operation 64" "${names[@]}"
		for size in "${SIZES[@]:1}"; do
			compare "$operation, $((size / KiB)) KiB" Gb/s rate "$operation $size" "${names[@]}"
		done
	done
	for operation in read send; do
		compare "$operation latency, 64 B, median" us median $operation "${names[@]}"
		compare "$operation latency, 64 B, 99th percentile" us tail $operation "${names[@]}"
	done
	echo
	figure "TCP on one veth pair, iperf3" "$tcp" Gb/s
	figure "the three passes over each byte, and nothing else" "$bytes_alone" Gb/s
}

print_ratios() {
	title "mrc against its peers"
	ratio "1 MiB writes, over rxe" "${rate[mrc write $MiB]}" "${rate[rxe write $MiB]}" floor 2.61
	ratio "1 MiB writes, over siw" "${rate[mrc write $MiB]}" "${rate[siw write $MiB]}" floor 1.22
	ratio "1 MiB writes with burst 1, over rxe" "${rate[burst 1 write $MiB]}" "${rate[rxe write $MiB]}" \
		floor 1.38
	ratio "64 KiB writes, over rxe" "${rate[mrc write 65536]}" "${rate[rxe write 65536]}" floor 2.17
	ratio "1 MiB reads, over rxe" "${rate[mrc read $MiB]}" "${rate[rxe read $MiB]}" floor 2.63
	ratio "1 MiB sends, over rxe" "${rate[mrc send $MiB]}" "${rate[rxe send $MiB]}" floor 2.57
	ratio "64 B writes a second, over rxe" "${rate[mrc write 64]}" "${rate[rxe write 64]}" floor 2.18
	ratio "64 B READ latency, over rxe's" "${median[mrc read]}" "${median[rxe read]}" ceiling 0.78
	ratio "64 B SEND latency, over rxe's" "${median[mrc send]}" "${median[rxe send]}" ceiling 0.76
	ratio "1 MiB writes in SRv6, over bare" "${rate[SRv6 write $MiB]}" "${rate[mrc write $MiB]}" floor 0.97
	ratio "1 MiB writes as plain RoCE, over rxe" "${rate[RoCE write $MiB]}" "${rate[rxe write $MiB]}" floor 2.76
	ratio "1 MiB reads as plain RoCE, over rxe" "${rate[RoCE read $MiB]}" "${rate[rxe read $MiB]}" floor 3.09
}

bytes_alone=$(floor_gbps)

step "rxe"
rxe_pair
measure_transport rxe
remove_rxe_pair

step "siw"
siw_on_loopback
measure_transport siw
remove_siw

step "mrc"
fabric cables
tcp=$(tcp_gbps)
default_burst=$(query h1 dev '.[0].burst')
measure_transport mrc
set_everywhere burst 1
measure_rates "burst 1" mrc $((64 * KiB)) "$MiB"
set_everywhere burst "$default_burst"
encapsulate
measure_rates SRv6 mrc 64 "$MiB"
remove_fabric

fabric cables
speak_roce
measure_rates RoCE mrc 64 $((64 * KiB)) "$MiB"
remove_fabric

fabric cables
segment_bursts h1
segment_bursts h2
measure_rates segmented mrc "$MiB"
merge_bursts h1
merge_bursts h2
measure_rates "with GRO" mrc "$MiB"

print_tables
print_ratios
finish
