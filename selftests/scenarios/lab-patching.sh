#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: cpus=2 no-module
# The guest survives the kernel patching code that its other processor runs.
# See ../lab/modules/lab_stale_int3.c.
source "$LAB/scenario.sh"

RECEIVED=/sys/class/net/lo/statistics/rx_packets

packets_flow() {
	wait_for "packets flow" reads -gt $(($(<$RECEIVED) + 100)) cat $RECEIVED
}

taskset -c 1 ping -fq ::1 >/dev/null &
packets_flow

step "The first clsact qdisc, and the last, flip static keys on every packet's way"
for ((flip = 0; flip < 200; flip++)); do
	printf 'qdisc %s dev lo clsact\n' add del
done | taskset -c 0 tc -batch -
packets_flow
