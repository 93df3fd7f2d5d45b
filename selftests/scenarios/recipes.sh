#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: timeout=180
# The recipes of Documentation/fabrics.md work as they are printed.
source "$LAB/scenario.sh"

# follow HEADING: runs each block of that section in the node that its first line names.
follow() {
	local block node
	rm -rf /tmp/recipe
	mkdir /tmp/recipe
	awk -v heading="## $1" '
		/^## / { inside = $0 == heading }
		/^```/ { file = "" }
		inside && /^# On / { file = "/tmp/recipe/" $3 }
		file { print >file }' Documentation/fabrics.md
	for block in /tmp/recipe/*; do
		node=${block##*/}
		# The lab has set its switches up already.
		[[ $node == h? ]] || on "$node" ip -6 route flush proto boot
		[[ $node == h? || $FABRIC == srv6 ]] || on "$node" ip -4 route flush proto boot
		on "$node" sh -e "$block"
	done
}

# recipe HEADING KIND
recipe() {
	step "$1"
	wire "$2" planes=2
	follow "$1"
	sprays family=6
	sprays family=4
	pings h1 h2
	expect "paths condemned" "$(count_paths h1 '.state == "bad"')" = 0
	remove_fabric
}

recipe "Cables back to back" cables
recipe "A switch for each plane" switched
recipe "All ports on one switch" flat
recipe "Routed ECMP" ecmp
recipe "SRv6 uSID" srv6

step "Hosts cabled to each other"
wire mesh hosts=3
follow "Hosts cabled to each other"
add_device h1
add_device h2
transfers writer=h3 target=h1
transfers writer=h3 target=h2 family=4
