# SPDX-License-Identifier: GPL-2.0
# A switch holds packets back until long after they were resent.
source "$LAB/../verbs/scenario.sh"

fabric srv6 planes=4
set_burst 1
verbs_test "[late]"
