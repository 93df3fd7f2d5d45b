#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: icount timeout=900
# Loss, silent spines, a lossy path, lost carriers, flaps and a dead way back, each under a
# running stream. To run only some: --env ROWS="spines flaps".
# shellcheck disable=SC2317 # The rows are called by name.
source "$LAB/scenario.sh"
source "$REPO/selftests/bench/report.bash"
source "$REPO/selftests/bench/timeline.bash"

LANE_MBPS=50
LINE_MBPS=$((8 * LANE_MBPS))

# Of a full packet on the middle plane, with no queue: 375 us each way, and 4234 bytes.
IDLE_RTT_US=$((2 * 375 + 4234 * 8 / LANE_MBPS))

# begin SECONDS [OPTION...]: a stream, which is at full speed by the time `began_s`.
begin() {
	start_stream --seconds "$@"
	sleep 0.2
	began_s=$EPOCHREALTIME
}

# end: a stream that fails fails the benchmark, and the other rows still run.
end() {
	streaming || fail "the stream ended before the experiment did"
	wait "$STREAM_PID" || failed=1
}

# Idle time costs nothing here, and lets the paths forget the last row's faults.
rest() {
	sleep 25
}

# of_line WHAT MBPS [CHECK...]
of_line() {
	figure "$1" "$(percent "$2" "$LINE_MBPS")" % "${@:3}"
}

# bytes_through_odd_spines: what the spines that `spines` silences have forwarded to h2.
bytes_through_odd_spines() {
	local plane total=0
	for plane in 0 1 2 3; do
		total=$((total + $(port_counter "p${plane}spine1" toleaf2 tx_bytes)))
	done
	echo "$total"
}

row_loss() {
	local setting one_in share reference
	title "Random loss, both ways"
	for setting in 1000:0.1:96.5 100:1:94.7; do
		IFS=: read -r one_in share reference <<<"$setting"
		lose_one_in "$one_in"
		begin 2
		end
		of_line "goodput at $share % loss, of line rate" "$(goodput_from "$began_s")" floor "$reference"
		figure "  packets dropped" $(($(dropped h1) + $(dropped h2))) "" ge 1
		stop_losing
	done
	published "about a third of line rate at 1 %"
}

row_spines() {
	local plane failed_s mended_s bytes total
	title "Half the spines of four planes go silent, then return"
	begin 3
	sleep 0.3
	failed_s=$EPOCHREALTIME
	for plane in 0 1 2 3; do silence_spine "$plane" 1; done
	sleep 1
	for plane in 0 1 2 3; do mend_spine "$plane" 1; done
	mended_s=$EPOCHREALTIME
	sleep 0.7
	bytes=$(bytes_through_odd_spines)
	mark_ports h1
	end
	bytes=$(($(bytes_through_odd_spines) - bytes))
	sent_since_mark h1
	total=$((sent[0] + sent[1] + sent[2] + sent[3]))

	of_line "goodput in the worst 100 ms, of line rate" "$(least_goodput_from "$began_s")" \
		floor 77 "$WIDE_MARGIN"
	of_line "goodput while they are silent" "$(goodput_between "$failed_s" "$mended_s")" floor 96.7
	figure "their load 0.7 s after the repair, of a fair share" "$(percent "$bytes" "$total / 2")" % ge 90
	figure "paths not back in use" "$(unhealthy_paths h1)" "" eq 0
	published "no steady-state loss of throughput"
	plot spines "One QP on eight planes of $LANE_MBPS Mb/s" "$LINE_MBPS" \
		"$failed_s" "$mended_s" "half the spines of four planes are silent"
}

row_path() {
	local lossy healthy
	title "One path drops 20 %"
	start_capture h2 path -i eth4 -Q in "$IS_WRITE and ($(on_path 3 5) or $(on_path 3 6))"
	drop_on_path h2 3 5 5
	begin 3
	end
	stop_capture
	stop_dropping h2 3
	lossy=$(captured path "$(on_path 3 5)")
	healthy=$(captured path "$(on_path 3 6)")
	figure "its load over 3 s, of a healthy path's" "$(percent "$lossy" "$healthy")" % \
		ceiling 23 "$WIDE_MARGIN"
	figure "goodput, of the healthy rate" "$(percent "$(goodput_from "$began_s")" "$healthy_mbps")" \
		% floor 100
	published "the path is left; the rate holds"
}

