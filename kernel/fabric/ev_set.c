// SPDX-License-Identifier: GPL-2.0
#include <linux/jhash.h>

#include "fabric/ev_set.h"

static_assert(MRC_MAX_EVS == MRC_MAX_PATHS);

static bool same_ev(const struct mrc_ev *a, const struct mrc_ev *b)
{
	return a->port == b->port && !memcmp(a->value, b->value, sizeof(a->value));
}

static void set_ev(const struct mrc_profile_version *version, struct mrc_ev_entry *entry,
		   const struct mrc_ev *ev, enum mrc_ev_state state)
{
	memmove(entry->ev.value, ev->value, sizeof(ev->value));
	entry->ev.port = ev->port;
	entry->ev.state = state;
	entry->revision = version->revision;
}

/*
 * The planes take turns. Each generates from its own stretch of the values, and each node from its
 * own order of them, or they would all meet on the same few links. One that is @kept stays as it is.
 */
static void make_ev(struct mrc_profile_version *version, unsigned int index, unsigned long planes,
		    u32 salt, bool kept)
{
	unsigned int count = hweight16(planes), slot = index / count, rank = index % count;
	unsigned int plane = find_nth_bit(&planes, MRC_MAX_PLANES, rank);
	struct mrc_ev ev = { .port = plane + 1 };

	if (kept && version->evs[index].ev.port == ev.port)
		return;
	if (version->settings.mode == MRC_MODE_GENERATED)
		mrc_ev_generate(ev.value, &version->settings.fields,
				rank * (MRC_MAX_EVS / count) + slot, salt);
	else
		put_unaligned_be16(mrc_path_source_port(mrc_path_id(plane, slot)), ev.value);
	if (!same_ev(&ev, &version->evs[index].ev))
		set_ev(version, &version->evs[index], &ev, MRC_EV_GOOD);
}

void mrc_ev_set_fill(struct mrc_profile_version *version, const struct mrc_profile_version *old,
		     const struct mrc_net *net)
{
	const struct mrc_profile_settings *settings = &version->settings;
	u32 salt = jhash(net->netdev->dev_addr, ETH_ALEN, 0);
	u16 planes = net->attached_planes;
	unsigned int index;

	if (settings->mode == old->settings.mode)
		/* The hand-over puts right any state that changes meanwhile. */
		data_race(memcpy(version->evs, old->evs,
				 min(settings->count, old->settings.count) * sizeof(*old->evs)));
	/* An EV in use stays on its port. */
	if (old->settings.state == MRC_PROFILE_ONLINE && settings->state == MRC_PROFILE_ONLINE)
		planes = old->planes;
	if (settings->mode == MRC_MODE_EXPLICIT || !planes)
		return;
	version->made_for = planes;
	for (index = 0; index < settings->count; index++)
		make_ev(version, index, planes, salt,
			planes == old->made_for &&
			!memcmp(&settings->fields, &old->settings.fields, sizeof(settings->fields)));
}

static int check_edit(const struct mrc_profile_version *version, const struct mrc_ev_edit *edit,
		      struct netlink_ext_ack *extack)
{
	bool replaces = edit->flags & MRC_EDIT_REPLACE;
	u8 port = replaces ? edit->to.port : edit->from.port;

	if (edit->flags & ~(MRC_EDIT_REPLACE | MRC_EDIT_ALL_COPIES) ||
	    edit->to.state < MRC_EV_GOOD || edit->to.state > MRC_EV_DENIED)
		NL_SET_ERR_MSG(extack, "an EV's state is good, bad or denied");
	else if (replaces && version->settings.mode != MRC_MODE_EXPLICIT)
		NL_SET_ERR_MSG(extack, "only explicit EVs can be replaced");
	else if (!port || port > MRC_MAX_PLANES)
		NL_SET_ERR_MSG(extack, "an EV's port is from 1 to 16");
	else
		return 0;
	return -EINVAL;
}

/* Returns whether any EV matched. */
static bool apply_edit(struct mrc_profile_version *version, const struct mrc_ev_edit *edit)
{
	const struct mrc_ev *result = edit->flags & MRC_EDIT_REPLACE ? &edit->to : &edit->from;
	struct mrc_ev_entry *entry;
	bool found = false;

	for (entry = version->evs; entry < version->evs + version->settings.count; entry++) {
		if (!same_ev(&entry->ev, &edit->from))
			continue;
		if (!same_ev(&entry->ev, result) || entry->ev.state != edit->to.state)
			set_ev(version, entry, result, edit->to.state);
		found = true;
		if (!(edit->flags & MRC_EDIT_ALL_COPIES))
			break;
	}
	return found;
}

/* A file may deny an EV that another node or release generated. That takes the place of one of ours. */
static bool adopt(struct mrc_profile_version *version, const struct mrc_ev_edit *edit)
{
	struct mrc_ev_entry *entry;

	if (version->settings.mode != MRC_MODE_GENERATED || edit->to.state != MRC_EV_DENIED ||
	    !mrc_ev_in_range(edit->from.value, &version->settings.fields))
		return false;
	for (entry = version->evs; entry < version->evs + version->settings.count; entry++) {
		if (entry->ev.port == edit->from.port && entry->ev.state != MRC_EV_DENIED) {
			set_ev(version, entry, &edit->from, MRC_EV_DENIED);
			return true;
		}
	}
	return false;
}

int mrc_ev_set_edit(struct mrc_profile_version *version, struct mrc_ev_edits edits,
		    struct netlink_ext_ack *extack)
{
	const struct mrc_ev_edit *edit;
	int err;

