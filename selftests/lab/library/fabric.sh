# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The fabrics. Starting a program is slow under emulation, so the commands
# are collected here and each namespace runs its share in one batch.

# wire KIND [hosts=2] [planes=8] [spines=2] [mtu=9000]: ports and switches, without
# mrc. KIND is srv6, ecmp, switched, flat, cables or mesh. Sets FABRIC, HOSTS, PLANES, SPINES
# and NEXT_HOP. In a guest with NICs, those are the ports of h1 and h2. If RPS is set, every
# host spreads its receives.
# shellcheck disable=SC2034
wire() {
	local hosts=2 planes=$((NIC_PLANES ? NIC_PLANES : 8)) spines=2 mtu=9000 number plane switches="" links=""
	local -A commands=() nic_ends=()
	set_options "hosts planes spines mtu" "${@:2}"
	[[ $hosts == [1-9] ]] || { [[ $1 == switched ]] && ((hosts >= 1 && hosts <= 32)); } ||
		fail "a fabric has 1 to 9 hosts, or up to 32 if switched, not $hosts"
	[[ $1 != mesh ]] || planes=$((hosts - 1))
	((planes >= 1 && planes <= 16)) || fail "a fabric has 1 to 16 planes, not $planes"
	((spines >= 1 && spines <= 16)) || fail "a plane has 1 to 16 spines, not $spines"
	FABRIC=$1 PLANES=$planes SPINES=$spines HOSTS=() NEXT_HOP=
	for ((number = 1; number <= hosts; number++)); do
		HOSTS+=("h$number")
		links+="netns add h$number"$'\n'
		configure "h$number" link set lo up
	done
	for ((plane = 0; plane < planes; plane++)); do
		case $FABRIC in
		srv6 | ecmp) routed_plane "$plane" ;;
		switched) switched_plane "$plane" "p${plane}switch" "" ;;
		flat) switched_plane "$plane" switch "p$plane" ;;
		mesh) mesh_plane "$plane" ;;
		cables) cable_plane "$plane" ;;
		*) fail "unknown fabric '$FABRIC': choose srv6, ecmp, switched, flat, cables or mesh" ;;
		esac
	done
	[[ $FABRIC != srv6 ]] || srv6_switches
	run_batches
}

# fabric KIND [OPTION...]: wire it, and give every host its mrc device.
fabric() {
	local host
	wire "$@"
	for host in "${HOSTS[@]}"; do
		add_device "$host"
	done
}

# remove_fabric: makes room for another one. The debug kernel needs half a minute for eight planes.
remove_fabric() {
	ip -all netns delete
	PATIENCE=120 poll no_mrc_devices || fail "an mrc device outlived its namespace"
}

no_mrc_devices() {
	! compgen -G '/sys/class/infiniband/mrc*' >/dev/null
}

# The functions below add to the variables of wire().

add_switch() {
	switches+="netns add $1"$'\n'
}

# configure NODE IP_COMMAND...
configure() {
	commands[$1]+="${*:2}"$'\n'
}

# cable NODE PORT MAC NODE PORT MAC
cable() {
	if ((NIC_PLANES)) && [[ $1 == h[12] ]]; then
		nic_cable "$plane" "$mtu" "$1" "$2" "$4" "$5"
	else
		links+="link add name $2 netns $1 address $3 mtu $mtu type veth"
		links+=" peer name $5 netns $4 address $6 mtu $mtu"$'\n'
	fi
	configure "$1" link set dev "$2" addrgenmode none
	configure "$1" link set dev "$2" up
	configure "$4" link set dev "$5" addrgenmode none
	configure "$4" link set dev "$5" up
}

# mac VARIABLE PLANE ROLE NUMBER: the roles are 0 host, 1 leaf or bridge, 2 spine.
mac() {
	printf -v "$1" 02:00:00:%02x:%02x:%02x "$2" "$3" "$4"
}

cable_plane() {
	local port=eth$(($1 + 1)) first second
	((hosts == 2)) || fail "cables join exactly two hosts"
	mac first "$1" 0 1
	mac second "$1" 0 2
	cable h1 "$port" "$first" h2 "$port" "$second"
	configure h1 address add fe80::11/64 dev "$port"
	configure h2 address add fe80::12/64 dev "$port"
}

# mesh_plane PLANE: the cables of that port to the hosts with higher numbers.
mesh_plane() {
	local far=$(($1 + 2)) near near_mac far_mac
	for ((near = 1; near < far; near++)); do
		mac near_mac "$1" 0 $near
		mac far_mac $((near - 1)) 0 $far
		cable h$near "eth$(($1 + 1))" "$near_mac" h$far eth$near "$far_mac"
	done
}

# switched_plane PLANE SWITCH PORT_SUFFIX
switched_plane() {
	local switch=$2 port=eth$(($1 + 1)) host host_mac switch_mac
	if [[ ! ${commands[$switch]:-} ]]; then
		add_switch "$switch"
		configure "$switch" link add name br0 up type bridge
	fi
	for host in "${HOSTS[@]}"; do
		mac host_mac "$1" 0 "${host#h}"
		mac switch_mac "$1" 1 "${host#h}"
		cable "$host" "$port" "$host_mac" "$switch" "to$host$3" "$switch_mac"
		[[ $3 ]] || configure "$host" address add "fe80::1${host#h}/64" dev "$port"
		configure "$switch" link set dev "to$host$3" master br0
	done
}

routed_plane() {
	local plane=$1 leaf spine host
	NEXT_HOP=fe80::2
	for leaf in 1 2; do
		add_switch "p${plane}leaf$leaf"
	done
	for ((spine = 0; spine < spines; spine++)); do
		add_switch "p${plane}spine$spine"
		join_leaf_to_spine 1 "$spine"
		join_leaf_to_spine 2 "$spine"
	done
	for host in "${HOSTS[@]}"; do
		join_host_to_leaf "$host" "${LEAF_OF[${host#h}]}"
	done
	[[ $FABRIC != ecmp ]] || ecmp_switches
}

