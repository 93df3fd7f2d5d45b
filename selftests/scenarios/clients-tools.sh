# SPDX-License-Identifier: GPL-2.0
# lab: cpus=2 timeout=180
# rdma-core's four pingpongs, and the tools that show a device.
source "$LAB/../verbs/scenario.sh"

fabric srv6 planes=4

for program in ibv_{rc,uc,ud,srq}_pingpong; do
	step "$program"
	for family in 6 4; do
		output=$(pair family=$family "$program" -c -e -n 40)
		expect_text "IPv$family" "$output" '40 iters in'
		expect_failure "no page was wrong" grep "invalid data" "$RESULTS/server.log"
	done
done
output=$(pair ibv_rc_pingpong -N -c -n 20)
expect_text "with ibv_wr_*" "$output" '20 iters in'
expect_clean_run

step "ibv_devinfo -v"
output=$(on h1 ibv_devinfo -v -d mrc1)
for line in 'state:\s+PORT_ACTIVE' 'link_layer:\s+Ethernet' 'active_mtu:\s+4096' \
	'atomic_cap:\s+ATOMIC_(HCA|GLOB)' "$(address h1), RoCE v2" "$(address h1 4), RoCE v2"; do
	expect_text "it shows" "$output" "$line"
done

step "rdma, while a program runs"
start_stream --qps 3 --seconds 600
expect_text "link" "$(on h1 rdma link show mrc1/1)" 'state ACTIVE physical_state LINK_UP'
expect_text "resource" "$(on h1 rdma resource show mrc1)" 'pd [1-9].* qp 4 .*mr [1-9]'
expect "its queue pairs" \
	"$(on h1 rdma resource show qp link mrc1 | grep -c 'type RC state RTS.*comm mrc-stream')" = 3
for kind in cq mr pd; do
	expect_text "its $kind" "$(on h1 rdma resource show $kind dev mrc1)" 'comm mrc-stream'
done
expect_text "statistic" "$(on h1 rdma statistic show link mrc1/1)" 'data_sent [1-9][0-9]*'
