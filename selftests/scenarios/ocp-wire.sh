#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# OCP queue pairs meet an MRC node that shares no code with the module: selftests/ocp/peer.
source "$LAB/scenario.sh"

PEER=$REPO/selftests/ocp/peer

wire cables planes=2
add_device h1 fe80::12
on h1 mrcctl plane del mrc1 eth2
# OCP queue pairs must ignore the burst setting.
on h1 mrcctl dev set mrc1 burst 8 dscp-data 10 dscp-resend 12 dscp-trimmed 14 \
	dscp-trimmed-last-hop 15

step "Profiles come from a file, and are saved as they were written"
on h1 mrcctl config show | sed "/^ *link /r $PEER/profiles.conf" >/run/wanted.conf
on h1 mrcctl config apply /run/wanted.conf
on h1 mrcctl config show >"$RESULTS/saved.conf"
grep -E '^ *(profile|ev) ' "$RESULTS/saved.conf" | diff - "$PEER/profiles.conf"
expect "steps to apply it again" "$(on h1 mrcctl config apply --dry-run "$RESULTS/saved.conf")" = ""

step "A format changes under its EV profiles, and a file with a bad one changes nothing"
sed 's/widths 8,8/widths 8,4/' /run/wanted.conf >/run/bad.conf
expect_text "the refusal" "$(on h1 mrcctl config apply /run/bad.conf 2>&1 || true)" \
	"wider, than the format's; everything is as it was"
on h1 mrcctl config show | diff - "$RESULTS/saved.conf"

step "The peer plays requester and responder"
# play ARGUMENT...: of unittest's discovery.
play() {
	MRC_TEST_DEVICE_6=mrc1:$(gid_index h1 6) MRC_TEST_DEVICE_4=mrc1:$(gid_index h1 4) \
		on h2 /usr/bin/python3 -B -m unittest discover --verbose --start-directory "$PEER" "$@"
}
play
expect "packets with a bad iCRC" "$(counter h1 rx_bad_icrc)" = 4

step "With a second plane"
on h1 mrcctl plane add mrc1 eth2 via fe80::12
play --pattern two_planes.py
