# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Clean Debian roots: making them, working in them, and booting them.

# What a cluster node has before mrc comes.
NODE_PACKAGES=(systemd-sysv udev linux-image-amd64 linux-headers-amd64 iproute2 iputils-ping procps
	perftest ibverbs-providers jq)

# use_release 12|13: for all that follows.
# shellcheck disable=SC2034
use_release() {
	ROOTS=$BUILD/roots/debian-$1
	case $1 in
	12)
		CODENAME=bookworm DEFAULTS=()
		NEWER_KERNEL=(linux-{image,headers}-6.12-amd64)
		;;
	13)
		CODENAME=trixie DEFAULTS=(linux-sysctl-defaults)
		NEWER_KERNEL=(-t trixie-backports linux-{image,headers}-amd64)
		;;
	esac
	mkdir -p "$ROOTS"/kept/{debs,cache}
}

# inside ROOT COMMAND...: the mounts and the processes last only as long as the command. What apt
# and the lab download is kept for all roots of the release. Packages would apply their sysctls to
# this machine, if they could.
inside() {
	# shellcheck disable=SC2016
	unshare --mount --pid --fork sh -ec '
		mount --bind "$0" "$0"
		mount -t proc proc "$0/proc"
		mount --bind -o ro "$0/proc/sys" "$0/proc/sys"
		mount -t tmpfs tmpfs "$0/run"
		mount --rbind /dev "$0/dev"
		mount --rbind -o ro /sys "$0/sys"
		mount --bind "$0/../kept/debs" "$0/var/cache/apt/archives"
		mount --bind "$0/../kept/cache" "$0/root/.cache"
		exec chroot "$0" env -i PATH=/usr/local/bin:/usr/sbin:/usr/bin HOME=/root LC_ALL=C.UTF-8 \
			DEBIAN_FRONTEND=noninteractive "$@"' "$ROOTS/$1" "${@:2}"
}

# quietly ROOT COMMAND...: inside it, with the output in ROOT.log.
quietly() {
	inside "$@" >>"$ROOTS/$1.log" 2>&1 || die "${*:2} failed:"$'\n'"$(tail -n 40 "$ROOTS/$1.log")"
}

# apt_install ROOT PACKAGE...
apt_install() {
	quietly "$1" apt-get install -y -qq --no-install-recommends "${@:2}"
}

# The least that has apt, with this machine's mirror and its way of reaching that.
make_base() {
	local root=$ROOTS/base
	[[ ! -e $root.ready ]] || return 0
	progress "Making a clean $CODENAME root"
	rm -rf "$root"
	apt-config dump Acquire::{http,Check-Date,Check-Valid-Until} >"$root.apt"
	sources_list "$CODENAME" |
		mmdebstrap --variant=apt --aptopt="$root.apt" --dpkgopt=force-unsafe-io "$CODENAME" "$root" - \
			>"$root.log" 2>&1 || die "mmdebstrap failed: see $root.log"
	cp /etc/hosts "$root/etc/"
	mkdir "$root/root/.cache"
	touch "$root.ready"
}

# copy_root FROM TO
copy_root() {
	rm -rf "${ROOTS:?}/$2" "$ROOTS/$2.log"
	cp -a "$ROOTS/$1" "$ROOTS/$2"
}

# new_checkout ROOT: a clean root with make, and a clone of what is committed in /checkout.
new_checkout() {
	make_base
	copy_root base "$1"
	inside "$1" apt-get update -qq
	apt_install "$1" make
	clone_into "$1"
}

# clone_into ROOT: of an earlier clone, it touches only the files that have changed.
clone_into() {
	local checkout=$ROOTS/$1/checkout
	git init --quiet "$checkout"
	git -C "$checkout" fetch --quiet "file://$REPO" HEAD
	git -C "$checkout" checkout --quiet --force --detach FETCH_HEAD
}

# new_node ROOT: a clean root that can boot from 9p, and then runs node.sh.
new_node() {
	local root=$ROOTS/$1
	make_base
	if [[ ! -e $ROOTS/node.ready ]]; then
		progress "Giving it a kernel and systemd"
		copy_root base node
		mkdir -p "$ROOTS/node/etc/initramfs-tools/conf.d"
		echo MODULES=list >"$ROOTS/node/etc/initramfs-tools/conf.d/lab"
		inside node apt-get update -qq
		apt_install node "${NODE_PACKAGES[@]}" "${DEFAULTS[@]}"
		printf '%s\n' virtio_pci 9pnet_virtio 9p >>"$ROOTS/node/etc/initramfs-tools/modules"
		inside node update-initramfs -u
		inside node useradd --create-home student
		touch "$ROOTS/node.ready"
	fi
	copy_root node "$1"
	inside "$1" apt-get update -qq
	mkdir "$root/opt/lab"
	cp -r "$LAB/library/checks.sh" "$LAB/../install"/{node.sh,outside} "$root/opt/lab/"
	cp "$LAB/../install/lab-node.service" "$root/etc/systemd/system/"
	inside "$1" systemctl --quiet enable lab-node
}

# kernel_of ROOT: the newest.
kernel_of() {
	basename -a "$ROOTS/$1"/lib/modules/* | sort -V | tail -n 1
}

# boot ROOT STAGE: of node.sh. The guest sees nothing but that root. Its four virtio ports are
# two cables, which QEMU joins within itself.
boot() {
	local root=$ROOTS/$1 console=$ROOTS/$1-$2.console release ports=() port options
	release=$(kernel_of "$1")
	for port in 0 1 2 3; do
		ports+=(-netdev "hubport,id=port$port,hubid=$((port % 2))"
			-device "virtio-net-pci,netdev=port$port,addr=1$port,romfile=")
	done
	options="root=root rootfstype=9p rootflags=trans=virtio,msize=512000,cache=loose rw"
	options+=" console=ttyS0 loglevel=5 panic=-1 oops=panic systemd.show_status=no"
	options+=" mitigations=off norandmaps cryptomgr.notests no_timer_check STAGE=$2"
	progress "Booting Linux $release: $2"
	rm -f "$root/opt/lab/passed"
	# Two emulated processors would need ../lab/modules/lab_stale_int3.c.
	choose_clock "$root" 1
	timeout --foreground -k 5 900 "${QEMU[@]}" "${PROCESSOR[@]}" -m 2G "${ports[@]}" \
		-kernel "$root/boot/vmlinuz-$release" -initrd "$root/boot/initrd.img-$release" \
		-append "$options" -virtfs "local,path=$root,mount_tag=root,security_model=passthrough" \
		-serial "file:$console" -serial stdio </dev/null
	! grep -E -A40 "$KERNEL_FAULT" "$console" || die "the kernel reported a fault"
	[[ -e $root/opt/lab/passed ]] || die "the stage '$2' failed: see also $console"
}
