/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A peer: a pair of a local and a remote address, with the health of the paths between them.
 * It keeps its view and its path table current, and sends the probes that the table asks for.
 *
 * All but mrc_peer_start() and _stop() need RCU, and bottom halves disabled.
 */
#ifndef MRC_PEER_PEER_H
#define MRC_PEER_PEER_H

#include <linux/hrtimer.h>
#include <linux/rhashtable-types.h>

#include "fabric/profile.h"
#include "frame/packet.h"
#include "peer/greeting.h"
#include "peer/path_log.h"
#include "proto/tcp_sprayer.h"

/*
 * Endpoint requests may carry a private timestamp, whose echo tells askers apart if their ids are
 * the same. Surveys use the values below this, and the peer of an EV profile adds that profile's
 * number to it.
 */
#define MRC_FIRST_PROFILE_TAG	0x8000

struct mrc_peer_key {
	union mrc_address local;
	union mrc_address remote;
};

struct mrc_peer_sprayer {
	struct rcu_head rcu;
	spinlock_t lock;		/* nothing is taken under it */
	struct mrc_tcp_sprayer state;
};

/* See tcp.h. Any CPU writes these, without a lock. */
struct mrc_peer_tcp {
	struct mrc_peer_sprayer __rcu *sprayer;	/* set under the peer's lock, once it is needed */
	unsigned long heard;		/* jiffies, when its latest buffer came; or 0 */
	u16 heard_path;
	bool understood;		/* it takes MRC_OP_TCP */
	u32 latest_psn;
};

/* See plain.h. Any CPU writes these, without a lock. */
struct mrc_peer_plain {
	unsigned long avoided_at;	/* jiffies */
	atomic_t turn;
	u16 avoided;			/* planes */
};

struct mrc_peer {
	struct rhlist_head node;
	struct rcu_head rcu;
	struct mrc_peer_key key;
	struct mrc_net *net;
	struct mrc_profile *profile;	/* held by its users; NULL for the device's own paths */
	struct mrc_view __rcu *view;	/* replaced under @lock */
	unsigned long last_used;	/* jiffies */
	u32 id;
	u32 users;

	/* Changed under @lock; read without it to choose a path. */
	struct mrc_paths paths;
	spinlock_t lock;		/* also guards @dead and the arming of @timer */
	struct hrtimer timer;		/* sends the probes that @paths asks for */
	u64 armed_ns;			/* when @timer fires; 0 if it is idle */
	u16 largest_lost;		/* of the data packets, in nominal bytes */
	u16 probe_ration;		/* what may still be sent, if it has never answered */
	struct mrc_greeting greeting;
	bool dead;
	bool roce;			/* as in its view: it gets no probes */
	bool ours;			/* it is known to run mrc; set without @lock */
	bool has_sent_data;		/* for mrc_newcomers_note(), without @lock */
	u32 profile_revision;		/* that @paths has followed */
	struct mrc_path_log log;
	struct mrc_peer_tcp tcp;
	struct mrc_peer_plain plain;
};

static inline u16 mrc_peer_tag(const struct mrc_peer *peer)
{
	return peer->profile ? MRC_FIRST_PROFILE_TAG + peer->profile->number : 0;
}

/* Only such a peer gets padded probes and answers by detour, which MRC does not define. */
static inline void mrc_peer_note_ours(struct mrc_peer *peer)
{
	if (!READ_ONCE(peer->ours))
		WRITE_ONCE(peer->ours, true);
}

/* For the table: a peer's probes begin, are to follow a change of planes, and end for good. */
void mrc_peer_start(struct mrc_peer *peer);
void mrc_peer_wake(struct mrc_peer *peer);
void mrc_peer_stop(struct mrc_peer *peer);

/* An up-to-date view, or NULL for lack of memory. */
const struct mrc_view *mrc_peer_view(struct mrc_peer *peer);

/* A datagram is about to leave, which pays for probes to a peer that has never answered. */
void mrc_peer_renew_ration(struct mrc_peer *peer, const struct mrc_view *view);

/* For a datagram of the flow @hash: a path that is then kept under watch, or MRC_NO_PATH. */
u16 mrc_peer_pin(struct mrc_peer *peer, const struct mrc_view *view, u32 hash,
		 unsigned int mtu_class);

/* mrc_transmit_skb(), for one packet that nobody will resend. @skb may be NULL. */
bool mrc_peer_send_datagram(struct mrc_peer *peer, const struct mrc_view *view, u16 path,
			    struct sk_buff *skb, enum mrc_traffic traffic);

/* Tells the path table what a sender with this round trip has found out. */
void mrc_peer_report(struct mrc_peer *peer, const struct mrc_findings *findings, u32 rtt_ns,
		     u64 now_ns);

/* Has a path probed on which something may have gone missing. */
void mrc_peer_check_path(struct mrc_peer *peer, u16 path);

/* The same for a stream that has heard nothing since @since_ns. */
void mrc_peer_check_silence(struct mrc_peer *peer, u16 path, u64 since_ns);

/* Whether a probe with this id may be under way. */
bool mrc_peer_awaits(struct mrc_peer *peer, u16 id);

/* An endpoint response, and a Port Status Update, have come from the peer. */
void mrc_peer_answered(struct mrc_peer *peer, const struct mrc_header *response);
void mrc_peer_port_status(struct mrc_peer *peer, const struct mrc_packet *request, bool ours);

#endif
