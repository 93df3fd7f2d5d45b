# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Emulated NICs as the hosts' ports. ../cabling.sh says how they are cabled.

IFS=, read -ra NIC_MODELS <<<"${LAB_NICS:-}"
NIC_PLANES=${#NIC_MODELS[@]}

# nic_cable PLANE MTU HOST PORT NODE PORT: adds to wire()'s `nic_ends`.
nic_cable() {
	local cable=${3#h} first=0
	(($1 < NIC_PLANES)) || fail "the guest has NICs for $NIC_PLANES planes"
	# Between two hosts it is h2's cable, which may lead to another guest.
	[[ $5 != h2 ]] || cable=2 first=1
	nic_ends[$3]+="$1 $cable $first name $4 mtu $2"$'\n'
	nic_ends[$5]+="$1 $cable $((1 - first)) name $6 mtu $2"$'\n'
}

# find_nic PLANE CABLE END: prints its name, unless a namespace has it.
find_nic() {
	local slot path
	printf -v slot /sys/bus/pci/devices/0000:00:%02x.0 $((8 + 4 * $1 + 2 * ($2 - 1) + $3))
	for path in "$slot"/0000:*/{,virtio*/}net/*; do
		[[ -e $path ]] && echo "${path##*/}" && return
	done
	return 1
}

# take_nics NODE NIC_ENDS
take_nics() {
	local plane cable end settings name drivers=("${NIC_MODELS[@]/virtio-net-pci/virtio_net}")
	modprobe -a "${drivers[@]}"
	while read -r plane cable end settings; do
		name=$(poll find_nic "$plane" "$cable" "$end") || fail "plane $plane lacks a NIC for $1"
		echo "link set dev $name netns $1 $settings"
	done <<<"${2%$'\n'}" | ip -batch -
	# QEMU's vmxnet3 drops every frame longer than one buffer if it comes up without LRO, which
	# Linux switches off in a namespace that forwards.
	while read -r plane _ _ _ name _; do
		[[ ${NIC_MODELS[plane]} != vmxnet3 ]] || on "$1" ethtool -K "$name" rx on lro on >/dev/null
	done <<<"${2%$'\n'}"
}

has_carriers() {
	[[ $(ip -netns "$1" -brief link show) != *NO-CARRIER* ]]
}

# await_carriers NODE: a NIC negotiates first.
await_carriers() {
	poll has_carriers "$1" || fail "no carrier on $1: $(ip -netns "$1" -brief link show)"
}

# new_host HOST: an empty namespace of that name, in the peer.
new_host() {
	[[ ! -e /run/netns/$1 ]] || remove_fabric
	new_namespace_defaults 0
	ip netns add "$1"
}

# set_offloads HOST on|off: all that its drivers let one change.
set_offloads() {
	local port ports
	list_ports
	for port in "${ports[@]}"; do
		on "$1" ethtool -K "$port" sg "$2" gso "$2" gro "$2" rx-udp-gro-forwarding "$2" \
			tx "$2" rx "$2" tso "$2" >/dev/null 2>&1
	done
}

# tell_qemu own|peer QMP_COMMAND [JSON_ARGUMENTS]: returns once it has been run.
tell_qemu() {
	local terminal=/dev/ttyS2 port line id=$EPOCHREALTIME
	[[ $1 == own ]] || terminal=/dev/ttyS3
	exec {port}<>$terminal
	stty raw -echo <&$port
	# The first byte makes QEMU forget whatever the terminal has echoed.
	printf '\xff{"execute":"qmp_capabilities"}{"execute":"%s","arguments":%s,"id":"%s"}\n' \
		"$2" "${3:-"{}"}" "$id" >&$port
	until [[ ${line:-} == *"$id"* ]]; do
		read -r -t 30 line <&$port || fail "QEMU does not answer $2"
	done
	exec {port}>&-
	[[ $line == *'"return"'* ]] || fail "QEMU refused $2: $line"
}

# unplug_nic HOST PLANE: takes the card out, in the first guest.
unplug_nic() {
	tell_qemu own device_del "{\"id\":\"nic$2-${1#h}-0\"}"
}
