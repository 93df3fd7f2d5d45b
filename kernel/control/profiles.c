// SPDX-License-Identifier: GPL-2.0
#include "control/attributes.h"
#include "control/dump.h"
#include "control/profiles.h"
#include "fabric/profile_change.h"

#define EVS_PER_MESSAGE		32

static int check_kind(enum mrc_profile_kind kind, struct genl_info *info)
{
	int type;

	for (type = MRC_A_PROFILE_WIDTHS; type <= MRC_A_PROFILE_EDITS; type++) {
		enum mrc_profile_kind owner = MRC_PROFILE_EV;

		if (type == MRC_A_PROFILE_WIDTHS)
			owner = MRC_PROFILE_FORMAT;
		else if (type == MRC_A_PROFILE_CC)
			owner = MRC_PROFILE_CC;
		if (info->attrs[type] && kind != owner) {
			GENL_SET_ERR_MSG(info, "a setting belongs to another kind of profile");
			return -EINVAL;
		}
	}
	return 0;
}

static int check_array(struct genl_info *info, int type, size_t element_size, size_t most)
{
	const struct nlattr *array = info->attrs[type];

	if (array && nla_len(array) % element_size) {
		NL_SET_ERR_MSG_ATTR(info->extack, array, "the array ends within an element");
		return -EINVAL;
	}
	if (array && nla_len(array) / element_size > most) {
		NL_SET_ERR_MSG_ATTR(info->extack, array, "give at most 32 fields, and 256 edits");
		return -E2BIG;
	}
	return 0;
}

static void read_u32(u32 *value, const struct nlattr *attribute)
{
	if (attribute)
		*value = nla_get_u32(attribute);
}

static void read_settings(struct mrc_profile_settings *settings, struct nlattr *const *attributes)
{
	const struct nlattr *widths = attributes[MRC_A_PROFILE_WIDTHS];
	const struct nlattr *fields = attributes[MRC_A_PROFILE_FIELDS];

	if (attributes[MRC_A_PROFILE_STATE])
		settings->state = nla_get_u8(attributes[MRC_A_PROFILE_STATE]);
	if (attributes[MRC_A_PROFILE_MODE])
		settings->mode = nla_get_u8(attributes[MRC_A_PROFILE_MODE]);
	if (attributes[MRC_A_PROFILE_CC])
		nla_memcpy(&settings->cc, attributes[MRC_A_PROFILE_CC], sizeof(settings->cc));
	if (attributes[MRC_A_PROFILE_FORMAT_ID]) {
		settings->format_id = nla_get_u64(attributes[MRC_A_PROFILE_FORMAT_ID]);
		settings->has_format = true;
	}
	if (widths)
		settings->places.count = nla_memcpy(settings->places.widths, widths,
						    sizeof(settings->places.widths));
	if (fields)
		settings->fields.count = nla_memcpy(settings->fields.field, fields,
						    sizeof(settings->fields.field)) /
					 sizeof(struct mrc_ev_field);
	read_u32(&settings->count, attributes[MRC_A_PROFILE_EV_COUNT]);
	read_u32(&settings->min_active, attributes[MRC_A_PROFILE_MIN_ACTIVE]);
	read_u32(&settings->events, attributes[MRC_A_PROFILE_EVENTS]);
}

int mrc_cmd_profile_set(struct sk_buff *request, struct genl_info *info)
{
	const struct nlattr *expected = info->attrs[MRC_A_PROFILE_EXPECTED_STATE];
	const struct nlattr *edit_array = info->attrs[MRC_A_PROFILE_EDITS];
	struct mrc_device *device = info->user_ptr[0];
	struct mrc_profile_settings settings = {};
	const struct mrc_profile *profile;
	struct mrc_ev_edits edits = {};
	struct mrc_profile_key key;
	int err;

	if (GENL_REQ_ATTR_CHECK(info, MRC_A_PROFILE_KIND) ||
	    GENL_REQ_ATTR_CHECK(info, MRC_A_PROFILE_ID))
		return -EINVAL;
	key.kind = nla_get_u8(info->attrs[MRC_A_PROFILE_KIND]);
	key.id = nla_get_u64(info->attrs[MRC_A_PROFILE_ID]);
	err = check_kind(key.kind, info) ?:
	      check_array(info, MRC_A_PROFILE_WIDTHS, 1, MRC_MAX_EV_FIELDS) ?:
	      check_array(info, MRC_A_PROFILE_FIELDS, sizeof(struct mrc_ev_field),
			  MRC_MAX_EV_FIELDS) ?:
	      check_array(info, MRC_A_PROFILE_EDITS, sizeof(struct mrc_ev_edit), MRC_MAX_EVS);
	if (err)
		return err;

	profile = mrc_profile_find(&device->net, key);
	if (profile)
		settings = mrc_profile_now(profile)->settings;
	if (expected && nla_get_u8(expected) != settings.state) {
		GENL_SET_ERR_MSG(info, "the profile is not in the state that was expected");
		return -EINVAL;
	}
	read_settings(&settings, info->attrs);
	if (key.kind == MRC_PROFILE_EV && settings.mode == MRC_MODE_AUTOMATIC && !settings.count) {
		unsigned int planes = hweight16(device->net.attached_planes) ?: 1;

		settings.count = rounddown(max(device->net.settings.paths, planes), planes);
	}
	if (edit_array) {
		edits.edit = nla_data(edit_array);
		edits.count = nla_len(edit_array) / sizeof(*edits.edit);
	}
	return mrc_profile_change(&device->net, key, &settings, edits, info->extack);
}

