// SPDX-License-Identifier: GPL-2.0
#include <rdma/ib_cache.h>

#include "fabric/trace.h"
#include "qp/failure.h"

static bool is_link_local(const void *gid)
{
	return ipv6_addr_type(gid) & IPV6_ADDR_LINKLOCAL;
}

/* Many programs take GID 0 unless they are told otherwise. */
static void suggest_routable_gid(const struct mrc_qp *qp)
{
	const struct mrc_peer_key *ends = &qp->config.ends;
	struct ib_device *device = qp->ib->device;
	union ib_gid gid;
	int index;

	for (index = 0; index < device->port_data[MRC_PORT].immutable.gid_tbl_len; index++) {
		if (rdma_query_gid(device, MRC_PORT, index, &gid) || is_link_local(&gid))
			continue;
		net_info_ratelimited("%s: GIDs %pI6c and %pI6c are link-local and cross no router; use GID index %d\n",
				     qp->net->netdev->name, &ends->local, &ends->remote, index);
		return;
	}
}

/* The RDMA core refuses GIDs of different families before it calls us, so only this shows them. */
void mrc_failure_log_unconnected(const struct mrc_qp *qp)
{
	struct ib_device *device = qp->ib->device;
	int index, ipv4 = 0, ipv6 = 0;
	union ib_gid gid;

	for (index = 0; index < device->port_data[MRC_PORT].immutable.gid_tbl_len; index++) {
		if (rdma_query_gid(device, MRC_PORT, index, &gid) || is_link_local(&gid))
			continue;
		if (ipv6_addr_v4mapped((struct in6_addr *)&gid))
			ipv4 = ipv4 ?: index;
		else
			ipv6 = ipv6 ?: index;
	}
	if (ipv4 && ipv6)
		net_info_ratelimited("%s: QP %u of %s never connected; if RTR failed, check that both ends chose one family: here GID %d is IPv4 and %d is IPv6\n",
				     qp->net->netdev->name, qp->number, qp->creator.name, ipv4, ipv6);
}

void mrc_failure_log_silence(const struct mrc_qp *qp)
{
	net_info_ratelimited("%s: QP %u gave up on QP %u at %pI6c after %llu ms without progress\n",
			     qp->net->netdev->name, qp->number, qp->config.remote_qpn,
			     &qp->config.ends.remote,
			     div_u64(qp->channel.now_ns - qp->requester.requests.sender.progress_ns,
				     NSEC_PER_MSEC));
	if (is_link_local(&qp->config.ends.remote))
		suggest_routable_gid(qp);
	else if (!qp->heard_ns && !qp->kind->shares_psns && !READ_ONCE(qp->channel.peer->paths.answered_ns))
		net_info_ratelimited("%s: %pI6c has answered no probe; if it speaks plain RoCE, it needs 'mrcctl route add %s ADDRESS roce'\n",
				     qp->net->netdev->name, &qp->config.ends.remote,
				     qp->net->netdev->name);
}

/* Only the later half of the wait counts, since answers may still have been on their way before. */
static enum mrc_qp_error why_retries_ran_out(const struct mrc_qp *qp, u64 waited_ns)
{
	u16 planes = mrc_channel_planes(&qp->channel);
	const struct mrc_paths *paths = &qp->channel.peer->paths;
	u64 lately_ns = qp->channel.now_ns - waited_ns / 2;

	if (!planes)
		return MRC_QP_ERROR_NO_PLANE;
	if (!(planes & READ_ONCE(paths->allowed_planes)))
		return MRC_QP_ERROR_ALL_DENIED;
	if (qp->heard_ns > lately_ns)
		return MRC_QP_ERROR_DATA_LOST;
	if (qp->channel.view->local || READ_ONCE(paths->answered_ns) > lately_ns)
		return MRC_QP_ERROR_QP_SILENT;
	return MRC_QP_ERROR_NODE_SILENT;
}

static struct mrc_qp_failure explain(const struct mrc_qp *qp, enum mrc_qp_error cause)
{
	struct mrc_qp_failure failure = { .cause = cause };
	u64 waited_ns = qp->channel.now_ns - qp->requester.requests.sender.progress_ns;

	if (cause == MRC_QP_ERROR_REQUEST)
		failure.status = qp->requester.failure;
	if (failure.status == IB_WC_RETRY_EXC_ERR && qp->channel.peer) {
		failure.cause = why_retries_ran_out(qp, waited_ns);
		failure.wait_ms = min_t(u64, div_u64(waited_ns, NSEC_PER_MSEC), U32_MAX);
	}
	return failure;
}

void mrc_failure_record(struct mrc_qp *qp, enum mrc_qp_error cause)
{
	struct mrc_event event = {
		.kind = MRC_EVENT_QP,
		.qp = {
			.number = qp->number,
			.connected = qp->channel.peer,
			.peer = qp->config.ends.remote,
			.peer_number = qp->config.remote_qpn,
			.creator = qp->creator,
			.failure = explain(qp, cause),
		},
	};

	qp->last_failure = event.qp.failure;
	trace_mrc_qp_error(qp->net, &event.qp);
	mrc_history_record(&qp->net->history, &event);
}
