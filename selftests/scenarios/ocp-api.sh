#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: cpus=2
# libmrc's application and controller calls, between two devices and beside one of another kind.
source "$LAB/scenario.sh"

# ocp_test TAG
ocp_test() {
	on h1 mrc-ocp-test "$1"
}

fabric cables planes=4
# The tests expect every plane to carry some of one write, even one that a busy host has delayed.
set_everywhere equal-turns on
rxe_pair 1

step "Every call"
ocp_test '[api]'

step "Plane 1 is silent"
silence_plane 1
ocp_test '[dead-plane]'
mend_plane 1

step "With loss and skew, data lands out of order and completions stay in order"
shape delay_us=200 skew_us=2000
lose_one_in 100
early=$(counter h2 placed_early) held=$(counter h2 held)
ocp_test '[disorder]'
expect "packets placed ahead of their turn" "$(counter h2 placed_early)" -gt "$early"
expect "packets held for their turn" "$(counter h2 held)" = "$held"
remove_rxe_pair
