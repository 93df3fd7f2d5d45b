# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The virtual machine: its initramfs, its accelerator, QEMU's arguments and its faults.

# Nearly every run needs these, and the host decompresses them far faster.
EARLY_MODULES=(virtio_pci 9pnet_virtio 9p ib_uverbs rdma_ucm veth)

QEMU=(qemu-system-x86_64 -nodefaults -no-user-config -display none -nic none -no-reboot)

# What no line of its console may match.
KERNEL_FAULT='WARNING:|BUG:|BUG at|Oops|general protection fault, |Kernel panic|Call Trace:|UBSAN:'
KERNEL_FAULT+='|detected stall|expedited stalls|blocked for more than|unregister_netdevice: waiting'

# module_files KERNEL_FOLDER MODULE...: with their dependencies, in loading order.
module_files() {
	local modules
	modules=$(realpath "$1/modules")
	modprobe -C /dev/null -d "${modules%/lib/modules/*}" -S "${modules##*/}" --show-depends -a "${@:2}" |
		awk '$1 == "insmod" && !seen[$2]++ { print $2 }'
}

# make_initramfs KERNEL_FOLDER
make_initramfs() (
	lock initramfs
	local image=$1/initramfs root=$1/initramfs.d stamp files file number=100
	stamp=$(cat "$1/ready" "$LAB/guest/init" "$LAB/machine.sh" | sha256sum)
	[[ -e $image.stamp && $(<"$image.stamp") == "$stamp" ]] && return

	rm -rf "$root"
	mkdir -p "$root"/{bin,modules,host,results}
	cp /bin/busybox "$root/bin/"
	install "$LAB/guest/init" "$root/init"
	files=$(module_files "$1" "${EARLY_MODULES[@]}")
	while read -r file; do
		xz -dcf "$file" >"$root/modules/$number.ko"
		number=$((number + 1))
	done <<<"$files"
	(cd "$root" && find . | cpio --quiet -o -H newc) >"$image"
	echo "$stamp" >"$image.stamp"
)

# kvm_works KERNEL_FOLDER: /dev/kvm may exist and yet not run a kernel, as under
# some hypervisors. A kernel that gets as far as missing its root proves it.
kvm_works() {
	local answer=$CACHE/kvm-works console
	[[ -w /dev/kvm ]] || return
	if [[ ! -e $answer ]]; then
		progress "Trying whether KVM works here"
		console=$(timeout -k 2 10 "${QEMU[@]}" -accel kvm -cpu host -m 1G -serial stdio \
			-kernel "$1/vmlinuz" -append "console=ttyS0 quiet panic=-1" </dev/null 2>&1) || true
		if [[ $console == *"Unable to mount root"* ]]; then echo yes; else echo no; fi >"$answer"
	fi
	[[ $(<"$answer") == yes ]]
}

# choose_clock KERNEL_FOLDER CPUS|icount: sets CLOCK and the arguments in PROCESSOR.
# shellcheck disable=SC2034,SC2054
choose_clock() {
	if [[ $2 == icount ]]; then
		# Without ERMS and FSRM a copy costs instructions by the word, not by the byte.
		CLOCK=instruction-counted
		PROCESSOR=(-smp 1 -accel tcg -cpu max,-erms,-fsrm -icount shift=0,sleep=off)
	elif kvm_works "$1"; then
		CLOCK=virtualised
		PROCESSOR=(-smp "$2" -accel kvm -cpu host)
	else
		# QEMU is slow at AVX and at saving its registers. The debug kernel keeps a recent model,
		# whose SMAP catches a stray access to user memory.
		local model=Westmere
		[[ ${1##*/} != kernel-debug* ]] || model=max,-erms,-fsrm,-la57
		CLOCK=emulated
		PROCESSOR=(-smp "$2" -accel "tcg,thread=multi" -cpu "$model")
	fi
}
