#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: icount timeout=300
# On-demand paging, where the RDMA core gives it to software devices; elsewhere, its refusal.
source "$LAB/../verbs/scenario.sh"

fabric cables planes=2
if [[ $LAB_KERNEL == 6.* ]]; then
	verbs_test "What is not offered*"
	exit
fi

verbs_test "[paging]"
# The kernels that the lab builds have no such memory.
[[ $LAB_KERNEL != 7.3 ]] || verbs_test "[secret]"
expect "faults" "$(counter h2 page_faults)" -gt 0
# By the ordinary clock, a busy host makes packets seem lost.
[[ $LAB_CLOCK != instruction-counted ]] ||
	expect "packets whose paths were blamed" "$(query h1 plane 'map(.counters.lost) | add')" = 0

step "With a plain RoCE peer"
speak_roce
verbs_test family=4 "[paging]"
