#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: timeout=240
# A node keeps its planes and its identity through what operators and drivers do to it.
source "$LAB/scenario.sh"

# plug NAME: a cable from that port of h1 to eth2 of h2, as a driver that is loaded again makes it.
plug() {
	ip link add name "$1" netns h1 type veth peer name eth2 netns h2
}

plane_states() {
	on h1 mrcctl plane show | awk 'NR > 1 { printf "%s:%s ", $3, $4 }'
}

metric() {
	on h1 mrcctl stats --prometheus | awk -v wanted="^mrc_$1" '$0 ~ wanted { print $NF }'
}

identity() {
	on h1 cat /sys/class/net/mrc1/address
	cat /sys/class/infiniband/mrc1/{node_guid,sys_image_guid,ports/1/gids/{0,1,2}}
}

# restarts_alike FILE
restarts_alike() {
	on h1 mrcctl dev del mrc1
	on h1 mrcctl config apply "$1"
	wait_for "the MAC address, the GUIDs and the GIDs are the same" reads = "$(<"/tmp/identity")" identity
}

fabric cables planes=2

step "A restart, with the IPv6 address added first"
expect "its GID index" "$(gid_index h1 6)" = 1
identity >/tmp/identity
on h1 mrcctl config show >/tmp/node.conf
expect_failure "the file needs no MAC address, so it can be a template" grep -w mac /tmp/node.conf
restarts_alike /tmp/node.conf

step "A mix of families"
expect_failure "nor can its server" on h2 ibv_rc_pingpong -d mrc2 -g "$(gid_index h2 4)" -n 1 &
poll listening h2 18515
expect_failure "it cannot connect" on h1 ibv_rc_pingpong -d mrc1 -g "$(gid_index h1 6)" -n 1 "$(address h2 4)"
wait_for "the log says where to look" logged 'mrc2: QP .* one family: here GID 2 is IPv4 and 1 is IPv6'
wait $!

step "A port vanishes under a stream, and returns under another name at first"
start_stream --seconds 600
ip -netns h1 link del eth2
expect "the planes" "$(plane_states)" = "eth1:up eth2:missing "
expect "its metric" "$(metric 'plane_up.*eth2')" = 0
ask 3 h1 doctor
expect_text "doctor" "$answer" 'eth2. is missing'
on h1 mrcctl config show | diff /tmp/node.conf -
plug eth7
ip -netns h1 link set eth7 name eth2
wait_for "it rejoins" reads = "eth1:up eth2:down " plane_states
expect "the RDMA MTU, while the port is not set up" "$(query h1 dev '.[0].rdma_mtu')" = 4096

step "That was another card, which udev now renames"
ip -netns h1 link set eth2 name other
wait_for "it is let go" reads = "eth1:up eth2:missing " plane_states
ip -netns h1 link set other name eth2
for host in h1 h2; do
	ip -netns $host link set eth2 mtu 9000 up
done
wait_for "every path is good" reads = 0 unhealthy_paths h1
stop_stream
sprays

step "Every cable is out"
for port in eth1 eth2; do ip -netns h2 link set $port down; done
wait_for "the metric says so" reads = 0 metric device_up
for port in eth1 eth2; do ip -netns h2 link set $port up; done

step "A missing plane can be removed"
ip -netns h1 link del eth2
on h1 mrcctl plane del mrc1 eth2
wait_for "one is left" reads = "eth1:up " plane_states

step "ip link adds a device and sets its MAC address"
on h1 mrcctl dev del mrc1
expect_failure "but not for the owner of a user namespace" unshare --user --map-root-user --net \
	ip link add mrc9 type mrc
ip -netns h1 link add mrc1 type mrc
wait_for "it gets its RDMA device" has_rdma_device mrc1
ip -netns h1 link set mrc1 address 02:12:34:56:78:9a
wait_for "the GUID follows" reads = 0012:34ff:fe56:789a cat /sys/class/infiniband/mrc1/node_guid
sed /eth2/d /tmp/node.conf | on h1 mrcctl config apply -
transfers
identity >/tmp/identity
on h1 mrcctl config show >/tmp/node.conf
restarts_alike /tmp/node.conf

step "Another manager's address"
ip -netns h1 address add 10.9.0.1/24 dev mrc1
sed 's/^end/keep-other-addresses yes\n&/' /tmp/node.conf | on h1 mrcctl config apply -
expect_text "stays" "$(ip -netns h1 address show mrc1)" 10.9.0.1/24

step "One device's client holds up no other device"
insmod "$BUILD/lab-$LAB_KERNEL/lab_clinger.ko" held=mrc1
on h1 mrcctl dev del mrc1 &
remover=$!
wait_for "the removal has begun" reads = null query h1 dev '.[0].rdma_name'
on h2 timeout 30 mrcctl dev add mrc3
on h2 timeout 30 mrcctl dev del mrc3
expect "its netdev waits for the client" "$(query h1 dev length)" = 1
echo none >/sys/module/lab_clinger/parameters/held
wait $remover
rmmod lab_clinger
