#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A plane can be a VLAN device, and its frames are then tagged.
source "$LAB/scenario.sh"

wire switched planes=2
for host in h1 h2; do
	# Each port gives its name to a VLAN device on top of it.
	for port in 1 2; do
		ip -netns $host -batch - <<-END
			link set eth$port down
			link set eth$port name trunk$port
			link set trunk$port up
			link add link trunk$port name eth$port up type vlan id 10$port
		END
	done
	add_device $host
done

start_capture p1switch trunk -i toh1 -Q in greater 4096
sprays family=6
sprays family=4
stop_capture

frames=$(tcpdump -Z root -enr "$RESULTS/trunk.pcap" -c 2000 2>/dev/null)
expect "frames tagged 102" "$(grep -c 'vlan 102,.*\.4971: ' <<<"$frames")" -ge 10
expect "others" "$(grep -vc 'vlan 102,' <<<"$frames" || true)" = 0

step "Bursts, tagged and segmented in software"
on h1 mrcctl dev set mrc1 burst 8
on h1 ethtool -K trunk1 tx-vlan-offload off tx-udp-segmentation off >/dev/null
on h2 ethtool -K trunk1 rx-vlan-offload off >/dev/null
transfers --size 262144
expect "packets that were damaged" "$(query h2 dev '.[0].counters | .rx_bad_icrc + .rx_malformed')" = 0

step "The trunk is deleted, and takes its plane's port with it"
ip -netns h1 link del trunk2
expect "the planes left" "$(query h1 plane 'map(select(.missing | not).port) | join(",")')" = eth1
transfers
