#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: no-module
# The lab's own switches and faults, proved with stock Linux alone.
source "$LAB/scenario.sh"

# use_plane_3 HOST PEER ROUTE...: the host's address, and a route to the peer.
use_plane_3() {
	ip -netns "$1" -batch - <<-END
		address replace $(address "$1")/128 dev eth4
		address replace $(address "$1" 4)/32 dev eth4
		route replace $(address "$2") ${*:3} dev eth4
	END
}

answered() {
	on h1 ping -q -c 1 -W 2 "$(address h2)" >/dev/null
}

step "SRv6: the kernel's own encapsulation, through spine 1 of plane 3"
wire srv6 planes=4
use_plane_3 h1 h2 encap seg6 mode encap.red segs fcbb:bb00:3001:3801:3002:3c02::
use_plane_3 h2 h1 encap seg6 mode encap.red segs fcbb:bb00:3002:3801:3001:3c01::
for host in h1 h2; do
	ip -netns $host -batch - <<-END
		route add fcbb:bb00::/32 via fe80::2 dev eth4
		route add fcbb:bb00:3c0${host#h}::/48 encap seg6local action End.DT6 table local dev eth4
	END
done
wait_for "h2 answers" answered

step "Faults"
silence_spine 3 0
pings h1 h2
silence_spine 3 1
expect_failure "a silent spine passes nothing" answered
expect "it dropped the ping" "$(dropped p3spine1)" -ge 1
mend_spine 3 1
pings h1 h2
silence_plane 3
expect_failure "a silent plane passes nothing" answered
expect "its carrier" "$(on h1 cat /sys/class/net/eth4/carrier)" = 1
mend_plane 3
wait_for "the mended plane answers" answered

lose_one_in 10
on h1 ping -q -c 300 -i 0.002 -W 1 "$(address h2)"
expect "drops in 300 pings, at one in ten" "$(dropped h2)" -ge 5
expect "and no more than" "$(dropped h2)" -le 70
stop_losing

shape delay_us=10000 skew_us=10000
expect_text "the round trip of plane 3, with 40 ms each way" \
	"$(on h1 ping -c 5 -i 0.2 "$(address h2)")" 'mdev = (8|9)[0-9]\.'
remove_fabric

step "ECMP"
wire ecmp planes=4
for hosts in "h1 h2" "h2 h1"; do
	read -r host peer <<<"$hosts"
	use_plane_3 "$host" "$peer" via fe80::2
	ip -netns "$host" route add "$(address "$peer" 4)" via inet6 fe80::2 dev eth4
done
wait_for "h2 answers" answered
pings h1 h2 4
remove_fabric

for kind in switched cables; do
	step "On-link: $kind"
	wire $kind planes=4
	use_plane_3 h1 h2
	use_plane_3 h2 h1
	wait_for "h2 answers" answered
	remove_fabric
done
