/* SPDX-License-Identifier: GPL-2.0 */
/* Entropy values (EVs): from the bits that a controller gives to those on the wire. */
#ifndef MRC_PROTO_EV_H
#define MRC_PROTO_EV_H

#include "mrc_profile.h"
#include "proto/envelope.h"

/* A format cuts the wire's bits into places. Field i goes at the low end of place i. */
struct mrc_ev_places {
	u8 widths[MRC_MAX_EV_FIELDS];
	u32 count;
};

struct mrc_ev_fields {
	struct mrc_ev_field field[MRC_MAX_EV_FIELDS];
	u32 count;
};

/* Whether the wire has room for all the places in a format of this @mode. */
bool mrc_ev_places_fit(const struct mrc_ev_places *places, enum mrc_profile_mode mode);

/* Whether each field's numbers agree with its width and its mask. */
bool mrc_ev_fields_valid(const struct mrc_ev_fields *fields);
bool mrc_ev_fields_fit(const struct mrc_ev_fields *fields, const struct mrc_ev_places *places);

/* The rest need valid fields that fit. Every value has MRC_EV_BYTES. */

/* Values repeat only after every combination has been used, and neighbours differ throughout. */
void mrc_ev_generate(u8 *value, const struct mrc_ev_fields *fields, u32 number, u32 salt);

/* Whether it is one of those combinations. */
bool mrc_ev_in_range(const u8 *value, const struct mrc_ev_fields *fields);

void mrc_ev_expand(u8 *expanded, const u8 *value, const struct mrc_ev_fields *fields,
		   const struct mrc_ev_places *places);

/* Writes an EV into an envelope that has no outer header yet. */
void mrc_ev_apply(struct mrc_envelope *envelope, const u8 *expanded, enum mrc_profile_mode mode);

#endif
