/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The EVs of a profile. Each is one path to every peer that uses the profile. Health is
 * found out peer by peer, and an EV's state is the latest verdict of any of them.
 */
#ifndef MRC_FABRIC_EV_SET_H
#define MRC_FABRIC_EV_SET_H

#include "fabric/profile.h"

struct mrc_ev_edits {
	const struct mrc_ev_edit *edit;
	unsigned int count;
};

/* The steps in making a version that nobody else sees yet. */

/* Copies the explicit EVs of @old, or makes the others for the planes of @net. */
void mrc_ev_set_fill(struct mrc_profile_version *version, const struct mrc_profile_version *old,
		     const struct mrc_net *net);
int mrc_ev_set_edit(struct mrc_profile_version *version, struct mrc_ev_edits edits,
		    struct netlink_ext_ack *extack);

/* Gives each EV its path and its bits on the wire. @format is NULL for automatic ones. */
int mrc_ev_set_lay_out(struct mrc_profile_version *version, const struct mrc_profile *format,
		       struct netlink_ext_ack *extack);

/* Under the profile's lock: keeps the verdicts that came meanwhile, and reports edits. */
void mrc_ev_set_hand_over(struct mrc_net *net, const struct mrc_profile *profile,
			  const struct mrc_profile_version *old,
			  struct mrc_profile_version *version);

/* The rest are for peers, under RCU. */

/* NULL where a plane has fewer EVs than the others. */
static inline const struct mrc_ev_entry *mrc_ev_of(const struct mrc_profile_version *evs, u16 path)
{
	unsigned int plane = mrc_path_plane(path), slot = mrc_path_slot(path);

	if (slot >= evs->in_plane[plane])
		return NULL;
	return &evs->evs[evs->by_path[evs->first[plane] + slot]];
}

static inline bool mrc_ev_set_allows(const struct mrc_profile_version *evs, u16 path)
{
	const struct mrc_ev_entry *entry = mrc_ev_of(evs, path);

	return entry && READ_ONCE(entry->ev.state) != MRC_EV_DENIED;
}

/* Brings a table that has followed the set up to @revision into line; 0 for a new layout. */
void mrc_ev_set_follow(const struct mrc_profile_version *evs, u32 revision,
		       struct mrc_paths *paths, u64 now_ns);

/* A peer that has followed the set up to @revision has condemned @path, or taken it back. */
void mrc_ev_set_judge(struct mrc_net *net, struct mrc_profile *profile, u32 revision, u16 path,
		      enum mrc_ev_state verdict);

#endif
