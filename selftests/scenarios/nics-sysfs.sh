#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: timeout=240 nics=virtio-net-pci,virtio-net-pci
# What tools read of a NIC in sysfs: its PCI device, and the standard counters.
source "$LAB/scenario.sh"

RDMA=/sys/class/infiniband/mrc1

# card_of PORT: a virtio port's own device lies beneath it.
card_of() {
	on h1 realpath "/sys/class/net/$1/device/.."
}

standard() {
	cat "$RDMA/ports/1/counters/$1"
}

scrape() {
	busybox wget -q -O "$RESULTS/node.prom" http://127.0.0.1:9100/metrics 2>/dev/null
}

fabric cables
step "The device sits where its first plane does"
wait_for "on the host" reads = "$(card_of eth1)" realpath $RDMA/device
test -e $RDMA/device/local_cpulist
ip netns add late
for place in h1 late; do
	wait_for "seen from $place" reads = "$(card_of eth1)" on $place realpath $RDMA/device
done

step "The counters"
transfers
sent=$(query h1 plane 'map(.counters.tx_bytes) | add')
expect "words sent" "$(standard port_xmit_data)" -ge $((sent / 4))
expect "and not many more" "$(standard port_xmit_data)" -le $((sent / 4 + 10000))
expect "packets received" "$(standard port_rcv_packets)" -ge 1

step "Debian's node_exporter"
ip link set lo up
prometheus-node-exporter --collector.disable-defaults --collector.infiniband \
	--web.listen-address 127.0.0.1:9100 2>"$RESULTS/exporter.log" &
PATIENCE=90 wait_for "it serves" scrape
kill $!
expect_text "its collector works" "$(<"$RESULTS/node.prom")" 'collector_success.collector="infiniband". 1'
expect_text "with our bytes" "$(<"$RESULTS/node.prom")" 'data_transmitted_bytes_total.device="mrc1",port="1". [1-9]'

step "The card's driver lets go of it under a stream, and takes it again"
card=$(card_of eth1)
start_stream --seconds 600
echo "${card##*/}" >/sys/bus/pci/drivers/virtio-pci/unbind
wait_for "the link moves on" reads = "$(card_of eth2)" realpath $RDMA/device
expect "the counters do not fall" "$(standard port_xmit_data)" -ge $((sent / 4))
expect "links that went down" "$(standard link_downed)" -ge 1
echo "${card##*/}" >/sys/bus/pci/drivers/virtio-pci/bind
wait_for "its port is back" compgen -G "$card/virtio*/net/*"
ip link set "$(basename "$card"/virtio*/net/*)" netns h1 name eth1 mtu 9000 up
wait_for "the plane rejoins" reads = 2 query h1 dev '.[0].planes_up'
wait_for "and the link returns" reads = "$card" on h1 realpath $RDMA/device
stop_stream
