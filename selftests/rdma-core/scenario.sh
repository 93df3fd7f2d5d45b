# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The lab's library, and a newer rdma-core with its test suite.
source "$LAB/scenario.sh"

SUITE_ROOT=$BUILD/suite
# shellcheck disable=SC2034
SUITE=/usr/share/doc/rdma-core/tests
[[ -e $SUITE_ROOT/done ]] || fail "$SUITE_ROOT is missing: run selftests/lab/suite"

# suite_python HOST ARGUMENT...: that rdma-core's /usr stands in for ours meanwhile.
suite_python() {
	# shellcheck disable=SC2016
	on "$1" sh -ec 'mount --bind "$0/usr" /usr; exec /usr/bin/python3 -B "$@"' "$SUITE_ROOT" "${@:2}"
}
