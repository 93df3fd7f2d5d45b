#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: timeout=600
# A newer rdma-core's own test suite, on rxe and on mrc: every test that rxe passes, mrc passes too.
source "$LAB/../rdma-core/scenario.sh"

# passed_on HOST: the names of those tests.
passed_on() {
	local end log=$RESULTS/$1.log
	end=$(device_and_gid "$1" 4)
	suite_python "$1" "$SUITE/run_tests.py" --dev "${end%:*}" --gid "${end#*:}" -v \
		>/dev/null 2>"$log" || true
	# A test's name and its verdict are on separate lines if it has a description.
	awk '/^test_.* \(tests\./ { name = substr($2, 8, length($2) - 8) } / ok$/ { print name }' "$log" |
		sort
}

plain_host 2
trap remove_plain_host EXIT
add_device h1
passed_on h1 >"$RESULTS/on-mrc"
passed_on plain >"$RESULTS/on-rxe"
expect "tests that pass on rxe" "$(wc -l <"$RESULTS/on-rxe")" -gt 100
echo "tests that pass on mrc: $(wc -l <"$RESULTS/on-mrc")"
expect "those that only rxe passes" "$(comm -23 "$RESULTS/on-rxe" "$RESULTS/on-mrc")" = ""
