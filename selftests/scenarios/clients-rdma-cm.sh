# SPDX-License-Identifier: GPL-2.0
# lab: cpus=2 timeout=180
# rdma_cm connects across the fabric, in both families, and with planes down or silent.
source "$LAB/../verbs/scenario.sh"

# connects_many 6|4
connects_many() {
	local options=(-c 16 -C 5 -S 5000)
	start_server h2 ucmatose -b "$(address h2 "$1")" "${options[@]}"
	await_server listening_on_rdma_cm h2
	run_client h1 ucmatose -s "$(address h2 "$1")" "${options[@]}"
	expect_text "ucmatose over IPv$1" "$output" 'return status 0'
}

fabric srv6
for family in 6 4; do
	step "IPv$family"
	rpings h1 h2 $family
	connects_many $family
done
remove_fabric

step "A first connection, with two planes down and two silent"
fabric srv6
ip -netns h1 link set eth1 down
ip -netns h2 link set eth2 down
silence_plane 2
silence_plane 5
for family in 6 4; do
	rpings h1 h2 $family
	connects_many $family
done
expect "packets that the silent planes swallowed" "$(dropped h2)" -gt 0
