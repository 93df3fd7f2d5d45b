# SPDX-License-Identifier: GPL-2.0
# lab: timeout=180
# WRITE and SEND on RC queue pairs, with their errors, on a fabric that loses nothing.
source "$LAB/../verbs/scenario.sh"

fabric cables
for burst in 1 8; do
	step "Bursts of $burst"
	set_everywhere burst $burst
	verbs_test "[rc]"
done
