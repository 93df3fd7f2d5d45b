#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# One link in the fabric has too small an MTU: it passes short packets and drops full ones.
source "$LAB/scenario.sh"

fabric srv6 planes=4
ip -netns p3spine1 link set toleaf2 mtu 1500

start_stream --seconds 600
through_it='(.srv6 | contains(":3801:"))'
wait_for "mrcctl names the paths through it" \
	reads = 0 count_paths h1 "$through_it and .state != \"bad\""
stop_stream
expect "their number, with the spares tried" "$(count_paths h1 "$through_it")" -ge 16
expect "other paths condemned" "$(count_paths h1 "($through_it | not) and .state == \"bad\"")" = 0

step "The operator mends it"
ip -netns p3spine1 link set toleaf2 mtu 9000
wait_for "they come back" reads = 0 count_paths h1 '.state != "good"'
sprays
