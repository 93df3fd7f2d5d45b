# SPDX-License-Identifier: GPL-2.0
# lab: cpus=2 timeout=600
# Each slab allocation on the set-up paths fails in turn. It needs the debug kernel.
source "$LAB/../verbs/scenario.sh"

FAILSLAB=/sys/kernel/debug/failslab
[[ -d $FAILSLAB ]] || fail "this kernel cannot inject faults: use --kernel debug"
echo N >$FAILSLAB/ignore-gfp-wait
echo 0 >$FAILSLAB/verbose

fabric cables planes=2
ip -netns h1 link add spare mtu 9000 type dummy
stress_test "[allocations]"
transfers
