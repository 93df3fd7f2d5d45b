// SPDX-License-Identifier: GPL-2.0
#include "stream/burst.h"

static DEFINE_PER_CPU(struct mrc_part, draft[MRC_MAX_BURST]);

void mrc_burst_open(struct mrc_burst *burst, const struct mrc_view *view, u16 path,
		    struct mrc_class class, u32 first_psn)
{
	burst->way = mrc_way_of(view, path, MRC_TRAFFIC_DATA);
	mrc_view_envelope(view, path, &burst->envelope);
	mrc_class_apply(&burst->envelope, class);
	burst->envelope.traffic_class |= MRC_ECN_CAPABLE;
	burst->parts = this_cpu_ptr(&draft[0]);
	burst->first_psn = first_psn;
	burst->payload_size = 0;
	burst->part_count = 0;
	burst->packets = 0;
}

bool mrc_burst_send(struct mrc_burst *burst, const struct mrc_part **unreadable)
{
	struct mrc_frame frame __uninitialized;
	struct mrc_part *part;

	frame.envelope = burst->envelope;
	mrc_frame_open(&frame);
	for (part = burst->parts; part < burst->parts + burst->part_count && !frame.failed; part++) {
		mrc_frame_begin(&frame, &part->header, part->payload_size);
		mrc_frame_repeat(&frame, part->repeats, part->ack_requests);
		if (!mrc_buffer_gather(&part->message, part->offset,
				       (1 + part->repeats) * part->payload_size, &frame))
			*unreadable = part;
		mrc_frame_end(&frame);
	}
	return mrc_transmit_by(&burst->way, &frame);
}

static void redeem(const struct mrc_burst_job *job)
{
	if (!job->burst.way.local)
		mrc_line_redeem(job->burst.way.net, job->burst.way.plane, job->job.bytes);
}

/* What cannot be read is resent like any frame that did not leave, and then fails its stream. */
static bool send(struct mrc_job *lane_job)
{
	struct mrc_burst_job *job = container_of(lane_job, struct mrc_burst_job, job);
	const struct mrc_part *unreadable;

	if (mrc_burst_send(&job->burst, &unreadable))
		job->left_ns = ktime_get_ns();
	redeem(job);
	return !job->left_ns;
}

struct mrc_burst_job *mrc_burst_issue(const struct mrc_burst *burst, struct mrc_bell *bell)
{
	const struct mrc_way *way = &burst->way;
	struct mrc_burst_job *job;

	job = kmalloc(struct_size(job, parts, burst->part_count), GFP_ATOMIC | __GFP_NOWARN);
	if (!job)
		return NULL;
	job->job.run = send;
	job->job.bell = bell;
	job->job.bytes = SKB_TRUESIZE(burst->packets * burst->segment_size);
	job->left_ns = 0;
	job->burst = *burst;
	job->burst.parts = memcpy(job->parts, burst->parts,
				  flex_array_size(job, parts, burst->part_count));
	if (!way->local)
		mrc_line_promise(way->net, way->plane, job->job.bytes);
	mrc_lane_add(mrc_lane_choose(way->net, way->plane), &job->job);
	return job;
}

void mrc_burst_take_over(struct mrc_burst_job *job)
{
	if (!mrc_job_withdraw(&job->job))
		return;
	mrc_count(job->burst.way.net, MRC_COUNT_JOBS_TAKEN_OVER);
	send(&job->job);
}

void mrc_burst_cancel(struct mrc_burst_job *job)
{
	if (mrc_job_withdraw(&job->job))
		redeem(job);
}
