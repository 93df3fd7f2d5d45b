# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# TCP through the mrc netdev.

# tcp_copies FROM TO [6|4] [ADDRESS]: 2 MiB, or $TCP_MIB, of random bytes arrive whole.
tcp_copies() {
	local file=$RESULTS/tcp${TCP_MIB:-2} server
	[[ -e $file.sent ]] || head -c "${TCP_MIB:-2}M" /dev/urandom >"$file.sent"
	# An instruction-counted guest has no watchdog, and its clock leaps while it reads the file.
	on "$2" timeout 3000 busybox nc -l -p 5000 -e sh -c "cksum >$file.sum" &
	server=$!
	poll listening "$2" 5000 || fail "nc does not listen on $2"
	on "$1" bash -c "cat $file.sent >/dev/tcp/${4:-$(address "$2" "${3:-6}")}/5000"
	wait "$server" || fail "the copy from $1 to $2 did not end"
	expect "the checksum of a copy from $1 to $2 over IPv${3:-6}" "$(<"$file.sum")" = "$(cksum <"$file.sent")"
}

# tcp_counter HOST NAME: as nstat names it.
tcp_counter() {
	on "$1" nstat --ignore --noupdate --zeros "$2" | awk -v name="$2" '$1 == name { print $2 }'
}

# segment_tunnels HOST: its ports split TCP's buffers, which veth would carry whole.
segment_tunnels() {
	local port ports
	list_ports
	for port in "${ports[@]}"; do
		on "$1" ethtool -K "$port" tx-udp_tnl-segmentation off
	done
}
