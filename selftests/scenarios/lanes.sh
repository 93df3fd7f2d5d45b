#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: cpus=2 timeout=400
# One queue pair's frames are built on its planes' CPUs. Order and teardown hold while one of
# those is late, or comes and goes.
source "$LAB/../verbs/scenario.sh"

CPU1=/sys/devices/system/cpu/cpu1/online

# set_cpus LIST: of every plane.
set_cpus() {
	local host port ports
	list_ports
	for host in "${HOSTS[@]}"; do
		for port in "${ports[@]}"; do
			on "$host" mrcctl plane set "mrc${host#h}" "$port" cpus "$1"
		done
	done
}

# Without RPS, veth delivers a frame on the CPU that sent it.
frames_on_cpu1() {
	echo $((0x$(awk 'NR == 2 { print $1 }' /proc/net/softnet_stat)))
}

# stream_from_cpu0: sets `moved` to the frames that CPU 1 handled meanwhile.
stream_from_cpu0() {
	local before
	before=$(frames_on_cpu1)
	(taskset -pc 0 $BASHPID >/dev/null && transfers --size 1048576 --depth 4 --ack-timeout 18)
	moved=$(($(frames_on_cpu1) - before))
}

order_and_teardown() {
	verbs_test "[order],[mixed][relaxed]"
	stress_test "[teardown]"
}

flap_cpu1() {
	while [[ ! -e /run/enough ]]; do
		echo 0 >$CPU1
		sleep 0.2
		echo 1 >$CPU1
		sleep 0.2
	done
}

fabric cables planes=2
transfers

step "A plane's CPUs build its frames"
set_cpus 0
stream_from_cpu0
expect "frames on CPU 1, when no plane has it" "$moved" -lt 20
set_cpus 1
stream_from_cpu0
expect "frames on CPU 1, when it is the only one" "$moved" -ge 100

step "CPU 1 is late, and the queue pair does its jobs"
insmod "$BUILD/lab-$LAB_KERNEL/lab_stall.ko" stall_ms=50
PATIENCE=60 wait_for "jobs are taken over" reads -ge 1 eval 'stream_from_cpu0 >&2; counter h1 jobs_taken_over'
rmmod lab_stall

step "Order and teardown, with the lane of CPU 1 late in both directions"
set_cpus 0-1
for host in "${HOSTS[@]}"; do
	spread_receives "$host"
done
insmod "$BUILD/lab-$LAB_KERNEL/lab_stall.ko"
order_and_teardown
rmmod lab_stall

step "The same, while CPU 1 goes offline and comes back"
# Linux can lose the interrupt with which RPS hands frames to a CPU that is going offline.
for host in "${HOSTS[@]}"; do
	on "$host" sh -c 'echo 0 | tee /sys/class/net/eth?/queues/rx-*/rps_cpus' >/dev/null
done
set_cpus 1
start_stream --size 1048576 --depth 2 --ack-timeout 18 --seconds 3600
flap_cpu1 &
flapper=$!
order_and_teardown
touch /run/enough
wait $flapper
rm /run/enough
stop_stream
wait_for "no page stays pinned" reads -eq 0 pinned_pages
