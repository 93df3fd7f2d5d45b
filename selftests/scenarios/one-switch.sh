#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: timeout=240
# All ports of all hosts share one VLAN, and each plane still has a port of the peer's to itself.
source "$LAB/scenario.sh"

# is_even HOST PORTS STREAM_OPTION...: what arrives at that many of its ports.
is_even() {
	local before after plane even grown=()
	STREAM_SECONDS=0.1 transfers "${@:3}"
	mapfile -t before < <(port_counters "$1" rx_bytes)
	transfers "${@:3}"
	mapfile -t after < <(port_counters "$1" rx_bytes)
	for plane in "${!after[@]}"; do
		grown+=($((after[plane] - before[plane])))
	done
	mapfile -t grown < <(printf '%s\n' "${grown[@]}" | sort -nr | head -n "$2")
	even=$(evenness "${grown[@]}")
	echo "the idlest of $2 ports of $1 has $even % of the busiest"
	((even >= 60))
}

# The debug kernel can be so slow over a node's answers that a plane takes the last for the only one.
arrives_evenly() {
	if [[ $LAB_KERNEL == debug ]]; then
		PATIENCE=60 wait_for "it arrives evenly" is_even "$@"
	else
		is_even "$@" || fail "it arrives unevenly"
	fi
}

fabric flat hosts=3 planes=4
set_everywhere equal-turns on
for family in 4 6; do
	step "IPv$family, both ways"
	arrives_evenly h2 4 family=$family
	arrives_evenly h1 4 family=$family writer=h2 target=h1
done

step "A third host's requests confuse nobody"
pings h1 h3 4
arrives_evenly h1 4 family=4 writer=h2 target=h1

for plane in 0 3; do
	step "h2's cable $plane is pulled"
	start_stream --seconds 600
	ip -netns switch link set toh2p$plane down
	stop_stream
	rpings h3 h2 $((plane ? 4 : 6))
	arrives_evenly h2 3
	ip -netns switch link set toh2p$plane up
	wait_for "every path is good again" reads = 0 unhealthy_paths h1
done
arrives_evenly h2 4

step "Planes that have all chosen one port choose again when their neighbours go stale"
crowded=$(on h2 cat /sys/class/net/eth1/address)
for port in eth2 eth3 eth4; do
	ip -netns h1 neighbour replace "$(address h2)" dev $port lladdr "$crowded" nud stale
done
wait_for "it arrives evenly" is_even h2 4

step "h3 has only two ports"
for port in eth1 eth3; do
	on h3 mrcctl plane del mrc3 $port
done
arrives_evenly h3 2 target=h3 family=4
arrives_evenly h1 2 writer=h3 target=h1 family=4

step "With one, it outlives any cable of its peer's, even one that fails in silence"
on h3 mrcctl plane del mrc3 eth2
start_stream writer=h3 target=h1 --seconds 600 --ack-timeout 18
for port in eth1 eth2 eth3 eth4; do
	add_drop h1 $SILENCE drop $port
	wait_for "it goes on without $port" reads -gt $(($(counter h1 data_received) + 300)) counter h1 data_received
	remove_drop h1 $SILENCE $port
done
stop_stream
