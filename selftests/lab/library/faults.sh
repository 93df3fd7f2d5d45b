# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Slow, lossy and silent links. Shaping acts where a host sends. Drops act where a
# port receives, so the carrier stays up, the sender's xmit succeeds, and the two
# can be combined and undone independently.

# The filters' priorities. Silence comes first.
SILENCE=1
LOSS=2

# tc_batch NODE COMMANDS
tc_batch() {
	tc -netns "$1" -batch - <<<"$2"
}

# shape [rate=50mbit] [delay_us=200] [skew_us=50] [limit=1000]: every host's ports.
# Plane P delays by delay_us + P * skew_us each way. Without options: no limit, no delay.
shape() {
	local rate="" delay_us=0 skew_us=0 limit=1000 host plane batch=""
	set_options "rate delay_us skew_us limit" "$@"
	for ((plane = 0; plane < PLANES; plane++)); do
		batch+="qdisc replace dev eth$((plane + 1)) root netem limit $limit"
		batch+=" delay $((delay_us + plane * skew_us))us rate ${rate:-0bit}"$'\n'
	done
	for host in "${HOSTS[@]}"; do
		tc_batch "$host" "$batch"
	done
}

# shape_plane PLANE NETEM_OPTION...
shape_plane() {
	local host
	for host in "${HOSTS[@]}"; do
		# Unlike loss and delay, corruption would outlast a change that does not name it.
		tc -netns "$host" qdisc replace dev "eth$(($1 + 1))" root netem corrupt 0% "${@:2}"
	done
}

# add_drop NODE PRIORITY ACTION PORT...
add_drop() {
	local port batch=""
	for port in "${@:4}"; do
		batch+="qdisc replace dev $port clsact"$'\n'
		batch+="filter add dev $port ingress pref $2 matchall action $3"$'\n'
	done
	tc_batch "$1" "$batch"
}

# remove_drop NODE PRIORITY PORT...
remove_drop() {
	local batch
	printf -v batch "filter delete dev %s ingress pref $2\n" "${@:3}"
	tc_batch "$1" "$batch"
}

# list_ports: sets `ports` to the names of a host's ports.
list_ports() {
	local plane
	ports=()
	for ((plane = 1; plane <= PLANES; plane++)); do
		ports+=("eth$plane")
	done
}

# lose_one_in N: every host loses that share of what arrives, at random.
lose_one_in() {
	local host ports
	list_ports
	for host in "${HOSTS[@]}"; do
		add_drop "$host" $LOSS "pass random netrand drop $1" "${ports[@]}"
	done
}

stop_losing() {
	local host ports
	list_ports
	for host in "${HOSTS[@]}"; do
		remove_drop "$host" $LOSS "${ports[@]}"
	done
}

# dropped NODE: the packets dropped by the faults now in force there.
dropped() {
	tc -netns "$1" -s actions list action gact |
		awk '$1 == "Sent" { total += $7 } END { print total + 0 }'
}

# silence_plane PLANE
silence_plane() {
	local host
	for host in "${HOSTS[@]}"; do
		add_drop "$host" $SILENCE drop "eth$(($1 + 1))"
	done
}

# mend_plane PLANE
mend_plane() {
	local host
	for host in "${HOSTS[@]}"; do
		remove_drop "$host" $SILENCE "eth$(($1 + 1))"
	done
}

# silence_spine PLANE SPINE
silence_spine() {
	add_drop "p$1spine$2" $SILENCE drop toleaf1 toleaf2
}

# mend_spine PLANE SPINE
mend_spine() {
	remove_drop "p$1spine$2" $SILENCE toleaf1 toleaf2
}

# segment_bursts HOST: its ports split GSO buffers, which veth would carry whole.
segment_bursts() {
	local port ports
	list_ports
	for port in "${ports[@]}"; do
		on "$1" ethtool -K "$port" tx-udp-segmentation off tso off
	done
}

# merge_bursts HOST: its ports put segmented bursts together again, by GRO. veth allows that only
# if the sender has TSO off.
merge_bursts() {
	local port ports
	list_ports
	for port in "${ports[@]}"; do
		on "$1" ethtool -K "$port" gro on rx-udp-gro-forwarding on
	done
}

# lossy_and_skewed: 1 % loss, and one-way delays from 0.2 to 3.7 ms on eight planes.
lossy_and_skewed() {
	shape delay_us=200 skew_us=500
	lose_one_in 100
}

# each_plane COMMAND: gives it the number of every plane in turn.
each_plane() {
	local plane
	for ((plane = 0; plane < PLANES; plane++)); do
		"$1" $plane
	done
}
