#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A path of eight uSIDs takes an SRH. A leaf may take the outer header off before the host.
source "$LAB/scenario.sh"

capture_fills() {
	STREAM_SECONDS=0.3 transfers
	[[ ! -e /proc/$CAPTURE_PID ]]
}

# arriving NAME FILTER: the first full packets of a stream all match, as one port of h2 sees them.
arriving() {
	start_capture h2 "$1" -i eth2 -Q in -c 50 greater 4000
	wait_for "50 packets have come" capture_fills
	wait "$CAPTURE_PID"
	expect "of 50 packets, those that arrive $1" "$(captured "$1" "$2")" = 50
}

fabric srv6 planes=2

step "Twice up to a spine and back, and only then across"
on h1 mrcctl route add mrc1 "$(address h2)" \
	srv6 fcbb:bb00:p001:p800:p001:p801:p001:p8uu srh fcbb:bb00:p002:pchh:: uplinks 2
arriving with-a-spent-srh "ip6[6] == 43 and ip6[$((INNER_AT + 3))] == 0"
expect "bytes that a spine sent back" "$(port_counter p1spine1 toleaf1 tx_bytes)" -ge $((50 * 4096))
on h1 mrcctl route del mrc1 "$(address h2)"

step "The last leaf unwraps"
for plane in 0 1; do
	ip -6 -netns p${plane}leaf2 -batch - <<-END
		route add $(address h2) via fe80::1 dev toh2
		route replace fcbb:bb00:${plane}c02::/48 encap seg6local action End.DT6 table main dev usid
	END
done
arriving bare "ip6[6] == 17 and dst host $(address h2)"
expect "packets that were damaged" \
	"$(query h2 dev '.[0].counters | .rx_bad_icrc + .rx_malformed')" = 0
