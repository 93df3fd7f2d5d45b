#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: cpus=2 timeout=180
# Debian's Gloo sums over three hosts, while a plane goes silent.
source "$LAB/scenario.sh"

rounds() {
	wc -l <"$RESULTS/h1.log"
}

fabric switched hosts=3 planes=4
mkdir /tmp/meeting
ranks=()
for host in "${HOSTS[@]}"; do
	on "$host" mrc-gloo-allreduce ${#ranks[@]} 3 "$(device "$host")" "$(gid_index "$host")" /tmp/meeting \
		>"$RESULTS/$host.log" &
	ranks+=($!)
done
wait_for "it is under way" reads -ge 2 rounds

step "Plane 1 goes silent"
silence_plane 1
wait_for "it goes on" reads -ge $(($(rounds) + 5)) rounds
touch /tmp/meeting/stop
for rank in "${ranks[@]}"; do
	wait "$rank"
done
expect "packets that the plane swallowed" "$(dropped h2)" -ge 1
