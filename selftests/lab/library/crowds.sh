# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Many hosts on slow ports, which all write to each other.

CROWD_PORT_MBPS=20

# crowd HOSTS: each has two ports, on two bridges.
crowd() {
	local host plane batch
	# All the hosts share one table of neighbours, and one queue of arriving frames.
	sysctl -q net.ipv{4,6}.neigh.default.gc_thresh{2,3}=16384 net.core.netdev_max_backlog=$(($1 * 2000))
	fabric switched hosts="$1" planes=2
	shape rate=${CROWD_PORT_MBPS}mbit
	for plane in 0 1; do
		batch=""
		for host in "${HOSTS[@]}"; do
			batch+="qdisc add dev to$host root netem rate ${CROWD_PORT_MBPS}mbit"$'\n'
		done
		tc_batch "p${plane}switch" "$batch"
	done
}

# all_to_all: 32 KiB from each host to every other. The report is for stream_report.
all_to_all() {
	mrc-all-to-all "${HOSTS[@]/#h/mrc}" >"$RESULTS/stream.json"
}
