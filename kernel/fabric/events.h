/* SPDX-License-Identifier: GPL-2.0 */
/* A device's recent events. They are recorded from any context, and announced from a work queue. */
#ifndef MRC_FABRIC_EVENTS_H
#define MRC_FABRIC_EVENTS_H

#include <linux/if.h>
#include <linux/sched.h>
#include <linux/spinlock.h>
#include <linux/workqueue.h>

#include "mrc_netlink.h"
#include "mrc_profile.h"
#include "proto/envelope.h"

#define MRC_NO_UPLINK	(-1)

struct mrc_path_event {
	union mrc_address peer;
	union mrc_address srv6;		/* if encapsulated */
	bool encapsulated;
	u8 state;			/* enum mrc_path_state */
	u16 id;
	int uplink;
};

struct mrc_plane_event {
	char port[IFNAMSIZ];
	u8 index;
	u8 state;			/* enum mrc_plane_state */
};

struct mrc_qp_creator {
	u32 pid;			/* in the initial namespace; 0 for the kernel */
	char name[TASK_COMM_LEN];
};

struct mrc_qp_failure {
	u32 wait_ms;			/* without progress, if its retries ran out */
	u8 cause;			/* enum mrc_qp_error */
	u8 status;			/* enum ib_wc_status */
};

struct mrc_qp_event {
	union mrc_address peer;		/* if connected, as is @peer_number */
	u32 peer_number;
	u32 number;
	struct mrc_qp_creator creator;
	struct mrc_qp_failure failure;
	bool connected;
};

struct mrc_ev_event {
	u64 profile_id;
	struct mrc_ev ev;
};

struct mrc_event {
	u64 number;			/* from 1 */
	u64 number_in_kind;
	u64 time_ns;			/* since 1970 */
	enum mrc_event_kind kind;
	union {
		struct mrc_path_event path;
		struct mrc_plane_event plane;
		struct mrc_qp_event qp;
		struct mrc_ev_event ev;
	};
};

struct mrc_event_ring {
	struct mrc_event *slots;
	u64 count;			/* ever recorded */
};

struct mrc_history;

/* Is given every event, in order. May sleep. */
typedef void mrc_announce(struct mrc_history *history, const struct mrc_event *event);

struct mrc_history {
	spinlock_t lock;
	/* One ring for each kind, or a storm on the paths would push out why a QP failed. */
	struct mrc_event_ring rings[MRC_EVENT_EV + 1];
	u64 latest;			/* the number of the last recorded */
	u64 announced;			/* and of the last that @announcer has passed on */
	struct work_struct announcer;
	mrc_announce *announce;
};

int mrc_history_init(struct mrc_history *history, mrc_announce *announce);
void mrc_history_release(struct mrc_history *history);

/* Fills in the number and the time. */
void mrc_history_record(struct mrc_history *history, struct mrc_event *event);

/* Copies out the oldest event that is still kept and is numbered above @after, if there is one. */
bool mrc_history_next(struct mrc_history *history, u64 after, struct mrc_event *event);

#endif
