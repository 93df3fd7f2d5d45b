#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: timeout=300 peer=released nics=virtio-net-pci,e1000e
# A cluster is upgraded node by node: h2 has the released module, and h1 today's.
source "$LAB/scenario.sh"

expect "the peer's module is another" "$(there cksum /sys/module/mrc/notes/.note.gnu.build-id)" \
	!= "$(cksum /sys/module/mrc/notes/.note.gnu.build-id)"

for kind in cables srv6; do
	step "Each writes and reads, on $kind"
	fabric $kind
	for family in 6 4; do
		pings h1 h2 $family
		transfers family=$family
		transfers family=$family writer=h2 target=h1
	done
	tcp_copies h1 h2 6
	tcp_copies h2 h1 4
	[[ $kind == srv6 ]] || remove_fabric
done

step "SENDs, and a connection by rdma_cm"
expect_text ibv_rc_pingpong "$(pair ibv_rc_pingpong -e -c -n 20 -s 16384)" '20 iters in'
expect_failure "no page was wrong" grep "invalid data" "$RESULTS/server.log"
rpings h1 h2 4

step "No WRITE overtakes an atomic, though the release knows nothing of the bit for that"
shape delay_us=0 skew_us=20000
stream --after-atomic --relaxed-ordering --size 64 --seconds 1 --ack-timeout 18 >"$RESULTS/to.json"
stream writer=h2 target=h1 --after-atomic --relaxed-ordering --size 64 --seconds 1 --ack-timeout 18 \
	>"$RESULTS/from.json"

step "A plane goes silent, and each answers the other's probes when it is mended"
shape rate=4mbit
# Small writes keep the round trip under 250 ms, beyond which verdicts on paths are slow.
start_stream --seconds 600 --size 8192 --depth 4 --ack-timeout 18
silence_plane 1
for host in h1 h2; do
	wait_for "$host gives its paths up" reads -ge 1 count_paths $host '.state == "bad"'
done
mend_plane 1
for host in h1 h2; do
	wait_for "$host takes them back" reads -eq 0 count_paths $host '.state == "bad"'
done
stop_stream
