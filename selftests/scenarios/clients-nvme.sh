# SPDX-License-Identifier: GPL-2.0
# lab: cpus=2 timeout=240
# NVMe over Fabrics under 1 % loss: the kernel's own host and target, and fio checking the data.
source "$LAB/../verbs/scenario.sh"
source "$LAB/library/first-namespace.sh"

SUBSYSTEM=nqn.2014-08.org.example:lab
HOST_ID=00000000-0000-4000-8000-000000000001
CONFIG=/sys/kernel/config/nvmet
TARGET=$(address h2 4)
FABRICS=(--transport rdma --traddr "$TARGET" --trsvcid 4420 --host-traddr "$(address h1 4)"
	--hostnqn "nqn.2014-08.org.nvmexpress:uuid:$HOST_ID" --hostid "$HOST_ID")

start_target() {
	mountpoint -q /sys/kernel/config || mount -t configfs configfs /sys/kernel/config
	mkdir -p $CONFIG/subsystems/$SUBSYSTEM/namespaces/1 $CONFIG/ports/1
	echo 1 >$CONFIG/subsystems/$SUBSYSTEM/attr_allow_any_host
	echo /dev/ram0 >$CONFIG/subsystems/$SUBSYSTEM/namespaces/1/device_path
	echo 1 >$CONFIG/subsystems/$SUBSYSTEM/namespaces/1/enable
	echo rdma >$CONFIG/ports/1/addr_trtype
	echo ipv4 >$CONFIG/ports/1/addr_adrfam
	echo "$TARGET" >$CONFIG/ports/1/addr_traddr
	echo 4420 >$CONFIG/ports/1/addr_trsvcid
	ln -s $CONFIG/subsystems/$SUBSYSTEM $CONFIG/ports/1/subsystems/
}

stop_target() {
	rm $CONFIG/ports/1/subsystems/$SUBSYSTEM
	rmdir $CONFIG/ports/1 $CONFIG/subsystems/$SUBSYSTEM{/namespaces/1,}
}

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

has_no_rc_queue_pair() {
	[[ $(rdma resource show qp) != *"type RC"* ]]
}

fabric_here planes=4
modprobe brd rd_nr=1 rd_size=16384
modprobe -a nvmet-rdma nvme-rdma
start_target

# The host sends its request to disconnect only once, and a target that misses it waits up to two
# minutes for a keep-alive. So nothing is lost during discovery, nor at the end.
step "Discover and connect"
expect_text "the target offers" "$(nvme discover "${FABRICS[@]}")" $SUBSYSTEM
each_plane start_loss
nvme connect "${FABRICS[@]}" --nqn $SUBSYSTEM --nr-io-queues 2 --queue-size 32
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
nvme disconnect --nqn $SUBSYSTEM
wait_for "the queue pairs are drained and gone" has_no_rc_queue_pair
stop_target
