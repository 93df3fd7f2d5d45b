# SPDX-License-Identifier: GPL-2.0
# lab: timeout=300
# rdma-core's own test suite, as Debian ships it.
source "$LAB/../verbs/scenario.sh"

SUITE=/usr/share/doc/rdma-core/tests
[[ -d $SUITE ]] || fail "$SUITE is missing: install rdma-core, with its documentation"
cp -r $SUITE /tmp/tests
gunzip /tmp/tests/*.gz

fabric cables planes=2
on h1 /usr/bin/python3 /tmp/tests/run_tests.py --dev mrc1 --gid "$(gid_index h1 6)" -v \
	>/dev/null 2>"$RESULTS/suite.log" || fail "$(sed -n '/^=====/,$p' "$RESULTS/suite.log")"
tail -n 3 "$RESULTS/suite.log"

# A test's name and its verdict are on separate lines if it has a description.
awk '/^test_.* \(tests\./ { name = substr($2, 8, length($2) - 8) } / ok$/ { print name }' \
	"$RESULTS/suite.log" | sort >"$RESULTS/passed"
expect "tests that pass on rxe, and were skipped here" \
	"$(grep -v '^#' "$LAB/../verbs/passed-on-rxe.txt" | comm -23 - "$RESULTS/passed")" = ""
