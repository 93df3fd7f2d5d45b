#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The port's speed is the planes' sum, and its MTU allows for the headers.
source "$LAB/scenario.sh"

rate() {
	cut -d ' ' -f 1 /sys/class/infiniband/mrc1/ports/1/rate
}

active_mtu() {
	ibv_devinfo -d mrc1 | awk '$1 == "active_mtu:" { print $2 }'
}

fabric cables

step "Eight veth ports of 10 Gb/s"
expect "the RDMA port, in Gb/s" "$(rate)" = 80
expect "the netdev, in Mb/s" "$(on h1 cat /sys/class/net/mrc1/speed)" = 80000
expect "mrcctl" "$(query h1 dev '.[0].speed_mbps')" = 80000
for port in eth5 eth6 eth7 eth8; do
	on h1 mrcctl plane del mrc1 $port
done
expect "with four left" "$(rate)" = 40

step "The smallest plane decides the MTU"
expect "with ports of 9000 bytes" "$(active_mtu)" = 4096
for sizes in 4252:4096 4200:2048 1500:1024 9000:4096; do
	ip -netns h1 link set eth2 mtu "${sizes%:*}"
	expect "with one of ${sizes%:*}" "$(active_mtu)" = "${sizes#*:}"
	expect "the netdev leaves room for SRv6, UDP, BTH and iCRC" \
		"$(on h1 cat /sys/class/net/mrc1/mtu)" -le $((${sizes%:*} - 40 - 40 - 8 - 12 - 4))
done

step "The port follows the netdev"
ip -netns h1 link set mrc1 down
expect_text "down" "$(ibv_devinfo -d mrc1)" PORT_DOWN
ip -netns h1 link set mrc1 up
expect_text "up" "$(ibv_devinfo -d mrc1)" PORT_ACTIVE
