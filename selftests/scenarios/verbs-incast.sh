# SPDX-License-Identifier: GPL-2.0
# lab: cpus=2 timeout=300
# Three hosts write to one under loss, and it stays responsive. The kernel would report a soft
# lockup after 4 s. For a longer run: --env INCAST_SECONDS=180 --timeout 400.
source "$LAB/../verbs/scenario.sh"

fabric srv6 hosts=4 planes=4
lose_one_in 100
[[ ! -e /proc/sys/kernel/watchdog_thresh ]] || sysctl -qw kernel.watchdog_thresh=2

writers=()
rm -f /run/started-h?
for host in h1 h3 h4; do
	stream writer=$host target=h2 --qps 4 --ack-timeout 18 --seconds 3600 \
		--started /run/started-$host >"$RESULTS/$host.json" &
	writers+=($!)
done
for host in h1 h3 h4; do
	wait_for "$host writes" test -e /run/started-$host
done
wait_for "h2 answers pings under the load" pings h1 h2
sleep "${INCAST_SECONDS:-10}"
pkill -USR2 -x mrc-stream
for writer in "${writers[@]}"; do
	wait "$writer"
done

[[ ! -e /proc/sys/kernel/watchdog_thresh ]] || sysctl -qw kernel.watchdog_thresh=10
for host in h1 h3 h4; do
	expect "writes from $host, all checked" "$(gojq .writes "$RESULTS/$host.json")" -ge 10
done
expect "packets dropped" "$(dropped h2)" -gt 0
