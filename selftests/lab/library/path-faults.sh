# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Faults of one path, one direction or one cable of the SRv6 fabric.

# The filters' priority, after those of faults.sh.
SELECTED=3

# drop_selected HOST PLANE ONE_IN U32_MATCH...: of what arrives at that port.
drop_selected() {
	local port=eth$(($2 + 1)) action="pass random netrand drop $3"
	(($3 > 1)) || action=drop
	tc -netns "$1" -batch - <<-END
		qdisc replace dev $port clsact
		filter add dev $port ingress pref $SELECTED protocol ipv6 u32 ${*:4} action $action
	END
}

# stop_dropping HOST PLANE: ends drop_selected and the three faults below.
stop_dropping() {
	remove_drop "$1" $SELECTED "eth$(($2 + 1))"
}

# drop_on_path HOST PLANE SLOT [ONE_IN]: of the packets that come to the host on that path.
drop_on_path() {
	drop_selected "$1" "$2" "${4:-1}" match u16 "$(source_port "$2" "$3")" 0xffff at "$UDP_AT"
}

# drop_writes_on_path HOST PLANE SLOT: it passes probes, and so never stays condemned.
drop_writes_on_path() {
	drop_selected "$1" "$2" 1 match u16 "$(source_port "$2" "$3")" 0xffff at "$UDP_AT" \
		match u8 0xc0 0xf0 at "$BTH_AT"
}

# deafen HOST PLANE: the port still sends, but receives nothing.
deafen() {
	drop_selected "$1" "$2" 1 match u8 0 0 at 0
}

# leaf_of HOST PLANE
leaf_of() {
	echo "p$2leaf${LEAF_OF[${1#h}]}"
}

# cut_cable HOST PLANE: the host's port loses its carrier. Linux forgets all about the
# leaf's end, so the commands that restore it are noted first.
cut_cable() {
	local leaf port=to$1
	leaf=$(leaf_of "$@")
	ip -6 -netns "$leaf" -batch - >"/run/cable-$1-$2" <<-END
		address show dev $port
		neighbour show dev $port nud permanent
		route show dev $port proto boot
		link set dev $port down
	END
}

# mend_cable HOST PLANE: the leaf has its address before the host can ask for it.
mend_cable() {
	awk -v dev="dev to$1" '
		$1 == "inet6" { print "address replace", $2, dev, "nodad" }
		$2 == "lladdr" { print "neighbour replace", $1, $2, $3, dev, "nud permanent" }
		$2 == "via" { routes = routes "route replace " $1 " via " $3 " " dev "\n" }
		END { printf "link set %s up\n%s", dev, routes }' "/run/cable-$1-$2" |
		ip -6 -netns "$(leaf_of "$@")" -batch -
}

# stall_port NODE PORT: it lets one more small packet through, and queues the rest. It drops
# frames of over 1400 bytes.
stall_port() {
	tc -netns "$1" qdisc add dev "$2" root tbf rate 80bit burst 1400 limit 10m
}

queued_packets() {
	tc -netns "$1" -s -j qdisc show dev "$2" root | gojq '.[0].qlen'
}

# release_port NODE PORT: it sends what it has held. It takes a packet to wake its queue.
release_port() {
	tc -netns "$1" qdisc change dev "$2" root tbf rate 1gbit burst 1m limit 10m
	on "$1" ping -q -c 1 -W 10 "ff02::1%$2"
	poll reads -eq 0 queued_packets "$@"
	tc -netns "$1" qdisc delete dev "$2" root
}
