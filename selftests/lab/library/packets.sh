# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2034
# tcpdump filters for MRC packets, as IPv6 inside IPv6 with no SRH.

# Offsets from the outer header.
INNER_AT=40
UDP_AT=80
BTH_AT=88
AFTER_BTH_AT=100

IS_WRITE="(ip6[$BTH_AT] >= 0xc6 and ip6[$BTH_AT] <= 0xcb)"
IS_RESENT="(ip6[$((BTH_AT + 8))] & 0x20 != 0)"
HAS_TIMESTAMP="(ip6[$((BTH_AT + 8))] & 0x10 != 0)"
IS_ACK="(ip6[$BTH_AT] == 0xd1)"
IS_SACK="(ip6[$BTH_AT] == 0xdc)"
IS_NACK="(ip6[$BTH_AT] == 0xdd)"
IS_PORT_UPDATE="(ip6[$BTH_AT] == 0xd8 and ip6[$((AFTER_BTH_AT + 1))] & 3 == 0)"
IS_PATH_PROBE="(ip6[$BTH_AT] == 0xd8 and ip6[$((AFTER_BTH_AT + 1))] & 3 == 1)"
ECHOES_MARK="($IS_SACK and ip6[$((AFTER_BTH_AT + 1))] & 0x60 == 0x20)"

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

# capture_times NAME FILTER: prints the Unix time of each such packet in that capture.
capture_times() {
	tcpdump -Z root -n -q -tt -r "$RESULTS/$1.pcap" "$2" 2>/run/tcpdump.log | cut -d ' ' -f 1 ||
		fail "tcpdump: $(</run/tcpdump.log)"
}

# captured NAME FILTER: prints how many packets of that capture match.
captured() {
	local count
	count=$(tcpdump -Z root --count -r "$RESULTS/$1.pcap" "$2" 2>/run/tcpdump.log) ||
		fail "tcpdump: $(</run/tcpdump.log)"
	echo "${count%% *}"
}