	for (edit = edits.edit; edit < edits.edit + edits.count; edit++) {
		err = check_edit(version, edit, extack);
		if (err)
			return err;
		if (!apply_edit(version, edit) && !adopt(version, edit)) {
			NL_SET_ERR_MSG(extack, "the profile has no such EV");
			return -ENOENT;
		}
	}
	return 0;
}

/* To a peer, an EV that has moved or reads differently is a new path. */
static void place_ev(struct mrc_profile_version *version, struct mrc_ev_entry *entry,
		     const struct mrc_profile *format)
{
	unsigned int plane = entry->ev.port - 1;
	u16 path = mrc_path_id(plane, version->in_plane[plane]++);
	u8 expanded[MRC_EV_BYTES] = {};

	if (format)
		mrc_ev_expand(expanded, entry->ev.value, &version->settings.fields,
			      &mrc_profile_now(format)->settings.places);
	if (path != entry->path || memcmp(expanded, entry->expanded, sizeof(expanded)))
		entry->revision = version->revision;
	entry->path = path;
	memcpy(entry->expanded, expanded, sizeof(expanded));
	version->planes |= BIT(plane);
	version->per_plane = max(version->per_plane, version->in_plane[plane]);
}

static void index_paths(struct mrc_profile_version *version)
{
	unsigned int plane, index;

	for (plane = 1; plane < MRC_MAX_PLANES; plane++)
		version->first[plane] = version->first[plane - 1] + version->in_plane[plane - 1];
	for (index = 0; index < version->settings.count; index++) {
		u16 path = version->evs[index].path;

		plane = mrc_path_plane(path);
		version->by_path[version->first[plane] + mrc_path_slot(path)] = index;
	}
}

int mrc_ev_set_lay_out(struct mrc_profile_version *version, const struct mrc_profile *format,
		       struct netlink_ext_ack *extack)
{
	const struct mrc_profile_settings *wire = NULL;
	struct mrc_ev_entry *entry;

	if (format) {
		wire = &mrc_profile_now(format)->settings;
		version->format = wire->mode;
	}
	if (wire && !mrc_ev_fields_fit(&version->settings.fields, &wire->places)) {
		NL_SET_ERR_MSG(extack, "the fields are more, or wider, than the format's");
		return -EINVAL;
	}
	for (entry = version->evs; entry < version->evs + version->settings.count; entry++) {
		if (!entry->ev.port) {
			NL_SET_ERR_MSG(extack, "an EV is missing, or there is no plane for it");
			return -EINVAL;
		}
		place_ev(version, entry, format);
	}
	if (version->per_plane * hweight16(version->planes) > MRC_MAX_PATHS) {
		NL_SET_ERR_MSG(extack, "the ports times the most EVs on one may be at most 256");
		return -E2BIG;
	}
	index_paths(version);
	return 0;
}

static void report(struct mrc_net *net, const struct mrc_profile *profile,
		   const struct mrc_profile_version *version, const struct mrc_ev *ev)
{
	struct mrc_event event = { .kind = MRC_EVENT_EV, .ev = { profile->key.id, *ev } };

	if (version->settings.events & BIT(ev->state))
		mrc_history_record(&net->history, &event);
}

void mrc_ev_set_hand_over(struct mrc_net *net, const struct mrc_profile *profile,
			  const struct mrc_profile_version *old,
			  struct mrc_profile_version *version)
{
	unsigned int index;

	if (old->settings.state != MRC_PROFILE_ONLINE ||
	    version->settings.state != MRC_PROFILE_ONLINE)
		return;
	for (index = 0; index < version->settings.count; index++) {
		const struct mrc_ev *before = &old->evs[index].ev;
		struct mrc_ev_entry *entry = &version->evs[index];

		if (entry->revision != version->revision)
			entry->ev.state = before->state;
		else if (same_ev(&entry->ev, before) && entry->ev.state != before->state)
			report(net, profile, version, &entry->ev);
	}
}

void mrc_ev_set_follow(const struct mrc_profile_version *evs, u32 revision,
		       struct mrc_paths *paths, u64 now_ns)
{
	const struct mrc_ev_entry *entry;

	for (entry = evs->evs; entry < evs->evs + evs->settings.count; entry++) {
		bool bad = READ_ONCE(entry->ev.state) == MRC_EV_BAD;

		if (revision ? entry->revision > revision : bad)
			mrc_paths_restart(paths, entry->path, bad, now_ns);
	}
}

static bool may_condemn(const struct mrc_profile_version *version)
{
	unsigned int active = 0, index;

	for (index = 0; index < version->settings.count; index++)
		active += version->evs[index].ev.state == MRC_EV_GOOD;
	return active > version->settings.min_active;
}

void mrc_ev_set_judge(struct mrc_net *net, struct mrc_profile *profile, u32 revision, u16 path,
		      enum mrc_ev_state verdict)
{
	struct mrc_profile_version *version;
	const struct mrc_ev_entry *entry;

	spin_lock(&profile->lock);
	version = rcu_dereference_protected(profile->version, lockdep_is_held(&profile->lock));
	entry = mrc_ev_of(version, path);
	if (entry && entry->revision <= revision && entry->ev.state != MRC_EV_DENIED &&
	    entry->ev.state != verdict && (verdict == MRC_EV_GOOD || may_condemn(version))) {
		WRITE_ONCE(version->evs[entry - version->evs].ev.state, verdict);
		report(net, profile, version, &entry->ev);
	}
	spin_unlock(&profile->lock);
}
