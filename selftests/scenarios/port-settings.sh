#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Planes find their peers, and are found, whatever IP settings the ports have.
source "$LAB/scenario.sh"

# works_with TITLE SYSCTL...: on both hosts, which know no neighbour yet.
works_with() {
	local host family
	step "$1"
	wire cables planes=2
	for host in h1 h2; do
		on $host sysctl -qw "${@:2}"
		add_device $host
	done
	for family in 4 6; do
		pings h1 h2 $family
		STREAM_SECONDS=0.1 transfers family=$family
		expect "ports on which h1 knows h2" \
			"$(ip -netns h1 neighbour show "$(address h2 $family)" | grep -c 'lladdr 02:00:00:0.:00:02')" = 2
	done
}

is_reachable() {
	[[ $(ip -netns h1 neighbour show "$(address h2)" dev eth1 nud reachable) ]]
}

failed_resolutions() {
	ip -statistics -json ntable show name ndisc_cache | gojq 'first(.. | .res_failed? // empty)'
}

works_with "Debian 13's defaults" net.ipv4.conf.{default,eth1,eth2}.rp_filter=2
remove_fabric

works_with "ARP at its strictest" net.ipv4.conf.all.{rp_filter=1,arp_ignore=8,arp_filter=1,arp_announce=2}
expect_failure "nobody answers for an address that no node has" on h1 ping -c 1 -W 0.3 10.0.9.9
expect "ports that resolved it" "$(ip -netns h1 neighbour show 10.0.9.9 | grep -c lladdr || true)" = 0
remove_fabric

works_with "No IPv6 on the ports, and so no link-local address" net.ipv6.conf.eth{1,2}.disable_ipv6=1 \
	net.ipv6.neigh.eth1.{base_reachable_time_ms=500,delay_first_probe_time=2,retrans_time_ms=300}

step "An entry in use is confirmed before it fails"
start_stream --seconds 600
wait_for "it is reachable" is_reachable
failures=$(failed_resolutions)
# Left to Linux, it would fail within 0.75 + 2 + 3 x 0.3 s.
sleep 4
expect "resolutions that failed" "$(failed_resolutions)" = "$failures"
stop_stream
remove_fabric

step "A leaf is found from such a port too"
wire srv6 planes=1 spines=1
on h1 sysctl -qw net.ipv6.conf.eth1.disable_ipv6=1
add_device h1
add_device h2
expect_text "doctor cannot ask, and blames nobody" "$(on h1 mrcctl doctor)" 'warning.*no address to ask from'
transfers
expect_text "the module has asked" "$(on h1 mrcctl doctor)" 'next-hops: all answer'

step "What cannot work is named"
ip -netns h1 link set eth1 arp off
expect_text "by doctor" "$(on h1 mrcctl doctor)" 'eth1. has ARP off.*ip link set eth1 arp on'
