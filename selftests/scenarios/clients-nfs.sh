#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: cpus=2 timeout=300
# NFS over RDMA while a plane fails, and each way of removing a device under an idle mount.
source "$LAB/scenario.sh"

FOREVER=2147483647
PORT=20049

# Unlike `on`, this leaves a mount in place afterwards.
in_network_of() {
	nsenter --net="/run/netns/$1" "${@:2}"
}

# This tells the kernel what mountd would. The flags are those of fsid=0,insecure,async,no_subtree_check.
start_server() {
	mkdir -p /tmp/export /tmp/nfsd /tmp/mounted
	mount -t tmpfs tmpfs /tmp/export
	in_network_of h2 mount -t nfsd nfsd /tmp/nfsd
	in_network_of h2 sh -ec "cd /proc/net/rpc
		echo 'nfsd $(address h1 4) $FOREVER lab' >auth.unix.ip/channel
		echo 'lab /tmp/export $FOREVER $((0x2412)) 65534 65534 0' >nfsd.export/channel
		printf '%s\n' 'lab 1 \\x00000000 $FOREVER /tmp/export' >nfsd.fh/channel
		cd /tmp/nfsd
		echo '-3 +4' >versions
		echo 10 >nfsv4gracetime
		echo 'rdma $PORT' >portlist
		echo 2 >threads"
}

stop_server() {
	echo 0 >/tmp/nfsd/threads
	umount /tmp/nfsd
	umount --lazy /tmp/export
}

# round_trip NAME: through the server, and not the client's cache.
round_trip() {
	dd if=/tmp/data of="/tmp/mounted/$1" bs=256k oflag=direct status=none
	cmp /tmp/data "/tmp/export/$1"
	dd if="/tmp/mounted/$1" bs=256k iflag=direct status=none | cmp /tmp/data -
	echo "ok: the file '$1' was written and read back whole"
}

is_gone() {
	! has_rdma_device mrc1 && ! ip -netns h1 link show mrc1 >/dev/null 2>&1
}

# survives COMMAND...
survives() {
	step "$*"
	timeout 60 "$@"
	wait_for "the device is gone" is_gone
	has_rdma_device mrc2 || add_device h2
	add_device h1
	round_trip "after-$SECONDS"
}

fabric cables planes=4
modprobe -a nfsd nfsv4 rpcrdma
head -c 2M /dev/urandom >/tmp/data
start_server
in_network_of h1 mount -i -t nfs4 "$(address h2 4):/" /tmp/mounted \
	-o "vers=4.1,proto=rdma,port=$PORT,addr=$(address h2 4),clientaddr=$(address h1 4)"
round_trip first

step "A plane goes silent"
silence_plane 1
round_trip second
expect "packets that it swallowed" "$(dropped h2)" -ge 1
mend_plane 1

survives ip netns exec h1 mrcctl dev del mrc1
survives ip -netns h1 link del mrc1
survives rmmod mrc

umount /tmp/mounted
stop_server
