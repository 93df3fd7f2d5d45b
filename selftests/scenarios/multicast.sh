#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Datagrams to a group reach each member once, however many planes carry them.
source "$LAB/../verbs/scenario.sh"

fabric flat planes=3
verbs_test "[multicast]"
silence_plane 0
verbs_test family=4 "[multicast]"

step "A denied plane carries none"
mend_plane 0
sent_on_plane_1() {
	query h1 plane '.[1].counters.tx_packets'
}
on h1 mrcctl path deny mrc1 plane 1
before=$(sent_on_plane_1)
verbs_test "[multicast]"
expect "packets sent on it" $(($(sent_on_plane_1) - before)) = 0
on h1 mrcctl path allow mrc1 plane 1
verbs_test "[multicast]"
expect "and once it is allowed" $(($(sent_on_plane_1) - before)) -ge 4

step "A group of plain RoCE"
for host in h1 h2; do
	on $host mrcctl route add "$(device $host)" 239.0.0.0/8 roce
done
verbs_test family=4 "[multicast]"
