# SPDX-License-Identifier: GPL-2.0
# lab: cpus=2 timeout=180
# Regions, queue pairs, processes and ports go away under load, and a bystander notices nothing.
# removal.sh takes away the device itself.
source "$LAB/../verbs/scenario.sh"

fabric cables planes=3
# Packets are then held, in flight and on both processors when the blow falls.
shape delay_us=500 skew_us=1000
start_stream --seconds 3600

step "Regions and queue pairs"
stress_test "[teardown]"

step "kill -9"
for _ in 1 2 3; do
	kill_a_writer writer=h2 target=h1
done

step "A port is deleted, and rdma_rxe is loaded"
ip -netns h1 link del eth2
modprobe rdma_rxe
transfers

stop_stream
wait_for "no page stays pinned" reads -eq 0 pinned_pages
expect "queue pairs left, other than QP1" "$(query h1 qp 'length - 1')" = 0
