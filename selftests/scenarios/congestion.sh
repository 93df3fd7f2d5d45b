#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: icount timeout=240
# Switches mark and trim by the depth of their queues, and the senders act on both.
source "$LAB/scenario.sh"

# Of the data, of resends and of feedback. The switches know the last.
DSCP_DATA=10
DSCP_RESEND=12

TRIM_SECONDS=0.3
[[ $LAB_KERNEL != debug ]] || TRIM_SECONDS=1.5

# trims SWITCH PORT REASON: two writers overfill that port, which does not mark.
trims() {
	local trimmed other
	queue_ports "$1" "$2" rate_kbps=10000 mark_from=1000000 mark_all=1000000 limit=10000
	start_capture h2 "$2" -i any
	stream writer=h3 --seconds $TRIM_SECONDS --depth 4 >"$RESULTS/other.json" &
	other=$!
	STREAM_SECONDS=$TRIM_SECONDS transfers --depth 4
	wait $other
	stop_capture
	trimmed=$(queue_counter "$1" "$2" trimmed)
	unqueue_port "$1" "$2"
	expect "packets trimmed" "$trimmed" -ge 5
	# A trimmed probe or duplicate draws none.
	expect "NACKs with reason $3, in the control class" \
		"$(captured "$2" "$(nack_for "$3") and $(in_class $DSCP_CONTROL)")" -ge $((trimmed / 2))
	expect "resends in their own class" \
		"$(captured "$2" "$IS_RESENT and $IS_WRITE and $(in_class $DSCP_RESEND)")" -ge 5
	expect "first sends outside the data class" "$(captured "$2" "$IS_WRITE and not $IS_RESENT \
		and not $(in_class $DSCP_DATA) and greater 1000")" = 0
}

fabric srv6 hosts=3 planes=2
shape rate=50mbit delay_us=2000
for host in h1 h3; do
	on $host mrcctl dev set "$(device $host)" dscp-data $DSCP_DATA dscp-resend $DSCP_RESEND
done

step "One spine is slow, and marks"
queue_ports p0spine1 toleaf2 rate_kbps=10000 mark_from=4000 mark_all=20000 limit=1000000
STREAM_SECONDS=1 transfers
marked=$(queue_counter p0spine1 toleaf2 marked)
expect "packets marked" "$marked" -ge 5
expect "marks that arrived on new data" "$(counter h2 marked_received)" -ge $((marked * 9 / 10))
expect "its load, in % of the other spine's" $((100 * $(port_counter p0spine1 toleaf2 tx_bytes) /
	$(port_counter p0spine0 toleaf2 tx_bytes))) -le 70
unqueue_port p0spine1 toleaf2

step "A spine trims"
trims p0spine1 toleaf2 1

step "The last hop trims, and requests carry timestamps"
on h1 mrcctl dev set mrc1 timestamps on
trims p0leaf2 toh2 2
expect "packets with a timestamp" "$(captured toh2 "$IS_WRITE and $HAS_TIMESTAMP")" -ge 10
expect "paths condemned" "$(count_paths h1 '.state == "bad"')" = 0

step "The operator limits the window of a running queue pair"
window() {
	query h1 qp 'map(.window_bytes // 0) | max'
}
start_stream --seconds 600 --depth 1 --size 262144
wait_for "it has grown by itself" reads -gt 20000 window
on h1 mrcctl dev set mrc1 max-window 10000
wait_for "it obeys" reads -le 10000 window
stop_stream
