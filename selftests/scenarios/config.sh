#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# `mrcctl config`: saving a device, restoring it, changing it under load, and failing safely.
source "$LAB/scenario.sh"

saved() {
	on h1 mrcctl config show
}

# edited SED_SCRIPT: makes /tmp/new from /tmp/old.
edited() {
	sed "$1" /tmp/old >/tmp/new
	! cmp -s /tmp/old /tmp/new || fail "'$1' changes nothing"
}

# refused STATUS REGEX: applying /tmp/new leaves everything as /tmp/old has it.
refused() {
	ask "$1" h1 config apply /tmp/new
	expect_text "refused" "$answer" "$2"
	saved | diff /tmp/old -
}

fabric srv6 planes=3
on h1 sh -ec 'mrcctl dev set mrc1 burst 2 base-rtt 1.5ms dscp-data 10
	mrcctl plane drain mrc1 eth3
	mrcctl path deny mrc1 peer 10.0.2.0/24 plane 1 uplink 0
	ip address add 10.0.1.77/16 dev mrc1'
saved >/tmp/old

step "A saved file brings back the same working device"
expect "the difference" "$(on h1 mrcctl config apply /tmp/old --dry-run)" = ""
on h1 mrcctl dev del mrc1
on h1 mrcctl config apply /tmp/old --dry-run >/tmp/commands
expect "devices after a dry run" "$(on h1 mrcctl -j dev show)" = '[]'
on h1 sh -e /tmp/commands
saved | diff /tmp/old -
echo "ok: the dry run's commands make it"
on h1 mrcctl dev del mrc1
sed '1s/^/\xef\xbb\xbf/; s/ /\t/g; s/fd00/FD00/; s/$/ # from Windows\r/' /tmp/old >/tmp/new
on h1 mrcctl config apply /tmp/new
saved | diff /tmp/old -
transfers

step "Changes under a running stream"
start_stream --seconds 600
edited 's/burst 2/burst 1/; s/ drained yes//; /eth1/d; s/uplinks 2/uplinks 1/; /deny/d; /10.0.1.1\//d'
on h1 mrcctl config apply /tmp/new --dry-run
on h1 mrcctl config apply /tmp/new
# Its first plane would no longer give the device its MAC address.
saved | grep -vw mac | diff /tmp/new -
on h1 mrcctl config apply /tmp/old
saved | grep -vw mac | diff /tmp/old -
saved >/tmp/old

step "What can be seen to be wrong is refused before anything changes"
edited 's/burst 2/burst 1/; s/eth3/eth9/'
refused 1 "^mrcctl: /tmp/new: line $(grep -n eth9 /tmp/new | cut -d: -f1): there is no port eth9"
edited '/address fd00/d'
refused 1 'queue pair [0-9]+ uses the address fd00:0:0:1::1/48'
edited "/route fd00:0:0:2/,\$d"
refused 1 'cut short'

step "What only the kernel refuses is undone"
ip -netns h1 -batch - <<-END
	link add taken up mtu 9000 type dummy
	link add link taken name rider type macvlan
END
edited 's/burst 2/burst 1/; /deny/d; s/eth1 index 0 via fe80::2/eth1 index 0/; s/eth3/taken/'
refused 2 'line [0-9]+: .mrcctl plane add mrc1 taken .* in use .*everything is as it was'
edited "s/10.0.1.77/10.0.1.78/; \$a dev fresh\naddress fd01::1/48\nend\ndev mrc2\nend"
refused 2 'an RDMA device has this name.*everything is as it was'

sent=$(counter h1 data_sent)
wait_for "the stream goes on" reads -gt $((sent + 100)) counter h1 data_sent
expect "queue pairs that failed" "$(counter h1 qp_errors)" = 0
stop_stream

step "A folder, one of whose ports is not there yet"
mkdir /tmp/folder
sed 's/burst 2/burst 1/' /tmp/old >/tmp/folder/a.conf
printf '%s\n' 'mrc-config 1' 'dev second' 'plane late index 0' end >/tmp/folder/b.conf
ask 1 h1 config apply /tmp/folder wait 100ms
expect_text "refused" "$answer" 'b.conf: line 3: there is no port late'
saved | diff /tmp/old -
ip netns exec h1 mrcctl config apply /tmp/folder wait 60s &
applier=$!
wait_for "it waits" grep -q nanosleep /proc/$applier/wchan
ip -netns h1 link add late type dummy
wait $applier
holds "both files were applied" "$(on h1 mrcctl -j dev show)" \
	'map([.dev, .planes]) == [["mrc1", 3], ["second", 1]] and .[0].burst == 1'
