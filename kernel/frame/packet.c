// SPDX-License-Identifier: GPL-2.0
#include "frame/copy.h"
#include "frame/packet.h"

bool mrc_reader_copy(struct mrc_reader *reader, void *to, u32 size)
{
	const u8 *data;
	u32 piece;

	for (; size && (piece = mrc_reader_take(reader, size, &data)); size -= piece, to += piece)
		mrc_copy(to, data, piece);
	return !size;
}

void mrc_packet_from_run(struct mrc_packet *single, const struct mrc_packet *run,
			 unsigned int index)
{
	*single = *run;
	single->count = 1;
	single->payload_size /= run->count;
	single->payload_offset += index * run->size;
	mrc_reader_skip(&single->payload, index * run->size);
	single->header.psn = (run->header.psn + index) & MRC_PSN_MASK;
	single->header.data.address += index * single->payload_size;
	single->header.ack_request &= index + 1 == run->count;
}
