#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: completion.sh MRCCTL
set -eu
mrcctl=$1
cd "$(dirname "$0")"
# shellcheck source=packaging/completion.bash
source ../../packaging/completion.bash

# This machine need have no device.
_mrcctl_links() {
	if [[ ${1:-} == mrc ]]; then echo mrc0; else printf '%s\n' eth1 eth2; fi
}

# completes "WORDS UP TO THE CURSOR" "CHOICES"
completes() {
	COMP_LINE="mrcctl $1" COMP_POINT=$((7 + ${#1})) COMPREPLY=()
	_mrcctl "$mrcctl" "${1##* }" || true
	[[ ${COMPREPLY[*]} == "$2" ]] || { echo "'$1' gives '${COMPREPLY[*]}', not '$2'" && exit 1; }
}

completes "p" "path plane probe profile"
completes "-j plane " "add del drain set show undrain"
completes "plane add " "mrc0"
completes "plane add mrc0 " "eth1 eth2"
completes "plane add mrc0 eth1 " "cpus index via"
completes "plane add mrc0 eth1 via " ""
completes "plane add mrc0 eth1 via fe80::2 " "cpus index"
completes "plane set mrc0 " "eth1 eth2"
completes "plane set mrc0 eth1 " "cpus"
completes "plane set mrc0 eth1 cpus " "auto"
completes "dev set mrc0 dscp-t" "dscp-trimmed dscp-trimmed-last-hop"
completes "dev set mrc0 timestamps " "off on"
completes "dev set mrc0 base-rtt " "auto"
completes "route add mrc0 " ""
completes "route add mrc0 fd00::/64 s" "srh srv6"
completes "path show " "mrc0 peer plane slot state uplink"
completes "profile del mrc0 " "cc ev format"
completes "top " "count every mrc0"
completes "probe fd00::1 --f" "--full"
completes "config apply ma" "manual.sh"
completes "config apply file " "--dry-run wait"
completes "up " "eth1 eth2"
completes "fleet check ma" "manual.sh"
completes "nonsense " ""
