#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: icount timeout=240
# A plane that is drained or loses its carrier is out at both ends, whatever the number of QPs.
source "$LAB/scenario.sh"

QPS=64

# until_told STATE: the writer sees all its paths on plane 2 so.
until_told() {
	wait_for "the writer's paths there are $1" \
		reads = true query h1 path "map(select(.plane == 2).state) | unique == [\"$1\"]"
}

# plane_2_load: in % of plane 1's, over the next 200 ms.
plane_2_load() {
	local sent
	streaming || fail "the stream has failed"
	mark_ports h1
	sleep 0.2
	sent_since_mark h1
	echo $((100 * sent[2] / sent[1]))
}

fabric srv6 planes=4
shape rate=20mbit delay_us=200
start_stream --seconds 600 --qps $QPS --depth 1 --size 8192

step "The target drains a plane under $QPS queue pairs"
on h2 mrcctl plane drain mrc2 eth3
until_told down
expect "updates that it took" "$(counter h2 port_updates_sent)" -lt $((QPS / 4))
wait_for "the writer's port falls idle" reads = 0 plane_2_load
on h2 mrcctl plane undrain mrc2 eth3
until_told good
wait_for "it carries its share again" reads -ge 70 plane_2_load

step "The writer drains one"
on h1 mrcctl plane drain mrc1 eth3
wait_for "the target knows" reads -ge 1 count_paths h2 '.plane == 2 and .state == "down"'
on h1 mrcctl plane undrain mrc1 eth3
until_told good
expect "packets resent, in all of that" "$(counter h1 resent)" = 0

step "The target's cable is cut, and the writer's carrier stays up"
cut_cable h2 2
until_told down
mend_cable h2 2
until_told good
wait_for "it carries its share again" reads -ge 70 plane_2_load
stop_stream
expect "queue pairs that failed" "$(counter h1 qp_errors)" = 0
