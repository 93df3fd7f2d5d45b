#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: timeout=180
# Four hosts are cabled to each other, so that each peer is behind a port of its own.
source "$LAB/scenario.sh"

fabric mesh hosts=4

step "The very first packet finds its way"
for pair in "h1 h2 6" "h1 h3 4" "h4 h1 6" "h2 h3 6" "h4 h2 4" "h3 h4 4"; do
	read -r from to family <<<"$pair"
	on "$from" ping -q -c 1 -W 10 "$(address "$to" "$family")" >/dev/null || fail "$pair: it was lost"
done
rpings h1 h4 4
mrc-all-to-all mrc1 mrc2 mrc3 mrc4

step "Nothing looks wrong"
wait_for "the paths on other planes are settled" reads = 0 count_paths h1 '.state == "suspect"'
ask 0 h1 -j doctor
holds "doctor" "$answer" '[.findings[] | select(.check | IN("peers", "paths")).severity] == ["ok", "ok"]'

step "h3's plane 1 fails, while h1 reaches it through its own plane 1"
start_stream writer=h1 target=h3 --seconds 600
updates=$(counter h1 port_updates_received)
ip -netns h2 link set eth2 down
wait_for "h1 hears of it" reads -gt "$updates" counter h1 port_updates_received
wait_for "the stream goes on" reads -gt $(($(counter h3 data_received) + 500)) counter h3 data_received
stop_stream
