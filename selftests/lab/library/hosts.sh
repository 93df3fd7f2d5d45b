# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The hosts h1 to h32: their names, their addresses and their mrc devices.

# By the host's number.
LEAF_OF=([1]=1 2 1 2 1 2 1 2 1 2 1 2 1 2 1 2 1 2 1 2 1 2 1 2 1 2 1 2 1 2 1 2)

# on HOST|SWITCH COMMAND...
on() {
	ip netns exec "$@"
}

# device HOST: RDMA device names are global, so host N has mrcN.
device() {
	echo "mrc${1#h}"
}

# address HOST [6|4]
address() {
	local number=${1#h}
	if [[ ${2:-6} == 4 ]]; then
		echo "10.0.${LEAF_OF[number]}.$number"
	else
		echo "fd00:0:0:${LEAF_OF[number]}::$number"
	fi
}

# find_gid HOST [6|4]: prints the index of that address's RoCE v2 GID, if it has one.
find_gid() {
	local port=/sys/class/infiniband/mrc${1#h}/ports/1 number=${1#h} wanted index gid type
	if [[ ${2:-6} == 4 ]]; then
		printf -v wanted 0000:0000:0000:0000:0000:ffff:0a00:%02x%02x "${LEAF_OF[number]}" "$number"
	else
		printf -v wanted fd00:0000:0000:%04x:0000:0000:0000:%04d "${LEAF_OF[number]}" "$number"
	fi
	for index in {0..15}; do
		read -r gid 2>/dev/null <"$port/gids/$index" && [[ $gid == "$wanted" ]] &&
			read -r type <"$port/gid_attrs/types/$index" && [[ $type == "RoCE v2" ]] &&
			echo "$index" && return
	done
	return 1
}

# gid_index HOST [6|4]: waits, because the RDMA core adds GIDs from a work queue.
gid_index() {
	poll find_gid "$@" || fail "$(device "$1") has no GID for $(address "$@")"
}

# planned_config HOST: its file for `mrcctl config apply` in the SRv6 fabric.
planned_config() {
	plan leaf "${LEAF_OF[${1#h}]}" port "${1#h}" dev "mrc${1#h}"
}

# srv6_routes HOST: the commands that give it a route to each leaf.
srv6_routes() {
	planned_config "$1" | sed -n "s/^ *route /mrcctl route add mrc${1#h} /p"
}

# device_commands HOST [NEXT_HOP]: what its operator would type.
device_commands() {
	local dev=mrc${1#h} plane
	echo "mrcctl dev add $dev"
	for ((plane = 0; plane < PLANES; plane++)); do
		echo "mrcctl plane add $dev eth$((plane + 1))${2:+ via $2}"
	done
	echo "ip address add $(address "$1")/48 dev $dev nodad"
	echo "ip address add $(address "$1" 4)/16 dev $dev"
	echo "ip link set $dev up"
	[[ $FABRIC != srv6 ]] || srv6_routes "$1"
}

# add_device HOST [NEXT_HOP]: a working mrc device on all of its ports. The next hop
# is the leaf in a routed fabric, unless it is given as "".
add_device() {
	if [[ $FABRIC == srv6 && $# == 1 ]]; then
		planned_config "$1" | on "$1" mrcctl config apply -
	else
		on "$1" sh -ec "$(device_commands "$1" "${2-$NEXT_HOP}")"
	fi
	gid_index "$1" 6 >/dev/null
	gid_index "$1" 4 >/dev/null
}

# set_everywhere SETTING VALUE...: on every host.
set_everywhere() {
	local host
	for host in "${HOSTS[@]}"; do
		on "$host" mrcctl dev set "$(device "$host")" "$@"
	done
}
