# SPDX-License-Identifier: GPL-2.0
# lab: cpus=2 timeout=240
# Scribbled rings, random netlink requests and full tables, none of which disturbs a bystander.
source "$LAB/../verbs/scenario.sh"

fabric cables planes=2
ip netns add scratch
on scratch mrcctl dev add kept
ip -netns scratch -batch - <<-END
	link add d0 up type dummy
	link add d1 up mtu 9000 type dummy
	link add d2 type dummy
	address add fd07::1/64 dev kept nodad
	address add 10.7.0.1/16 dev kept
	link set kept up
END

start_stream --seconds 3600
stress_test "[rings],[netlink],[limits]"
stop_stream

# The debug kernel is built without control groups.
if [[ $LAB_KERNEL != debug ]]; then
	step "Memory is charged to whoever asked for it"
	mkdir /run/cgroup
	mount -t cgroup2 cgroup2 /run/cgroup
	echo +memory >/run/cgroup/cgroup.subtree_control
	mkdir /run/cgroup/test
	echo $$ >/run/cgroup/test/cgroup.procs
	stress_test "[cgroup]"
fi
