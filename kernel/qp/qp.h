/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A queue pair, and the table that says what its kind does. Whoever holds the QP's lock owns it
 * and does its work (engine.h).
 */
#ifndef MRC_QP_QP_H
#define MRC_QP_QP_H

#include "mrc_ioctl.h"
#include "qp/roles.h"
#include "qp/transport.h"
#include "queue/cq.h"
#include "queue/recv_queue.h"
#include "queue/send_queue.h"
#include "stream/ordered.h"

/* What ib_modify_qp() sets. Times and retry counts are in InfiniBand's codes. */
struct mrc_qp_config {
	struct mrc_peer_key ends;
	struct mrc_class class;
	u32 remote_qpn;
	u32 rq_psn;
	u32 sq_psn;
	u32 qkey;
	u32 rights;		/* the remote operations allowed */
	u8 mtu_class;
	u8 timeout;
	u8 retry_count;
	u8 rnr_retry;
	u8 rnr_timer;
	u8 max_reads;
	u8 max_replies;
	bool report_drained;
};

struct mrc_qp;

/* The operations are for the QP's owner. */
struct mrc_qp_kind {
	/* Returns false if such a packet is not for this QP, as it now is. */
	bool (*receive)(struct mrc_qp *qp, const struct mrc_packet *packet);
	/* Does whatever is due, at the end of every turn. */
	void (*run)(struct mrc_qp *qp);

	struct mrc_qp_config initial;	/* what it has in RESET */
	u64 opcodes;			/* a bit for each enum ib_wr_opcode that it sends */
	u32 number;			/* the only one that it can have; 0 for any */
	bool connected;			/* it has a peer and streams; the rest is only for those */

	/* The moves to RTR and to RTS. */
	void (*begin_receiving)(struct mrc_qp *qp);
	void (*begin_sending)(struct mrc_qp *qp);
	/* These three are for mrc_connected_run(). The peer has refused a request. */
	void (*take_nak)(struct mrc_qp *qp, u32 psn, const struct mrc_ack *nak);
	/* Optional. Whether a packet that has drawn @nack may be tried again. */
	bool (*may_resend)(const struct mrc_qp *qp, const struct mrc_header *nack);
	/* Runs the timeouts, while a request is under way. */
	void (*watch)(struct mrc_qp *qp);

	u32 undefined_traits;		/* a packet with any of these is malformed */
	bool replies;			/* it answers READs and atomics */
	bool shares_psns;		/* a READ takes one for each packet of its reply */
	bool discards;			/* it drops a message that it cannot execute */
	bool heeds_turn;		/* it knows mrc_header.in_turn, and its ACKs say so */
};

/* What only an OCP queue pair has. */
struct mrc_ocp {
	struct mrc_terms terms;		/* they outlast a reset */

	/* The requester's timeout. */
	u64 waiting_since_ns;
	u8 retries;

	/* The responder's immediates that came early, and the first that found no slot. */
	u16 held_immediates;
	bool overflowed;
	u32 overflow_psn;
};

/* What only a queue pair with a plain RoCE peer has. */
struct mrc_roce {
	struct mrc_course course;

	/* The requester's. */
	struct mrc_ordered requests;
	u64 timed_ns;		/* when @timed_psn left; 0 if none is being timed */
	u32 timed_psn;
	u32 wait_ns;		/* for the next timeout, after one */
	u32 sending;		/* index of the request last looked at */
	u32 window;		/* PSNs */
	u32 credit;		/* acknowledged since it last grew */
	bool reply_missed;	/* a reply was dropped for lack of a page */
	bool gone_back;		/* and nothing more has been acknowledged since */

	/* The responder's. */
	bool dropping;		/* the peer has been told to go back */
	bool request_missed;	/* or will be, once a page has come */
	bool repeating;		/* only duplicates have come since the latest new packet */
	u8 nak_due;		/* enum mrc_syndrome, or 0 */
	u32 first_repeated;	/* the PSNs of the latest round of those */
	u32 last_repeated;
	u32 ack_psn;		/* of the latest request without a reply: an ACK stands for none */
	u32 replies_until;
	u32 restart_psn;	/* at which the peer asked for the rest of a reply */
	struct mrc_ordered replies;
	struct ib_sge write;	/* the one under way */
};

