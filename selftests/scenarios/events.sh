#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Path, plane and QP events reach the monitor, the history and the tracepoints.
source "$LAB/scenario.sh"

TRACING=/sys/kernel/tracing

monitored() {
	grep -Eq "$1" "$RESULTS/monitor.txt"
}

# subscribed PID: in its namespace, a generic netlink socket has joined a group.
subscribed() {
	awk '$2 == 16 && $4 != "00000000" { found = 1 } END { exit !found }' "/proc/$1/net/netlink"
}

# fails_with CAUSE COMMAND...: a stream that is running dies of the command.
fails_with() {
	step "Retries run out: $1"
	start_stream --seconds 600 --depth 1 --size 16384 --ack-timeout 15
	"${@:2}"
	expect_failure "the stream fails" wait "$STREAM_PID"
	holds "the reason outlives its process" "$(on h1 mrcctl -j qp errors)" \
		"last | .error.cause == \"$1\" and .error.status == 12 and .error.wait_ms >= 1000 and
			.process == \"mrc-stream\" and .peer == \"$(address h2)\""
}

# on_planes COMMAND WORD...: for planes 0 and 1, with the number last.
on_planes() {
	"$@" 0
	"$@" 1
}

set_port() {
	on h1 mrcctl plane "$1" mrc1 "eth$(($2 + 1))"
}

set_mtu() {
	ip -netns "p$2leaf2" link set toh2 mtu "$1"
}

fabric srv6 planes=2
mountpoint -q $TRACING || mount -t tracefs tracefs $TRACING
echo 1 >$TRACING/events/mrc/enable
ip netns exec h1 mrcctl monitor >"$RESULTS/monitor.txt" &
monitor=$!
wait_for "the monitor listens" subscribed $monitor

step "A plane"
on h2 mrcctl plane drain mrc2 eth1
on h2 mrcctl plane undrain mrc2 eth1
on h1 mrcctl plane drain mrc1 eth2
on h1 mrcctl plane undrain mrc1 eth2
wait_for "is drained" monitored 'mrc1 plane drained: 1 \(eth2\)'
wait_for "and up again" monitored 'mrc1 plane up: 1 \(eth2\)'
expect_failure "another namespace's events are not shown" monitored mrc2

step "A spine"
start_stream --seconds 600 --depth 1
pid=$(pgrep -x mrc-stream)
holds "the QP names its process" "$(on h1 mrcctl -j qp show)" \
	"map(select(.type == \"rc\") | [.pid, .process, .error]) == [[$pid, \"mrc-stream\", null]]"
# Ages are in tenths of a second.
sleep 0.5
silenced_us=${EPOCHREALTIME/./}
silence_spine 1 0
through_it='fd00:0:0:2::2 plane 1 uplink 0 slot [0-9]+ srv6 fcbb:bb00:1001:1800:1002:1c02::'
wait_for "its paths go bad" monitored "path bad: $through_it"
sleep 0.3
paths=$(on h1 mrcctl -j path show)
holds "their age counts from then" "$paths" \
	"map(select(.state == \"bad\").state_age_ms) |
		max >= 200 and min <= $(((${EPOCHREALTIME/./} - silenced_us) / 1000 + 100))"
mend_spine 1 0
wait_for "and good again" monitored "path good: $through_it"
stop_stream

fails_with node-silent on_planes silence_plane
on_planes mend_plane
fails_with no-plane on_planes set_port drain
on_planes set_port undrain
fails_with all-denied on h1 mrcctl path deny mrc1 peer "$(address h2)"
on h1 mrcctl path allow mrc1 peer "$(address h2)"
fails_with data-lost on_planes set_mtu 1500
on_planes set_mtu 9000

step "The remote process dies"
gid=$(gid_index h1) options=(-F -s 4096 -t 2 -D 600)
sent=$(counter h1 data_sent)
ip netns exec h2 chrt -i 0 ib_write_bw -d mrc2 -x "$(gid_index h2)" "${options[@]}" &>/dev/null &
server=$!
wait_for "it listens" listening h2 18515
ip netns exec h1 chrt -i 0 ib_write_bw -d mrc1 -x "$gid" "${options[@]}" "$(address h2 4)" \
	&>/dev/null &
client=$!
wait_for "it is written to" reads -gt $((sent + 50)) counter h1 data_sent
kill -KILL $server
wait $server $client || true
wait_for "the writer's QP says so" monitored \
	"qp failed: [0-9]+ of ib_write_bw\[$client\] to .*remote process has probably exited"
expect_text "and the overview" "$(on h1 mrcctl)" 'remote process has probably exited'

step "The history and the tracepoints have the same"
kill $monitor
wait $monitor || true
expect "monitored QP and plane events that the history lacks" \
	"$(grep -v ' path ' "$RESULTS/monitor.txt" | grep -cvxFf <(on h1 mrcctl events) || true)" = 0
expect_failure "none was missed" monitored missed
trace=$(grep -E 'state=(drained|bad)|qp_error' $TRACING/trace)
echo 0 >$TRACING/events/mrc/enable
expect_text "planes" "$trace" 'mrc_plane_state: dev=mrc1 plane=1 port=eth2 state=drained'
expect_text "paths" "$trace" \
	'mrc_path_state: dev=mrc1 peer=fd00:0:0:2::2 plane=1 slot=[0-9]+ srv6=fcbb:bb00:1001:1800:1002:1c02:: state=bad'
expect_text "QPs" "$trace" "mrc_qp_error: dev=mrc1 qpn=[0-9]+ creator=$client [^ ]+ [^ ]+ cause=qp-silent"
