#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The Wireshark dissector reads the known packets, and survives every truncation of them.
# scenarios/wire.sh has it read a live capture.
set -euo pipefail
cd "$(dirname "$0")"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# dissect FILE TSHARK_OPTION...: a packet in hex on each line.
dissect() {
	sed 's/../ &/g; s/^/0000/' "$1" | text2pcap -q -l 101 - "$work/packets.pcap" 2>/dev/null
	./tshark-mrc -r "$work/packets.pcap" "${@:2}"
}

# extension BYTES...: the second vector's IPv4 and UDP headers, in front of these and an iCRC.
extension() {
	local transport="$*00000000"
	transport=${transport// /}
	printf '45c0%04x0000400040110000c0000202c0000201d001136b%04x0000%s\n' \
		$((28 + ${#transport} / 2)) $((8 + ${#transport} / 2)) "$transport"
}

{
	sed -n 's/^[0-9]* //p' ../proto/wire-vectors.txt
	extension d700ffff0000001100000005 00030004 0badcafe 61626364
	extension d300ffff0000001110000006 00030005 01008001 00007f0000001008 0badcafe \
		0000000000000007 0000000000000009
	extension d200ffff0000001100000001 0000000000000009
	extension e530ffff0000001100000002 11223344 00000022 deadbeef 61000000
	extension c000ffff0000001100ffffff 00010001 61626364 00000000 \
		c200ffff0000001100000000 00010001 65666768
	extension 0400ffff0000001100000002
	extension cc00ffff0000001100000002 0001
	extension d500ffff0000001100000007 00030006 00000011 00007f0000001000 0badcafe 00000040
} >"$work/packets"

# Each line of expected.txt is a packet's number and a filter that it must match.
dissect "$work/packets" -T fields -e frame.number -Y \
	"$(awk '!/^#/ { n = $1; $1 = ""; printf "%s(frame.number == %d &&%s)", or, n, $0; or = " || " }' \
		expected.txt)" | diff - <(seq "$(wc -l <"$work/packets")")

awk '{ for (size = 2; size <= length($0); size += 2) print substr($0, 1, size) }' \
	"$work/packets" >"$work/truncated"
dissect "$work/truncated" -V >"$work/shown"
grep -q 'Base transport header' "$work/shown"
! grep -B3 'Lua Error' "$work/shown" || exit 1
