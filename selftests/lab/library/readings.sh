# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Numbers from mrcctl, and from the ports themselves as an independent witness.

# query HOST dev|plane|route|path|qp JQ_FILTER
query() {
	on "$1" mrcctl -j "$2" show | gojq -r "$3"
}

# counter HOST NAME: one of its device's counters.
counter() {
	query "$1" dev ".[0].counters.$2 // error(\"no counter $2\")"
}

# count_paths HOST JQ_CONDITION
count_paths() {
	query "$1" path "map(select($2)) | length"
}

# unhealthy_paths HOST: prints how many are neither in use nor sitting out a turn.
unhealthy_paths() {
	query "$1" path 'if length == 0 then error("no paths") else
		map(select(.state != "good" and .state != "skipped")) | length end'
}

# port_counter NODE PORT rx_bytes|rx_packets|tx_bytes|tx_packets
port_counter() {
	on "$1" cat "/sys/class/net/$2/statistics/$3"
}

# port_counters HOST NAME: that counter of each plane's port, one a line.
port_counters() {
	local ports
	list_ports
	ports=("${ports[@]/#//sys/class/net/}")
	on "$1" cat "${ports[@]/%//statistics/$2}"
}

# evenness NUMBER...: the least as a percentage of the greatest.
evenness() {
	local number least=$1 greatest=1
	for number; do
		least=$((number < least ? number : least))
		greatest=$((number > greatest ? number : greatest))
	done
	echo $((100 * least / greatest))
}

# plane_evenness HOST: of the bytes that its ports have sent.
plane_evenness() {
	local bytes
	mapfile -t bytes < <(port_counters "$1" tx_bytes)
	evenness "${bytes[@]}"
}

# mark_ports HOST: remembers what its ports have sent, for sent_since_mark.
mark_ports() {
	port_counters "$1" tx_bytes >"/run/mark-$1"
}

# sent_since_mark HOST: sets `sent` to the bytes of each plane's port.
sent_since_mark() {
	local at_mark plane
	mapfile -t at_mark <"/run/mark-$1"
	mapfile -t sent < <(port_counters "$1" tx_bytes)
	for plane in "${!sent[@]}"; do
		sent[plane]=$((sent[plane] - at_mark[plane]))
	done
}

# logged REGEX: the kernel has logged such a line since this script began.
logged() {
	dmesg | awk -v wanted="$1" '/ lab: begin / { found = 0 } $0 ~ wanted { found = 1 }
		END { exit !found }'
}

# pinned_pages: by every process of the guest.
pinned_pages() {
	echo 1 >/proc/sys/vm/stat_refresh
	awk '/^nr_foll_pin_acquired/ { n += $2 } /^nr_foll_pin_released/ { n -= $2 } END { print n }' \
		/proc/vmstat
}

has_rdma_device() {
	[[ -e /sys/class/infiniband/$1 ]]
}
