# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Numbers from mrcctl, and from the ports themselves as an independent witness.

# query HOST dev|plane|route|path|qp JQ_FILTER
query() {
	on "$1" mrcctl -j "$2" show | jq -r "$3"
}

# counter HOST NAME: one of its device's counters.
counter() {
	query "$1" dev ".[0].counters.$2 // error(\"no counter $2\")"
}

# count_paths HOST JQ_CONDITION
count_paths() {
	query "$1" path "map(select($2)) | length"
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
