# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Pods. podHN is the Nth on host H, and its link is net1.

# pod_address POD [6|4]
pod_address() {
	if [[ ${2:-6} == 4 ]]; then
		echo "10.0.$((128 + ${1:3:1})).${1:4}"
	else
		echo "fd00:0:0:10${1:3:1}::${1:4}"
	fi
}

# pod_prefixes HOST
pod_prefixes() {
	echo "fd00:0:0:10${1#h}::/64 10.0.$((128 + ${1#h})).0/24"
}

# inventory [pods]: prints that of the fabric that is wired.
inventory() {
	local host ports line radix
	list_ports
	radix=$(plan -j | gojq .radix)
	echo "mrc-fleet 1"
	echo "ports ${ports[*]}"
	case $FABRIC in
	srv6) echo "fabric srv6 radix $radix spines $SPINES" ;;
	ecmp) echo "fabric ecmp"$'\n'"via $NEXT_HOP" ;;
	cables | mesh) echo "fabric cables" ;;
	*) echo "fabric switched" ;;
	esac
	for host in "${HOSTS[@]}"; do
		line="address $(address "$host")/48 $(address "$host" 4)/16"
		[[ $FABRIC != srv6 ]] || line="leaf ${LEAF_OF[${host#h}]} port ${host#h}"
		echo "host $host dev mrc${host#h} $line${1:+ pods $(pod_prefixes "$host")}"
	done
}

# route_pods HOST: as a routing protocol would, in the switches of an ECMP fabric.
route_pods() {
	local leaf=${LEAF_OF[${1#h}]} plane spine prefix via="nexthop via inet6" uplinks
	for ((plane = 0; plane < PLANES; plane++)); do
		for prefix in $(pod_prefixes "$1"); do
			uplinks=""
			for ((spine = 0; spine < SPINES; spine++)); do
				ip -netns "p${plane}spine$spine" -batch - <<<"route add $prefix $via fe80::2 dev toleaf$leaf"
				uplinks+=" $via fe80::3 dev tospine$spine"
			done
			ip -netns "p${plane}leaf$leaf" -batch - <<<"route add $prefix $via fe80::1 dev to$1"
			ip -netns "p${plane}leaf$((3 - leaf))" -batch - <<<"route add $prefix$uplinks"
		done
	done
}

# fabric_for_pods KIND [OPTION...]: as `fabric`, with the way to each host's pods known.
fabric_for_pods() {
	local host
	wire "$@"
	inventory pods >/tmp/fleet.inventory
	for host in "${HOSTS[@]}"; do
		mrcctl fleet config /tmp/fleet.inventory host "$host" to /tmp/node.conf
		on "$host" mrcctl config apply /tmp/node.conf
		[[ $FABRIC != ecmp ]] || route_pods "$host"
	done
}

# add_pod POD TYPE...: TYPE is what follows `type` in `ip link add`.
add_pod() {
	ip netns add "$1"
	ip -netns "h${1:3:1}" link add link "mrc${1:3:1}" name net1 netns "$1" type "${@:2}"
	ip -netns "$1" -batch - <<-END
		link set lo up
		link set net1 up
		address add $(pod_address "$1")/48 dev net1 nodad
		address add $(pod_address "$1" 4)/16 dev net1
	END
}

# pod_gid POD [6|4]: the index that doctor gives there.
pod_gid() {
	{ on "$1" mrcctl -j doctor || true; } |
		gojq -e ".gids[] | select(.address == \"$(pod_address "$@")\").gid_index"
}
