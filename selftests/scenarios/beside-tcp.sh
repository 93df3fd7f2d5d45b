#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: icount timeout=180
# TCP over the device does not fill a port's queue, and so leaves a queue pair its share.
source "$LAB/scenario.sh"

PORT_MBPS=40

fabric cables planes=1
tc -netns h1 qdisc add dev eth1 root handle 1: tbf rate ${PORT_MBPS}mbit burst 10k limit 1
tc -netns h1 qdisc add dev eth1 parent 1: pfifo limit 1000
on h2 busybox nc -l -p 5000 -e sh -c 'cat >/tmp/received' &
poll listening h2 5000
on h1 bash -c "timeout 5 cat /dev/zero >/dev/tcp/$(address h2)/5000 || true" &
sleep 2

before=$(stat -c %s /tmp/received)
STREAM_SECONDS=2 transfers
tcp_mbps=$((($(stat -c %s /tmp/received) - before) * 8 / 2000000))
expect "the queue pair's Mb/s" "$(stream_report '.goodput_mbps | floor')" -ge $((PORT_MBPS / 4))
expect "TCP's" $tcp_mbps -ge $((PORT_MBPS / 4))
wait
