#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: timeout=240
# A plain RoCE v2 host, which is Linux's rxe, behind a router that four planes reach.
source "$LAB/../verbs/scenario.sh"

# streams FROM TO FAMILY OPTION...
streams() {
	mrc-stream "$(device_and_gid "$1" "$3")" "$(device_and_gid "$2" "$3")" --interval 600 "${@:4}" \
		>"$RESULTS/stream.json"
}

# rping_to SERVER CLIENT ADDRESS
rping_to() {
	start_server "$1" rping -s -a "$3" -V -C 10 -S 20000
	await_server listening_on_rdma_cm "$1"
	run_client "$2" rping -c -v -a "$3" -V -C 10 -S 20000
	expect "rping from $2 to $3, rounds" "$(grep -c '^ping data' <<<"$output")" = 10
}

busiest_plane() {
	local plane most=0
	sent_since_mark h1
	for plane in "${!sent[@]}"; do
		((sent[plane] <= sent[most])) || most=$plane
	done
	((sent[most] > 300000)) && echo "$most"
}

connects_on_a_fourth_plane() {
	mark_ports h1
	streams h1 plain 4 --seconds 0.3 || fail "mrc-stream failed"
	taken=("$(busiest_plane)" "${taken[@]:0:3}")
	echo "the latest planes: ${taken[*]}"
	(($(printf '%s\n' "${taken[@]}" | sort -u | grep -c .) == 4))
}

plain_host 4
trap remove_plain_host EXIT
add_device h1

step "Without a route, doctor and the log suggest one"
expect_failure "a write" streams h1 plain 4 --seconds 1 --ack-timeout 12
wait_for "the log" logged "if it speaks plain RoCE, it needs 'mrcctl route add mrc1"
ask 3 h1 doctor
expect_text "doctor" "$answer" "mrcctl route add mrc1 10.0.2.2/32 roce"
on h1 sh -ec "$(roce_routes mrc1 h2)"
on h1 mrcctl config show >/tmp/roce.conf
on h1 mrcctl dev del mrc1
on h1 mrcctl config apply /tmp/roce.conf
expect "routes after a restart" "$(query h1 route 'map(select(.roce)) | length')" = 2

ask 1 h1 probe "$(address h2 4)"
expect_text "probe" "$answer" "plain RoCE has no probes"

step "Ordinary IP"
on h1 sysctl -qw net.ipv4.conf.all.rp_filter=1
for family in 4 6; do
	pings h1 h2 $family
	pings plain h1 $family
done
tcp_copies h1 plain 4 "$(address h2 4)"
tcp_copies plain h1 6

step "rdma_cm, both ways"
for family in 4 6; do
	rping_to plain h1 "$(address h2 $family)"
	rping_to h1 plain "$(address h1 $family)"
done
ask 0 h1 doctor

step "Every operation both ways, at 1 % loss"
lose_at_router 100
verbs_test second=plain "[mixed][read]"
verbs_test first=plain second=h1 family=4 "[mixed][read]"
expect "packets that h1 resent" "$(counter h1 resent)" -gt 0
expect "gaps that h1 reported" "$(counter h1 nacks_sent)" -gt 0
stop_losing_at_router

step "Connections take the planes in turn"
taken=()
# A connection that moves takes a turn too, and the plane that it left is then passed over for 5 s.
PATIENCE=60 wait_for "four in a row have a plane each" connects_on_a_fourth_plane

step "A connection leaves a plane that goes silent, and one that goes down"
rm -f /run/started
{ streams h1 plain 6 --seconds 600 --started /run/started || exit; } &
STREAM_PID=$!
wait_for "it writes" test -e /run/started
for fault in silence down; do
	mark_ports h1
	plane=$(poll busiest_plane)
	if [[ $fault == silence ]]; then
		add_drop h2 "$SILENCE" drop eth$((plane + 1))
	else
		ip -netns h1 link set eth$((plane + 1)) down
	fi
	mark_ports h1
	expect "after $fault on plane $plane, it takes" "$(poll busiest_plane)" != "$plane"
done
pkill -USR2 -x mrc-stream
finish_stream
expect "moves after timeouts" "$(counter h1 roce_moves)" -ge 1
expect "queue pairs that failed" "$(counter h1 qp_errors)" = 0
