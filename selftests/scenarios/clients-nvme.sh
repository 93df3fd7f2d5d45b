# SPDX-License-Identifier: GPL-2.0
# lab: cpus=2 timeout=240
# NVMe over Fabrics under 1 % loss: the kernel's own host and target, and fio checking the data.
source "$LAB/../verbs/scenario.sh"
source "$LAB/library/first-namespace.sh"
source "$LAB/library/nvme.sh"

start_loss() {
	local number
	for number in 1 2; do
		add_drop "p$1leaf$number" "$LOSS" "pass random netrand drop 100" toh$number
	done
}

end_loss() {
	remove_drop "p$1leaf1" "$LOSS" toh1
	remove_drop "p$1leaf2" "$LOSS" toh2
}

fabric_here planes=4
modprobe brd rd_nr=1 rd_size=16384
modprobe -a nvmet-rdma nvme-rdma
start_nvme_target h2

# The host sends its request to disconnect only once, and a target that misses it waits up to two
# minutes for a keep-alive. So nothing is lost during discovery, nor at the end.
step "Discover and connect"
expect_text "the target offers" "$(nvme_fabrics discover h1 h2)" "$NVME_SUBSYSTEM"
each_plane start_loss
nvme_fabrics connect h1 h2 --nqn "$NVME_SUBSYSTEM" --nr-io-queues 2 --queue-size 32
wait_for "the disk appears" test -b /dev/nvme0n1

step "Write and verify"
verify_disk /dev/nvme0n1 16
for number in 1 2; do
	expect "packets that plane 0 lost from h$number" "$(dropped p0leaf$number)" -gt 0
	expect "packets that mrc$number resent" \
		"$(mrcctl -j dev show mrc$number | gojq '.[0].counters.resent')" -gt 0
done
expect_failure "the host never had to reconnect" logged "nvme.*(error recovery|Reconnecting)"

step "Disconnect"
each_plane end_loss
nvme disconnect --nqn "$NVME_SUBSYSTEM"
wait_for "the queue pairs are drained and gone" has_no_rc_queue_pair
stop_nvme_target
