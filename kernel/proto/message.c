// SPDX-License-Identifier: GPL-2.0
#include "proto/message.h"

/* A reply has no number, but its length is known. A send's is not, but it has a number. */
bool mrc_message_issue(struct mrc_message *message, const struct mrc_piece *piece, u32 ahead,
		       unsigned int mtu_shift, u32 *offset)
{
	u64 start = message->offset + ((u64)ahead << mtu_shift);
	u64 end = start + piece->payload_size;

	if (!message->kind || end >= message->room ||
	    (piece->traits & (MRC_MESSAGE_KINDS | MRC_IS_FIRST | MRC_IS_LAST)) != message->kind ||
	    ((piece->traits & MRC_HAS_METH) && piece->msn != message->msn) ||
	    piece->payload_size != (u32)piece->count << mtu_shift)
		return false;
	message->issued = max(message->issued, ahead + piece->count);
	*offset = start;
	return true;
}

bool mrc_message_retire(struct mrc_message *message, const struct mrc_piece *piece)
{
	bool begins = !message->kind;

	if (piece->traits & MRC_IS_LAST) {
		*message = (struct mrc_message){ .ended = message->ended + 1, .msn = piece->msn };
		return false;
	}
	message->kind = piece->traits & MRC_MESSAGE_KINDS;
	message->msn = piece->msn;
	message->issued -= min_t(u32, message->issued, piece->count);
	message->offset += piece->payload_size;
	return begins;
}
