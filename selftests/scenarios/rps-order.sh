#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: cpus=2 timeout=400
# The order of verbs-order.sh holds when two processors take a queue pair's packets at once.
export RPS=yes
# shellcheck source=selftests/scenarios/verbs-order.sh
source "$REPO/selftests/scenarios/verbs-order.sh"
remove_fabric

step "On clean cables, the processors alone put packets out of order"
fabric cables
set_everywhere burst 1
verbs_test "[order],[mixed]"
expect "packets that h2 held for their turn" "$(counter h2 held)" -gt 0
