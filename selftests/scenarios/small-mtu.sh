#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Planes of 1500 bytes carry RDMA and IP, and a path MTU that cannot fit is refused.
source "$LAB/scenario.sh"

fabric srv6 planes=4 mtu=1500
expect "the RDMA MTU" "$(query h1 dev '.[0].rdma_mtu')" = 1024
sprays family=6
sprays family=4
pings h1 h2 6 -M 'do' -s $(($(on h1 cat /sys/class/net/mrc1/mtu) - 48))

step "A program that insists on 4096"
{ verbs_program h2 6 ibv_rc_pingpong -m 4096 || exit; } >"$RESULTS/server.log" 2>&1 &
server=$!
poll listening h2 18515
expect_failure "it cannot connect" verbs_program h1 6 ibv_rc_pingpong -m 4096 "$(address h2 4)"
wait $server && fail "the server connected"
expect_text "it is refused" "$(<"$RESULTS/server.log")" 'Failed to modify QP to RTR'
wait_for "the log names both sizes" logged 'mrc2.*4096.*1024'
