#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: cpus=2 timeout=300 nics=e1000e,virtio-net-pci,vmxnet3
# Real drivers under the planes: their rings, their buffers and their offloads.
source "$LAB/scenario.sh"

# Far more than probes alone would bring in the time allowed.
ENOUGH_BYTES=$((3 << 20))

# The other cards would make up for one that loses its data packets. They are not equally fast, and
# e1000e starts anew when its offloads change, so each may take its time.
carries() {
	local before plane
	mapfile -t before < <(query h2 plane '.[].counters.rx_bytes')
	start_stream "$@" --seconds 600
	for plane in "${!NIC_MODELS[@]}"; do
		wait_for "${NIC_MODELS[plane]} carries data ($*)" \
			reads -gt $((before[plane] + ENOUGH_BYTES)) query h2 plane ".[$plane].counters.rx_bytes"
	done
	stop_stream
}

for kind in cables srv6; do
	for mtu in 1500 9000; do
		fabric $kind mtu=$mtu spines=1
		for offloads in on off; do
			step "$kind, MTU $mtu, offloads $offloads"
			set_offloads h1 $offloads
			set_offloads h2 $offloads
			# shellcheck disable=SC2016
			expect "ports with GRO $offloads" "$(on h2 sh -c 'for n in 1 2 3; do ethtool -k eth$n; done' |
				grep -c "^generic-receive-offload: $offloads")" = 3
			carries family=6
			carries family=4
			tcp_copies h1 h2 6
			tcp_copies h2 h1 4
		done
		expect "packets that came damaged" \
			"$(query h2 dev '.[0].counters | .rx_bad_icrc + .rx_malformed')" = 0
		expect "TCP segments that did" "$(($(tcp_counter h1 TcpInCsumErrors) + $(tcp_counter h2 TcpInCsumErrors)))" = 0
		remove_fabric
	done
done
