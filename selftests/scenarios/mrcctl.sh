#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each command of mrcctl against the module, read back as text and as JSON.
source "$LAB/scenario.sh"

ctl() {
	on h1 mrcctl "$@"
}

# shows OBJECT TEXT_REGEX JQ_CONDITION
shows() {
	local json
	expect_text "$1 show" "$(ctl "$1" show mrc1 | tr -s ' ')" "$2"
	json=$(ctl -j "$1" show mrc1)
	gojq -e "$3" <<<"$json" >/dev/null || fail "$1 show: $3 is false of:"$'\n'"$json"
}

wire srv6 planes=2
add_device h2

step "Devices"
expect "another namespace's device is not listed" "$(ctl -j dev show)" = '[]'
ctl dev add mrc1
has_rdma_device mrc1
shows dev 'mrc1 mrc1 down 0/0 ' '.[0] | .rdma_name == "mrc1" and .udp_port == 4971'

step "Planes"
ctl plane add mrc1 eth2 index 1 via fe80::2
ctl plane add mrc1 eth1 via fe80::2
shows plane $'mrc1 0 eth1 up [^\n]* 9000 fe80::2 [^\n]*\nmrc1 1 eth2 up' \
	'map([.index, .port, .via]) == [[0, "eth1", "fe80::2"], [1, "eth2", "fe80::2"]]'
ip -netns h1 address add fd00:0:0:1::1/48 dev mrc1
ip -netns h1 link set mrc1 up
shows dev 'mrc1 mrc1 up 2/2 ' '.[0] | .state == "up" and .planes_up == 2 and .rdma_mtu == 4096'

step "Routes"
template=fcbb:bb00:p001:p8uu:p002:pchh::
ctl route add mrc1 fd00:0:0:2::/64 srv6 $template uplinks 2
ctl route add mrc1 10.9.0.0/16 srv6 fcbb:bb00:p001:p800:: uplink-mask 0:0:0:1ff:: uplinks 512
shows route "mrc1 fd00:0:0:2::/64 2 $template" '.[1] | .uplinks == 512 and .uplink_mask == "0:0:0:1ff::"'
ctl route del mrc1 10.9.0.0/16
shows route "mrc1 fd00:0:0:2::/64" "map(.srv6) == [\"$template\"]"

step "Paths and queue pairs"
start_stream --seconds 600 --size 4096 --depth 1
shows path 'mrc1 fd00:0:0:2::2 1 [0-9]+ 0x[0-9a-f]{8} fcbb:bb00:1001:1801:1002:1c02:: good' \
	'map(.srv6) | unique == ["fcbb:bb00:1001:1800:1002:1c02::", "fcbb:bb00:1001:1801:1002:1c02::",
		"fcbb:bb00:1:800:2:c02::", "fcbb:bb00:1:801:2:c02::"]'
peer_qpn=$(query h2 qp '.[] | select(.type == "rc").qpn')
shows qp "mrc1 [0-9]+ rc rts fd00:0:0:2::2 $peer_qpn 4096 " \
	".[] | select(.type == \"rc\") | .peer_qpn == $peer_qpn and .window_bytes > 0 and .rtt_ns > 0"
expect_text "counters" "$(ctl -s dev show)" 'data_sent[ :=]+[1-9]'
expect_text "and the planes'" "$(ctl -s plane show)" 'tx_bytes[ :=]+[1-9]'
stop_stream

step "Draining"
ctl plane drain mrc1 eth2
shows plane 'eth2 drained' '.[1] | .state == "drained" and .drained'
shows path ' down ' 'map(select(.state == "down").plane) | unique == [1]'
ctl plane undrain mrc1 eth2
shows plane 'eth2 up' '.[1] | .state == "up" and (.drained | not)'

step "Settings"
ctl dev set mrc1 burst 1 paths 200 base-rtt 1.5ms udp-port 5000 \
	dscp-data 10 dscp-resend 12 dscp-control 46
shows dev ' 5000 1 200 1.5 ?ms 10/12/46' '.[0] | [.udp_port, .burst, .paths, .base_rtt_us,
	.dscp_data, .dscp_resend, .dscp_control] == [5000, 1, 200, 1500, 10, 12, 46]'

step "The port and the classes reach the wire"
on h2 mrcctl dev set mrc2 udp-port 5000 dscp-control 46
lose_one_in 20
start_capture h1 classes -i any 'ip6[6] = 41 and ip6[82:2] = 5000'
transfers
stop_capture
expect "DSCPs of full packets" "$(tcpdump -Z root -vnr "$RESULTS/classes.pcap" greater 4096 2>/dev/null |
	grep -o 'class 0x..' | sort -u | while read -r _ class; do echo $((class >> 2)); done |
	uniq | xargs)" = "10 12"
expect_text "and of feedback" "$(tcpdump -Z root -vnr "$RESULTS/classes.pcap" -c 1 \
	'ip6[88] = 0xdc' 2>/dev/null)" "class $(printf %#x $((46 << 2)))"

step "Removal"
ctl plane del mrc1 eth1
shows plane 'mrc1 1 eth2' 'length == 1'
ctl dev del mrc1
expect "devices left" "$(ctl -j dev show)" = '[]'
expect_failure "the RDMA device is gone on return" has_rdma_device mrc1