static bool put_ev_settings(struct sk_buff *message, const struct mrc_profile_settings *settings)
{
	return (settings->has_format && nla_put_u64_64bit(message, MRC_A_PROFILE_FORMAT_ID,
							  settings->format_id, MRC_A_PAD)) ||
	       nla_put_u32(message, MRC_A_PROFILE_EV_COUNT, settings->count) ||
	       nla_put_u32(message, MRC_A_PROFILE_MIN_ACTIVE, settings->min_active) ||
	       nla_put_u32(message, MRC_A_PROFILE_EVENTS, settings->events) ||
	       nla_put(message, MRC_A_PROFILE_FIELDS,
		       settings->fields.count * sizeof(struct mrc_ev_field),
		       settings->fields.field);
}

static bool put_settings(struct sk_buff *message, const struct mrc_profile *profile)
{
	const struct mrc_profile_settings *settings = &mrc_profile_now(profile)->settings;

	if (nla_put_u8(message, MRC_A_PROFILE_STATE, settings->state) ||
	    nla_put_u8(message, MRC_A_PROFILE_MODE, settings->mode) ||
	    nla_put_u32(message, MRC_A_PROFILE_USERS, data_race(profile->users))) /* for display */
		return true;
	if (profile->key.kind == MRC_PROFILE_FORMAT)
		return nla_put(message, MRC_A_PROFILE_WIDTHS, settings->places.count,
			       settings->places.widths);
	if (profile->key.kind == MRC_PROFILE_CC)
		return nla_put(message, MRC_A_PROFILE_CC, sizeof(settings->cc), &settings->cc);
	return put_ev_settings(message, settings);
}

static bool put_evs(struct sk_buff *message, const struct mrc_profile_version *version,
		    unsigned int index)
{
	unsigned int end = min(index + EVS_PER_MESSAGE, version->settings.count);
	struct nlattr *array;
	struct mrc_ev *ev;

	if (index >= end)
		return false;
	array = nla_reserve(message, MRC_A_PROFILE_EVS, (end - index) * sizeof(*ev));
	if (!array)
		return true;
	for (ev = nla_data(array); index < end; index++)
		*ev++ = data_race(version->evs[index].ev); /* either state will do */
	return false;
}

/* The cursor's subindex is the first EV of the next message. */
static bool list_profile(struct mrc_dump *dump, const struct mrc_profile *profile)
{
	const struct mrc_profile_version *version = mrc_profile_now(profile);
	unsigned long *index = &dump->cursor->subindex;
	struct sk_buff *message = dump->message;
	bool overflowed;

	do {
		overflowed = mrc_dump_begin(dump) ||
			     nla_put_u8(message, MRC_A_PROFILE_KIND, profile->key.kind) ||
			     nla_put_u64_64bit(message, MRC_A_PROFILE_ID, profile->key.id,
					       MRC_A_PAD) ||
			     (!*index && put_settings(message, profile)) ||
			     put_evs(message, version, *index);
		if (!mrc_dump_end(dump, overflowed))
			return false;
		*index += EVS_PER_MESSAGE;
	} while (*index < version->settings.count);
	return true;
}

static bool is_wanted(const struct mrc_profile *profile, struct nlattr *const *attributes)
{
	const struct nlattr *kind = attributes[MRC_A_PROFILE_KIND];
	const struct nlattr *id = attributes[MRC_A_PROFILE_ID];

	return (!kind || nla_get_u8(kind) == profile->key.kind) &&
	       (!id || nla_get_u64(id) == profile->key.id);
}

static bool list_profiles(struct mrc_dump *dump)
{
	struct mrc_dump_cursor *cursor = dump->cursor;
	const struct mrc_profile *profile;
	unsigned long number;

	xa_for_each_start(&dump->device->net.profiles, number, profile, cursor->index) {
		if (number != cursor->index)
			cursor->subindex = 0;
		cursor->index = number;
		if (is_wanted(profile, mrc_dump_attributes(dump->callback)) &&
		    !list_profile(dump, profile))
			return false;
	}
	return true;
}

int mrc_cmd_profile_get(struct sk_buff *message, struct netlink_callback *callback)
{
	return mrc_dump_devices(message, callback, list_profiles, MRC_FOR_HOST);
}
