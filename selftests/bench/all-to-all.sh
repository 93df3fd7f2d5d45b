#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: icount timeout=900
# Every host writes 32 KiB to every other, on new queue pairs.
source "$LAB/scenario.sh"
source "$REPO/selftests/bench/report.bash"

title "All-to-all, two ports of $CROWD_PORT_MBPS Mb/s a host, on two bridges"
# took WHAT CEILING
took() {
	all_to_all || failed=1
	ratio "$count hosts, $1: time, over the links'" "$(stream_report .seconds)" \
		"$(jq -n "($count - 1) * 32768 * 8 / (2 * $CROWD_PORT_MBPS * 1e6)")" ceiling "$2" "$WIDE_MARGIN"
	figure "  failed writes" "$(stream_report .failed_completions)" "" eq 0
}

for row in ${CROWDS:-8:1.4:1.2 16:2.1:1.2 32:6.8:2}; do
	IFS=: read -r count as_strangers as_peers <<<"$row"
	crowd "$count"
	took "as strangers" "$as_strangers"
	ratio "  h1's path probes, over its data packets" "$(counter h1 path_probes_sent)" \
		"$(counter h1 data_sent)"
	sleep 1
	took "once more" "$as_peers"
	remove_fabric
done
finish
