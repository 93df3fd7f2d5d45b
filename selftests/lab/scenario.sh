# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The library for scripts that run in the guest: source "$LAB/scenario.sh".
#
# `fabric srv6` and `fabric ecmp` build this, one namespace for each box:
#
#                 +----------+        +----------+
#                 | p3spine0 |        | p3spine1 |    uSID 3800, 3801
#                 +---+---+--+        +--+---+---+
#                     |    \            /    |
#                     |     +----------/--+  |        plane 3; the other
#                     |  +------------+   |  |        seven are alike
#                 +---+--+---+        +---+--+---+
#      uSID 3001  | p3leaf1  |        | p3leaf2  |    uSID 3002
#                 +----+-----+        +----+-----+
#                      | fe80::2           | fe80::2
#                      | eth4              | eth4     plane P is port eth(P+1)
#                 +----+-----+        +----+-----+
#      uSID 3c01  | h1, mrc1 |        | h2, mrc2 |    uSID 3c02
#                 +----------+        +----------+
#                fd00:0:0:1::1       fd00:0:0:2::2    h3 is ::3 on leaf 1,
#                  10.0.1.1            10.0.2.2       h4 is ::4 on leaf 2
#
# `fabric switched` has one bridge for each plane, and `fabric cables` joins
# h1's ports straight to h2's. A script stops at the first command that fails.

[[ ${LAB_CLOCK:-} ]] || {
	echo "$0 runs in the lab's guest: selftests/lab/run $0" >&2
	exit 1
}

source "$LAB/library/checks.sh"
source "$LAB/library/hosts.sh"
source "$LAB/library/fabric.sh"
source "$LAB/library/faults.sh"
source "$LAB/library/readings.sh"
source "$LAB/library/traffic.sh"
source "$LAB/library/servers.sh"
source "$LAB/library/tcp.sh"
source "$LAB/library/packets.sh"
source "$LAB/library/path-faults.sh"
source "$LAB/library/queues.sh"
source "$LAB/library/crowds.sh"
source "$LAB/library/pods.sh"
source "$LAB/library/rxe.sh"
source "$LAB/library/roce.sh"
source "$LAB/library/nics.sh"
[[ ! ${LAB_PEER:-} ]] || source "$LAB/library/peer.sh"

if [[ $- != *i* ]]; then
	set -Eeuo pipefail
	shopt -s inherit_errexit
	trap 'fail "status $? from: $BASH_COMMAND"' ERR
	trap 'exit 1' USR1
fi
