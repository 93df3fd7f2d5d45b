#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: icount timeout=300
# Senders wait for a slow port instead of overflowing its queue, and one peer's trouble is its own.
source "$LAB/../verbs/scenario.sh"

# The ports must be slower than the processor.
RATE=300mbit
[[ $LAB_KERNEL != debug ]] || RATE=15mbit

# Prints how many frames h1's own queues have dropped.
local_drops() {
	tc -netns h1 -s -j qdisc show | gojq 'map(.drops) | add'
}

# set_rate [RATE]: of h1's ports.
set_rate() {
	local port
	for port in eth1 eth2; do
		tc_batch h1 "qdisc replace dev $port root handle 1: tbf rate ${1:-$RATE} burst 16k limit 1m
			qdisc replace dev $port parent 1:1 pfifo limit 1000"
	done
}

fabric cables planes=2
set_rate

step "Thousands of queue pairs on two slow ports"
verbs_test "[crowd]"
expect "frames that h1's queues dropped" "$(local_drops)" = 0
expect "packets resent" "$(counter h1 resent)" = 0
expect "times that a sender waited in line" "$(counter h1 tx_waits)" -ge 4096
expect "the idler port's load, in % of the busier's" "$(plane_evenness h1)" -ge 85

step "Writes to an address that nobody has take no room from the others"
verbs_test "[unresolved]"
expect "frames that the planes were refused" "$(query h1 plane 'map(.counters.tx_refused) | add')" = 0

step "The paths are denied while queue pairs wait"
verbs_test "[stranded]"

step "The ports become fast while a sender waits"
verbs_test "[outrun]"

step "The ports take probes, and refuse every full-size frame"
for port in eth1 eth2; do
	tc_batch h1 "qdisc delete dev $port root
		qdisc add dev $port root tbf rate 300mbit burst 1400 limit 1m"
done
verbs_test "[refused]"
expect "frames that the planes were refused" "$(query h1 plane 'map(.counters.tx_refused) | add')" -gt 0
