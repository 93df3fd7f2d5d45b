#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: timeout=400
# A table of faults, each made for real. doctor gives each its own diagnosis, and a command that mends it.
source "$LAB/scenario.sh"

# diagnoses HOST SEVERITY REGEX: sets `fix`.
diagnoses() {
	answer=$(on "$1" mrcctl -j doctor saved /tmp/saved) || true
	# shellcheck disable=SC2016
	fix=$(gojq -er --arg severity "$2" --arg text "$3" \
		'first(.findings[] | select(.severity == $severity and (.text | test($text)))) | .fix // ""' <<<"$answer")
}

lacks() {
	! diagnoses "$@"
}

# finds HOST SEVERITY REGEX
finds() {
	poll diagnoses "$@" || fail "no $2 like '$3' on $1: $answer"
	echo "ok: $1: $3: $fix"
}

# treats HOST SEVERITY REGEX
treats() {
	finds "$@"
	on "$1" sh -ec "$fix"
	poll lacks "$@" || fail "that did not mend it: $answer"
}

is_lost() {
	expect_failure "a ping is lost" on h1 ping -c 3 -i 0.1 -W 0.3 "$(address h2 "${1:-6}")"
}

# fault TITLE: on new devices, which have met no peer.
fault() {
	local host
	step "$1"
	for host in h1 h2; do
		! has_rdma_device "$(device $host)" || on $host mrcctl dev del "$(device $host)"
		ip -netns $host neighbour flush all
		add_device $host
	done
}

works() {
	pings h1 h2 "${1:-6}"
	STREAM_SECONDS=0.1 transfers family="${1:-6}"
}

gid_0_works() {
	mrc-stream mrc1:0 mrc2:0 --seconds 0.1 >/dev/null
}

wire cables planes=2

fault "Unresolved neighbours"
for port in eth1 eth2; do ip -netns h1 link set $port arp off; done
is_lost
treats h1 fault 'no plane finds a neighbour for fd00:0:0:2::2, since ARP is off'
works

fault "A peer that is down"
ip -netns h2 link set mrc2 down
is_lost 4
finds h1 fault 'never been an answer from 10.0.2.2'
expect "the fix" "$fix" = "on 10.0.2.2: mrcctl doctor"
expect "paths that pass for good" "$(count_paths h1 '.state == "good"')" = 0
treats h2 fault 'link is down'
works 4

fault "A peer that lacks its address"
ip -netns h2 address flush mrc2
ip -netns h1 neighbour flush all
is_lost 4
finds h1 fault 'no plane finds a neighbour for 10.0.2.2'
finds h2 fault 'it has no address'
ip -netns h2 address add "$(address h2 4)/16" dev mrc2
wait_for "it is found" pings h1 h2 4

fault "A peer that is found, and has never answered"
for port in eth1 eth2; do
	tc -netns h2 qdisc add dev $port clsact
	tc -netns h2 filter add dev $port ingress protocol ip matchall action drop
done
is_lost 4
finds h1 fault 'never been an answer from 10.0.2.2'
for port in eth1 eth2; do tc -netns h2 qdisc delete dev $port clsact; done
works 4

fault "Another UDP port"
on h2 mrcctl dev set mrc2 udp-port 5000
is_lost
finds h1 fault '::2 uses the UDP port 5000, and this node 4971'
treats h2 fault 'uses the UDP port 4971, and this node 5000'
works

fault "MTUs that differ between the nodes"
for port in eth1 eth2; do ip -netns h2 link set $port mtu 1500; done
finds h1 warning 'sends packets of 1024 bytes, and this node of 4096'
treats h2 fault 'sends packets of 4096 bytes, and this node of 1024'
wait_for "h1 knows that too" lacks h1 warning 'sends packets'
for port in eth1 eth2; do ip -netns h2 link set $port mtu 9000; done
works

fault "disable_ipv6"
on h1 mrcctl config show >/tmp/h1.conf
on h1 sysctl -qw net.ipv6.conf.all.disable_ipv6=1
works 4
treats h1 warning 'IPv6 is disabled'
gid_0_works
on h1 mrcctl dev del mrc1
on h1 mrcctl config apply /tmp/h1.conf
works
on h1 sysctl -qw net.ipv6.conf.all.disable_ipv6=0

on h1 sysctl -qw net.ipv6.conf.default.addr_gen_mode=1
fault "addrgenmode none"
works
treats h1 warning 'GID 0 does not work'
gid_0_works
on h1 sysctl -qw net.ipv6.conf.default.addr_gen_mode=0

ip -netns h1 link add red up type vrf table 10
for port in eth1 eth2; do ip -netns h1 link set $port master red; done
fault "The ports are in a VRF, which is no fault"
on h1 mrcctl dev del mrc1
on h1 mrcctl config apply /tmp/h1.conf
works
rpings h1 h2 4
ask 0 h1 doctor

step "So is the netdev"
ip -netns h1 link set mrc1 master red
ip -netns h1 address add "$(address h1)/48" dev mrc1 nodad
treats h1 fault 'in the VRF red'
rpings h1 h2 6
ip -netns h1 link del red

fault "The device differs from its saved file"
mkdir /tmp/saved
on h1 mrcctl config show | sed /burst/d >/tmp/saved/mrc1.conf
finds h1 ok 'as in /tmp/saved/mrc1.conf'
on h1 mrcctl plane del mrc1 eth2
treats h1 warning 'differs from /tmp/saved/mrc1.conf, which asks for: mrcctl plane add'
on h1 mrcctl dev set mrc1 burst 2
treats h1 warning 'has settings that'
sed -i '/address fd00/{h;d};/address 10/G' /tmp/saved/mrc1.conf
treats h1 warning 'is GID 2, but will be 1 after a restart'

fault "A peer that runs rxe"
on h2 mrcctl dev del mrc2
modprobe rdma_rxe
ip -netns h2 link set eth1 netns 1 name roce up
ip address add "$(address h2 4)/16" dev roce
rdma link add rxe0 type rxe netdev roce
is_lost 4
expect_failure "it cannot connect" timeout 3 rping -c -a "$(address h1 4)" -C 1
finds h1 fault '10.0.2.2 speaks plain RoCE'
rdma link delete rxe0
ip link set roce netns h2 name eth1 up
add_device h2
works 4
lacks h1 warning 'RoCE'
