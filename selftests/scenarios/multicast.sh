#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Datagrams to a group reach each member once, however many planes carry them.
source "$LAB/../verbs/scenario.sh"

fabric flat planes=3
verbs_test "[multicast]"
silence_plane 0
verbs_test family=4 "[multicast]"

step "A group of plain RoCE"
mend_plane 0
for host in h1 h2; do
	on $host mrcctl route add "$(device $host)" 239.0.0.0/8 roce
done
verbs_test family=4 "[multicast]"
