/* SPDX-License-Identifier: GPL-2.0 */
/* Tracepoints. They see every event, and also a path's passing suspicions. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM mrc

#if !defined(MRC_FABRIC_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define MRC_FABRIC_TRACE_H

#include <linux/tracepoint.h>

#include "fabric/net.h"
#include "proto/paths.h"

/* States and causes are given as numbers, since a format file cannot resolve an enumerator. */

TRACE_EVENT(mrc_path_state,
	    TP_PROTO(const struct mrc_net *net, const struct mrc_path_event *path),
	    TP_ARGS(net, path),
	    TP_STRUCT__entry(__array(char, dev, IFNAMSIZ)
			     __array(u8, peer, 16)
			     __array(u8, srv6, 16)
			     __field(u8, plane)
			     __field(u8, slot)
			     __field(u8, state)),
	    TP_fast_assign(memcpy(__entry->dev, net->netdev->name, IFNAMSIZ);
			   memcpy(__entry->peer, &path->peer, 16);
			   memcpy(__entry->srv6, &path->srv6, 16);
			   __entry->plane = mrc_path_plane(path->id);
			   __entry->slot = mrc_path_slot(path->id);
			   __entry->state = path->state;),
	    TP_printk("dev=%s peer=%pI6c plane=%u slot=%u srv6=%pI6c state=%s",
		      __entry->dev, __entry->peer, __entry->plane, __entry->slot, __entry->srv6,
		      __print_symbolic(__entry->state, { 0, "good" }, { 1, "suspect" },
				       { 2, "bad" }, { 3, "down" }, { 4, "denied" },
				       { 5, "skipped" }, { 6, "spare" }))
);

TRACE_EVENT(mrc_plane_state,
	    TP_PROTO(const struct mrc_net *net, const struct mrc_plane_event *plane),
	    TP_ARGS(net, plane),
	    TP_STRUCT__entry(__array(char, dev, IFNAMSIZ)
			     __array(char, port, IFNAMSIZ)
			     __field(u8, plane)
			     __field(u8, state)),
	    TP_fast_assign(memcpy(__entry->dev, net->netdev->name, IFNAMSIZ);
			   memcpy(__entry->port, plane->port, IFNAMSIZ);
			   __entry->plane = plane->index;
			   __entry->state = plane->state;),
	    TP_printk("dev=%s plane=%u port=%s state=%s", __entry->dev, __entry->plane,
		      __entry->port,
		      __print_symbolic(__entry->state, { 0, "up" }, { 1, "down" },
				       { 2, "drained" }, { 3, "removed" }))
);

TRACE_EVENT(mrc_qp_error,
	    TP_PROTO(const struct mrc_net *net, const struct mrc_qp_event *qp),
	    TP_ARGS(net, qp),
	    TP_STRUCT__entry(__array(char, dev, IFNAMSIZ)
			     __array(u8, peer, 16)
			     __field(u32, qpn)
			     __field(u32, peer_qpn)
			     __field(u32, creator)
			     __field(u32, wait_ms)
			     __field(u8, cause)
			     __field(u8, status)),
	    TP_fast_assign(memcpy(__entry->dev, net->netdev->name, IFNAMSIZ);
			   memcpy(__entry->peer, &qp->peer, 16);
			   __entry->qpn = qp->number;
			   __entry->peer_qpn = qp->peer_number;
			   __entry->creator = qp->creator.pid;
			   __entry->wait_ms = qp->failure.wait_ms;
			   __entry->cause = qp->failure.cause;
			   __entry->status = qp->failure.status;),
	    TP_printk("dev=%s qpn=%u creator=%u peer=%pI6c peer_qpn=%u cause=%s status=%u wait_ms=%u",
		      __entry->dev, __entry->qpn, __entry->creator, __entry->peer,
		      __entry->peer_qpn,
		      __print_symbolic(__entry->cause, { 1, "request" }, { 2, "no-plane" },
				       { 3, "all-denied" }, { 4, "node-silent" },
				       { 5, "qp-silent" }, { 6, "data-lost" },
				       { 7, "refused-access" }, { 8, "refused-request" },
				       { 9, "receive" }, { 10, "cq-overflow" }, { 11, "protocol" }),
		      __entry->status, __entry->wait_ms)
);

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH fabric
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
