# SPDX-License-Identifier: GPL-2.0
# lab: timeout=180
# The rest of verbs, on a fabric that loses nothing.
source "$LAB/../verbs/scenario.sh"

fabric cables

step "IPv6"
verbs_test "[read],[atomic],[relaxed],[turn],[window],[extended],[srq],[events],[uc],[ud],[attributes]"

step "IPv4"
verbs_test family=4 "[ud],[uc],[mixed]"

step "A CQ that overflows"
verbs_test "[overflow]"
expect "the counter" "$(counter h1 cq_overflows)" -ge 1
