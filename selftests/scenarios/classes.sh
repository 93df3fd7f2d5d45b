#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: timeout=180
# What a program asks of the IP headers reaches both, unless the device pins the classes.
source "$LAB/scenario.sh"

IS_DATAGRAM=$(has_opcode 0xe4)
IS_SEND=$(has_opcode 0xc4)
IS_IP=$(has_opcode 0xe8)
IS_TCP=$(has_opcode 0xe9)

# all_have WHAT KIND CONDITION COMMAND...: of the packets that h1 sends meanwhile.
all_have() {
	start_capture h1 sent -i eth1 -Q out "$2"
	"${@:4}" >/dev/null
	stop_capture
	expect "$1: packets" "$(captured sent "$3")" -ge 1
	expect "  and those that differ" "$(captured sent "not ($3)")" = 0
}

write() {
	pair ib_write_bw --size 8192 --iters 5 "$@"
}

send_by_cm() {
	start_server h2 ucmatose -b "$(address h2)" -C 2
	await_server listening_on_rdma_cm h2
	run_client h1 ucmatose -s "$(address h2)" -C 2 "$@"
}

# send_tcp TOS
send_tcp() {
	start_server h2 busybox nc -l -p 5000 -e sh -c 'cat >/dev/null'
	await_server listening h2 5000
	run_client h1 python3 -S -c "import socket as s
c = s.socket(s.AF_INET6)
c.setsockopt(s.IPPROTO_IPV6, s.IPV6_TCLASS, $1)
c.connect(('$(address h2)', 5000))
c.sendall(bytes(100000))"
}

fabric srv6 planes=1 spines=1
pings h1 h2 4

all_have "NCCL's traffic class" "$IS_WRITE" "$(in_class 26)" write --tclass 106
all_have "a type of service by rdma_cm" "$IS_SEND" "$(in_class 10)" send_by_cm -t 40
all_have "a service level" "$IS_WRITE" "$(in_class 24)" write --sl 3
all_have "a datagram's" "$IS_DATAGRAM" "$(in_class 26)" pair ib_send_bw -c UD --size 64 --iters 5 --tclass 106
all_have "a ping's TOS" "$IS_IP" "$(in_class 46)" pings h1 h2 6 -Q 184
all_have "TCP's" "$IS_TCP" "$(in_class 8)" send_tcp 32

on h1 sysctl -qw net.ipv6.conf.mrc1.hop_limit=9
all_have "the route's hop limit" "$IS_WRITE" "ip6[7] == 9 and ip6[$((INNER_AT + 7))] == 9" write

step "The recipe for NVIDIA's switch profile"
on h1 sh -ec "$(sed -n '/dev set mrc0 pin-classes/{N;s/mrc0/mrc1/p}' Documentation/fabrics.md)"
all_have "data keeps to the profile" "$IS_WRITE" "$(in_class 1)" write --tclass 106
