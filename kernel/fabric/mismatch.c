// SPDX-License-Identifier: GPL-2.0
#include <linux/jiffies.h>

#include "fabric/mismatch.h"

/* A node that has been mended or taken away may never say so. */
#define MEMORY	(10 * 60 * HZ)

void mrc_mismatch_note(struct mrc_mismatches *all, enum mrc_mismatch_kind kind,
		       const union mrc_address *peer, u32 theirs, u32 ours)
{
	struct mrc_mismatch *latest = &all->latest[kind];

	spin_lock_bh(&all->lock);
	if (theirs != ours)
		*latest = (struct mrc_mismatch){ *peer, get_jiffies_64(), theirs };
	else if (mrc_address_equal(&latest->peer, peer))
		latest->value = 0;
	spin_unlock_bh(&all->lock);
}

bool mrc_mismatch_get(struct mrc_mismatches *all, enum mrc_mismatch_kind kind, u32 ours,
		      struct mrc_mismatch *found)
{
	spin_lock_bh(&all->lock);
	*found = all->latest[kind];
	spin_unlock_bh(&all->lock);
	return found->value && found->value != ours &&
	       time_is_after_jiffies64(found->seen + MEMORY);
}
