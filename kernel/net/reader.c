// SPDX-License-Identifier: GPL-2.0
#include "net/copy.h"
#include "net/reader.h"

bool mrc_reader_copy(struct mrc_reader *reader, void *to, u32 size)
{
	const u8 *data;
	u32 piece;

	for (; size && (piece = mrc_reader_take(reader, size, &data)); size -= piece, to += piece)
		mrc_copy(to, data, piece);
	return !size;
}
