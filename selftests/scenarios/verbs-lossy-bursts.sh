# SPDX-License-Identifier: GPL-2.0
# lab: cpus=2 timeout=300
# Every reliable operation at 1 % loss on planes of unequal delay, with packets sent in bursts.
source "$LAB/../verbs/scenario.sh"

fabric srv6
set_everywhere burst 8
segment_bursts h1
segment_bursts h2
lossy_and_skewed
verbs_test "[rc],[read],[atomic],[window],[extended],[srq],[events],[uc]"
expect_disorder
