#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# mrc shares rdma_rxe's driver id. The two work side by side, and mrc recovers when
# unloading rdma_rxe takes every device with that id away.
source "$LAB/scenario.sh"

fabric cables planes=2
rxe_pair

step "Side by side"
mrc-stream rxe1 rxe2 --seconds 0.3 >"$RESULTS/rxe.json"
transfers

step "rdma_rxe's notifier sees mrc's netdev change"
ip -netns h1 link set mrc1 mtu 2000
ip -netns h1 link set mrc1 mtu 8000
transfers

step "rmmod rdma_rxe, while a program writes through mrc"
index=$(rdma dev show mrc1 | cut -d : -f 1)
start_stream --seconds 600
rdma link delete rxe1
rdma link delete rxe2
rmmod rdma_rxe
wait "$STREAM_PID" && fail "the program saw no error"
wait_for "the removal is logged" logged 'mrc1.*remov'
pings h1 h2

step "The devices register themselves again"
wait_for "mrc1 is back" has_rdma_device mrc1
wait_for "mrc2 is back" has_rdma_device mrc2
expect "as a new device, with another index" "$(rdma dev show mrc1 | cut -d : -f 1)" != "$index"
sprays
