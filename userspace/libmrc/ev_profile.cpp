// SPDX-License-Identifier: GPL-2.0
#include "profile_call.hpp"

#include <mrc_profile.h>

#include <algorithm>

using namespace mrc::ocp;
using mrc::EvState;
using mrc::ProfileMode;

namespace {

using Attr = mrc_ctl_ev_profile_attr;

constexpr int last_bit = MRC_CTL_EV_PROFILE_EV_FIELDS_OP;
constexpr int operation_bits = MRC_CTL_EV_PROFILE_EV_OP | MRC_CTL_EV_PROFILE_EV_FIELDS_OP;

constexpr std::array<std::pair<mrc_ctl_ev_mode, ProfileMode>, 3> modes{{
    {MRC_CTL_EV_MODE_AUTO, ProfileMode::automatic},
    {MRC_CTL_EV_MODE_EXP, ProfileMode::listed},
    {MRC_CTL_EV_MODE_GEN, ProfileMode::generated},
}};

enum class Operation { none, edit_evs, set_fields, query };

Operation operation_of(const Attr& attr, int mask)
{
    require((mask & operation_bits) != operation_bits, "give EV_OP or EV_FIELDS_OP, not both");
    if (mask & MRC_CTL_EV_PROFILE_EV_OP) {
        const auto op = static_cast<unsigned>(attr.ev_op.op);
        require(op <= MRC_CTL_EV_OP_QUERY_EV_ARRAY, "the operation is unknown");
        return op <= MRC_CTL_EV_OP_MODIFY_EV_STATE ? Operation::edit_evs : Operation::query;
    }
    if (mask & MRC_CTL_EV_PROFILE_EV_FIELDS_OP) {
        const auto op = static_cast<unsigned>(attr.ev_fields_op.op);
        require(op <= MRC_CTL_EV_FIELDS_OP_QUERY_FIELDS, "the operation is unknown");
        return op == MRC_CTL_EV_FIELDS_OP_MODIFY_FIELDS ? Operation::set_fields : Operation::query;
    }
    return Operation::none;
}

ProfileMode read_mode(mrc_ctl_ev_mode wanted)
{
    for (const auto& [theirs, ours] : modes)
        if (theirs == wanted)
            return ours;
    throw mrc::InvalidInput("the mode is none of AUTO, EXP and GEN");
}

uint32_t read_events(int states)
{
    require(!(states & ~(MRC_CTL_EV_GOOD | MRC_CTL_EV_ASSUMED_BAD)),
            "only GOOD and ASSUMED_BAD have events");
    return (states & MRC_CTL_EV_GOOD ? event_bit(EvState::good) : 0) |
           (states & MRC_CTL_EV_ASSUMED_BAD ? event_bit(EvState::bad) : 0);
}

std::vector<mrc::EvField> read_fields(const Attr& attr)
{
    const auto theirs = given(attr.ev_fields_op.fields, attr.ev_fields_op.field_count);
    if (theirs.size() > MRC_MAX_EV_FIELDS)
        throw mrc::Error(E2BIG, "a profile has at most 32 fields");
    std::vector<mrc::EvField> fields;
    for (const mrc_ctl_ev_field& field : theirs)
        fields.push_back({field.width, field.init_val, field.min_val, field.max_val, field.mask});
    return fields;
}

std::vector<mrc::EvEdit> read_edits(const Attr& attr)
{
    const bool replace = attr.ev_op.op == MRC_CTL_EV_OP_REPLACE_EV;
    std::vector<mrc::EvEdit> edits;
    for (const mrc_ctl_ev_op_entry& entry : given(attr.ev_op.entries, attr.ev_op.entry_count)) {
        mrc::Ev to = replace ? from_api(entry.ev_new) : mrc::Ev{};
        to.state = replace && entry.state == 0 ? EvState::good : from_api(entry.state);
        edits.push_back(
            {from_api(entry.ev), to, replace, (entry.flags & MRC_CTL_EV_OP_F_ALL_COPIES) != 0});
    }
    return edits;
}

void store_states(const std::vector<mrc::Ev>& evs, const Attr& attr)
{
    for (mrc_ctl_ev_op_entry& entry : given(attr.ev_op.entries, attr.ev_op.entry_count)) {
        const mrc::Ev wanted = from_api(entry.ev);
        const auto found = std::find_if(evs.begin(), evs.end(), [&](const mrc::Ev& ev) {
            return ev.value == wanted.value && ev.port == wanted.port;
        });
        if (found == evs.end())
            throw mrc::Error(ENOENT, "the profile has no such EV");
        entry.state = to_api(found->state);
    }
}

void store_settings(const mrc::ProfileSettings& settings, Attr& attr)
{
    for (const auto& [theirs, ours] : modes)
        if (ours == settings.mode)
            attr.ev_mode = theirs;
    attr.ev_fmt_profile_id = settings.format_id.value_or(0);
    attr.ev_count = settings.count.value_or(0);
    attr.ev_min_active = settings.min_active.value_or(0);
    attr.ev_event_mask = 0;
    for (const EvState state : {EvState::good, EvState::bad})
        if (settings.events.value_or(0) & event_bit(state))
            attr.ev_event_mask |= to_api(state);
}

void describe(ProfileCall& call, Attr& attr, int mask)
{
    const auto profile = call.read(attr);
    if (!profile)
        return;
    store_settings(profile->settings, attr);
    if (mask & MRC_CTL_EV_PROFILE_EV_FIELDS_OP)
        store_all(profile->settings.fields.value_or(std::vector<mrc::EvField>{}),
                  attr.ev_fields_op.fields, attr.ev_fields_op.field_count,
                  [](mrc_ctl_ev_field& theirs, const mrc::EvField& field) {
                      theirs = {field.width, field.initial, field.least, field.most, field.mask};
                  });
    else if ((mask & MRC_CTL_EV_PROFILE_EV_OP) && attr.ev_op.op == MRC_CTL_EV_OP_QUERY_EV_STATE)
        store_states(profile->evs, attr);
    else if (mask & MRC_CTL_EV_PROFILE_EV_OP)
        store_all(profile->evs, attr.ev_op.entries, attr.ev_op.entry_count,
                  [](mrc_ctl_ev_op_entry& entry, const mrc::Ev& ev) {
                      entry.ev = to_api(ev);
                      entry.state = to_api(ev.state);
                  });
}

} // namespace

