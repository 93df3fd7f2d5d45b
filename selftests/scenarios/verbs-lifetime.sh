# SPDX-License-Identifier: GPL-2.0
# lab: timeout=180
# Huge regions, memory limits, and processes and devices that go away while in use.
source "$LAB/../verbs/scenario.sh"

fabric cables planes=2
verbs_test "[memory]"

step "The device is deleted"
verbs_test "[delete]"

step "The module is unloaded"
add_device h1
verbs_test "[unload]"
