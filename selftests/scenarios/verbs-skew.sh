# SPDX-License-Identifier: GPL-2.0
# lab: icount timeout=180
# 5 ms of skew across the PSN wrap. The clock counts instructions, because a busy host would add
# delays of its own.
source "$LAB/../verbs/scenario.sh"

fabric cables
shape delay_us=200 skew_us=715
# A lone transfer would otherwise avoid the long planes.
set_everywhere equal-turns on
verbs_test "[skew]"
