#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: cpus=2 timeout=400
# Stock programs between mrc and rxe, each way, at 1 % loss and with a plane that goes down.
source "$LAB/../verbs/scenario.sh"
source "$LAB/library/first-namespace.sh"
source "$LAB/library/nvme.sh"

# perftest_to SERVER CLIENT PROGRAM ARGUMENT...
perftest_to() {
	local -A devices=([h1]=mrc1 [plain]=rxe0) addresses=([h1]=$(address h1 4) [plain]=$(address h2 4))
	local options=(-F -u 14 -n 30 "${@:4}") end
	end=$(device_and_gid "$1" 4)
	start_server "$1" "$3" -d "${devices[$1]}" -x "${end#*:}" "${options[@]}"
	await_server listening "$1" 18515
	end=$(device_and_gid "$2" 4)
	run_client "$2" "$3" -d "${devices[$2]}" -x "${end#*:}" "${options[@]}" "${addresses[$1]}"
	expect_text "$3 from $2 to $1" "$output" $'\n [0-9]+ +30 '
}

plain_host 2
trap remove_plain_host EXIT
add_device h1
on h1 sh -ec "$(roce_routes mrc1 h2)"

step "perftest"
lose_at_router 100
for program in ib_write_bw ib_read_bw ib_send_bw ib_atomic_bw; do
	perftest_to plain h1 $program
	perftest_to h1 plain $program
done
stop_losing_at_router

# The kernel's clients work only in the first namespace, where both addresses are then local.
step "NVMe over Fabrics"
on h1 mrcctl dev del mrc1
wait_for "the device is gone" no_mrc_devices
move_here h1
sh -ec "$(roce_routes mrc1 h2)"
ip rule add pref 20 table local
ip rule delete pref 0
trap 'restore_rules; remove_plain_host' EXIT
through_fabric h1 h2
ip rule add pref 10 to "$(address h1 4)" iif lo table 102
ip route add "$(address h1 4)" via 10.0.2.254 src "$(address h2 4)" table 102
sysctl -qw net.ipv4.conf.roce.accept_local=1
for plane in 1 2; do
	ip address add fe80::11/64 dev h1eth$plane
done
modprobe brd rd_nr=1 rd_size=16384
modprobe -a nvmet-rdma nvme-rdma

for ends in "h1 h2" "h2 h1"; do
	read -r host target <<<"$ends"
	start_nvme_target "$target"
	nvme_fabrics connect "$host" "$target" --nqn "$NVME_SUBSYSTEM" --nr-io-queues 2 --queue-size 32
	wait_for "the disk appears" test -b /dev/nvme0n1
	# When rxe goes back it registers its regions again, and fails. So as a host it gets no loss.
	[[ $host != h1 ]] || lose_at_router 100
	verify_disk /dev/nvme0n1 4
	ip link set h1eth1 down
	verify_disk /dev/nvme0n1 2
	ip link set h1eth1 up
	ip address add fe80::11/64 dev h1eth1
	[[ $host != h1 ]] || stop_losing_at_router
	nvme disconnect --nqn "$NVME_SUBSYSTEM"
	wait_for "the queue pairs are drained and gone" has_no_rc_queue_pair
	stop_nvme_target
done
expect_failure "the host never had to reconnect" logged "nvme.*(error recovery|Reconnecting)"
