# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A plain RoCE host, called `plain`: rxe0 in the first namespace, with the addresses of h2.
#
#   h1 ==(its planes)== h2, a router --(roce)-- plain

# device_and_gid HOST 6|4: as mrc-stream and the verbs tests name an end.
device_and_gid() {
	if [[ $1 == plain ]]; then
		echo "rxe0:$(poll plain_gid "$2")"
	else
		echo "$(device "$1"):$(gid_index "$1" "$2")"
	fi
}

plain_gid() {
	local ending=:0002
	[[ $1 == 6 ]] || ending=:0a00:0202
	grep -l "$ending\$" /sys/class/infiniband/rxe0/ports/1/gids/? | grep -o '.$'
}

# plain_host PLANES: all but h1's device.
plain_host() {
	local plane hops=""
	wire cables planes="$1"
	# shellcheck disable=SC2034
	NEXT_HOP=fe80::12
	for ((plane = 1; plane <= PLANES; plane++)); do
		hops+=" nexthop via inet6 fe80::11 dev eth$plane"
	done
	modprobe rdma_rxe
	# rdma_cm would take the router's neighbours for those of any link with the same index.
	ip link add roce index 1000 address 02:00:00:00:ff:ff mtu 9000 type veth \
		peer name toplain index 1001 mtu 9000 netns h2
	on h2 sysctl -qw net.ipv{4,6}.conf.all.{forwarding,ignore_routes_with_linkdown}=1 \
		net.ipv{4,6}.fib_multipath_hash_policy=1
	ip -netns h2 -batch - <<-END
		link set toplain up
		address add 10.0.2.254/24 dev toplain
		address add fd00:0:0:2::fe/64 dev toplain nodad
		route add 10.0.1.0/24$hops
		route add fd00:0:0:1::/64$hops
	END
	ip -batch - <<-END
		link set roce up
		address add $(address h2 4)/24 dev roce
		address add $(address h2)/64 dev roce nodad
		route add 10.0.1.0/24 via 10.0.2.254
		route add fd00:0:0:1::/64 via fd00:0:0:2::fe
	END
	poll ping -qc 1 -W 1 fd00:0:0:2::fe >/dev/null || fail "the plain host does not reach its router"
	ln -sf /proc/1/ns/net /run/netns/plain
	rdma link add rxe0 type rxe netdev roce
}

remove_plain_host() {
	rm /run/netns/plain
	rdma link delete rxe0
	ip link delete roce
}

# roce_routes DEVICE HOST: the commands that make that host's leaf a plain peer.
roce_routes() {
	echo "mrcctl route add $1 10.0.${LEAF_OF[${2#h}]}.0/24 roce"
	echo "mrcctl route add $1 fd00:0:0:${LEAF_OF[${2#h}]}::/64 roce"
}

# speak_roce: h1 and h2 both have mrc, and take each other for plain peers.
speak_roce() {
	on h1 sh -ec "$(roce_routes mrc1 h2)"
	on h2 sh -ec "$(roce_routes mrc2 h1)"
}

# lose_at_router N: one in so many of the packets that reach it, both ways.
lose_at_router() {
	local ports
	list_ports
	add_drop h2 "$LOSS" "pass random netrand drop $1" toplain "${ports[@]}"
}

stop_losing_at_router() {
	local ports
	list_ports
	remove_drop h2 "$LOSS" toplain "${ports[@]}"
}
