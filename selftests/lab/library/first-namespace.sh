# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# For clients in the kernel that work only in the first namespace.

# move_here HOST: its ports and its device.
move_here() {
	local plane
	for ((plane = 1; plane <= PLANES; plane++)); do
		ip -netns "$1" link set dev eth$plane netns 1 name "$1eth$plane"
		ip link set "$1eth$plane" up
	done
	sh -ec "$(device_commands "$1" "$NEXT_HOP" | sed "s/ eth/ $1eth/")"
	gid_index "$1" 4 >/dev/null
}

# through_fabric FROM TO: the address of TO is local now, and would be looped back.
through_fabric() {
	ip rule add pref 10 to "$(address "$2" 4)" iif lo table "10${1#h}"
	ip route add "$(address "$2" 4)" dev "$(device "$1")" src "$(address "$1" 4)" table "10${1#h}"
}

restore_rules() {
	ip rule add pref 0 table local
	printf 'rule delete pref %s\n' 10 10 20 | ip -batch -
}

# fabric_here [OPTION...]: an SRv6 fabric, with both devices in the first namespace.
fabric_here() {
	wire srv6 "$@"
	move_here h1
	move_here h2
	ip rule add pref 20 table local
	ip rule delete pref 0
	trap restore_rules EXIT
	through_fabric h1 h2
	through_fabric h2 h1
}

# verify_disk FILE MIB: fio writes it at random and checks what it reads back.
verify_disk() {
	fio --name verify --filename "$1" --size "$2m" --rw randwrite --bsrange 4k-256k \
		--ioengine libaio --iodepth 8 --direct 1 --verify crc32c --verify_fatal 1 \
		--verify_state_save 0 --thread --output-format json --output "$RESULTS/fio.json"
	expect "bytes read back and verified" \
		"$(gojq '.jobs[0].read.io_bytes' "$RESULTS/fio.json")" -ge $((($2 - 1) << 20))
}
