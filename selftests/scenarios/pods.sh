#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: timeout=300
# Pods on macvlan and ipvlan links have RDMA and IP, on every kind of fabric.
source "$LAB/scenario.sh"

NOBODY=(setpriv --reuid 65534 --regid 65534 --clear-groups)

# pod_rping CLIENT SERVER ADDRESS
pod_rping() {
	start_server "$2" "${NOBODY[@]}" rping -s -a "$3" -V -C 3 -S 20000
	await_server listening_on_rdma_cm "$2"
	run_client "$1" "${NOBODY[@]}" rping -c -v -a "$3" -V -C 3 -S 20000
	expect "rping from $1 to $2, rounds" "$(grep -c '^ping data' <<<"$output")" = 3
}

# pod_test CLIENT SERVER ADDRESS: TCP, and then plain verbs with the data checked.
pod_test() {
	start_server "$2" "${NOBODY[@]}" mrcctl test
	await_server grep -q 'On the other node' "$RESULTS/server.log"
	run_client "$1" "${NOBODY[@]}" mrcctl -j test "$3" time 100ms
	holds "mrcctl test from $1 to $2" "$output" '.bps > 0'
}

# pods_on KIND FAMILY TYPE_ON_H1 TYPE_ON_H2
pods_on() {
	step "$1, over IPv$2: $3 and $4"
	fabric_for_pods "$1" planes=2
	set_everywhere equal-turns on
	# shellcheck disable=SC2086
	{
		add_pod pod11 $3
		add_pod pod12 $3
		add_pod pod21 $4
	}
	wait_for "the last pod has its GIDs" pod_gid pod21 4 >/dev/null
	pod_rping pod11 pod21 "$(pod_address pod21 "$2")"
	pod_rping pod21 pod11 "$(pod_address pod11 $((10 - $2)))"
	pod_test pod11 pod21 "$(pod_address pod21 $((10 - $2)))"
	holds "both planes carry it" "$output" '[.planes[].share > 0.25] == [true, true]'
	pod_rping pod12 pod11 "$(pod_address pod11 "$2")"
	on pod12 ping -qc 1 -w 10 "$(pod_address pod11 "$2")" >/dev/null
	on pod21 ping -qc 1 -w 10 "$(address h1 "$2")" >/dev/null

	# The debug kernel can keep any packet, a ping too, for longer than the usual timeout.
	rm -f /run/started
	on pod11 mrc-stream "mrc1:$(pod_gid pod11 "$2")" "mrc2:$(pod_gid pod21 "$2")" --seconds 600 \
		--interval 600 --ack-timeout 18 --started /run/started >"$RESULTS/stream.json" &
	STREAM_PID=$!
	wait_for "a pod writes" test -e /run/started
	silence_plane 0
	wait_for "the pod sees its paths on the silent plane bad" \
		reads -ge 1 count_paths pod11 '.plane == 0 and .state == "bad"'
	pkill -USR2 -x mrc-stream
	finish_stream
	mend_plane 0
}

pods_on srv6 4 "macvlan mode bridge" "ipvlan mode l2"
remove_fabric
pods_on ecmp 6 "ipvlan mode l3" "macvlan mode vepa"
remove_fabric
pods_on switched 4 "ipvlan mode l2" "macvlan mode bridge"
remove_fabric
pods_on cables 6 "macvlan" "ipvlan"

step "A pod and its own host"
pod_test pod12 h1 "$(address h1 4)"
pod_rping h1 pod12 "$(pod_address pod12)"

step "What a pod sees"
holds "its link" "$(on pod12 mrcctl -j dev)" 'map([.dev, .host_dev, .rdma_name]) == [["net1", "mrc1", "mrc1"]]'
expect "paths of another pod" "$(count_paths pod12 '.local | endswith("1")')" = 0
ask 0 pod12 doctor
expect_text "its own GID" "$answer" "ib_write_bw -d mrc1 -x $(pod_gid pod12),"
expect_text "its own address for NCCL" "$answer" "IFNAME==net1.*RANGE=$(pod_address pod12)/128"
ask 2 pod12 plane drain net1 eth1
expect_text "it cannot change the device" "$answer" "a pod's link"
ip -netns h1 link set eth2 down
ask 3 pod12 doctor
expect_text "a fault of the host" "$answer" "plane 1 \(eth2\) is down.*fix: on the host: mrcctl doctor mrc1"

step "Other links are refused, with the reason"
ip -netns h2 link add br0 type bridge
ip -netns pod21 link delete net1
expect_text "a bridge" "$(ip -netns h2 link set mrc2 master br0 2>&1 || true)" "only macvlan and ipvlan"

ip -netns h2 link add link mrc2 name upper type macvlan
ask 2 h2 plane add mrc2 upper
expect_text "a plane on the device itself" "$answer" "lies on this very device"
ip -netns h2 link add overlay type vxlan id 1 dstport 4789 remote "$(address h1 4)" dev mrc2

step "An address that was promoted is given up too"
on pod12 sysctl -qw net.ipv4.conf.net1.promote_secondaries=1
ip -netns pod12 -batch - <<END
address add 10.0.200.1/16 dev net1
address delete $(pod_address pod12 4)/16 dev net1
address delete 10.0.200.1/16 dev net1
END
ip -netns h2 address add 10.0.200.1/16 dev mrc2
on h1 ping -qc 1 -w 10 10.0.200.1 >/dev/null

step "The device goes from under its pods"
on h1 mrcctl dev del mrc1
expect_failure "their links go too" ip -netns pod11 link show net1