# lose_carrier HOST WHAT PUBLISHED_RTTS STREAM_OPTION...
lose_carrier() {
	local cut_s pause_ms
	# While 256 windows shrink together to less than a message, their completions come in waves.
	begin 2 --settle 1 "${@:4}"
	sleep 0.9
	cut_s=$EPOCHREALTIME
	cut_cable "$1" 3
	end
	mend_cable "$1" 3
	pause_ms=$(stream_report .longest_pause_ms)
	figure "$2: longest pause" "$(jq -n "$pause_ms * 1000 / $IDLE_RTT_US")" RTTs \
		ceiling "$3" "$WIDE_MARGIN"
	figure "  goodput from then on, of the healthy rate" \
		"$(percent "$(goodput_from "$cut_s")" "$healthy_mbps")" % floor 88
	rest
}

row_carrier() {
	title "A port's carrier drops; seven planes are 87.5 %, and an idle RTT is $IDLE_RTT_US us"
	lose_carrier h1 "the writer's port, 1 QP" 7
	lose_carrier h2 "the target's port, 1 QP" 7
	lose_carrier h1 "the writer's port, 256 QPs" 10 --qps 256 --depth 1 --size 16384
	lose_carrier h2 "the target's port, 256 QPs" 10 --qps 256 --depth 1 --size 16384
	published "seconds, while each QP is remapped"
}

# flap WHAT LANES_LOST BREAK MEND ARGUMENT...: 100 ms broken, 100 ms whole, eight times.
flap() {
	local broken_us=0 since_us ended_s remaining
	begin 2.4
	for _ in {1..8}; do
		"$3" "${@:5}"
		since_us=${EPOCHREALTIME/./}
		sleep 0.1
		broken_us=$((broken_us + ${EPOCHREALTIME/./} - since_us))
		"$4" "${@:5}"
		sleep 0.1
	done
	ended_s=$EPOCHREALTIME
	end
	remaining="$LINE_MBPS - $2 * $LANE_MBPS * $broken_us / 1e6 / ($ended_s - $began_s)"
	figure "$1: goodput, of what remains" \
		"$(percent "$(goodput_between "$began_s" "$ended_s")" "$remaining")" % floor 95
	figure "  failed completions" "$(stream_report .failed_completions)" "" eq 0
}

row_flaps() {
	title "A link flaps every 100 ms"
	flap "the target's cable" 1 cut_cable mend_cable h2 3
	rest
	flap "a spine's links, silently" 0 silence_spine mend_spine 3 1
	published "no measurable effect"
}

row_return() {
	title "Only the return direction of a plane dies"
	begin 1.5
	deafen h1 3
	mark_ports h1
	end
	sent_since_mark h1
	figure "feedback that it swallowed" "$(dropped h1)" "" ge 1
	figure "that plane's forward load, of another's" "$(percent "${sent[3]}" "${sent[4]}")" % floor 100
	of_line "goodput from then on, of line rate" "$(goodput_from "$began_s")"
	stop_dropping h1 3
	published "no figure"
}

# Installing a port's first filter empties its queue, and a program's first start waits
# for the host's disk while the guest's clock runs on. Neither is part of a fault.
rehearse() {
	local plane
	lose_one_in 1000
	stop_losing
	for plane in 0 1 2 3; do
		silence_spine $plane 1
		mend_spine $plane 1
	done
	deafen h1 3
	stop_dropping h1 3
	cut_cable h2 3
	mend_cable h2 3
	mark_ports h1
	measure mrc1 mrc2 --seconds 0.01
}

fabric srv6
shape rate=${LANE_MBPS}mbit delay_us=200 skew_us=50 limit=10000
segment_bursts h1
rehearse

title "One QP, 64 KiB writes, eight SRv6 planes of $LANE_MBPS Mb/s with delays of 200 to 550 us"
begin 1.2
end
healthy_mbps=$(goodput_from "$began_s")
of_line "the healthy rate, of line rate; headers take 3.3 %" "$healthy_mbps" floor 96.8
for row in ${ROWS:-loss spines path carrier flaps return}; do
	rest
	"row_$row"
done
figure "queue pairs that failed, in all of these" "$(counter h1 qp_errors)" "" eq 0
finish
