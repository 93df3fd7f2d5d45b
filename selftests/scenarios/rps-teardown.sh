#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: cpus=2 timeout=240
# The blows of teardown.sh, when two processors take a queue pair's packets at once.
export RPS=yes

# Prints how often the processor with the fewest has been woken to take packets.
fewest_wakes() {
	echo $((0x$(cut -d ' ' -f 10 /proc/net/softnet_stat | sort | head -n 1)))
}

before=$(fewest_wakes)
# shellcheck source=selftests/scenarios/teardown.sh
source "$REPO/selftests/scenarios/teardown.sh"
expect "hand-overs to each processor" "$(fewest_wakes)" -gt $((before + 10))
