/* SPDX-License-Identifier: GPL-2.0 */
/* What a packet's IP headers say of its treatment, and who decides that. */
#ifndef MRC_FABRIC_CLASS_H
#define MRC_FABRIC_CLASS_H

#include "fabric/settings.h"
#include "proto/envelope.h"
#include "proto/wire.h"

/* In what a program has asked for, 0 leaves the choice to the device. */
struct mrc_class {
	u8 dscp;
	u8 hop_limit;		/* 0 for the usual */
};

#define MRC_ANY_CLASS	((struct mrc_class){})

static inline struct mrc_class mrc_class_or(const struct mrc_settings *settings,
					    struct mrc_class asked, const u32 *dscp)
{
	if (likely(!asked.dscp) || READ_ONCE(settings->pin_classes))
		asked.dscp = READ_ONCE(*dscp);
	return asked;
}

static inline struct mrc_class mrc_data_class(const struct mrc_settings *settings,
					      struct mrc_class asked)
{
	return mrc_class_or(settings, asked, &settings->dscp_data);
}

static inline struct mrc_class mrc_resend_class(const struct mrc_settings *settings,
						struct mrc_class asked)
{
	return mrc_class_or(settings, asked, &settings->dscp_resend);
}

static inline struct mrc_class mrc_control_class(const struct mrc_settings *settings,
						 struct mrc_class asked)
{
	asked.dscp = READ_ONCE(settings->dscp_control);
	return asked;
}

/* A switch that trims writes a DSCP. Returns the reason for the NACK, or 0 for any other DSCP. */
static inline u8 mrc_trim_reason(const struct mrc_settings *settings, u8 dscp)
{
	if (dscp == READ_ONCE(settings->dscp_trimmed))
		return MRC_NACK_TRIMMED;
	return dscp == READ_ONCE(settings->dscp_trimmed_last_hop) ? MRC_NACK_TRIMMED_LAST_HOP : 0;
}

static inline void mrc_class_apply(struct mrc_envelope *envelope, struct mrc_class class)
{
	envelope->traffic_class = class.dscp << 2;
	envelope->hop_limit = class.hop_limit ?: envelope->hop_limit;
}

#endif
