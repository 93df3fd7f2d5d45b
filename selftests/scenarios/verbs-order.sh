# SPDX-License-Identifier: GPL-2.0
# lab: timeout=240
# The order that programs rely on, and NCCL's traffic, under loss, skew and duplication.
source "$LAB/../verbs/scenario.sh"

fabric srv6
lossy_and_skewed
shape_plane 2 delay 1ms duplicate 20%

step "Regions that ask for no relaxed ordering"
verbs_test "[mixed]~[relaxed],[atomic]"
expect "packets placed early" "$(counter h2 placed_early)" = 0
expect "duplicates that h2 dropped" "$(counter h2 duplicates)" -gt 0

for burst in 1 8; do
	step "Both kinds of region, in bursts of $burst"
	set_everywhere burst $burst
	verbs_test "[order],[relaxed],[nccl]"
done
expect "packets placed early" "$(counter h2 placed_early)" -gt 0
expect_disorder
