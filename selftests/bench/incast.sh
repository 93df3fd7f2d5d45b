#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: icount timeout=900
# Seven hosts write to h2. A bystander, h9, writes to h4 across the same spines and leaves.
# To run one part: --env FULL_QUEUES=trim, drop or plain.
source "$LAB/scenario.sh"
source "$REPO/selftests/bench/report.bash"
source "$REPO/selftests/bench/timeline.bash"

LANE_MBPS=50
LINE_MBPS=$((8 * LANE_MBPS))
WRITERS=(h1 h3 h4 h5 h6 h7 h8)

# A round trip of 16 ms gives a port the bandwidth-delay product of 100 Gb/s at 8 us, so
# that windows and queues hold as many packets as they would there.
DELAY_US=7650
BDP_BYTES=100000

# The incast's first second, about 60 round trips, is not counted in its steady state.
SETTLE_S=1
INCAST_S=3

# write_from WRITER TARGET SECONDS: in the background.
write_from() {
	mrc-stream "mrc${1#h}" "mrc${2#h}" --seconds "$3" --depth 48 --started "/run/$full-$1" \
		>"$RESULTS/$full-$1.json" &
	streams+=($!)
}

# at_bottleneck COUNTER: the sum over h2's eight switch ports.
at_bottleneck() {
	local plane total=0
	for ((plane = 0; plane < PLANES; plane++)); do
		total=$((total + $(queue_counter "p${plane}leaf2" toh2 "$1")))
	done
	echo $total
}

run_streams() {
	local host streams=() stream
	write_from h9 h4 $((INCAST_S + 2))
	poll test -e "/run/$full-h9" || fail "the bystander did not start"
	sleep 1.9
	for host in "${WRITERS[@]}"; do
		write_from "$host" h2 $INCAST_S
		[[ ! ${STAGGER_S:-} ]] || sleep "$STAGGER_S"
	done
	for stream in "${streams[@]}"; do
		wait "$stream" || failed=1
	done
}

report() {
	local reports=("${WRITERS[@]/#/$RESULTS/$full-}") bystander=$RESULTS/$full-h9.json
	local first_s last_s end_s file rates="" alone counter
	reports=("${reports[@]/%/.json}")
	read -r first_s last_s < <(jq -rs 'map(.start_unix_s) | "\(min) \(max)"' "${reports[@]}")
	end_s="$first_s + $INCAST_S"
	for file in "${reports[@]}"; do
		rates+=${rates:+,}$(goodput_between "$last_s + $SETTLE_S" "$end_s" "$file")
	done
	alone=$(goodput_between "$first_s - 0.4" "$first_s" "$bystander")

	figure "the writers' goodput, of the bottleneck's line rate" \
		"$(percent "${rates//,/+}" $LINE_MBPS)" % floor 96
	figure "Jain's index of the seven" \
		"$(jq -n "[$rates] | add * add / length / (map(. * .) | add)")" "" floor 0.97
	figure "the bystander alone, of line rate" "$(percent "$alone" $LINE_MBPS)" % ge 90
	figure "what it keeps of that" \
		"$(percent "$(goodput_between "$last_s + $SETTLE_S" "$end_s" "$bystander")" "$alone")" % floor 94
	figure "  with the incast's start counted" \
		"$(percent "$(goodput_between "$first_s" "$end_s" "$bystander")" "$alone")" %
	for counter in marked trimmed dropped; do
		figure "packets $counter at the bottleneck" "$(at_bottleneck $counter)" ""
	done
}

# incast trim|drop DEPTH_IN_BDPS: the depths are those that NSCC's authors assume.
incast() {
	local full=$1
	title "7-to-1 incast, eight planes of $LANE_MBPS Mb/s, 16 ms; switches mark, and $full at $2 BDP"
	queue_fabric rate_kbps=$((LANE_MBPS * 1000)) mark_from=$((BDP_BYTES / 5)) \
		mark_all=$((BDP_BYTES * 4 / 5)) limit=$(($2 * BDP_BYTES)) full="$full"
	run_streams
	report
	published "the bystander is untouched; with RoCE it loses 25 % or more"
}

# The writers come one after another, and as strangers, so each meets the others' queue.
plain_incast() {
	local full=plain STAGGER_S=0.05 depth=$((50 * BDP_BYTES))
	title "The same, through queues of 50 BDP that neither mark nor trim"
	queue_fabric rate_kbps=$((LANE_MBPS * 1000)) mark_from=$((depth + 1)) mark_all=$((depth + 2)) \
		limit=$depth full=drop
	# Idle peers are forgotten by then.
	sleep 150
	run_streams
	report
}

fabric srv6 hosts=9
shape rate=${LANE_MBPS}mbit delay_us=$DELAY_US limit=10000
# The program is then in memory, and every host knows its neighbours.
for host in "${WRITERS[@]}" h9; do
	mrc-stream "mrc${host#h}" mrc2 --seconds 0.01 --depth 1 >/dev/null
done
declare -A depths=([trim]=1 [drop]=5)
for full in ${FULL_QUEUES:-trim drop plain}; do
	if [[ $full == plain ]]; then
		plain_incast
	else
		incast "$full" "${depths[$full]}"
	fi
done
finish
