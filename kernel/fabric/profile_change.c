// SPDX-License-Identifier: GPL-2.0
#include "fabric/profile_change.h"

/* With the reason for the sender of the request. */
#define REFUSE(extack, code, reason)	({ NL_SET_ERR_MSG(extack, reason); -(code); })

/* What every profile starts from. */
static const struct mrc_profile_version blank;

static int check_format(const struct mrc_profile_settings *settings,
			struct netlink_ext_ack *extack)
{
	const struct mrc_ev_places *places = &settings->places;

	if (settings->mode < MRC_MODE_STRUCTURED || settings->mode > MRC_MODE_UDP)
		return REFUSE(extack, EINVAL, "a format's mode is structured, srv6 or udp");
	if (memchr(places->widths, 0, places->count) ||
	    (settings->state == MRC_PROFILE_ONLINE && !places->count))
		return REFUSE(extack, EINVAL, "a format needs widths, each of at least 1 bit");
	if (!mrc_ev_places_fit(places, settings->mode))
		return REFUSE(extack, E2BIG, "udp holds 16 bits, structured 32 and srv6 256");
	return 0;
}

static int check_cc(const struct mrc_profile_settings *settings, struct netlink_ext_ack *extack)
{
	if (settings->mode != MRC_MODE_NO_CC && settings->mode != MRC_MODE_NSCC)
		return REFUSE(extack, EINVAL, "a CC profile's mode is nscc or none");
	if (!mrc_cc_config_valid(&settings->cc))
		return REFUSE(extack, EINVAL, "a parameter of NSCC is out of range");
	return 0;
}

static int check_ev(const struct mrc_profile_settings *settings, struct netlink_ext_ack *extack)
{
	if (settings->mode < MRC_MODE_AUTOMATIC || settings->mode > MRC_MODE_GENERATED)
		return REFUSE(extack, EINVAL, "an EV profile is automatic, explicit or generated");
	if (settings->mode != MRC_MODE_AUTOMATIC && !settings->has_format)
		return REFUSE(extack, EINVAL, "explicit and generated EVs need a format");
	if (settings->count > MRC_MAX_EVS)
		return REFUSE(extack, E2BIG, "a profile holds at most 256 EVs");
	if (!settings->count || settings->min_active > settings->count)
		return REFUSE(extack, EINVAL, "the count must be at least 1, and min-active");
	if (settings->events & ~(BIT(MRC_EV_GOOD) | BIT(MRC_EV_BAD)))
		return REFUSE(extack, EINVAL, "only the states good and bad have events");
	if (!mrc_ev_fields_valid(&settings->fields))
		return REFUSE(extack, EINVAL, "a field's numbers exceed its width or its mask");
	if (settings->mode == MRC_MODE_GENERATED && settings->state == MRC_PROFILE_ONLINE &&
	    !settings->fields.count)
		return REFUSE(extack, EINVAL, "generated EVs need fields");
	return 0;
}

static bool same_frame(const struct mrc_profile_settings *a, const struct mrc_profile_settings *b)
{
	return a->mode == b->mode && a->format_id == b->format_id && a->count == b->count &&
	       a->min_active == b->min_active && !memcmp(&a->places, &b->places, sizeof(a->places));
}

static int check(enum mrc_profile_kind kind, const struct mrc_profile_settings *from,
		 const struct mrc_profile_settings *to, struct netlink_ext_ack *extack)
{
	if (abs((int)to->state - (int)from->state) > 1)
		return REFUSE(extack, EINVAL, "a profile must be offline between init and online");
	if (to->state == MRC_PROFILE_INIT)
		return to->mode == from->mode ? 0 :
		       REFUSE(extack, EINVAL, "a profile in init has no settings: take it offline");
	if (from->state == MRC_PROFILE_ONLINE && to->state == MRC_PROFILE_ONLINE &&
	    !same_frame(from, to))
		return REFUSE(extack, EINVAL, "take the profile offline to change this");
	if (kind == MRC_PROFILE_FORMAT)
		return check_format(to, extack);
	return kind == MRC_PROFILE_EV ? check_ev(to, extack) : check_cc(to, extack);
}

