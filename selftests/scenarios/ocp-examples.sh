#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: cpus=2
# The two example programs: a controller steers a benchmark's writes across an SRv6 fabric.
source "$LAB/scenario.sh"

# Spines 1 and 2 of each plane. The device's own routes lead through spine 0 too.
PATHS=(fcbb:bb00:1:801:2:c02:: fcbb:bb00:1:802:2:c02::
	fcbb:bb00:1001:1801:1002:1c02:: fcbb:bb00:1001:1802:1002:1c02::)

# sends_on NAME PATH...: the next 200 writes take exactly these.
sends_on() {
	start_capture h1 "$1" -i any -c 200 "$IS_WRITE"
	wait "$CAPTURE_PID"
	diff <(printf '%s\n' "${@:2}" | sort) <(tcpdump -Z root -n -r "$RESULTS/$1.pcap" 2>/dev/null |
		grep -oE 'fcbb(:[0-9a-f]+)+::' | sort -u)
}

controller_says() {
	wait_for "the controller says '$1'" grep -qx "$1" "$RESULTS/controller.log"
}

fabric srv6 planes=2 spines=3
shape rate=20mbit

step "The controller installs four paths, and the benchmark takes them"
on h1 path-controller mrc1 7 1 "${PATHS[0]}" 1 "${PATHS[1]}" 2 "${PATHS[2]}" 2 "${PATHS[3]}" \
	>"$RESULTS/controller.log" &
controller=$!
controller_says "installed: port 2 ${PATHS[3]}"
on h2 write-bench mrc2 "$(gid_index h2)" >"$RESULTS/target.log" &
target=$!
wait_for "the target listens" listening h2 18516
ip netns exec h1 write-bench mrc1 "$(gid_index h1)" "$(address h2)" 600 7 >"$RESULTS/writer.log" &
writer=$!
wait_for "all four are on the wire" sends_on installed "${PATHS[@]}"
expect_text "mrcctl shows it" "$(on h1 mrcctl profile)" "ev +7 +online +explicit +1 +format 7 count 4"
expect "its paths to h2" "$(count_paths h1 '.profile == 7')" = 4
expect_text "removing it" "$(on h1 mrcctl profile del mrc1 ev 7 2>&1 || true)" "a queue pair .* uses it"

step "One fails and returns"
silence_spine 0 2
controller_says "failed: port 1 ${PATHS[1]}"
expect_text "mrcctl shows it" "$(on h1 mrcctl profile evs mrc1 7)" "1 +bad +fcbb:bb00:0001:0802"
wait_for "the other three are on the wire" sends_on failed "${PATHS[0]}" "${PATHS[@]:2}"
mend_spine 0 2
controller_says "returned: port 1 ${PATHS[1]}"

step "Another is denied"
controller_says "denied: port 2 ${PATHS[3]}"
wait "$controller"
wait_for "the first three are on the wire" sends_on denied "${PATHS[@]:0:3}"

kill -INT "$writer"
wait "$writer"
wait "$target"
expect_text "the writer" "$(<"$RESULTS/writer.log")" "^([0-9]+) writes of 65536 bytes"
expect_text "the target" "$(<"$RESULTS/target.log")" "^${BASH_REMATCH[1]} writes arrived.* intact"

step "The profile outlives both programs, until a privileged user removes it"
expect_text "without the privilege" \
	"$(on h1 setpriv --bounding-set -net_admin mrcctl profile del mrc1 ev 7 2>&1 || true)" "not permitted"
on h1 mrcctl profile del mrc1 ev 7
expect "what is left" "$(query h1 profile '.[] | .kind')" = format