# Switches know their neighbours for good, as if a routing protocol kept them fresh.
# neighbour NODE PORT ADDRESS MAC
neighbour() {
	configure "$1" neighbour add "$3" lladdr "$4" dev "$2" nud permanent
}

# join_leaf_to_spine LEAF SPINE
join_leaf_to_spine() {
	local leaf=p${plane}leaf$1 spine=p${plane}spine$2 leaf_mac spine_mac
	mac leaf_mac "$plane" 1 "$1"
	mac spine_mac "$plane" 2 "$2"
	cable "$leaf" "tospine$2" "$leaf_mac" "$spine" "toleaf$1" "$spine_mac"
	neighbour "$leaf" "tospine$2" fe80::3 "$spine_mac"
	neighbour "$spine" "toleaf$1" fe80::2 "$leaf_mac"
}

# join_host_to_leaf HOST LEAF
join_host_to_leaf() {
	local leaf=p${plane}leaf$2 port=eth$((plane + 1)) host_mac leaf_mac
	mac host_mac "$plane" 0 "${1#h}"
	mac leaf_mac "$plane" 1 "$2"
	cable "$1" "$port" "$host_mac" "$leaf" "to$1" "$leaf_mac"
	configure "$1" address add fe80::1/64 dev "$port"
	configure "$leaf" address add fe80::2/64 dev "to$1"
	neighbour "$leaf" "to$1" fe80::1 "$host_mac"
}

# plan WORD...: `mrcctl fabric plan` for two leaves, on which host N has port N.
plan() {
	local ports=$((${#HOSTS[@]} > 4 ? ${#HOSTS[@]} : 4))
	local radix=$((2 * (SPINES > ports ? SPINES : ports)))
	mrcctl fabric plan planes "$PLANES" spines "$SPINES" radix $radix hosts $radix "$@"
}

# These switches know only uSIDs, so a packet without its outer header goes nowhere.
srv6_switches() {
	local batch line node port
	batch=$(plan --ip mtu "$mtu")
	while read -r line; do
		if [[ $line == "# "* ]]; then
			node=${line#"# "}
			continue
		fi
		# Most of the planned hosts' ports have no cable here.
		port=${line##* dev } port=${port%% *}
		[[ $port == toh* && ${commands[$node]} != *" dev $port up"* ]] || configure "$node" "$line"
	done <<<"$batch"
}

# both_routes NODE IPV6_PREFIX IPV4_PREFIX NEXT_HOPS...
both_routes() {
	configure "$1" route add "$2" "${@:4}"
	configure "$1" route add "$3" "${@:4}"
}

ecmp_switches() {
	local leaf spine host uplinks=()
	for ((spine = 0; spine < spines; spine++)); do
		uplinks+=(nexthop via inet6 fe80::3 dev "tospine$spine")
		for leaf in 1 2; do
			both_routes "p${plane}spine$spine" "fd00:0:0:$leaf::/64" "10.0.$leaf.0/24" \
				nexthop via inet6 fe80::2 dev "toleaf$leaf"
		done
	done
	for leaf in 1 2; do
		both_routes "p${plane}leaf$leaf" "fd00:0:0:$((3 - leaf))::/64" "10.0.$((3 - leaf)).0/24" \
			"${uplinks[@]}"
	done
	for host in "${HOSTS[@]}"; do
		leaf=${LEAF_OF[${host#h}]}
		both_routes "p${plane}leaf$leaf" "fd00:0:0:$leaf::${host#h}" "10.0.$leaf.${host#h}" \
			nexthop via inet6 fe80::1 dev "to$host"
	done
}

# new_namespace_defaults FORWARDING: what namespaces made from now on inherit. With no
# check for duplicate addresses, a port works as soon as it is up.
new_namespace_defaults() {
	local scope
	echo 1 >/proc/sys/net/core/devconf_inherit_init_net
	for scope in all default; do
		echo "$1" >/proc/sys/net/ipv4/conf/$scope/forwarding
		echo "$1" >/proc/sys/net/ipv6/conf/$scope/forwarding
		echo 0 >/proc/sys/net/ipv6/conf/$scope/accept_dad
		echo 0 >/proc/sys/net/ipv6/conf/$scope/router_solicitations
	done
}

# set_up_node NODE NIC_ENDS COMMANDS
set_up_node() {
	[[ ! $2 ]] || take_nics "$1" "$2"
	ip -netns "$1" -batch - <<<"$3"
}

# spread_receives HOST: its ports deal their paths out to two processors, as a NIC's RSS does.
spread_receives() {
	on "$1" sh -c 'echo 3 | tee /sys/class/net/eth*/queues/rx-*/rps_cpus' >/dev/null
}

run_batches() {
	local node
	new_namespace_defaults 1
	ip -batch - <<<"$switches"
	new_namespace_defaults 0
	ip -batch - <<<"$links"
	for node in "${!commands[@]}"; do
		set_up_node "$node" "${nic_ends[$node]:-}" "${commands[$node]}"
		# Hash on the UDP ports. IPv6 hashes on the flow label as it is.
		[[ $FABRIC$node != ecmp*leaf* ]] || on "$node" sysctl -qw net.ipv4.fib_multipath_hash_policy=1
	done
	for node in "${!nic_ends[@]}"; do
		await_carriers "$node"
	done
	[[ ! ${RPS:-} ]] || for node in "${HOSTS[@]}"; do spread_receives "$node"; done
}
