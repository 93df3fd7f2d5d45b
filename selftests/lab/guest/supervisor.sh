# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The guest's process 1: runs each script on a clean slate and records its
# status. The job that ../run writes sets the variables and calls these.

(($$ == 1)) || {
	echo "${BASH_SOURCE[0]} runs only as a guest's first process" >&2
	exit 1
}

KMEMLEAK=/sys/kernel/debug/kmemleak

# The host's root has no modules for this kernel, so modprobe looks elsewhere.
set_up_modprobe() {
	mkdir -p /run/lab/lib/modules /run/modprobe.d
	ln -s "$LAB_KERNEL_FOLDER/modules" "/run/lab/lib/modules/$(uname -r)"
	export MODPROBE_OPTIONS="-d /run/lab -C /run/modprobe.d"
	printf '#!/bin/sh\nMODPROBE_OPTIONS="%s" exec /sbin/modprobe "$@"\n' "$MODPROBE_OPTIONS" >/run/lab/modprobe
	chmod +x /run/lab/modprobe
	echo /run/lab/modprobe >/proc/sys/kernel/modprobe
	echo "install mrc modprobe -a $LAB_MODULE_NEEDS &&" \
		"insmod /run/results/$LAB_BOOT/mrc.ko \$CMDLINE_OPTS" >/run/modprobe.d/mrc.conf
}

# ../modules/lab_stale_int3.c says why several emulated processors need it.
guard_code_patching() {
	[[ $LAB_CLOCK == emulated && -d /sys/devices/system/cpu/cpu1 ]] || return 0
	insmod "$BUILD/lab-$LAB_KERNEL/lab_stale_int3.ko" && return
	echo "FAIL: run make guest KERNEL=$LAB_KERNEL"
	return 1
}

start_guest() {
	export PATH=$BUILD/bin:/usr/sbin:/usr/bin:/sbin:/bin HOME=/tmp LC_ALL=C
	ln -s /proc/self/fd /dev/fd
	ln -s fd/0 /dev/stdin
	ln -s fd/1 /dev/stdout
	ln -s fd/2 /dev/stderr
	exec </dev/null >/dev/ttyS1 2>&1
	[[ $LAB_INTERACTIVE ]] || stty -F /dev/ttyS1 -opost
	echo 7 >/proc/sys/kernel/printk
	echo lab >/proc/sys/kernel/hostname
	[[ ! -e /proc/sys/kernel/lock_stat ]] || echo 0 >/proc/sys/kernel/lock_stat
	# An RDMA device holds its netdev until ib_core has removed its sysfs files from every namespace.
	# With KASAN and an SRv6 fabric, that takes about the 10 s after which the kernel suspects a leak.
	[[ $LAB_KERNEL != debug ]] || echo 60 >/proc/sys/net/core/netdev_unregister_timeout_secs
	ulimit -l unlimited
	mount -t debugfs debugfs /sys/kernel/debug
	guard_code_patching || stop_guest
	set_up_modprobe
	# Only kernels whose fast CRC is behind the crypto API have this.
	modprobe -q crc32_pclmul
	modprobe -a ib_uverbs rdma_ucm || stop_guest
	ip link set lo up
	cd "$REPO" || stop_guest
}

stop_guest() {
	# Closing the terminal waits until its output has been sent.
	stty -F /dev/ttyS1 opost
	echo b >/proc/sysrq-trigger
}

# watchdog SECONDS PID: say where everything is stuck, then end the script.
watchdog() {
	sleep "$1"
	echo "FAIL: timed out after $1 s, with these processes left:"
	ps -N --ppid 2 -o pid,stat,wchan:24,args
	echo w >/proc/sysrq-trigger
	kill -KILL "$2"
}

# execute SCRIPT SECONDS: 0 seconds leaves the time limit to the host.
execute() {
	local script
	if [[ $LAB_INTERACTIVE ]]; then
		setsid --ctty --wait bash "$1" <>/dev/ttyS1 >&0 2>&0
		return
	fi
	bash "$1" &
	script=$!
	if (($2)); then
		watchdog "$2" "$script" &
		disown
	fi
	wait "$script" 2>/dev/null
}

unload_mrc() {
	local try
	# A killed process may take a moment to close its device.
	for ((try = 0; try < 50; try++)); do
		[[ -d /sys/module/mrc ]] || return 0
		rmmod mrc 2>/dev/null || sleep 0.1
	done
	rmmod mrc
}

# An object counts as leaked once it is 5 s old and two scans found it unchanged.
check_leaks() {
	local leaks
	[[ -e $KMEMLEAK ]] || return 0
	sleep 5
	echo scan >$KMEMLEAK
	echo scan >$KMEMLEAK
	leaks=$(<$KMEMLEAK)
	[[ $leaks ]] || return 0
	echo clear >$KMEMLEAK
	echo "FAIL: kmemleak found leaks:"$'\n'"$leaks"
	return 1
}

clean_slate() {
	local link
	# From process 1, this reaches every other process of the guest.
	kill -KILL -1 2>/dev/null
	[[ ! -d /run/netns ]] || ip -all netns delete >/dev/null
	unload_mrc || return
	[[ ! -d /sys/module/rdma_rxe ]] || rmmod rdma_rxe || return
	for link in /sys/class/net/*/; do
		link=${link%/}
		[[ ${link##*/} == lo ]] || ip link delete dev "${link##*/}" 2>/dev/null
	done
	return 0
}

# run_script NAME SCRIPT SECONDS module|no-module: unless another guest has begun it.
run_script() {
	local status=0 began=$SECONDS
	# Lockdep stops at its first report. The script is left for the next boot.
	! grep -qs 'debug_locks: *0' /proc/lockdep_stats || return 0
	mkdir "/run/results/$1" 2>/dev/null || return 0
	export RESULTS=/run/results/$1
	echo "$1" >>"/run/results/$LAB_BOOT/begun"
	echo "lab: begin $1" >/dev/kmsg
	echo "lab: begin $1"
	[[ $4 == no-module ]] || modprobe mrc || status=$?
	((status)) || execute "$2" "$3" || status=$?
	clean_slate || ((status)) || status=1
	echo "lab: end $1" >/dev/kmsg
	echo "$status $((SECONDS - began))" >"$RESULTS/status"
}

# A search takes a minute, so there is one for the whole boot.
blame_leaks_on_last_script() {
	local took
	[[ ${RESULTS:-} ]] || return 0
	read -r _ took <"$RESULTS/status"
	check_leaks || echo "1 $took" >"$RESULTS/status"
}

# serve_as_peer NAME: the second guest's part in that script.
serve_as_peer() {
	export RESULTS=/run/results/$1 LAB_PEER=
	modprobe mrc && bash "$LAB/guest/peer" && clean_slate && check_leaks
	echo $? >"$RESULTS/peer-status"
	sleep infinity
}
