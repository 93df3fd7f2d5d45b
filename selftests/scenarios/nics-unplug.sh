#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: cpus=2 timeout=240 iommu nics=e1000e,virtio-net-pci,vmxnet3,e1000e
# Cards behind an IOMMU send a program's pages, and are pulled out while they do.
source "$LAB/scenario.sh"

fabric srv6 spines=1
expect "how the IOMMU treats the cards" \
	"$(sort -u /sys/bus/pci/devices/0000:00:*/0000:*/iommu_group/type)" = DMA
transfers family=4

start_stream --seconds 600
for plane in 0 1 2; do
	step "h1's ${NIC_MODELS[plane]} is unplugged"
	unplug_nic h1 $plane
	wait_for "its plane is missing" reads = true query h1 plane ".[$plane].missing"
	arrived=$(counter h2 data_received)
	wait_for "the stream goes on" reads -gt $((arrived + 500)) counter h2 data_received
done
stop_stream
wait_for "no page stays pinned" reads -eq 0 pinned_pages
# QEMU's vmxnet3 reads page 0 when it is first reset.
expect_failure "the IOMMU refused nothing else" logged 'DMAR.*fault addr 0x[1-9a-f]'
