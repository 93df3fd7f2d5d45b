#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: icount timeout=240
# A path that keeps relapsing is left for a spare. A dead way back costs no way there.
source "$LAB/scenario.sh"

# of_path SLOT KEY: of that path on plane 1.
of_path() {
	query h1 path ".[] | select(.plane == 1 and .slot == $1).$2"
}

fabric srv6 planes=4
for host in h1 h2; do
	on $host mrcctl dev set "$(device $host)" paths 32
done
shape rate=20mbit delay_us=200

step "A path passes every probe, and drops all data"
drop_writes_on_path h2 1 5
start_stream --seconds 600
wait_for "it is condemned" reads = bad of_path 5 state
wait_for "a spare of the same plane stands in" reads = good of_path 8 state
expect "other paths condemned" "$(count_paths h1 '.state == "bad" and .slot != 5')" = 0
stop_stream
expect "its data packets, in % of a healthy path's" \
	$((100 * $(of_path 5 sent) / $(of_path 6 sent))) -le 50
stop_dropping h2 1
wait_for "probes bring it back" reads = 0 unhealthy_paths h1

step "Plane 2 carries nothing back to the writer"
deafen h1 2
STREAM_SECONDS=1 sprays
expect "feedback that it swallowed" "$(dropped h1)" -ge 1
# The target checks the way back of one SACK in 32, which is on that plane only by chance.
start_stream --seconds 600
wait_for "the target has left its own" reads = 0 count_paths h2 '.plane == 2 and .state == "good"'
stop_stream
expect "the writer's paths condemned" "$(count_paths h1 '.state == "bad"')" = 0
stop_dropping h1 2
wait_for "and takes them back" reads = 0 unhealthy_paths h2
expect "queue pairs that failed" "$(counter h1 qp_errors)" = 0
