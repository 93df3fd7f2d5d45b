/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Profiles: the EV formats, EV sets and congestion settings that OCP queue pairs choose
 * from. Changed under RTNL, each time by putting a new version in place; read under RCU.
 */
#ifndef MRC_FABRIC_PROFILE_H
#define MRC_FABRIC_PROFILE_H

#include "fabric/net.h"
#include "proto/ev.h"
#include "proto/paths.h"

struct mrc_profile_key {
	u64 id;
	enum mrc_profile_kind kind;
};

/* What a controller sets, other than EVs. All zeros in INIT. */
struct mrc_profile_settings {
	enum mrc_profile_state state;
	enum mrc_profile_mode mode;

	struct mrc_ev_places places;	/* a format's */
	struct mrc_cc_config cc;	/* a CC profile's */

	/* An EV profile's */
	struct mrc_ev_fields fields;
	u64 format_id;
	bool has_format;
	u32 count;
	u32 min_active;
	u32 events;			/* a bit for each enum mrc_ev_state to report */
};

struct mrc_ev_entry {
	struct mrc_ev ev;		/* its state alone changes, under the profile's lock */
	u8 expanded[MRC_EV_BYTES];	/* this and @path only while ONLINE */
	u16 path;
	u32 revision;			/* of the version in which a controller last changed it */
};

struct mrc_profile_version {
	struct rcu_head rcu;
	u32 revision;
	struct mrc_profile_settings settings;
	u16 made_for;			/* the planes over which its EVs were made, if they were */

	/* An ONLINE EV profile's paths. A plane may have fewer EVs than @per_plane. */
	enum mrc_profile_mode format;	/* unset if the EVs are automatic */
	u16 planes;
	u16 per_plane;
	u16 in_plane[MRC_MAX_PLANES];
	u8 first[MRC_MAX_PLANES];	/* where each plane begins in @by_path */
	u8 by_path[MRC_MAX_EVS];	/* indices into @evs */

	struct mrc_ev_entry evs[];
};

struct mrc_profile {
	struct rcu_head rcu;
	struct mrc_profile_key key;
	u32 number;			/* in the device's table */
	spinlock_t lock;		/* guards @users, EVs' states and replacing @version */
	u32 users;			/* QPs; of a format, ONLINE EV profiles */
	struct mrc_profile_version __rcu *version;
};

void mrc_profiles_init(struct mrc_net *net);
void mrc_profiles_release(struct mrc_net *net);

/* Under RTNL or RCU. NULL in INIT. */
struct mrc_profile *mrc_profile_find(struct mrc_net *net, struct mrc_profile_key key);

static inline const struct mrc_profile_version *mrc_profile_now(const struct mrc_profile *profile)
{
	return rcu_dereference_rtnl(profile->version);
}

/* Under RTNL. The first takes over @version if it succeeds; the second frees the profile's. */
int mrc_profile_add(struct mrc_net *net, struct mrc_profile_key key,
		    struct mrc_profile_version *version, struct netlink_ext_ack *extack);
void mrc_profile_remove(struct mrc_net *net, struct mrc_profile *profile);

/* Keeps a profile ONLINE. Returns NULL unless it is. Putting NULL does nothing. */
struct mrc_profile *mrc_profile_get(struct mrc_net *net, struct mrc_profile_key key);
void mrc_profile_put(struct mrc_profile *profile);

#endif