/* The format that a profile with these settings keeps ONLINE, if any. */
static bool needs_format(const struct mrc_profile_settings *settings, struct mrc_profile_key *key)
{
	*key = (struct mrc_profile_key){ settings->format_id, MRC_PROFILE_FORMAT };
	return settings->state == MRC_PROFILE_ONLINE &&
	       (settings->mode == MRC_MODE_EXPLICIT || settings->mode == MRC_MODE_GENERATED);
}

static int replace(struct mrc_net *net, struct mrc_profile *profile,
		   struct mrc_profile_version *version, struct netlink_ext_ack *extack)
{
	struct mrc_profile_version *old = rtnl_dereference(profile->version);
	struct mrc_profile_key format;
	bool busy;

	spin_lock_bh(&profile->lock);
	busy = profile->users && version->settings.state != MRC_PROFILE_ONLINE;
	if (!busy) {
		mrc_ev_set_hand_over(net, profile, old, version);
		rcu_assign_pointer(profile->version, version);
	}
	spin_unlock_bh(&profile->lock);
	if (busy)
		return REFUSE(extack, EBUSY, "a queue pair or an online EV profile uses it");

	if (needs_format(&old->settings, &format))
		mrc_profile_put(mrc_profile_find(net, format));
	/* Views point to the old version, so they must be outdated before it goes. */
	if (old->settings.state == MRC_PROFILE_ONLINE)
		mrc_net_changed(net);
	kvfree_rcu(old, rcu);
	return 0;
}

/* Takes over @version, and frees it on failure. */
static int install(struct mrc_net *net, struct mrc_profile_key key,
		   struct mrc_profile_version *version, struct netlink_ext_ack *extack)
{
	struct mrc_profile *profile = mrc_profile_find(net, key), *format = NULL;
	struct mrc_profile_key format_key;
	int err = 0;

	if (needs_format(&version->settings, &format_key)) {
		format = mrc_profile_get(net, format_key);
		if (!format)
			err = REFUSE(extack, EINVAL, "the profile's format is not online");
	}
	if (!err && key.kind == MRC_PROFILE_EV && version->settings.state == MRC_PROFILE_ONLINE)
		err = mrc_ev_set_lay_out(version, format, extack);
	if (!err)
		err = profile ? replace(net, profile, version, extack) :
				mrc_profile_add(net, key, version, extack);
	if (err) {
		mrc_profile_put(format);
		kvfree(version);
	}
	return err;
}

int mrc_profile_change(struct mrc_net *net, struct mrc_profile_key key,
		       const struct mrc_profile_settings *settings, struct mrc_ev_edits edits,
		       struct netlink_ext_ack *extack)
{
	struct mrc_profile *profile = mrc_profile_find(net, key);
	const struct mrc_profile_version *old = profile ? mrc_profile_now(profile) : &blank;
	struct mrc_profile_version *version;
	int err;

	err = check(key.kind, &old->settings, settings, extack);
	if (err)
		return err;
	if (settings->state == MRC_PROFILE_INIT) {
		if (edits.count)
			return REFUSE(extack, EINVAL, "a profile in init has no EVs");
		if (profile)
			mrc_profile_remove(net, profile);
		return 0;
	}

	version = kvzalloc(struct_size(version, evs, settings->count), GFP_KERNEL);
	if (!version)
		return -ENOMEM;
	version->settings = *settings;
	version->revision = old->revision + 1;
	mrc_ev_set_fill(version, old, net);
	err = mrc_ev_set_edit(version, edits, extack);
	if (err && profile) {
		version->settings.state = old->settings.state;
		/* The other settings were checked for the state that has now been refused. */
		if (check(key.kind, &old->settings, &version->settings, NULL)) {
			kvfree(version);
			return err;
		}
	}
	return install(net, key, version, extack) ?: err;
}
