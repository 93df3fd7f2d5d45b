# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# NVMe over Fabrics: the kernel's own host and target, at the IPv4 addresses of two hosts.

NVME_SUBSYSTEM=nqn.2014-08.org.example:lab
NVME_CONFIG=/sys/kernel/config/nvmet

# start_nvme_target HOST: it offers /dev/ram0.
start_nvme_target() {
	local subsystem=$NVME_CONFIG/subsystems/$NVME_SUBSYSTEM port=$NVME_CONFIG/ports/1
	mountpoint -q /sys/kernel/config || mount -t configfs configfs /sys/kernel/config
	mkdir -p $subsystem/namespaces/1 $port
	echo 1 >$subsystem/attr_allow_any_host
	echo /dev/ram0 >$subsystem/namespaces/1/device_path
	echo 1 >$subsystem/namespaces/1/enable
	echo rdma >$port/addr_trtype
	echo ipv4 >$port/addr_adrfam
	address "$1" 4 >$port/addr_traddr
	echo 4420 >$port/addr_trsvcid
	ln -s $subsystem $port/subsystems/
}

stop_nvme_target() {
	rm $NVME_CONFIG/ports/1/subsystems/$NVME_SUBSYSTEM
	rmdir $NVME_CONFIG/ports/1 $NVME_CONFIG/subsystems/$NVME_SUBSYSTEM{/namespaces/1,}
}

# nvme_fabrics discover|connect HOST TARGET OPTION...
nvme_fabrics() {
	local id=00000000-0000-4000-8000-000000000001
	nvme "$1" --transport rdma --traddr "$(address "$3" 4)" --trsvcid 4420 \
		--host-traddr "$(address "$2" 4)" --hostnqn "nqn.2014-08.org.nvmexpress:uuid:$id" \
		--hostid $id "${@:4}"
}

has_no_rc_queue_pair() {
	[[ $(rdma resource show qp) != *"type RC"* ]]
}
