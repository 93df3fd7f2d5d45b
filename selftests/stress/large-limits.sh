# SPDX-License-Identifier: GPL-2.0
# lab: cpus=2 timeout=900
# Fills the tables that take too long for a scenario.
source "$LAB/../verbs/scenario.sh"

fabric cables planes=1
stress_test "[large-limits]"
transfers
