# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The kernel's own software RoCE, as a peer. It works only in the first namespace, so both
# of its ends are there, and talk by their link-local GIDs.

# rxe_pair [LANES] [NETEM_OPTION...]: the devices rxe1 and rxe2, on one veth pair or on
# round-robin bonds of several. Lane L delays by 200 + 50 L us, if any option is given.
rxe_pair() {
	local lanes=${1:-1} lane end
	new_namespace_defaults 0
	modprobe rdma_rxe
	for ((lane = 0; lane < lanes; lane++)); do
		ip link add "lane1-$lane" mtu 9000 type veth peer name "lane2-$lane" mtu 9000
		(($# > 1)) || continue
		for end in 1 2; do
			tc qdisc add dev "lane$end-$lane" root netem delay $((200 + 50 * lane))us "${@:2}"
		done
	done
	for end in 1 2; do
		rxe_end "$end" "$lanes"
	done
	# rxe fails a queue pair that has no route yet.
	poll rxe_ends_meet || fail "the ends of rxe's link do not reach each other"
}

# rxe_end 1|2 LANES
rxe_end() {
	local lane
	if (($2 == 1)); then
		ip link set "lane$1-0" name "link$1"
	else
		modprobe bonding max_bonds=0
		ip link add "link$1" mtu 9000 type bond mode balance-rr
		for ((lane = 0; lane < $2; lane++)); do
			ip link set "lane$1-$lane" master "link$1"
		done
	fi
	ip link set "link$1" address "02:00:00:00:00:0$1" up
	rdma link add "rxe$1" type rxe netdev "link$1"
}

rxe_ends_meet() {
	ping -q -c 1 -W 1 fe80::ff:fe00:2%link1 >/dev/null 2>&1
}

remove_rxe_pair() {
	rdma link delete rxe1
	rdma link delete rxe2
	ip -brief link | awk -F '[@ ]' '/^(link|lane)/ { print "link set", $1, "group 9" }' | ip -batch -
	ip link delete group 9
}
