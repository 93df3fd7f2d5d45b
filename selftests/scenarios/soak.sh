# SPDX-License-Identifier: GPL-2.0
# lab: cpus=2 timeout=300
# Checked traffic between four hosts, under a seeded schedule of faults and changes. Each round
# spares one plane, so no request may fail. `make soak` sets SOAK_SECONDS and SEED.
source "$LAB/../verbs/scenario.sh"

SOAK_SECONDS=${SOAK_SECONDS:-45}
SEED=${SEED:-1}
RANDOM=$SEED

keep_evidence() {
	local host
	echo "To repeat this schedule: make soak SEED=$SEED"
	for host in "${HOSTS[@]}"; do
		on "$host" sh -c 'mrcctl stats; mrcctl qp show; mrcctl events; mrcctl path show' \
			>"$RESULTS/$host.txt"
	done
}

# Every hop of the fabric waits in one queue of the processor. The debug kernel on a busy host takes
# 2.5 s over its usual 1000 packets, which makes a round trip longer than the queue pairs' timeout.
BACKLOG=/proc/sys/net/core/netdev_max_backlog
usual_backlog=$(<$BACKLOG)
[[ $LAB_KERNEL != debug ]] || echo 200 >$BACKLOG
trap '(($? == 0)) || keep_evidence; echo "$usual_backlog" >$BACKLOG' EXIT

# Each takes a host and a plane, and sets `undo` to the command that mends it.
FAULTS=(lose delay duplicate corrupt silence flap drain unplug reboot shrink_port shrink_link
	add_address add_route deny retune kill_process)

netem() {
	shape_plane "$@"
	undo="shape_plane $1 delay 0"
}

lose() { netem "$2" loss $((1 + RANDOM % 30))%; }
delay() { netem "$2" delay $((1 + RANDOM % 20))ms $((1 + RANDOM % 5))ms; }
duplicate() { netem "$2" duplicate $((1 + RANDOM % 30))%; }
corrupt() { netem "$2" corrupt $((1 + RANDOM % 30))%; }

silence() {
	silence_plane "$2"
	undo="mend_plane $2"
}

flap() {
	cut_cable "$@"
	undo="mend_cable $*"
}

# change HOST DO UNDO: two commands to run there.
change() {
	on "$1" sh -ec "$2"
	undo="on $1 sh -ec ${3@Q}"
}

drain() {
	local plane="mrc${1#h} eth$(($2 + 1))"
	change "$1" "mrcctl plane drain $plane" "mrcctl plane undrain $plane"
}

unplug() {
	local plane="mrc${1#h} eth$(($2 + 1))"
	change "$1" "mrcctl plane del $plane" "mrcctl plane add $plane index $2 via $NEXT_HOP"
}

reboot() {
	local spine=$((RANDOM % SPINES))
	silence_spine "$2" $spine
	undo="mend_spine $2 $spine"
}

shrink_port() {
	change "$1" "ip link set eth$(($2 + 1)) mtu 1500" "ip link set eth$(($2 + 1)) mtu 9000"
}

shrink_link() {
	change "p$2spine0" "ip link set toleaf1 mtu 1500" "ip link set toleaf1 mtu 9000"
}

add_address() {
	local address="fd00:0:0:9::$2/128 dev mrc${1#h}"
	change "$1" "ip address add $address nodad" "ip address del $address"
}

# A route of its own to one host on the other leaf, over a single spine.
add_route() {
	local peer=$((1 + ${1#h} % 4)) route
	route="mrc${1#h} $(address h$peer)/128"
	change "$1" "mrcctl route add $route srv6 fcbb:bb00:p00${LEAF_OF[${1#h}]}:p800:p00${LEAF_OF[peer]}:pchh::" \
		"mrcctl route del $route"
}

deny() {
	change "$1" "mrcctl path deny mrc${1#h} plane $2" "mrcctl path allow mrc${1#h} plane $2"
}

retune() {
	change "$1" "mrcctl dev set mrc${1#h} burst $((1 + RANDOM % 16)) paths $((1 + RANDOM % 256))" :
}

kill_process() {
	kill_a_writer writer="$1" target=h$((1 + ${1#h} % 4))
	undo=:
}

# Every fault comes once before any comes again.
deal_fault() {
	((${#deck[@]})) || deck=("${FAULTS[@]}")
	local card=$((RANDOM % ${#deck[@]}))
	fault=${deck[card]}
	deck=("${deck[@]:0:card}" "${deck[@]:card+1}")
}

connections_ended() {
	stat -c %s "$MRC_SOAK_PROGRESS"
}

play_round() {
	local spared=$((RANDOM % PLANES)) plane host fault undo undos=() struck=""
	for ((plane = 0; plane < PLANES; plane++)); do
		((plane != spared)) || continue
		deal_fault
		host=${HOSTS[RANDOM % ${#HOSTS[@]}]}
		# The end of one deck and the start of the next may hold the same card.
		[[ $struck != *" $fault "* ]] || continue
		struck+=" $fault ($host, plane $plane)"
		"$fault" "$host" $plane
		undos+=("$undo")
	done
	step "Round $round:$struck"
	PATIENCE=120 poll reads -ge $(($(connections_ended) + 4)) connections_ended ||
		fail "the traffic has stopped"
	for undo in "${undos[@]}"; do
		eval "$undo"
	done
}

fabric srv6 hosts=4 planes=4
export MRC_SOAK_PROGRESS=/run/soak-progress MRC_SOAK_STOP=/run/soak-stop
export MRC_SOAK_IPV6_DEVICES="" MRC_SOAK_IPV4_DEVICES=""
for host in "${HOSTS[@]}"; do
	MRC_SOAK_IPV6_DEVICES+=" $(device "$host"):$(gid_index "$host" 6)"
	MRC_SOAK_IPV4_DEVICES+=" $(device "$host"):$(gid_index "$host" 4)"
done
rm -f $MRC_SOAK_STOP
: >$MRC_SOAK_PROGRESS
stress_test "[soak]" &
traffic=$!

deck=()
end=$((SECONDS + SOAK_SECONDS))
for ((round = 1; SECONDS < end || (round - 1) * (PLANES - 1) < ${#FAULTS[@]}; round++)); do
	play_round
done
: >$MRC_SOAK_STOP
wait $traffic
echo "ok: $(connections_ended) connections in $((round - 1)) rounds"
expect "packets that were resent" "$(counter h1 resent)" -gt 0

step "No path at all"
stress_test "[blackout]"
wait_for "no page stays pinned" reads -eq 0 pinned_pages
