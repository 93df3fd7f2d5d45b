# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2154
# One boot: the guest's orders, QEMU, and the verdict on each script that it ran. `run` sets
# kernel, guests, results, exports and interactive.

BOOT_SECONDS=90
LEAK_SEARCH_SECONDS=180

# copy_module BOOT TREE: so that rebuilding the module does not disturb a guest.
copy_module() {
	[[ -e $2/mrc.ko ]] || die "$2/mrc.ko is missing: run make guest KERNEL=$kernel"
	flock "$2" strip --strip-debug -o "$1/mrc.ko" "$2/mrc.ko"
}

# write_job BOOT KERNEL STEPS SCRIPT...
write_job() {
	local module_needs=ib_uverbs
	[[ ! -e $1/mrc.ko ]] || module_needs+=" $(modinfo -F depends "$1/mrc.ko" | tr , ' ')"
	printf '%s\n' "$REPO" "$BUILD" "$CACHE" "${@:4}" >"$1/paths"
	{
		printf 'export %q\n' "LAB=$LAB" "REPO=$REPO" "BUILD=$BUILD" "LAB_KERNEL=$2" \
			"LAB_KERNEL_FOLDER=$("$LAB/kernel" "$2")" "LAB_MODULE_NEEDS=$module_needs" \
			"LAB_CLOCK=$CLOCK" "LAB_INTERACTIVE=$interactive" "TERM=${TERM:-dumb}" \
			"LAB_NICS=${needs[nics]}" "LAB_PEER=${needs[peer]}" "MRC_CACHE=$CACHE" "${exports[@]}"
		printf 'source %q\nstart_guest\n%s\nstop_guest\n' "$LAB/guest/supervisor.sh" "$3"
	} >"$1/job"
}

# start_qemu BOOT KERNEL QEMU_ARGUMENT...: replaces this shell. The kernel logs to the first
# serial port, and the scripts write to the second.
start_qemu() {
	local share=security_model=none,multidevs=remap input=/dev/null signal=on board=() folder
	local options="console=ttyS0 loglevel=5 panic=-1 oops=panic printk.devkmsg=on nokaslr"
	options+=" mitigations=off cryptomgr.notests no_timer_check tsc=reliable LAB_BOOT=${1##*/}"
	# With fixed addresses QEMU reuses its translations, and programs start three times as fast.
	options+=" norandmaps"
	# Making and removing a fabric waits for hundreds of grace periods.
	[[ $CLOCK != emulated || $2 == debug ]] || options+=" rcupdate.rcu_expedited=1"
	# An idle guest's counted clock leaps to the next timer, also while it waits for the host's disk.
	# Without a steady tick, such a wait of a few milliseconds can count as minutes.
	[[ $CLOCK != instruction-counted ]] || options+=" nohz=off"
	# The default machine works out its PCI routes in ACPI code, which takes a minute under KASAN.
	[[ $2 == [0-9]* && ! ${needs[nics]} ]] || board=(-machine q35)
	if [[ ${needs[iommu]} ]]; then
		board+=(-device intel-iommu)
		options+=" intel_iommu=on iommu.passthrough=0 iommu.strict=1"
	fi
	[[ ! $interactive ]] || input=/dev/stdin signal=off seconds=0
	folder=$("$LAB/kernel" "$2")
	make_initramfs "$folder"
	exec timeout --foreground -k 5 "$seconds" "${QEMU[@]}" "${board[@]}" "${PROCESSOR[@]}" -m 3G \
		-kernel "$folder/vmlinuz" -initrd "$folder/initramfs" -append "$options" \
		-virtfs "local,path=/,mount_tag=host,readonly=on,$share" \
		-virtfs "local,path=$results,mount_tag=results,$share" \
		-serial "file:$1/console.log" -serial chardev:scripts \
		-chardev "stdio,id=scripts,signal=$signal,logfile=$1/output.log" "${@:3}" <"$input" \
		2> >(grep --line-buffered -vE 'hub .* is not connected to host|terminating on signal' >&2)
}

# start_peer BOOT SCRIPT: the second guest, which may be rebooted. Sets `peer`, its process.
start_peer() {
	local peer_kernel=$kernel tree=$BUILD/module-$kernel
	if [[ ${needs[peer]} == released ]]; then
		# That module knows no later kernel.
		[[ $kernel == 6.1 ]] || peer_kernel=6.12
		tree=$BUILD/released-$peer_kernel
		"$LAB/build-module" --released "$peer_kernel" -s
		"$LAB/build-module" --lab "$peer_kernel" -s
	fi
	mkdir "$1"
	copy_module "$1" "$tree"
	write_job "$1" "$peer_kernel" "serve_as_peer $(name_of "$2")"
	cable_guest peer "${needs[nics]}" "$sockets"
	start_qemu "$1" "$peer_kernel" "${CABLING[@]}" -action reboot=reset >/dev/null &
	peer=$!
	# QEMU opens its cables in order, and before it runs any code of the guest.
	until [[ -S $sockets/cable$(tr -cd , <<<"${needs[nics]}" | wc -c) ]]; do
		kill -0 "$peer" || die "the peer's QEMU did not start"
		sleep 0.1
	done
}

