# SPDX-License-Identifier: GPL-2.0
# A switch holds packets back until long after they were resent.
source "$LAB/../verbs/scenario.sh"

fabric srv6 planes=4
# Or a plane that was held once would get nothing to hold the next time.
set_everywhere burst 1 equal-turns on
verbs_test "[late]"
