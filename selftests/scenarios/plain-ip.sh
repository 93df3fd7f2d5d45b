#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The netdev carries ordinary IPv4 and IPv6, and moves a flow off a dead plane.
source "$LAB/scenario.sh"

# start_copy FAMILY: sends /tmp/sent from h1 to h2 by TCP, and its second half only at finish_copy.
start_copy() {
	rm -f /tmp/received
	on h2 busybox nc -l -p 5000 -e sh -c 'cat >/tmp/received' &
	server=$!
	poll listening h2 5000
	{ head -c 1M && read -r </tmp/go-on && cat; } </tmp/sent |
		on h1 bash -c "cat >/dev/tcp/$(address h2 "$1")/5000" &
	client=$!
}

finish_copy() {
	echo >/tmp/go-on
	wait "$client"
	wait "$server"
	cmp /tmp/sent /tmp/received
	echo "ok: the file arrived whole"
}

received_bytes() {
	stat -c %s /tmp/received 2>/dev/null || echo 0
}

busiest_plane() {
	local sent plane busiest=0
	sent_since_mark h1
	for plane in "${!sent[@]}"; do
		((sent[plane] <= sent[busiest])) || busiest=$plane
	done
	echo "$busiest"
}

fabric srv6 planes=4
mtu=$(on h1 cat /sys/class/net/mrc1/mtu)
head -c 2M /dev/urandom >/tmp/sent
mkfifo /tmp/go-on

step "Pings, small and as large as the MTU"
pings h1 h2 6
pings h1 h2 4
pings h2 h1 6 -M 'do' -s $((mtu - 48))
pings h2 h1 4 -M 'do' -s $((mtu - 28))
pings h1 h2 6 -s 30000

shape rate=5mbit
for family in 6 4; do
	step "IPv$family: a TCP connection outlives its plane"
	mark_ports h1
	start_copy $family
	wait_for "it is under way" reads -ge 100000 received_bytes
	plane=$(busiest_plane)
	silence_plane "$plane"
	expect "bytes that came before plane $plane went silent" "$(received_bytes)" -lt 2000000
	finish_copy
	expect "packets that it swallowed" "$(dropped h2)" -ge 1
	pings h1 h2 $family
	mend_plane "$plane"
done

step "A network behind the peer"
ip -netns h2 address add 172.20.0.1/24 dev lo
ip -netns h2 address add fd77::1/64 dev lo
for hop in "$(address h2 4)" "inet6 $(address h2)"; do
	# shellcheck disable=SC2086
	ip -netns h1 route replace 172.20.0.0/24 via $hop
	on h1 ping -q -c 1 -w 10 172.20.0.1
done
ip -netns h1 route add fd77::/64 via "$(address h2)"
shape
tcp_copies h1 h2 6 fd77::1
