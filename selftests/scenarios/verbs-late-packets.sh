# SPDX-License-Identifier: GPL-2.0
# A switch holds packets back until long after they were resent.
source "$LAB/../verbs/scenario.sh"

# A sender gives its last packet up without a probe only if it has lately seen loss.
lose_reply_sacks() {
	drop_selected h1 "$1" 15 match u8 0xce 0xfe at "$BTH_AT"
	drop_selected h2 "$1" 2 match u8 0xda 0xff at "$BTH_AT"
}

fabric srv6 planes=4
# Or a plane that was held once would get nothing to hold the next time.
set_everywhere burst 1 equal-turns on
verbs_test "[late],[revoked]"

step "Replies are resent after their READs are complete"
each_plane lose_reply_sacks
shape delay_us=10000
verbs_test "[needless]"
expect "replies that were resent" "$(counter h2 resent)" -ge 5