# stop_peer RESULTS: after a script that passed, the peer first unloads its module.
stop_peer() {
	while grep -qs '^0 ' "$1/status" && [[ ! -s $1/peer-status ]] && kill -0 "$peer" 2>/dev/null; do
		sleep 0.2
	done
	kill "$peer" 2>/dev/null || true
	wait "$peer" || true
}

# share_of NAME LOG: the boot, and everything from that script's start to the next one's.
share_of() {
	tr -d '\r' <"$2" | awk -v name="$1" '/lab: begin / { other = $NF != name } !other'
}

# judge BOOT NAME: prints the verdict, and keeps the script's status in its file `verdict`.
judge() {
	local folder=$results/$2 status=1 took problem="" evidence
	share_of "$2" "$1/console.log" >"$folder/console.log"
	share_of "$2" "$1/output.log" >"$folder/output.log"
	[[ ! ${needs[peer]} ]] || cat "$1-peer"/{console,output}.log >"$folder/peer-console.log"
	evidence=$(tail -n 30 "$folder/console.log")
	if grep -qE "$KERNEL_FAULT" "$folder"/*console.log; then
		problem="the kernel reported a fault"
		evidence=$(grep -hE -m1 -B3 -A90 "$KERNEL_FAULT" "$folder"/*console.log)
	elif [[ ! -s $folder/status ]]; then
		problem="the guest stopped or timed out before the end"
	elif read -r status took <"$folder/status" && ((status)); then
		problem="status $status"
	elif [[ ${needs[peer]} ]] && ! grep -qsx 0 "$folder/peer-status"; then
		problem="the peer did not end cleanly" status=1
		evidence=$(tail -n 30 "$folder/peer-console.log")
	fi
	echo "$status" >"$folder/verdict"
	if [[ ! $problem ]]; then
		echo "passed $2 on $kernel, in $took s of the guest's time"
		return
	fi
	((guests == 1)) || evidence=$(tail -n 60 "$folder/output.log")$'\n'$evidence
	echo "$evidence"$'\n'"FAILED $2 on $kernel: $problem; see $folder"
}

# all_begun SCRIPT...: a guest claims a script by making its folder.
all_begun() {
	local script
	for script; do
		[[ -d $results/$(name_of "$script") ]] || return
	done
}

# boot_for SCRIPT...: they need the same machine. The guest runs those that no other has begun.
# Fails if it began none.
boot_for() (
	local script name load limit steps="" seconds=$BOOT_SECONDS output role=alone peer=""
	local -a CABLING=()
	boot=$(mktemp -d "$results/.boot.XXXXXX")
	sockets=$(mktemp -d)
	trap 'rm -rf "$boot" "$boot-peer" "$sockets"; [[ ! $peer ]] || kill "$peer" 2>/dev/null' EXIT
	for script; do
		read_needs "$script" "$kernel"
		load=no-module
		[[ ${needs[no-module]} ]] || load=module
		# An instruction-counted clock leaps ahead whenever the guest waits for a file.
		limit=${needs[timeout]}
		[[ ! ${needs[icount]} ]] || limit=0
		seconds=$((seconds + needs[timeout]))
		name=$(name_of "$script")
		steps+="run_script ${name@Q} ${script@Q} $limit $load"$'\n'
	done
	[[ $kernel != debug ]] || seconds=$((seconds + LEAK_SEARCH_SECONDS))
	[[ $steps != *" module"$'\n'* ]] || copy_module "$boot" "$BUILD/module-$kernel"
	choose_clock "$("$LAB/kernel" "$kernel")" "${needs[processor]}"
	write_job "$boot" "$kernel" "${steps}blame_leaks_on_last_script" "$@"

	[[ ! ${needs[peer]} ]] || { role=first && start_peer "$boot-peer" "$1"; }
	[[ ! ${needs[nics]} ]] || cable_guest $role "${needs[nics]}" "$sockets"
	exec {output}>&1
	((guests == 1)) || exec {output}>/dev/null
	(start_qemu "$boot" "$kernel" "${CABLING[@]}") >&"$output" ||
		echo "QEMU ended with status $? (124 is the limit of $seconds s)"
	[[ ! $peer ]] || { stop_peer "$results/$name" && peer=; }

	if [[ ! -s $boot/begun ]]; then
		all_begun "$@" || tail -n 30 "$boot/console.log" "$boot/output.log"
		exit 1
	fi
	while read -r name; do
		judge "$boot" "$name"
	done <"$boot/begun"
)
