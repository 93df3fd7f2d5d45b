// SPDX-License-Identifier: GPL-2.0
/*
 * Times what every payload byte costs at least, by the module's own routines: the sender's copy
 * with its CRC, then the receiver's CRC, and its copy. Loading it measures; its parameters report.
 */
#include <linux/module.h>
#include <linux/sizes.h>
#include <linux/vmalloc.h>

#include "frame/crc.c"

#define PAYLOAD_SIZE	SZ_4K
/* In a frame, a write's headers and an iCRC lie between payloads. */
#define PACKET_SIZE	(PAYLOAD_SIZE + 36)
#define BURST		8
#define BURST_SIZE	(BURST * PAYLOAD_SIZE)
#define ROUNDS		16

static unsigned int message_size = SZ_4M;
module_param(message_size, uint, 0444);
MODULE_PARM_DESC(message_size, "in bytes, a multiple of 32 KiB");

static unsigned long copy_crc_ns, crc_ns, copy_ns, all_ns;
module_param(copy_crc_ns, ulong, 0444);
MODULE_PARM_DESC(copy_crc_ns, "for copying a message into frames, with its CRCs");
module_param(crc_ns, ulong, 0444);
MODULE_PARM_DESC(crc_ns, "for the CRCs of those frames");
module_param(copy_ns, ulong, 0444);
MODULE_PARM_DESC(copy_ns, "for copying the message out of them");
module_param(all_ns, ulong, 0444);
MODULE_PARM_DESC(all_ns, "for all three, frame by frame");

enum { FILL = 1, CHECK = 2, PLACE = 4 };

/* One frame is used over and over, and so stays in the cache, as between two ends on one core. */
static u8 *source, *frame, *target;

static void pass_burst(unsigned int passes, size_t offset)
{
	enum mrc_crc_method method;
	size_t size = PAYLOAD_SIZE, i;
	u32 crc;

	/* As for a packet, whose size the compiler cannot know. */
	OPTIMIZER_HIDE_VAR(size);
	if (passes & FILL) {
		method = mrc_crc_begin();
		for (i = 0; i < BURST; i++) {
			crc = mrc_crc_copy(method, 0, frame + i * PACKET_SIZE,
					   source + offset + i * size, size);
			barrier_data(&crc);
		}
		mrc_crc_end(method);
	}
	if (passes & CHECK) {
		method = mrc_crc_begin();
		for (i = 0; i < BURST; i++) {
			crc = mrc_crc(method, 0, frame + i * PACKET_SIZE, size);
			barrier_data(&crc);
		}
		mrc_crc_end(method);
	}
	if (passes & PLACE)
		for (i = 0; i < BURST; i++)
			mrc_copy(target + offset + i * size, frame + i * PACKET_SIZE, size);
}

/* Of the quickest round, since the others were disturbed or found the caches cold. */
static unsigned long time_ns(unsigned int passes)
{
	u64 best_ns = U64_MAX;
	unsigned int round;

	for (round = 0; round < ROUNDS; round++) {
		u64 start_ns = ktime_get_ns();
		size_t offset;

		for (offset = 0; offset < message_size; offset += BURST_SIZE)
			pass_burst(passes, offset);
		best_ns = min(best_ns, ktime_get_ns() - start_ns);
		cond_resched();
	}
	return best_ns;
}

static int __init floor_init(void)
{
	if (!message_size || message_size % BURST_SIZE)
		return -EINVAL;
	source = vzalloc(2UL * message_size + BURST * PACKET_SIZE);
	if (!source)
		return -ENOMEM;
	target = source + message_size;
	frame = target + message_size;

	mrc_crc_init();
	copy_crc_ns = time_ns(FILL);
	crc_ns = time_ns(CHECK);
	copy_ns = time_ns(PLACE);
	all_ns = time_ns(FILL | CHECK | PLACE);
	vfree(source);
	return 0;
}

static void __exit floor_exit(void)
{
}

module_init(floor_init);
module_exit(floor_exit);

MODULE_DESCRIPTION("The least that a byte can cost a software RDMA transport");
MODULE_LICENSE("GPL");
