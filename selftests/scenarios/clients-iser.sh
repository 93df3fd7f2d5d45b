#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: cpus=2 timeout=240
# iSCSI over RDMA: the kernel's own initiator and target, and fio checking the data on a failed plane.
source "$LAB/scenario.sh"
source "$LAB/library/first-namespace.sh"

NAME=iqn.2014-08.org.example:lab
TARGET=$(address h2 4)
DISK=/sys/kernel/config/target/core/iblock_0/disk
GROUP=/sys/kernel/config/target/iscsi/$NAME/tpgt_1

start_target() {
	local setting
	mountpoint -q /sys/kernel/config || mount -t configfs configfs /sys/kernel/config
	mkdir -p $DISK $GROUP/lun/lun_0 "$GROUP/np/$TARGET:3260"
	echo udev_path=/dev/ram0 >$DISK/control
	echo 1 >$DISK/enable
	ln -s $DISK $GROUP/lun/lun_0/disk
	echo 1 >"$GROUP/np/$TARGET:3260/iser"
	for setting in authentication=0 generate_node_acls=1 demo_mode_write_protect=0; do
		echo ${setting#*=} >$GROUP/attrib/${setting%=*}
	done
	echo 1 >$GROUP/enable
}

stop_target() {
	echo 0 >$GROUP/enable
	rm $GROUP/lun/lun_0/disk
	rmdir "$GROUP/np/$TARGET:3260" $GROUP/lun/lun_0 $GROUP "${GROUP%/*}" $DISK "${DISK%/*}"
}

fabric_here planes=4
modprobe brd rd_nr=1 rd_size=16384
modprobe -a target_core_iblock ib_isert ib_iser sd_mod
start_target

step "Log in"
iscsistart --initiatorname $NAME.host --targetname $NAME --tgpt 1 --address "$TARGET" \
	--param iface.transport_name=iser
wait_for "the disk appears" test -b /dev/sda

step "Write and verify, once a plane has gone silent"
silence_spine 1 0
silence_spine 1 1
verify_disk /dev/sda 8
expect "packets that it swallowed" $(($(dropped p1spine0) + $(dropped p1spine1))) -ge 1
expect_failure "the connection never failed" logged "detected conn error"

step "The initiator's device is removed under it"
echo 1 >/sys/block/sda/device/delete
mrcctl dev del mrc1
stop_target
