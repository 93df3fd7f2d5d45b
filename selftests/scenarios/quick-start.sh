#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The README's quick start works as it is printed, and `mrcctl up` does all or nothing.
source "$LAB/scenario.sh"

state_of() {
	ip -netns "$1" -j address | gojq -c 'map([.ifname, .mtu, (.flags | index("UP") != null)])'
}

as_after_boot() {
	printf 'link set eth%s down mtu 1500\n' 1 2 | ip -netns "$1" -batch -
}

# refuses STATUS REGEX WORD...
refuses() {
	local before
	before=$(state_of h1)
	ask "$1" h1 up "${@:3}"
	expect_text "mrcctl up ${*:3}" "$answer" "$2"
	expect "and nothing has changed" "$(state_of h1)" = "$before"
}

wire cables planes=2
as_after_boot h1
as_after_boot h2
rm -rf /tmp/h1 /tmp/h2

step "Failures change nothing"
refuses 1 "there is no port eth9" eth1 eth9 address 10.0.0.1/24 mtu 9000
refuses 1 "eth1 is given twice" eth1 eth1 address 10.0.0.1/24
refuses 2 "cannot write /proc/mrc0.conf" eth1 address 10.0.0.1/24 saved /proc --save
ip -netns h1 link add link eth2 name taken type macvlan
refuses 2 "in use by a bridge.*everything is as it was" eth1 eth2 address 10.0.0.1/24 mtu 9000 \
	saved /tmp/h1 --save
expect "files left behind" "$(ls -A /tmp/h1)" = ""
ip -netns h1 link delete taken
ip -netns h1 -batch - <<<$'link set eth2 up\nroute add default dev eth2'
refuses 1 "eth2 carries the default route.*--force" eth1 eth2 address 10.0.0.1/24

step "The README"
# printed NODE WORD: the README's command for that node.
printed() {
	sed -En "s/^    (sudo )?mrcctl ($2[^#]*)# on the $1.*/\2/p" README.md | grep .
}
# RDMA names are shared here, as they are not between two machines.
read -ra words < <(printed second up)
on h2 mrcctl "${words[@]}" dev mrc2 saved /tmp/h2 >/dev/null &
read -ra words < <(printed first up)
ask 0 h1 "${words[@]}" saved /tmp/h1 --force
wait $!
expect_text "doctor ran" "$answer" "saved: as in /tmp/h1/mrc0.conf.*This node is healthy"

ask 2 h1 test 10.0.0.2
expect_text "a peer that is not waiting" "$answer" "run 'mrcctl test' there first"
ip -netns h1 route delete default
ask 2 h1 test 10.9.9.9
expect_text "a peer elsewhere" "$answer" "no mrc device leads to 10.9.9.9"
on h1 mrcctl dev set mrc0 equal-turns on
read -ra words < <(printed second test)
start_server h2 mrcctl "${words[@]}"
await_server listening h2 4971
read -ra words < <(printed first test)
run_client h1 mrcctl "${words[@]}"
echo "$output"
expect_text "the rate" "$output" "rate +[0-9.]+[kMG]b/s to 10.0.0.2, and the data is right"
expect_text "the latency" "$output" "round trip +[0-9.]+[um]s"
expect_text "the shares" "$output" "eth1 [^%]* [3-6][0-9]%.*eth2 [^%]* [3-6][0-9]%"

step "After a reboot"
on h1 mrcctl dev del mrc0
as_after_boot h1
on h1 mrcctl config apply /tmp/h1
on h1 ping -qc 1 -w 10 10.0.0.2 >/dev/null
expect "the ports' MTU" "$(query h1 plane 'map(.mtu) | min')" = 9000

step "Once more, on a device that exists"
sed -i 's|port eth2 mtu 9000|& address fe80::1/64|' /tmp/h1/mrc0.conf
ask 0 h1 up eth1 address fd00::1/64 saved /tmp/h1 --save
expect_text "what only the file had" "$(</tmp/h1/mrc0.conf)" "port eth2 mtu 9000 address fe80::1/64"
holds "it keeps what it had" "$(mrcctl -j config check /tmp/h1)" \
	'.[0] | (.planes | length) == 2 and .addresses == ["10.0.0.1/24", "fd00::1/64"]'
expect_text "and so does the old file" "$(</tmp/h1/mrc0.conf.old)" "address 10.0.0.1/24"
mv /tmp/h1/mrc0.conf /tmp/h1/mine.conf
refuses 1 "mine.conf has mrc0" eth1 address fd00::1/64 saved /tmp/h1 --save

step "The metrics' unit, and the dashboard"
command=$(sed -n "s|^ExecStart=/bin/sh -c '\(.*\)'|\1|p" packaging/mrc-metrics.service.in)
command=${command//'$$'/$} command=${command//@CMAKE_INSTALL_FULL_BINDIR@\//}
FOLDER=/tmp/h1 on h1 sh -c "$command"
grep -o 'mrc_[a-z_]*' userspace/mrcctl/dashboard.json | sort -u | while read -r metric; do
	expect "series of $metric" "$(grep -c "^$metric{" /tmp/h1/mrc.prom)" -ge 1
done
rmmod mrc
FOLDER=/tmp/h1 expect_failure "without the module it fails" sh -c "$command"
expect_failure "and leaves no old figures" test -e /tmp/h1/mrc.prom
