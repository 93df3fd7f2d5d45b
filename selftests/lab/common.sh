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

# lock NAME: hold the cache's lock of that name until this shell ends.
lock() {
	mkdir -p "$CACHE"
	exec {LOCK_FD}>"$CACHE/$1.lock"
	flock -n "$LOCK_FD" && return
	progress "Waiting for the $1 lock, which another run holds"
	flock "$LOCK_FD"
}
