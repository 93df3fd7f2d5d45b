#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: timeout=240
# Many users of one host: pods that come and go, limits, process ids, and exclusive namespaces.
source "$LAB/scenario.sh"

gids_in_use() {
	grep -L '^\(0000:\)*0000$' /sys/class/infiniband/mrc1/ports/1/gids/* | wc -l
}

fabric_for_pods cables planes=2

step "A hundred pods' links come and go"
before=$(gids_in_use)
ip netns add pod1
for round in {0..4}; do
	links="" addresses=""
	for number in $(seq $((20 * round + 1)) $((20 * round + 20))); do
		links+="link add link mrc1 name net$number netns pod1 group 7 up type macvlan"$'\n'
		addresses+="address add 10.0.129.$number/16 dev net$number"$'\n'
	done
	ip -netns h1 -batch - <<<"$links"
	ip -netns pod1 -batch - <<<"$addresses"
	wait_for "each has two GIDs" reads = $((before + 40)) gids_in_use
	on h2 ping -qc 1 -w 10 "10.0.129.$number" >/dev/null
	# By turns, the links are deleted, and their namespace is.
	if ((round % 2)); then
		ip -netns pod1 link delete group 7
	else
		ip -batch - <<<$'netns delete pod1\nnetns add pod1'
	fi
	wait_for "the GIDs are free again" reads = "$before" gids_in_use
done

step "An address moves to another host"
add_pod pod21 macvlan
ip -netns pod21 address add "10.0.129.$number/16" dev net1
on h1 ping -qc 1 -w 10 "10.0.129.$number" >/dev/null

step "The rdma control group"
mkdir /tmp/groups
mount -t cgroup2 none /tmp/groups
echo +rdma >/tmp/groups/cgroup.subtree_control
mkdir /tmp/groups/pod
# limited LIMIT...: runs a stream in a group that has those limits on mrc1.
limited() (
	echo "mrc1 $*" >/tmp/groups/pod/rdma.max
	echo $BASHPID >/tmp/groups/pod/cgroup.procs
	exec mrc-stream mrc1:1 mrc2:1 --seconds 0.1
)
expect_failure "no handle" limited hca_handle=0 hca_object=max
expect_failure "too few objects" limited hca_handle=1 hca_object=2
limited hca_handle=1 hca_object=20 >/dev/null
expect_text "all is given back" "$(</tmp/groups/pod/rdma.current)" 'mrc1 hca_handle=0 hca_object=0'
# Linux 6.12 leaves a dangling pointer in the device if a group goes with a limit still set.
echo "mrc1 hca_handle=max hca_object=max" >/tmp/groups/pod/rdma.max
rmdir /tmp/groups/pod
umount /tmp/groups

step "Process ids"
rm -f /run/started
unshare --pid --fork --kill-child mrc-stream mrc1:1 mrc2:1 --seconds 600 --interval 600 \
	--started /run/started >/dev/null &
wait_for "it writes" test -e /run/started
writer=$(pgrep -x mrc-stream)
# creator COMMAND...: as mrcctl sees it under that command.
creator() {
	"$@" ip netns exec h1 mrcctl -j qp | gojq -c 'map(select(.type == "rc") | [.process, .pid])'
}
expect "outside" "$(creator env)" = "[[\"mrc-stream\",$writer]]"
expect "inside" "$(creator nsenter --pid --target "$writer")" = '[["mrc-stream",1]]'
expect "beside it" "$(creator unshare --pid --fork)" = '[["mrc-stream",null]]'
kill -KILL "$writer"
wait

# The RDMA core changes its mode only while there is no other namespace.
set_mode() {
	ip -all netns delete
	wait_for "the mode is $1" rdma system set netns "$1" 2>/dev/null
}

step "Exclusive namespaces"
set_mode exclusive
trap 'set_mode shared' EXIT
wire cables planes=2
first=mrc1 second=mrc2
# Older RDMA cores have one set of names for all namespaces.
[[ $LAB_KERNEL == 6.* ]] || first=mrc0 second=mrc0
ask 0 h1 up eth1 eth2 address 10.0.1.1/16 dev $first
ask 0 h2 up eth1 eth2 address 10.0.2.2/16 dev $second
expect "devices that the host sees" "$(ls /sys/class/infiniband)" = ""
expect "those that a tenant sees" "$(on h1 ls /sys/class/infiniband)" = $first
holds "the host can list them all" "$(mrcctl -j dev show --all-netns)" \
	"map([.netns, .rdma_name]) == [[\"h1\", \"$first\"], [\"h2\", \"$second\"]]"
rpings h1 h2 4

file=/dev/infiniband/$(on h1 sh -c 'cd /sys/class/infiniband_verbs && echo uverbs*')
on h1 sh -c ": <>$file"
expect_text "another's device" "$(on h2 sh -c ": <>$file" 2>&1 || true)" "not permitted"
expect_text "another's address" "$(on h2 timeout 30 rping -s -a 10.0.1.1 2>&1 || true)" "rdma_bind_addr"
ip netns add pod11
ip -netns h1 link add link $first name net1 netns pod11 up type macvlan
ask 3 pod11 doctor
expect_text "doctor in a pod" "$answer" "exclusive mode"

ip netns delete h1
ip netns delete h2
wait_for "the devices go with their namespaces" reads = "[]" mrcctl -j dev show --all-netns
wait_for "none is left on the host" no_mrc_devices