struct mrc_paging {
	struct work_struct work;
	struct mrc_miss miss;	/* the latest */
	u64 since_ns;
	bool failed;		/* its pages cannot be had */
};

/* Keep it within 4 KiB, beyond which kmalloc() takes 8. */
struct mrc_qp {
	struct rcu_head rcu;		/* kfree_rcu() needs it within the first 4 KiB */

	/* Any CPU uses these, under RCU. */
	spinlock_t lock;
	unsigned long kicked;		/* nonzero: the QP must be looked at again */
	struct llist_head backlog;	/* packets that came while another CPU owned the QP */
	atomic_t backlog_length;
	u64 armed_ns;			/* when @timer fires; 0 if it is idle */
	enum ib_qp_state state;		/* written by the owner; RESET once destroyed */

	/* Fixed at creation. */
	enum ib_qp_type type;
	u32 number;
	bool signal_all;
	struct mrc_qp_creator creator;
	struct mrc_net *net;
	struct mrc_transport *transport;
	struct ib_qp *ib;
	struct mrc_cq *send_cq;
	struct mrc_cq *recv_cq;
	struct mrc_recv_queue *receives;	/* @own_receives, or an SRQ's */
	struct mrc_accessor accessor;
	struct mrc_accessor recv_accessor;	/* with the PD of @receives */

	/* The owner's. */
	const struct mrc_qp_kind *kind;	/* changes only in RESET, and for a RoCE peer */
	struct llist_node *taken;	/* from @backlog and not yet handled, oldest first */
	struct mrc_qp_config config;
	struct mrc_channel channel;	/* has a peer from RTR until reset, and holds its profile */
	struct mrc_profile *evs;	/* held; NULL for the device's own paths */
	union {				/* by @kind */
		struct mrc_ocp ocp;
		struct mrc_roce roce;
	};
	u64 heard_ns;			/* when the peer's last packet came */
	u64 flushed_ns;			/* when flushing last found work; 0 before the first */
	bool draining;			/* in SQD, with requests still under way */
	struct mrc_qp_failure last_failure;	/* outlasts a reset */
	struct mrc_send_queue sends;
	struct mrc_requester requester;
	struct mrc_responder responder;
	struct mrc_replier replier;
	struct mrc_recv_queue own_receives;
	struct mrc_recv_wqe *receive;	/* the last one taken from @receives */

	struct mrc_paging paging;
	struct hrtimer timer;
	struct work_struct work;
};

static inline struct mrc_qp *mrc_qp_of(struct mrc_channel *channel)
{
	return container_of(channel, struct mrc_qp, channel);
}

static inline bool mrc_qp_can_receive(const struct mrc_qp *qp)
{
	return qp->state >= IB_QPS_RTR && qp->state != IB_QPS_ERR;
}

static inline bool mrc_qp_can_send(const struct mrc_qp *qp)
{
	return qp->state == IB_QPS_RTS || qp->state == IB_QPS_SQD;
}

static inline void mrc_qp_set_state(struct mrc_qp *qp, enum ib_qp_state state)
{
	qp->channel.halted = state == IB_QPS_ERR;
	/* A receive that is being posted is either flushed by us, or its poster sees ERR. */
	smp_store_mb(qp->state, state);
}

static inline unsigned int mrc_qp_mtu_shift(const struct mrc_qp *qp)
{
	return mrc_channel_mtu_shift(&qp->channel);
}

static inline u32 mrc_qp_mtu(const struct mrc_qp *qp)
{
	return 1U << mrc_qp_mtu_shift(qp);
}

/* Even an empty message takes one. */
static inline u32 mrc_qp_packets_for(const struct mrc_qp *qp, u32 length)
{
	return length ? ((length - 1) >> mrc_qp_mtu_shift(qp)) + 1 : 1;
}

#endif
