#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Where a plane sends its frames: to its `via`, else by the kernel's routes on that port.
source "$LAB/scenario.sh"

# route_by_leaves HOST: a default route on each port, which mrc's own prefix outranks.
route_by_leaves() {
	local port
	for ((port = 1; port <= PLANES; port++)); do
		echo "route add ::/0 via fe80::2 dev eth$port metric $port"
		echo "route add 0.0.0.0/0 via inet6 fe80::2 dev eth$port metric $port"
	done | ip -netns "$1" -batch -
}

step "Every plane's next hop is fe80::2, and each is a different switch"
fabric ecmp planes=4
sprays
expect "neighbours with that address" \
	"$(ip -netns h1 -json neighbour show fe80::2 | gojq 'map(.lladdr) | unique | length')" = 4
remove_fabric

for kind in ecmp srv6; do
	step "Without via, the kernel's routes lead to the leaves: $kind"
	wire $kind planes=4
	for host in h1 h2; do
		route_by_leaves $host
		add_device $host ""
	done
	sprays family=6
	sprays family=4
	remove_fabric
done

step "An IPv4 next hop serves both families"
wire ecmp planes=1
ip -netns p0leaf1 address add 192.168.0.2/24 dev toh1
ip -netns h1 address add 192.168.0.1/24 dev eth1
add_device h1 192.168.0.2
add_device h2
transfers family=4
transfers family=6
expect_text "it was resolved" "$(ip -netns h1 neighbour show 192.168.0.2)" 'lladdr 02:00:00:00:01:01'
remove_fabric

step "Rules choose each port's table, by the port's own address or the node's"
wire ecmp planes=2
ip -netns h1 -batch - <<-END
	address add 192.168.0.1/24 dev eth1
	rule add from 192.168.0.1 table 100
	route add 0.0.0.0/0 via inet6 fe80::2 dev eth1 table 100
	rule add from $(address h1 4) to $(address h2 4) oif eth2 table 101
	route add 0.0.0.0/0 via inet6 fe80::2 dev eth2 table 101
	address add fd99::1/64 dev eth2 nodad
	route add ::/0 via fe80::2 dev eth1 table 100
	route add ::/0 via fe80::2 dev eth2 table 101
END
ip -netns h1 -6 rule add from "$(address h1)" oif eth1 table 100
ip -netns h1 -6 rule add from fd99::1 table 101
add_device h1 ""
add_device h2
sprays family=4
sprays family=6
