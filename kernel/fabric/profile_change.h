/* SPDX-License-Identifier: GPL-2.0 */
/* The rules by which a controller may change a profile. Under RTNL. */
#ifndef MRC_FABRIC_PROFILE_CHANGE_H
#define MRC_FABRIC_PROFILE_CHANGE_H

#include "fabric/ev_set.h"

/*
 * A refusal changes nothing, except for a bad edit. The edits before it then take effect, and so
 * do @settings, if they suit the state that the profile has; one that exists keeps its state.
 */
int mrc_profile_change(struct mrc_net *net, struct mrc_profile_key key,
		       const struct mrc_profile_settings *settings, struct mrc_ev_edits edits,
		       struct netlink_ext_ack *extack);

#endif
