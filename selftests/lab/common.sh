# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Paths and messages for the scripts that run outside the guest.

LAB=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
REPO=$(realpath "$LAB/../..")
BUILD=$(realpath -m "${MRC_BUILD:-$REPO/build}")
CACHE=$(realpath -m "${MRC_CACHE:-$HOME/.cache/mrc}")
export LAB REPO BUILD CACHE

# Debian leaves these out of an ordinary user's PATH.
PATH=$PATH:/usr/sbin:/sbin

progress() {
	echo "==> $*" >&2
}

die() {
	echo "${0##*/}: $*" >&2
	exit 1
}

# This machine's release.
# shellcheck source=/dev/null
DEBIAN=$(source /etc/os-release && echo "${VERSION_CODENAME:-}") || true
[[ $DEBIAN == bookworm || $DEBIAN == trixie ]] || die "the lab needs Debian 12 or 13: it takes QEMU, \
its kernels and its test programs from apt.
'make install' needs neither. For the rest, use a container, which needs no privilege:
    podman run --rm -it -v \"\$PWD:/mrc\" -w /mrc debian:13 \\
        sh -c 'apt-get update && apt-get install -y make && make demo BUILD=build/debian'
Docker takes the same arguments. See Documentation/lab.md."

# lock NAME: hold the cache's lock of that name until this shell ends.
lock() {
	mkdir -p "$CACHE"
	exec {LOCK_FD}>"$CACHE/$1.lock"
	flock -n "$LOCK_FD" && return
	progress "Waiting for the $1 lock, which another run holds"
	flock "$LOCK_FD"
}
