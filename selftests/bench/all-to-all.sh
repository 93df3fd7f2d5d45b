#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: icount timeout=900
# Every host writes 32 KiB to every other, on new queue pairs.
source "$LAB/scenario.sh"
source "$REPO/selftests/bench/report.bash"

title "All-to-all, two ports of $CROWD_PORT_MBPS Mb/s a host, on two bridges"
for count in ${CROWDS:-8 16 32}; do
	crowd "$count"
	all_to_all || failed=1
	figure "$count hosts: failed writes" "$(stream_report .failed_completions)" "" eq 0
	ratio "  time, over what the links need" "$(stream_report .seconds)" \
		"$(jq -n "($count - 1) * 32768 * 8 / (2 * $CROWD_PORT_MBPS * 1e6)")" le 2
	ratio "  h1's path probes, over its data packets" "$(counter h1 path_probes_sent)" \
		"$(counter h1 data_sent)"
	remove_fabric
done
finish
