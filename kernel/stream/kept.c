// SPDX-License-Identifier: GPL-2.0
#include "stream/kept.h"

/* Each CPU may be this far from the device's count. */
#define HELD_BATCH	SZ_1M

static struct kmem_cache *kept_cache;

int mrc_kept_init(void)
{
	kept_cache = KMEM_CACHE(mrc_kept, SLAB_HWCACHE_ALIGN);
	return kept_cache ? 0 : -ENOMEM;
}

void mrc_kept_exit(void)
{
	kmem_cache_destroy(kept_cache);
}

/* How many kept packets need the skb. Together they hold one reference. */
static atomic_t *keepers(struct sk_buff *skb)
{
	return (atomic_t *)skb->cb;
}

struct mrc_kept *mrc_keep(struct mrc_held_memory *memory, const struct mrc_packet *packet)
{
	struct mrc_kept *kept = kmem_cache_alloc(kept_cache, GFP_ATOMIC | __GFP_NOWARN);
	s64 bytes = sizeof(*kept);

	if (!kept)
		return NULL;
	kept->packet = *packet;
	kept->memory = memory;
	kept->issued = false;
	kept->job.pending = false;
	kept->job.cpu = smp_processor_id();
	if (atomic_inc_return(keepers(packet->skb)) == 1)
		bytes += skb_get(packet->skb)->truesize;
	percpu_counter_add_batch(&memory->bytes, bytes, HELD_BATCH);
	return kept;
}

void mrc_kept_drop_payload(struct mrc_kept *kept)
{
	struct sk_buff *skb = kept->packet.skb;

	kept->packet.skb = NULL;
	if (!skb || !atomic_dec_and_test(keepers(skb)))
		return;
	percpu_counter_add_batch(&kept->memory->bytes, -(s64)skb->truesize, HELD_BATCH);
	napi_consume_skb(skb, NAPI_POLL_WEIGHT);
}

void mrc_kept_free(struct mrc_kept *kept)
{
	mrc_job_withdraw(&kept->job);
	mrc_kept_drop_payload(kept);
	percpu_counter_add_batch(&kept->memory->bytes, -(s64)sizeof(*kept), HELD_BATCH);
	kmem_cache_free(kept_cache, kept);
}

void mrc_kept_store(struct mrc_kept *kept)
{
	struct mrc_buffer buffer = mrc_target_buffer(&kept->target);

	if (mrc_buffer_scatter(&buffer, kept->target.offset, &kept->packet))
		mrc_kept_drop_payload(kept);
}

static bool store(struct mrc_job *job)
{
	mrc_kept_store(container_of(job, struct mrc_kept, job));
	return true;
}

void mrc_kept_store_by_lane(struct mrc_kept *kept, struct mrc_bell *bell)
{
	kept->job.run = store;
	kept->job.bell = bell;
	kept->job.bytes = kept->packet.payload_size;
	mrc_lane_add(kept->job.cpu, &kept->job);
}