int mrc_ctl_query_ev_profile(mrc_context* context, uint64_t id, Attr* attr, int mask)
{
    return status([&] {
        ProfileCall call(context, {mrc::ProfileKind::ev, id}, mask, last_bit);
        const Operation operation = operation_of(given(attr), mask);
        require(operation == Operation::none || operation == Operation::query,
                "a query cannot change EVs or fields");
        describe(call, *attr, mask);
    });
}

int mrc_ctl_modify_ev_profile(mrc_context* context, uint64_t id, Attr* attr, int mask)
{
    return status([&] {
        ProfileCall call(context, {mrc::ProfileKind::ev, id}, mask, last_bit);
        mrc::ProfileChange change = call.begin_change(given(attr));
        mrc::ProfileSettings& settings = change.settings;
        const Operation operation = operation_of(*attr, mask);
        if (mask & MRC_CTL_EV_PROFILE_MODE)
            settings.mode = read_mode(attr->ev_mode);
        if (mask & MRC_CTL_EV_PROFILE_FMT_ID)
            settings.format_id = attr->ev_fmt_profile_id;
        if (mask & MRC_CTL_EV_PROFILE_COUNT)
            settings.count = attr->ev_count;
        if (mask & MRC_CTL_EV_PROFILE_MIN_ACTIVE)
            settings.min_active = attr->ev_min_active;
        if (mask & MRC_CTL_EV_PROFILE_EVENT_MASK)
            settings.events = read_events(attr->ev_event_mask);
        if (operation == Operation::set_fields)
            settings.fields = read_fields(*attr);
        if (operation == Operation::edit_evs)
            change.edits = read_edits(*attr);
        call.commit(change);
        if (operation == Operation::query)
            describe(call, *attr, mask);
    });
}
