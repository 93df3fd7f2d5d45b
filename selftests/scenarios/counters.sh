#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The counters agree with what the links really carried and dropped, and promtool accepts them.
source "$LAB/scenario.sh"

# UDP, which leaves out neighbour discovery.
mrc_only='protocol ipv6 u32 match ip6 protocol 17 0xff'

# witness HOST ingress|egress PRIORITY: counts MRC packets on each port, in front of any fault.
# Each needs its own priority, since tc lists a port's u32 filters of both directions together.
witness() {
	local plane batch=""
	for plane in 1 2; do
		batch+="qdisc replace dev eth$plane clsact"$'\n'
		batch+="filter add dev eth$plane $2 pref $3 $mrc_only action continue"$'\n'
	done
	tc -netns "$1" -batch - <<<"$batch"
}

# witnessed HOST PORT DIRECTION PRIORITY: "bytes packets dropped".
witnessed() {
	tc -netns "$1" -s filter show dev "$2" "$3" pref "$4" |
		awk '$1 == "Sent" { print $2, $4, $7 + 0; exit }'
}

# round_trips JQ_COMPARISON: how many of plane 1's are in the buckets with such a bound.
round_trips() {
	on h1 mrcctl -j stats | gojq "[.[0].planes[1].rtt.buckets[] | select(.up_to_ns $1).count] | add"
}

readings() {
	on h1 mrcctl -j stats
	on h2 mrcctl -j stats
}

is_quiet() {
	local earlier
	earlier=$(readings)
	sleep 0.3
	[[ $(readings) == "$earlier" ]]
}

wire cables planes=2
for host in h1 h2; do
	segment_bursts $host
	witness $host egress 3
	witness $host ingress 1
	add_device $host
done

# Under loss, spares would carry some of it, and leave the listing again.
step "A stream over clean links"
transfers
holds "the paths account for all the data" "$(on h1 mrcctl -j path show)" \
	"map(.sent) | add == $(query h1 dev '.[0].counters | .data_sent + .resent')"

# Only on plane 1, and only writes, which leaves out full-size probes.
tc -netns h2 filter add dev eth2 ingress pref 2 protocol ipv6 \
	u32 match u8 0xc0 0xf0 at 48 action pass random determ drop 50

step "A stream over one clean and one lossy link"
STREAM_SECONDS=2 transfers
wait_for "both ends fall quiet" is_quiet
sender=$(on h1 mrcctl -j stats) receiver=$(on h2 mrcctl -j stats)
read -r _ _ drops < <(witnessed h2 eth2 ingress 2)
expect "packets that the link dropped" "$drops" -ge 3

for plane in 0 1; do
	read -r bytes packets _ < <(witnessed h1 "eth$((plane + 1))" egress 3)
	read -r _ arrived _ < <(witnessed h2 "eth$((plane + 1))" ingress 1)
	# The port counts Ethernet's header too.
	holds "plane $plane sent $packets packets" "$sender" \
		".[0].planes[$plane].counters | .tx_packets == $packets and .tx_bytes + 14 * $packets == $bytes"
	holds "and h2 took all that were not dropped" "$receiver" \
		".[0].planes[$plane].counters.rx_packets == $arrived - $plane * $drops"
done
# A packet that is only late can be taken for lost. It then arrives twice.
duplicates=$(gojq '.[0].counters.duplicates' <<<"$receiver")
holds "each drop cost one resend" "$sender" ".[0].counters.resent == $drops + $duplicates"
holds "and is laid at that plane's door" "$sender" \
	".[0].planes | .[0].counters.lost <= $duplicates and
		(.[1].counters.lost | . >= $drops and . <= $drops + $duplicates)"
holds "and nearly all have been timed by it" "$(on h1 mrcctl -j path show state good)" \
	'(map(select(.rtt_ns)) | length) >= 0.9 * length'

step "A queue that marks and trims"
# Slow enough for even the debug kernel to fill it.
queue_ports h1 eth1 rate_kbps=5000 mark_from=4000 mark_all=16000 limit=16000
# The queue also counts a small probe as trimmed, which only changes class. These were full-size.
tc -netns h2 filter add dev eth1 ingress pref 4 protocol ipv6 u32 \
	match ip6 priority $((DSCP_TRIMMED << 2)) 0xfc match u16 0x1000 0xf000 at 44 action continue
transfers
wait_for "both ends fall quiet" is_quiet
marked=$(queue_counter h1 eth1 marked)
read -r _ trimmed _ < <(witnessed h2 eth1 ingress 4)
expect "packets that it marked" "$marked" -ge 1
expect "and trimmed" "$trimmed" -ge 1
holds "h2 counts them on that plane" "$(on h2 mrcctl -j stats)" \
	".[0].planes | map(.counters | [.rx_ecn_marked, .rx_trimmed]) == [[$marked, $trimmed], [0, 0]]"
unqueue_port h1 eth1

step "Round trips"
# An acknowledgement may return by the other plane, so only one way is sure to be slow.
shape_plane 1 delay 20ms
# Or that plane would get only a rare trial.
set_everywhere equal-turns on
quick=$(round_trips '< 20e6') slow=$(round_trips '>= 20e6')
start_stream --seconds 600 --depth 2
wait_for "the delayed plane has long ones" reads -gt $((slow + 5)) round_trips '>= 20e6'
stop_stream
expect "and no more short ones" "$(round_trips '< 20e6')" = "$quick"
holds "and its paths show it" "$(on h1 mrcctl -j path show plane 1)" 'any(.rtt_ns >= 20e6)'

step "Prometheus"
on h1 mrcctl stats --prometheus >"$RESULTS/metrics.prom"
promtool check metrics <"$RESULTS/metrics.prom"
grep -o 'mrc_[a-z_]*' "$REPO/userspace/mrcctl/alerts.yml" | sort -u | while read -r metric; do
	grep -q "^$metric{" "$RESULTS/metrics.prom" || fail "the alerts use $metric, which is not there"
done
echo "ok: promtool accepts the metrics, and the alerts' are among them"
