#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: cpus=2 timeout=300 nics=virtio-net-pci
# A plane's CPUs are chosen, shown, saved and restored, and the doctor advises on them and on queues.
source "$LAB/scenario.sh"

ctl() {
	on h1 mrcctl "$@"
}

# has_cpus REGEX: of the column CPUS, with a semicolon after each plane.
has_cpus() {
	expect_text "CPUs" "$(ctl plane show | tail -n +2 | tr -s ' ' | cut -d ' ' -f 8- | tr '\n' ';')" "^$1\$"
}

# refused STATUS REGEX WORD...
refused() {
	local before
	before=$(ctl config show)
	ask "$1" h1 "${@:3}"
	expect_text "${*:3}" "$answer" "$2"
	ctl config show | diff <(echo "$before") -
}

# advises REGEX: of all the doctor's warnings on queues and CPUs. Sets `fix`.
advises() {
	local warnings='.findings[] | select(.severity != "ok" and (.check | IN("queues", "cpus")))'
	ask 0 h1 -j doctor
	expect_text "advice" "[$(gojq -r "$warnings | .text" <<<"$answer")]" "^\[$1]\$"
	fix=$(gojq -r "$warnings | .fix" <<<"$answer")
}

set_online() {
	echo "$1" >/sys/devices/system/cpu/cpu1/online
}

fabric cables planes=1
ip -netns h1 link add spare up mtu 9000 type dummy

step "Choosing"
has_cpus '0-1 \(auto\);'
expect "JSON" "$(query h1 plane '.[0] | .cpus == "0-1" and .cpus_chosen == false')" = true
expect_failure "the default is not saved" grep cpus <(ctl config show)
ctl plane set mrc1 eth1 cpus 1,0
has_cpus '0-1;'
ctl plane set mrc1 eth1 cpus 1
expect "JSON" "$(query h1 plane '.[0] | .cpus == "1" and .cpus_chosen')" = true
transfers
ctl plane drain mrc1 eth1
ctl plane undrain mrc1 eth1
has_cpus '1;'

step "Refusals"
refused 1 'is empty' plane set mrc1 eth1 cpus ''
refused 1 'runs backwards' plane set mrc1 eth1 cpus 1-0
refused 1 'not a list of CPUs' plane set mrc1 eth1 cpus 0,x
refused 2 'cannot have' plane set mrc1 eth1 cpus 0-2
refused 2 'cannot have' plane set mrc1 eth1 cpus 0,8191
refused 2 'cannot have' plane add mrc1 spare cpus 32
refused 2 'not a plane' plane set mrc1 spare cpus 0
expect_text "the owner of a user namespace" \
	"$(on h1 unshare --user --map-root-user mrcctl plane set mrc1 eth1 cpus 0 2>&1 || true)" 'not permitted'
has_cpus '1;'

step "Saving and applying"
ctl plane add mrc1 spare cpus 0
ctl config show >/tmp/saved
ctl dev del mrc1
ctl config apply /tmp/saved
has_cpus '1;0;'
expect "the difference" "$(ctl config apply /tmp/saved --dry-run)" = ""
expect "JSON" "$(ctl -j config show | gojq -c '.[0].planes | map(.cpus)')" = '["1","0"]'
sed 's/ cpus 1//' /tmp/saved >/tmp/new
expect "the difference" "$(ctl config apply /tmp/new --dry-run)" = "mrcctl plane set mrc1 eth1 cpus auto"
ctl config apply /tmp/new
has_cpus '0-1 \(auto\);0;'
sed 's/spare index 1 cpus 0/spare index 2 cpus 2/' /tmp/saved >/tmp/new
refused 2 'line [0-9]+: .*cannot have.*everything is as it was' config apply /tmp/new
ctl plane del mrc1 spare

step "Offline CPUs"
ctl plane set mrc1 eth1 cpus 1
advises ''
# QEMU gives the card no node. The debug kernels know of none at all.
[[ $LAB_KERNEL != [0-9]* ]] || on h1 sh -ec 'echo 0 >/sys/class/net/eth1/device/../numa_node'
set_online 0
refused 2 'none of these CPUs is online' plane add mrc1 spare cpus 1
advises 'plane 0 .eth1. has only offline CPUs: 1'
on h1 sh -ec "$fix"
advises ''
refused 2 'none of these CPUs is online' plane set mrc1 eth1 cpus 1
set_online 1
has_cpus '0-1 \(auto\);'

step "One receive queue"
on h1 ethtool -s eth1 speed 10000 duplex full
ip -netns h1 link set eth1 down
ip -netns h1 link set eth1 up
wait_for "the port is slow" reads = 10000 query h1 plane '.[0] | select(.state == "up").speed_mbps'
advises ''
on h1 ethtool -s eth1 speed 100000 duplex full
ip -netns h1 link set eth1 down
ip -netns h1 link set eth1 up
wait_for "the port is fast" reads = 100000 query h1 plane '.[0] | select(.state == "up").speed_mbps'
advises 'plane 0 .eth1. receives on one CPU.*'
expect_text "with the /sys of h2, which has an eth1 too" \
	"$(on h2 nsenter --net=/run/netns/h1 mrcctl doctor)" 'ok +mrc1 queues: not checked for eth1'
on h1 sh -ec "$fix"
advises ''
