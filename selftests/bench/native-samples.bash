#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What ./native runs in each User-Mode Linux guest. $CLOCKS says which of "real" and "simulated"
# to measure. Each sample is a line of $RESULTS/samples.tsv: clock, processors, load, carrier, Gb/s.
source "$LAB/scenario.sh"
source "$REPO/selftests/bench/perftest.bash"

MESSAGE_SIZE=$((4 * MiB))
REAL_SAMPLES=5
# Each lasts about a second.
declare -A MESSAGES=([mrc]=600 [rxe]=250)
CALIBRATION_TRIES=10

SIMULATED_SAMPLES=3
# The host takes a hundred times as long.
SIMULATED_SECONDS=0.06
SLOW_MOTION=/sys/module/slow_motion/parameters/enabled

processors=$(nproc)

# keep CLOCK LOAD CARRIER GBPS
keep() {
	printf '%s\t%s\t%s\t%s\t%s\n' "$1" "$processors" "${@:2}" >>"$RESULTS/samples.tsv"
	printf '%s, %s: %.2f Gb/s\n' "${@:2}"
}

# steer_to_all PORT_PREFIX [on HOST]: RPS spreads what those ports receive, as a NIC's RSS would.
steer_to_all() {
	local mask
	((processors > 1)) || return 0
	printf -v mask %x $(((1 << processors) - 1))
	"${@:2}" sh -c "echo $mask | tee /sys/class/net/$1?/queues/rx-*/rps_cpus" >/dev/null
}

# receiving_processors: prints how many have ever been handed frames by another.
receiving_processors() {
	awk '$10 !~ /^0+$/ { count++ } END { print count + 0 }' /proc/net/softnet_stat
}

# perftest times by the cycle counter, and reports 0 if the host disturbs its calibration.
# calibrated_bandwidth TRANSPORT write|read: sets `gbps`.
# shellcheck disable=SC2034
calibrated_bandwidth() {
	local try kmps
	for ((try = 0; try < CALIBRATION_TRIES; try++)); do
		bandwidth "$1" "$2" $MESSAGE_SIZE --iters "${MESSAGES[$1]}"
		[[ $gbps != *[1-9]* ]] || return 0
	done
	fail "perftest cannot calibrate its clock, as happens on a busy machine: $(<"$RESULTS/client.log")"
}

# sample_real TRANSPORT CARRIER
sample_real() {
	local sample operation gbps
	for ((sample = 0; sample < REAL_SAMPLES; sample++)); do
		for operation in write read; do
			calibrated_bandwidth "$1" $operation
			keep real "${operation}s" "$2" "$gbps"
		done
	done
}

# mean_frame_size: of all that h2 has had on its first port.
mean_frame_size() {
	echo $(($(port_counter h2 eth1 rx_bytes) / $(port_counter h2 eth1 rx_packets)))
}

wire_hosts() {
	fabric cables
	steer_to_all eth on h1
	steer_to_all eth on h2
}

measure_rxe() {
	step "rxe on $processors of the host's cores"
	rxe_pair
	steer_to_all link
	mrc-stream rxe1 rxe2 --size $MESSAGE_SIZE --depth 4 --seconds 0.5 >"$RESULTS/stream.json"
	echo "ok: $(stream_report .writes) writes arrived whole"
	sample_real rxe rxe
	remove_rxe_pair
}

# measure_mrc CARRIER OPERATOR: a frame's mean size must compare so with two packets.
measure_mrc() {
	step "mrc on $processors of the host's cores, $1"
	transfers --size $MESSAGE_SIZE --depth 4
	expect "bytes in a frame" "$(mean_frame_size)" "$2" $((2 * 4096))
	sample_real mrc "$1"
	expect "queue pairs that failed" "$(counter h1 qp_errors)" = 0
}

# What the module's passes over the bytes would allow, were there nothing else to do.
measure_floor() {
	local sample pass
	step "The copies and CRCs alone"
	for ((sample = 0; sample < REAL_SAMPLES; sample++)); do
		insmod "$BUILD/floor-native/mrc_floor.ko" message_size=$MESSAGE_SIZE
		for pass in copy_crc crc copy all; do
			keep real $pass floor \
				"$(awk "{ print $MESSAGE_SIZE * 8 / \$1 }" /sys/module/mrc_floor/parameters/${pass}_ns)"
		done
		rmmod mrc_floor
	done
}

measure_real() {
	((processors > 1)) || measure_floor
	measure_rxe
	wire_hosts
	measure_mrc "bursts whole" -gt
	remove_fabric
	wire_hosts
	segment_bursts h1
	segment_bursts h2
	measure_mrc "frame by frame" -lt
	remove_fabric
}

# Writes complete in batches, so the rate is taken from the first batch to the last.
steady_gbps() {
	stream_report '.intervals | map(select(.bytes > 0)) |
		(.[1:] | map(.bytes) | add) * 8 / (.[-1].start_s - .[0].start_s) / 1e9'
}

# sample_simulated QPS LOAD: by mrc-stream, since perftest's calibration would take minutes.
# Each QP gets a backlog, or the one thread that posts would do all the sending.
sample_simulated() {
	local gbps options=(--qps "$1" --size $((2 * MiB)) --depth 4)
	echo 1 >$SLOW_MOTION
	stream "${options[@]}" --seconds $SIMULATED_SECONDS --interval 0.001 >"$RESULTS/stream.json"
	echo 0 >$SLOW_MOTION
	gbps=$(steady_gbps)
	keep simulated "$2" "bursts whole" "$gbps"
}

measure_simulated() {
	local sample
	step "mrc in slow motion, on $processors of the simulated processors"
	wire_hosts
	transfers
	for ((sample = 0; sample < SIMULATED_SAMPLES; sample++)); do
		sample_simulated 1 "one QP"
		((processors == 1)) || sample_simulated 8 "eight QPs"
	done
	remove_fabric
}

for clock in $CLOCKS; do
	"measure_$clock"
done
((processors == 1)) || expect "processors that RPS gave frames" "$(receiving_processors)" -gt 1
