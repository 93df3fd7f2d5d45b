#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Every change of a port whose driver takes the netdev instance lock, as mlx5, bnxt and gve do
# where Linux has one. `dummy` is such a driver. A call that takes the lock again never returns.
source "$LAB/scenario.sh"

# becomes STATE IP_COMMAND...: both planes then have that state.
becomes() {
	ip "${@:2}"
	wait_for "${*:2}: $1" reads = "$1,$1" query h1 plane 'map(.state) | join(",")'
}

modprobe dummy numdummies=0
ip netns add h1
ip -netns h1 -batch - <<-END
	link add name port up type dummy
	link add name vlan link port up type vlan id 5
END
on h1 sh -ec 'mrcctl dev add mrc1; mrcctl plane add mrc1 port; mrcctl plane add mrc1 vlan'
ip -netns h1 link set mrc1 up

step "The port, and a VLAN on it, flap"
becomes down -netns h1 link set port carrier off
becomes up -netns h1 link set port carrier on
becomes down -netns h1 link set port down
becomes up -netns h1 link set port up

step "Its MTU, address and name change"
becomes up -netns h1 link set port mtu 1450
expect "mrc1's MTU followed" "$(on h1 cat /sys/class/net/mrc1/mtu)" -lt 1450
becomes up -netns h1 link set port address 02:00:00:00:00:07
becomes down -netns h1 link set port down
becomes up -netns h1 link set port name renamed up

step "It is let go in every way"
on h1 mrcctl plane del mrc1 vlan
ip -netns h1 link set renamed netns 1
expect "missing, after it changed namespace" "$(query h1 plane '.[].missing')" = true
ip link set renamed netns h1
wait_for "it rejoins" reads = false query h1 plane '.[].missing'
ip -netns h1 link del renamed
expect "missing, after it was deleted" "$(query h1 plane '.[].missing')" = true
ip -netns h1 link add name last up type dummy
on h1 mrcctl plane add mrc1 last
remove_fabric

step "A speed that is known only once the link is up"
wire cables planes=1
ip -netns h1 -batch - <<-END
	link set eth1 down
	link add name bond type bond miimon 10
END
on h1 sh -ec 'mrcctl dev add mrc1; mrcctl plane add mrc1 bond'
ip -netns h1 link set eth1 master bond
ip -netns h1 link set bond up
wait_for "the device has it" reads = 10000 query h1 dev '.[0].speed_mbps'
