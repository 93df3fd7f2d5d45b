#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: timeout=240
# tshark, which knows nothing of this module, reads its packets as they were meant. With our
# dissector, on another UDP port, it reads the extensions too.
source "$LAB/scenario.sh"

FIELDS=(sll.pkttype ipv6.dst ipv6.nxt ipv6.flow ip.dst udp.srcport udp.dstport udp.checksum
	udp.length infiniband.bth.{opcode,p_key,destqp,psn} mrc.{bth.opcode,length,reth.length,short,unknown}
	tcp.dstport)

# The opcodes of a write of four packets; and 4096 bytes with UDP, BTH, METH, RETH and iCRC.
WRITE_OPCODES=(198 199 199 200)
UDP_LENGTH=$((8 + 12 + 4 + 16 + 4096 + 4))

# record NAME FAMILY: five writes of four packets, as h1's ports see them. Bursts would cross
# veth unsegmented.
record() {
	on h1 mrcctl dev set mrc1 burst 1
	start_capture h1 "$1" -i any
	pair family="$2" ib_write_bw -n 5 -s 16384 -m 4096 >"$RESULTS/$1.log"
	stop_capture
}

record_extensions() {
	on h1 mrcctl dev set mrc1 udp-port 4972
	on h2 mrcctl dev set mrc2 udp-port 4972 burst 1
	start_capture h1 extensions -i any
	pair ib_read_bw -n 5 -s 5000 -m 4096 >/dev/null
	pair ibv_rc_pingpong -e -n 2 -s 4097 -m 4096 >/dev/null
	stop_capture
}

# dissected WHAT REGEX: for the FIELDS from mrc.bth.opcode on.
dissected() {
	expect "$1" "$(cut -d '|' -f 14- extensions.txt | grep -cxE "$2" || true)" -ge 1
}

# dissect NAME...: a line of FIELDS for each packet, in NAME.txt. tshark is slow to start,
# so it reads all the captures at once.
dissect() {
	local name
	for name; do
		tcpdump -Z root -r "$name.pcap" --count 2>/dev/null | sed "s/ .*/ $name/"
	done >counts
	mergecap -a -w all.pcap "${@/%/.pcap}"
	"$LAB/../packaging/tshark-mrc" -r all.pcap -o infiniband.rroce.port:4971 -o mrc.port:4972 \
		-T fields -E 'separator=|' "${FIELDS[@]/#/-e}" 2>tshark.log >all.txt
	while read -r count name; do
		head -n "$count" <&3 >"$name.txt"
	done <counts 3<all.txt
}

# announced NAME local|remote QPN|PSN: what perftest said of that end.
announced() {
	echo $(($(grep -Po "$2 address:.* $3 \K\w+" "$1.log")))
}

# check_writes NAME ENVELOPE_REGEX: the regex is for the first five FIELDS but one.
check_writes() {
	local first qpn line index fields
	local -A seen=() planes=()
	first=$(announced "$1" local PSN)
	qpn=$(announced "$1" remote QPN)
	while read -r line; do
		IFS='|' read -ra fields <<<"$line"
		index=$(((fields[12] - first) & 0xffffff))
		[[ $line =~ ^4\|$2\|[0-9]+\|4971\|0x0000\|$UDP_LENGTH\|${WRITE_OPCODES[index % 4]}\|65535\| ]] ||
			fail "packet $index of the writes is wrong: $line"
		((fields[11] == qpn && index < 20)) || fail "the QP is not $qpn, or a wrong PSN: $line"
		seen[$index]=1
		planes[${fields[5]}]=1
	done < <(awk -F '|' '$10 >= 198 && $10 <= 203' "$1.txt")
	expect "$1: consecutive PSNs from the announced one" ${#seen[@]} = 20
	expect "$1: source ports" ${#planes[@]} -ge 16
}

# check_feedback NAME DESTINATION_REGEX
check_feedback() {
	local opcode
	for opcode in SACK:220 ACK:209; do
		expect "$1: ${opcode%:*}s" "$(grep -cE \
			"^0\|$2\|.*\|4971\|0x0000\|[0-9]+\|${opcode#*:}\|65535\|" "$1.txt" || true)" -ge 1
	done
}

cd "$RESULTS"
step "Capture"
fabric srv6 planes=4
record srv6-ipv6 6
record srv6-ipv4 4
remove_fabric
fabric cables planes=4
record bare-ipv6 6
record bare-ipv4 4
record_extensions

step "Dissect"
dissect srv6-ipv6 srv6-ipv4 bare-ipv6 bare-ipv4 extensions

label='0x0*[1-9a-f][0-9a-f]*'
usids='fcbb:bb00:(1:80[01]:2:c02|1001:180[01]:1002:1c02|2001:280[01]:2002:2c02|3001:380[01]:3002:3c02)::'
check_writes srv6-ipv6 "$usids,fd00:0:0:2::2\|41,17\|$label,$label\|"
check_writes srv6-ipv4 "$usids\|4\|$label\|10.0.2.2"
check_writes bare-ipv6 "fd00:0:0:2::2\|17\|$label\|"
check_writes bare-ipv4 "\|\|\|10.0.2.2"

step "On the way back, the switches have shifted out all but h1's own uSID"
check_feedback srv6-ipv6 "fcbb:bb00:[1-3]?c01::,fd00:0:0:1::1"
check_feedback srv6-ipv4 "fcbb:bb00:[1-3]?c01::"
check_feedback bare-ipv6 "fd00:0:0:1::1"

step "The dissector"
dissected "READs of 5000 bytes" '0xcc\|0\|5000\|+'
dissected "their replies' first packets" '0xce\|4096\|+'
dissected "and last ones" '0xcf\|904\|+'
dissected "the padded ends of SENDs" '0xc2\|1\|+'
dissected "SACKs of replies" '0xda\|0\|+'
dissected "TCP's SYN inside" '0xe8\|[0-9]+\|+18515'
dissected "and its data" '0xe9\|+18515'
expect "packets that it found fault with" "$(cut -d '|' -f 17,18 extensions.txt | sort -u)" = '|'
