# SPDX-License-Identifier: GPL-2.0
# lab: cpus=2 timeout=180
# Damaged, forged and unwanted packets.
source "$LAB/../verbs/scenario.sh"

fabric cables planes=1
# The addresses of stress/forger.hpp, and one at which nobody listens.
for forged in 97 98 99; do
	ip -netns h2 neighbour add fd00:0:0:1::$forged lladdr 02:00:00:00:00:01 dev eth1 nud permanent
done

step "One datagram to an address that never answers"
on h2 bash -c 'echo >/dev/udp/fd00:0:0:1::97/9'
# Without its ration, each path would be probed four times a second.
sleep 2
probes=$(counter h2 path_probes_sent)
expect "probes that it cost" "$probes" -ge 1
expect "probes that it cost" "$probes" -le 8
wait_for "its timer rests" reads -eq 0 grep -c probe_paths /proc/timer_list

step "Forged packets"
stress_test "[packets]"
transfers
