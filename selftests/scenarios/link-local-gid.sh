#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Many programs take GID 0, which is link-local, unless they are told otherwise.
source "$LAB/scenario.sh"

gid_0() {
	ibv_devinfo -v -d "$1" | awk -F '[[:space:],]+' '/GID\[ +0\]/ { print $4 }'
}

writes_on_gid_0() {
	mrc-stream mrc1:0 mrc2:0 --seconds 0.3 >"$RESULTS/stream.json"
}

for kind in cables switched; do
	step "On-link, it works: $kind"
	fabric $kind planes=2
	writes_on_gid_0
	expect "writes" "$(stream_report .writes)" -ge 1
	remove_fabric
done

step "No router forwards it, so the log says what to use"
fabric srv6 planes=2
expect_failure "the writes fail" writes_on_gid_0
wait_for "both GIDs and the index are named" \
	logged "mrc1.*$(gid_0 mrc1).*$(gid_0 mrc2).*index ($(gid_index h1 6)|$(gid_index h1 4))"
