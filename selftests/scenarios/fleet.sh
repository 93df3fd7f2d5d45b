#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: cpus=2 timeout=240
# Nine hosts are set up from one inventory, and one command names two faults at once.
source "$LAB/scenario.sh"

# As ssh does, this gives the words after the destination to a shell there.
rm -rf /tmp/fleet
mkdir -p /tmp/fleet/bin /tmp/fleet/reports
cat >/tmp/fleet/bin/ssh <<'END'
#!/bin/sh
while [ "$1" != -- ]; do shift; done
host=$2
shift 2
echo "Warning: Permanently added '$host' to the list of known hosts." >&2
exec ip netns exec "$host" sh -c "$*"
END
chmod +x /tmp/fleet/bin/ssh
PATH=/tmp/fleet/bin:$PATH
FILE=/tmp/fleet/inventory

# roll_out: every node takes its file.
roll_out() {
	local host
	mrcctl fleet write $FILE /tmp/fleet
	for host in "${HOSTS[@]}"; do
		on "$host" mrcctl config apply "/tmp/fleet/hosts/$host.conf"
	done
}

# finds STATUS JQ_CONDITION [WORD...]: of the faults' texts.
finds() {
	ask "$1" h1 -j fleet check $FILE wait 500ms "${@:3}"
	holds "fleet check: $2" "$answer" "[.faults[].text] | $2"
}

wire srv6 hosts=9 planes=2
inventory >$FILE
step "The switches get their routes from the inventory too"
roll_out
for file in /tmp/fleet/switches/*.ip; do
	switch=$(basename "$file" .ip)
	ip -netns "$switch" -batch - <<<$'link delete usid\nroute flush proto boot root fcbb::/16'
	ip -netns "$switch" -batch "$file"
done
finds 0 'length == 0'
holds "all pairs were probed" "$answer" '[.planes[].pairs] == [72, 72]'

step "A silent cable and a silent spine"
deafen h5 0
silence_spine 1 1
ask 3 h1 fleet check $FILE wait 500ms
echo "$answer"
expect_text "the cable" "$answer" "plane 0: the cable of h5 on eth1 passes nothing([^;]|$)"
expect_text "the spine" "$answer" "plane 1: spine 1 passes nothing"
expect_text "the grid" "$answer" "xxxx-xxxx  h5"
expect "faults named" "$(grep -c '^plane' <<<"$answer")" = 2

step "Both are denied once, for the whole fleet"
printf '%s\n' "deny plane 1 uplink 1" "deny host h5 plane 0" >>$FILE
roll_out
finds 0 'length == 0'
transfers writer=h2 target=h5
expect "paths that had to be found bad" "$(count_paths h2 '.state == "bad"')" = 0
expect "paths denied" "$(count_paths h2 '.state == "denied"')" -gt 0

step "A dead node, a loose cable, and nodes that differ, from saved reports"
on h9 mrcctl dev del mrc9
ip -netns h3 link set eth2 down
on h4 mrcctl dev set mrc4 dscp-data 10
printf 'link set eth%s mtu 4000\n' 1 2 | ip -netns h6 -batch -
for host in "${HOSTS[@]}"; do
	{ on "$host" mrcctl fleet report $FILE host "$host" wait 500ms &>"/tmp/fleet/reports/$host.json" || true; } &
done
wait
finds 3 'map(sub("(?<kept>no report|classes|MTU).*"; .kept)) == [
	"plane 1: the cable of h3 on eth2 is down", "h9 gave no report", "h9 passes nothing",
	"h4 has the classes", "h6 has the MTU", "h6 has the RDMA MTU"]' from /tmp/fleet/reports
