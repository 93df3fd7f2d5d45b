#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: cpus=2 timeout=180
# Every way of removing a device, each while a program writes through it.
source "$LAB/scenario.sh"

# removes DEVICE COMMAND...
removes() {
	step "${*:2}"
	fabric cables planes=2
	# Its report has a line for every interval of all that time, and takes long to write.
	start_stream --seconds 600 --interval 60
	"${@:2}"
	wait_for "the RDMA device is gone" reads = "" find /sys/class/infiniband/ -name "$1"
	PATIENCE=20 wait_for "the program ends" stream_ended
	wait "$STREAM_PID" && fail "the program saw no error"
	expect "its failed writes and verbs" "$(stream_report '.failed_completions + .refused_verbs')" -ge 1
	expect "writes that completed with wrong bytes" "$(stream_report .wrong_writes)" = 0
	wait_for "no page stays pinned" reads -eq 0 pinned_pages
}

stream_ended() {
	! streaming
}

# The ports were let go, and the name is free.
can_start_again() {
	expect_failure "the netdev is gone" ip -netns h1 link show mrc1
	add_device h1
	transfers
	remove_fabric
}

removes mrc1 on h1 mrcctl dev del mrc1
can_start_again

removes mrc1 ip -netns h1 link del mrc1
can_start_again

removes mrc2 on h2 mrcctl dev del mrc2
remove_fabric

removes mrc1 ip netns del h1
expect "planes that its peer misses, whose cables went with it" \
	"$(query h2 plane 'map(select(.missing)) | length')" = 2
remove_fabric

removes mrc1 rmmod mrc
modprobe mrc
add_device h2
can_start_again
