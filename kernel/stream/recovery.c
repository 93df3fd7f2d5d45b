// SPDX-License-Identifier: GPL-2.0
/* What an outbound stream does about its peer's feedback, and when none comes. */
#include "stream/outbound.h"

/* Follows all feedback that the sender has taken. */
static void report(struct mrc_channel *channel, struct mrc_outbound *stream,
		   const struct mrc_findings *findings)
{
	if (stream->sender.has_unsent)
		mrc_outbound_retire_jobs(stream);
	mrc_peer_report(channel->peer, findings, stream->sender.loss.rtt_ns, channel->now_ns);
	if (channel->view && !channel->view->local)
		mrc_path_log_tally(&channel->peer->log, findings);
	if (unlikely(findings->needless_resends))
		mrc_count(channel->net, MRC_COUNT_SPURIOUS_RESENDS);
}

enum mrc_nack_verdict mrc_outbound_feedback(struct mrc_channel *channel,
					    struct mrc_outbound *stream,
					    const struct mrc_packet *packet)
{
	const struct mrc_header *header = &packet->header;
	struct mrc_sender *sender = &stream->sender;
	struct mrc_findings findings = {};

	/* What is known to have left can be judged. */
	if (sender->has_unsent)
		mrc_outbound_retire_jobs(stream);
	if (packet->traits & MRC_HAS_NETH) {
		enum mrc_nack_verdict verdict =
			mrc_sender_nack(sender, header, channel->now_ns, &findings);

		mrc_count(channel->net, MRC_COUNT_NACKS_RECEIVED);
		if (!mrc_psn_before(mrc_psn_expand(sender->window.next, header->nack.psn),
				    sender->window.next))
			mrc_count(channel->net, MRC_COUNT_RX_BAD_FEEDBACK);
		report(channel, stream, &findings);
		return verdict;
	}
	if (mrc_sender_sack(sender, header, channel->now_ns, &findings))
		report(channel, stream, &findings);
	else
		mrc_count(channel->net, MRC_COUNT_RX_BAD_FEEDBACK);
	return MRC_NACK_IGNORED;
}

bool mrc_outbound_ack(struct mrc_channel *channel, struct mrc_outbound *stream, u32 end)
{
	struct mrc_findings findings = {};

	if (!mrc_sender_ack(&stream->sender, end, channel->now_ns, &findings)) {
		mrc_count(channel->net, MRC_COUNT_RX_BAD_FEEDBACK);
		return false;
	}
	report(channel, stream, &findings);
	return true;
}

static void send_probe(struct mrc_channel *channel, struct mrc_outbound *stream, u16 id, u16 planes)
{
	struct mrc_header header = {
		.opcode = stream->source->probe_opcode,
		.dest_qpn = channel->remote_id,
		.sender_id = channel->local_id,
		.receiver_id = channel->remote_id,
		.probe_id = id,
	};

	mrc_transmit_header(channel->view,
			    mrc_paths_spray(&channel->peer->paths, &stream->sender.cursor, planes),
			    mrc_data_class(&channel->net->settings, channel->class), &header);
}

/* If one probe brought no progress, the next goes on every plane. */
void mrc_outbound_probe(struct mrc_channel *channel, struct mrc_outbound *stream)
{
	unsigned long planes = channel->view ? mrc_view_planes(channel->view, 0) : 0;
	u16 id = mrc_sender_probe(&stream->sender, channel->now_ns);
	unsigned int plane;

	stream->unasked = false;
	if (planes && stream->sender.timeouts == 1) {
		send_probe(channel, stream, id, planes);
		return;
	}
	for_each_set_bit(plane, &planes, MRC_MAX_PLANES)
		send_probe(channel, stream, id, BIT(plane));
}

/* While the other end is silent: asks whether its node is too, for the operator's sake. */
static void probe_node(struct mrc_channel *channel, struct mrc_outbound *stream)
{
	if (channel->view && !channel->view->local)
		mrc_peer_check_silence(channel->peer,
				       mrc_paths_pin(&channel->peer->paths, get_random_u32(),
						     mrc_view_planes(channel->view, 0)),
				       stream->sender.progress_ns);
}

/* It is not the peer that is silent if a lane's CPU is kept from its jobs. */
static void take_over_jobs(struct mrc_channel *channel, struct mrc_outbound *stream)
{
	struct mrc_burst_job *job;

	list_for_each_entry(job, &stream->jobs, node) {
		if (channel->budget <= 0)
			break;
		if (mrc_job_is_pending(&job->job))
			channel->budget -= job->burst.packets;
		mrc_burst_take_over(job);
	}
	mrc_outbound_retire_jobs(stream);
}

/* Returns whether it did. The deadline has passed, so the next turn comes at once and resends. */
static bool give_up_tail(struct mrc_channel *channel, struct mrc_outbound *stream)
{
	struct mrc_findings findings = {};

	if (!mrc_sender_give_up_tail(&stream->sender, channel->now_ns, &findings))
		return false;
	report(channel, stream, &findings);
	return true;
}

void mrc_outbound_watch(struct mrc_channel *channel, struct mrc_outbound *stream,
			u64 max_interval_ns)
{
	u64 deadline_ns = mrc_sender_deadline(&stream->sender, max_interval_ns);

	if (channel->now_ns >= deadline_ns && stream->sender.has_unsent) {
		take_over_jobs(channel, stream);
		/* The next turn sends again whatever did not leave. */
		mrc_channel_wake_at(channel, channel->now_ns);
		deadline_ns = mrc_sender_deadline(&stream->sender, max_interval_ns);
	}
	if (channel->now_ns >= deadline_ns && !give_up_tail(channel, stream)) {
		if (!stream->unasked) {
			stream->timeouts++;
			mrc_count(channel->net, MRC_COUNT_TIMEOUTS);
		}
		mrc_outbound_probe(channel, stream);
		if (stream->sender.timeouts > 1)
			probe_node(channel, stream);
		deadline_ns = mrc_sender_deadline(&stream->sender, max_interval_ns);
	}
	mrc_channel_wake_at(channel, deadline_ns);
}
