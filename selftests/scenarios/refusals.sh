#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A command that the kernel refuses prints its reason and changes nothing.
source "$LAB/scenario.sh"

state() {
	on h1 mrcctl config show
	echo /sys/class/infiniband/*
}

# refused REASON_REGEX COMMAND...: runs in h1.
refused() {
	local status=0 message
	message=$(on h1 "${@:2}" 2>&1) || status=$?
	((status == 2)) || fail "status $status, not 2, from: ${*:2}: $message"
	[[ $message =~ $1 ]] || fail "${*:2}: the reason does not match '$1': $message"
	[[ $(state) == "$before" ]] || fail "${*:2} changed something:"$'\n'"$(state)"
	echo "ok: $message"
}

wire cables planes=2
ip -netns h1 -batch - <<-END
	link add spare type dummy
	link add tiny mtu 1300 type dummy
	link add br0 type bridge
	link add bridged master br0 type dummy
END
on h1 mrcctl dev add mrc1
on h1 mrcctl plane add mrc1 eth1
on h1 mrcctl plane add mrc1 eth2
on h1 mrcctl route add mrc1 10.1.0.0/16 srv6 fcbb:bb00:: plane-mask 0:0:1::
on h1 mrcctl dev add full
for index in {0..15}; do
	echo "link add port$index type dummy"
done | ip -netns h1 -batch -
on h1 sh -ec "$(printf 'mrcctl plane add full port%d\n' {0..15})"
on h2 mrcctl dev add mrc2
before=$(state)

step "Devices"
refused 'name' mrcctl dev add mrc1
refused 'name' mrcctl dev add eth1
refused 'RDMA' mrcctl dev add mrc2
refused 'no .*device' mrcctl dev del mrc2
refused 'mrc device' mrcctl dev del eth1

step "Planes"
refused 'no .*(port|interface)' mrcctl plane add mrc1 eth9
refused 'already a plane' mrcctl plane add mrc1 port0
refused 'Ethernet port' mrcctl plane add mrc1 lo
refused 'Ethernet port' mrcctl plane add mrc1 full
refused 'bridge' mrcctl plane add mrc1 bridged
refused 'MTU is too small' mrcctl plane add mrc1 tiny
refused 'index is in use' mrcctl plane add mrc1 spare index 1
refused 'too narrow' mrcctl plane add mrc1 spare
refused '16 planes' mrcctl plane add full spare
refused 'not a plane' mrcctl plane del mrc1 spare
refused 'not a plane' mrcctl plane drain mrc1 port0

step "Routes"
refused 'exists' mrcctl route add mrc1 10.1.0.0/16 srv6 fcbb:bb00:p001::
refused 'uplink field is too narrow' mrcctl route add mrc1 10.2.0.0/16 srv6 fcbb:bb00:p80u:: uplinks 17
refused 'plane field is too narrow' mrcctl route add full 10.2.0.0/16 srv6 fcbb:: plane-mask 0:7::
refused 'no route' mrcctl route del mrc1 10.2.0.0/16

step "Changes need CAP_NET_ADMIN in the initial user namespace"
# The checkout may be closed to other users.
install -m 755 "$(command -v mrcctl)" /tmp/mrcctl
nobody=(setpriv --reuid 65534 --regid 65534 --clear-groups /tmp/mrcctl)
for change in "dev add mrc9" "dev set mrc1 burst 2" "dev del mrc1" "plane add full spare" \
	"plane del mrc1 eth1" "plane drain mrc1 eth1" "route add mrc1 10.2.0.0/16 srv6 fcbb:p::" \
	"route del mrc1 10.1.0.0/16"; do
	read -ra words <<<"$change"
	refused 'CAP_NET_ADMIN' "${nobody[@]}" "${words[@]}"
done
refused 'CAP_NET_ADMIN' setpriv --bounding-set -net_admin mrcctl dev del mrc1
refused 'CAP_NET_ADMIN' unshare --map-root-user --net mrcctl dev add mrc9
expect_text "anyone may list" "$(on h1 "${nobody[@]}" plane show mrc1)" 'mrc1 +1 +eth2'

step "Without the module"
rmmod mrc
expect_text "it says what to do" "$(mrcctl dev show 2>&1 || true)" 'modprobe mrc'
expect_text "and does not load it for any user" "$("${nobody[@]}" dev add mrc9 2>&1 || true)" 'modprobe mrc'
mrcctl dev add mrc9
expect "for root, dev add loads it, in mrcctl's own version" \
	"mrcctl $(</sys/module/mrc/version)" = "$(mrcctl --version)"
