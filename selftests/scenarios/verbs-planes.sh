# SPDX-License-Identifier: GPL-2.0
# What a connected program sees of silent, flapping and deleted planes.
source "$LAB/../verbs/scenario.sh"

fabric srv6
set_everywhere burst 1
verbs_test "[silence],[port]"
