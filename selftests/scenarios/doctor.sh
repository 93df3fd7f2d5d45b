#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# `mrcctl doctor` names each fault of a node, and its fix works.
source "$LAB/scenario.sh"

# finds CHECK REGEX [OTHER_CHECK]: the only fault, but for any of the other check. Sets `fix`.
finds() {
	ask 3 h1 -j doctor
	# shellcheck disable=SC2016
	fix=$(gojq -er --arg check "$1" --arg text "$2" --arg other "${3:-}" '
		[.findings[] | select(.severity == "fault" and .check != $other)] |
		select(length == 1)[0] | select(.check == $check and (.text | test($text))).fix' \
		<<<"$answer") || fail "not just '$2' in: $answer"
	echo "ok: $2: $fix"
}

is_healthy() {
	on h1 mrcctl doctor >/dev/null
}

mend() {
	on h1 sh -ec "${1:-$fix}"
	wait_for "healthy again" is_healthy
}

wire srv6 planes=2
finds device 'no mrc device'
add_device h1
add_device h2

step "A healthy node"
ask 0 h1 doctor
echo "$answer"
expect_text "the GID for perftest" "$answer" "ib_write_bw -d mrc1 -x $(gid_index h1)"
expect_text "for UCX" "$answer" "UCX_NET_DEVICES=mrc1:1 UCX_IB_GID_INDEX=$(gid_index h1) "
expect_text "for NCCL, with no index" "$answer" "NCCL_IB_HCA==mrc1 .*_ADDR_FAMILY=AF_INET6 NCCL_IB_ADDR_RANGE=fd00::/48"

step "Planes"
on h1 mrcctl plane drain mrc1 eth2
finds planes 'eth2. is drained'
expect_text "the overview says so too" "$(on h1 mrcctl)" 'fault +mrc1 planes: plane 1 .eth2. is drained'
mend
ip -netns h1 link set eth1 mtu 1500
finds mtu 'eth1. has MTU 1500'
mend
on h1 sysctl -qw net.ipv6.conf.all.keep_addr_on_down=1
ip -netns h1 link set eth1 down
finds planes 'eth1. is switched off'
mend "$fix; ip address replace fe80::1/64 dev eth1"

step "Next hops"
on h1 sh -ec 'mrcctl plane del mrc1 eth2; mrcctl plane add mrc1 eth2 via fe80::9'
finds next-hops 'eth2. gets no answer from fe80::9'
mend 'mrcctl plane del mrc1 eth2; mrcctl plane add mrc1 eth2 via fe80::2'

step "The link, addresses and routes"
ip -netns h1 link set mrc1 down
finds device 'link is down'
mend
on h1 mrcctl route add mrc1 fd77::/64 srv6 fcbb:bb00:p001::
finds routes 'does not reach fd77::/64'
mend 'mrcctl route del mrc1 fd77::/64'
ip -netns h1 address flush dev mrc1
finds addresses 'no address'
planned_config h1 >/tmp/h1.conf
mend 'mrcctl config apply /tmp/h1.conf'

step "No rxe provider, as under MLNX_OFED"
mount --bind /dev/null /etc/libibverbs.d/rxe.driver
expect_failure "programs do not see the device" on h1 ibv_devinfo -d mrc1
finds device 'no rxe provider'
umount /etc/libibverbs.d/rxe.driver
wait_for "healthy again" is_healthy

step "Memlock"
expect_text "too little" "$(on h1 prlimit --memlock=65536 setpriv --bounding-set -ipc_lock \
	mrcctl doctor || echo "status $?")" 'fault +memlock: a program may register only 64 KiB.*status 3'

step "A silent plane"
start_stream --seconds 600
silence_plane 1
wait_for "its paths are given up" reads = 0 count_paths h1 '.plane == 1 and .state != "bad"'
# A few seconds on, its next hop is found to be silent too.
finds paths 'eth2. reaches no peer' next-hops
stop_stream

step "No module"
remove_fabric
ip netns add h1
rmmod mrc
finds module 'not loaded'
