/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A device's peers, and their lifetimes. Connected QPs keep a reference. Datagrams use a peer
 * under RCU alone, and it lingers for a while after its last use. QPs that use an EV profile
 * have a peer apart, which goes with the last of them.
 */
#ifndef MRC_PEER_TABLE_H
#define MRC_PEER_TABLE_H

#include <linux/rhashtable.h>

#include "peer/peer.h"

/* How many requests from nodes that are not peers were answered in the present second. */
struct mrc_stranger_quota {
	unsigned long began;		/* jiffies */
	atomic_t answers;
};

struct mrc_peer_table {
	struct mrc_net *net;
	struct rhltable by_address;	/* one for each EV profile in use, and one for none */
	struct xarray by_id;		/* for listing; its lock also guards peers' @users */
	struct delayed_work reaper;
	u32 count;
	u32 in_use;			/* those that have @users */
	struct mrc_stranger_quota strangers;
};

/* These five may sleep. */
int mrc_peers_init(struct mrc_peer_table *table, struct mrc_net *net);
void mrc_peers_release(struct mrc_peer_table *table);

/* The usable planes have changed: tells every peer. */
void mrc_peers_announce(struct mrc_peer_table *table);

/* Finds or makes a peer, and takes a reference. Returns an ERR_PTR on failure. */
struct mrc_peer *mrc_peer_get(struct mrc_peer_table *table, const struct mrc_peer_key *key,
			      struct mrc_profile *profile);
void mrc_peer_put(struct mrc_peer_table *table, struct mrc_peer *peer);

/* The rest need RCU, and bottom halves disabled. */

/* The peers with these addresses, linked by @node. */
struct rhlist_head *mrc_peers_at(struct mrc_peer_table *table, const struct mrc_peer_key *key);

/* The one of them with this tag, which is 0 without a profile; or NULL. */
struct mrc_peer *mrc_peer_find(struct mrc_peer_table *table, const struct mrc_peer_key *key,
			       u16 tag);

/* Finds or makes the peer for a datagram, and sets *@view. Returns NULL if it cannot. */
struct mrc_peer *mrc_peer_for_datagram(struct mrc_peer_table *table, const struct mrc_peer_key *key,
				       const struct mrc_view **view);

#endif
