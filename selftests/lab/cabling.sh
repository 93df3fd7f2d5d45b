# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# QEMU's arguments for emulated NICs. library/nics.sh is the guest's side.
#
# Each plane has a cable for h1 and one for h2, with a NIC at either end. End 0 is the host's.
# With a peer, h2's end 0 is in the second guest, and a Unix socket is the cable.

# add_nic MODEL PLANE CABLE END NETDEV: to CABLING. The guest knows it by its slot. It is born
# with the address that library/fabric.sh gives that port, as QEMU's vmxnet3 takes no other later.
add_nic() {
	local id=nic$2-$3-$4 slot=$((8 + 4 * $2 + 2 * ($3 - 1) + $4)) options=
	[[ $1 != virtio-net-pci ]] || options=,disable-legacy=on,iommu_platform=on
	CABLING+=(-netdev "$5,id=wire-$id"
		-device "pcie-root-port,id=slot$slot,chassis=$slot,addr=$(printf %x $slot),io-reserve=0"
		-device "$1,id=$id,netdev=wire-$id,bus=slot$slot,mac=02:00:00:0$2:0$4:0$3,romfile=$options")
}

# cable_guest alone|first|peer MODEL,... SOCKET_FOLDER: sets CABLING. The peer must start first.
#
# The first guest's third and fourth serial ports lead to its own QMP monitor and to the peer's.
# shellcheck disable=SC2054
cable_guest() {
	local models plane socket
	CABLING=(-chardev "socket,id=monitor,path=$3/$1,server=on,wait=off" -mon monitor,mode=control)
	[[ $1 == peer ]] || CABLING+=(-serial "unix:$3/$1")
	[[ $1 != first ]] || CABLING+=(-serial "unix:$3/peer")
	IFS=, read -ra models <<<"$2"
	((${#models[@]} <= 5)) || die "a guest has slots for five planes of NICs, not ${#models[@]}"
	for plane in "${!models[@]}"; do
		socket=stream,addr.type=unix,addr.path=$3/cable$plane
		case $1 in
		peer) add_nic "${models[plane]}" "$plane" 2 0 "$socket,server=on" && continue ;;
		first) add_nic "${models[plane]}" "$plane" 2 1 "$socket,server=off" ;;
		alone) join_within "${models[plane]}" "$plane" 2 ;;
		esac
		join_within "${models[plane]}" "$plane" 1
	done
}

# join_within MODEL PLANE CABLE
join_within() {
	add_nic "$@" 0 "hubport,hubid=$2$3"
	add_nic "$@" 1 "hubport,hubid=$2$3"
}
