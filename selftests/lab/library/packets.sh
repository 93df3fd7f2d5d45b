# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2034
# Captures, and tcpdump filters for MRC packets as IPv6 inside IPv6 with no SRH.

# Offsets from the outer header.
INNER_AT=40
UDP_AT=80
BTH_AT=88
AFTER_BTH_AT=100

# has_opcode FIRST [LAST]: inside IPv4, that byte would be part of a random number.
has_opcode() {
	echo "(ip6[6] == 41 and ip6[$BTH_AT] >= $1 and ip6[$BTH_AT] <= ${2:-$1})"
}

IS_WRITE=$(has_opcode 0xc6 0xcb)
IS_RESENT="(ip6[$((BTH_AT + 8))] & 0x20 != 0)"
HAS_TIMESTAMP="(ip6[$((BTH_AT + 8))] & 0x10 != 0)"
IS_SACK=$(has_opcode 0xdc)
IS_NACK=$(has_opcode 0xdd)

# nack_for REASON
nack_for() {
	echo "($IS_NACK and ip6[$((AFTER_BTH_AT + 2))] == $1)"
}

# in_class DSCP: in both headers.
in_class() {
	echo "(ip6[0:2] & 0xfc0 == $(($1 << 6)) and ip6[$INNER_AT:2] & 0xfc0 == $(($1 << 6)))"
}

# source_port PLANE SLOT: the UDP source port of that path.
source_port() {
	echo $((0xc000 + 256 * $1 + $2))
}

# on_path PLANE SLOT
on_path() {
	echo "(ip6[$UDP_AT:2] == $(source_port "$@"))"
}

# start_capture NODE NAME TCPDUMP_ARGUMENT...: the headers, into $RESULTS/NAME.pcap.
start_capture() {
	rm -f /run/capture.log
	ip netns exec "$1" tcpdump -Z root -n -s 256 -B 16384 --immediate-mode \
		-w "$RESULTS/$2.pcap" "${@:3}" 2>/run/capture.log &
	CAPTURE_PID=$!
	poll grep -qs "listening on" /run/capture.log || fail "tcpdump: $(</run/capture.log)"
}

# Once tcpdump sleeps in poll(), it has read everything.
stop_capture() {
	poll grep -q poll "/proc/$CAPTURE_PID/wchan" || fail "tcpdump does not catch up"
	kill "$CAPTURE_PID"
	wait "$CAPTURE_PID"
}

# captured NAME FILTER: prints how many packets of that capture match.
captured() {
	local count
	count=$(tcpdump -Z root --count -r "$RESULTS/$1.pcap" "$2" 2>/run/tcpdump.log) ||
		fail "tcpdump: $(</run/tcpdump.log)"
	echo "${count%% *}"
}
