#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each fault that `mrcctl map` knows, at a random place: it names that, and nothing else.
# `run --env SEED=N` chooses other places.
source "$LAB/scenario.sh"

RANDOM=${SEED:-6}
echo "seed ${SEED:-6}"

# No other host has a device, so nothing but the switches can answer.
wire srv6 planes=3 spines=3
add_device h1

is_sound() {
	on h1 mrcctl map count 10 wait 50ms >/dev/null
}

# After a fault on the host's link, neighbour discovery can take a second to try again.
choose_place() {
	poll is_sound || fail "the last fault is still named after it was mended"
	p=$((RANDOM % PLANES)) s=$((RANDOM % SPINES))
	port=eth$((p + 1)) spine=p${p}spine$s
	step "$1: plane $p, spine $s"
}

# names ELEMENT LEAF UPLINK SYMPTOM: the one fault, in plane $p.
names() {
	local leaf="\"${p}00$2\""
	[[ $2 != null ]] || leaf=null
	ask 3 h1 -j map count 30 wait 50ms
	holds "$(grep -o '"text":"[^"]*"' <<<"$answer")" "$answer" \
		".faults | map([.plane, .element, .leaf, .uplink, .symptom]) ==
			[[$p, \"$1\", $leaf, $3, \"$4\"]]"
}

# add_third_leaf: in every plane, with no host on it.
add_third_leaf() {
	local plane number batch="" file
	for ((plane = 0; plane < PLANES; plane++)); do
		batch+="netns add p${plane}leaf3"$'\n'
		for ((number = 0; number < SPINES; number++)); do
			batch+="link add name tospine$number netns p${plane}leaf3 type veth"
			batch+=" peer name toleaf3 netns p${plane}spine$number"$'\n'
		done
	done
	new_namespace_defaults 1
	ip -batch - <<<"$batch"
	mrcctl fabric plan planes "$PLANES" spines "$SPINES" radix 8 hosts 9 --ip |
		awk '$1 == "#" { node = $2 }
			(node $0) ~ /leaf3/ && !/toh1/ && $1 != "#" { print >"/tmp/switch-" node }'
	for file in /tmp/switch-*; do
		ip -netns "${file#*-}" -batch "$file"
	done
}

step "A sound fabric"
ask 0 h1 map count 20 wait 1s
expect_text "map" "$answer" 'no fault in 24 loops, which reach 1 of 1 far leaves'

choose_place "The host's link loses its carrier"
cut_cable h1 "$p"
wait_for "the module sees it" reads = down query h1 plane ".[$p].state"
names host-link 1 null down
mend_cable h1 "$p"

choose_place "The host's link goes silent"
add_drop h1 $SILENCE drop "$port"
names host-link 1 null silent
remove_drop h1 $SILENCE "$port"

for leaf in 1 2; do
	choose_place "Leaf $leaf stops forwarding"
	ip -netns "p${p}leaf$leaf" link set usid down
	names leaf "$leaf" null silent
	ip -netns "p${p}leaf$leaf" link set usid up
	ip -netns "p${p}leaf$leaf" -batch - < <(plan plane "$p" leaf "$leaf" | grep seg6local)

	choose_place "Leaf $leaf's link to a spine goes silent"
	add_drop "$spine" $SILENCE drop "toleaf$leaf"
	names link "$leaf" "$s" silent
	remove_drop "$spine" $SILENCE "toleaf$leaf"

	choose_place "It loses one packet in five"
	add_drop "$spine" $LOSS "pass random netrand drop 5" "toleaf$leaf"
	names link "$leaf" "$s" lossy
	remove_drop "$spine" $LOSS "toleaf$leaf"

	choose_place "Its MTU is too small"
	ip -netns "$spine" link set "toleaf$leaf" mtu 1500
	names link "$leaf" "$s" mtu-hole
	ip -netns "$spine" link set "toleaf$leaf" mtu 9000
done

choose_place "A spine reaches neither of two far leaves"
add_third_leaf
on h1 mrcctl route add mrc1 fd00:0:0:3::/64 srv6 fcbb:bb00:p001:p8uu:p003:pchh:: uplinks "$SPINES"
ask 0 h1 map count 10 wait 1s
add_drop "$spine" $SILENCE drop toleaf2 toleaf3
names spine null "$s" silent
remove_drop "$spine" $SILENCE toleaf2 toleaf3
on h1 mrcctl route del mrc1 fd00:0:0:3::/64

choose_place "A map that goes on denies the paths through a fault until it is mended"
on h1 mrcctl path deny mrc1 peer 10.9.0.0/16
ip netns exec h1 mrcctl map count 20 wait 50ms every 100ms --deny >"$RESULTS/map.txt" &
mapper=$!
wait_for "it starts with no fault" grep -q 'no fault' "$RESULTS/map.txt"
silence_spine "$p" "$s"
wait_for "it denies them" grep -q "^denied plane $p uplink $s\$" "$RESULTS/map.txt"
expect_text "the module agrees" "$(on h1 mrcctl path denials)" "plane $p uplink $s"
mend_spine "$p" "$s"
wait_for "it allows them" grep -q "^allowed plane $p uplink $s\$" "$RESULTS/map.txt"
holds "only the operator's own denial is left" "$(on h1 mrcctl -j path denials)" \
	'map(.peer) == ["10.9.0.0/16"]'

step "The device can go while it is being mapped"
on h1 mrcctl dev del mrc1
status=0
wait $mapper || status=$?
expect "the map's status" $status = 2
