# SPDX-License-Identifier: GPL-2.0
# lab: cpus=2 timeout=240
# NVMe over Fabrics under 1 % loss: the kernel's own host and target, and fio checking the data.
source "$LAB/../verbs/scenario.sh"

SUBSYSTEM=nqn.2014-08.org.example:lab
HOST_ID=00000000-0000-4000-8000-000000000001
CONFIG=/sys/kernel/config/nvmet
TARGET=$(address h2 4)
FABRICS=(--transport rdma --traddr "$TARGET" --trsvcid 4420 --host-traddr "$(address h1 4)"
	--hostnqn "nqn.2014-08.org.nvmexpress:uuid:$HOST_ID" --hostid "$HOST_ID")

# move_here HOST: both NVMe drivers work only in the first namespace, so the host's ports
# and its device go there.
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
	ip rule add pref 10 from "$(address "$1" 4)" to "$(address "$2" 4)" iif lo table "10${1#h}"
	ip route add "$(address "$2" 4)" dev "$(device "$1")" table "10${1#h}"
}

restore_rules() {
	ip rule add pref 0 table local
	printf 'rule delete pref %s\n' 10 10 20 | ip -batch -
}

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

wire srv6 planes=4
move_here h1
move_here h2
ip rule add pref 20 table local
ip rule delete pref 0
through_fabric h1 h2
through_fabric h2 h1
trap restore_rules EXIT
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
fio --name verify --filename /dev/nvme0n1 --size 16m --rw randwrite --bsrange 4k-256k \
	--ioengine libaio --iodepth 8 --direct 1 --verify crc32c --verify_fatal 1 \
	--verify_state_save 0 --thread --output-format json --output "$RESULTS/fio.json"
expect "bytes read back and verified" \
	"$(gojq '.jobs[0].read.io_bytes' "$RESULTS/fio.json")" -ge $((15 << 20))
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
