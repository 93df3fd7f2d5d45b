#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: cpus=2 timeout=180
# rdma-core's and perftest's own programs run across the SRv6 fabric.
source "$LAB/scenario.sh"

fabric srv6
# These runs are so short that a plane which a busy host delays once would stay behind.
set_everywhere equal-turns on

step "ibv_rc_pingpong, checking what it receives"
output=$(pair ibv_rc_pingpong -c -n 50 -s 16384)
expect_text "it finished" "$output" '50 iters in'
expect_failure "no page was wrong" grep "invalid data" "$RESULTS/server.log"

step "ibv_rc_pingpong, sleeping on events"
expect_text "it finished" "$(pair ibv_rc_pingpong -e -n 50)" '50 iters in'

step "perftest"
expect_text ib_write_bw "$(pair ib_write_bw -n 100)" ' 65536 +100 +[0-9.]+ +[0-9.]+'
expect_text ib_write_lat "$(pair ib_write_lat -n 50)" ' 2 +50 +[0-9.]+'
expect_text ib_send_bw "$(pair ib_send_bw -n 100)" ' 65536 +100 +[0-9.]+ +[0-9.]+'

# The planes of a processor that the host has stalled are suspect for a while. spread.sh has the exact shares.
expect "the idlest plane's load, in % of the busiest's" "$(plane_evenness h1)" -ge 20
expect "queue pairs that failed" "$(counter h1 qp_errors)" = 0
