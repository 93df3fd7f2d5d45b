// SPDX-License-Identifier: GPL-2.0
#include "profile_attributes.hpp"

#include <mrc/error.hpp>
#include <mrc_netlink.h>
#include <mrc_profile.h>

#include <bit>

namespace mrc::netlink {
namespace {

static_assert(ProfileKind{MRC_PROFILE_CC} == ProfileKind::cc);
static_assert(ProfileState{MRC_PROFILE_ONLINE} == ProfileState::online);
static_assert(ProfileMode{MRC_MODE_STRUCTURED} == ProfileMode::structured);
static_assert(ProfileMode{MRC_MODE_NSCC} == ProfileMode::nscc);
static_assert(EvState{MRC_EV_DENIED} == EvState::denied);
static_assert(sizeof(EvField) == sizeof(mrc_ev_field) && sizeof(CcConfig) == sizeof(mrc_cc_config));

mrc_ev encode(const Ev& ev)
{
    mrc_ev encoded{};
    std::copy(ev.value.begin(), ev.value.end(), encoded.value);
    encoded.port = ev.port;
    encoded.state = static_cast<std::uint8_t>(ev.state);
    return encoded;
}

Ev decode(const mrc_ev& ev)
{
    return {std::bit_cast<EvValue>(ev.value), ev.port, EvState{ev.state}};
}

template <typename T>
void put_value(Request& request, int type, const T& value)
{
    request.put_bytes(type, {reinterpret_cast<const std::uint8_t*>(&value), sizeof(value)});
}

template <typename T>
void put_value(Request& request, int type, const std::vector<T>& values)
{
    request.put_bytes(
        type, {reinterpret_cast<const std::uint8_t*>(values.data()), values.size() * sizeof(T)});
}

template <typename T>
void put_value(Request& request, int type, const std::optional<T>& value)
{
    if (value)
        put_value(request, type, *value);
}

template <typename T>
std::optional<std::vector<T>> optional_array(const Attributes& message, int type)
{
    return message.find(type) ? std::optional(message.get_array<T>(type)) : std::nullopt;
}

} // namespace

void put_profile_key(Request& request, const ProfileKey& key)
{
    put_value(request, MRC_A_PROFILE_KIND, key.kind);
    put_value(request, MRC_A_PROFILE_ID, key.id);
}

void put_profile_change(Request& request, const ProfileChange& change)
{
    const ProfileSettings& settings = change.settings;
    put_value(request, MRC_A_PROFILE_EXPECTED_STATE, change.expected);
    put_value(request, MRC_A_PROFILE_STATE, settings.state);
    put_value(request, MRC_A_PROFILE_MODE, settings.mode);
    put_value(request, MRC_A_PROFILE_WIDTHS, settings.widths);
    put_value(request, MRC_A_PROFILE_CC, settings.cc);
    put_value(request, MRC_A_PROFILE_FORMAT_ID, settings.format_id);
    put_value(request, MRC_A_PROFILE_EV_COUNT, settings.count);
    put_value(request, MRC_A_PROFILE_MIN_ACTIVE, settings.min_active);
    put_value(request, MRC_A_PROFILE_EVENTS, settings.events);
    put_value(request, MRC_A_PROFILE_FIELDS, settings.fields);

    if (change.edits.size() > MRC_MAX_EVS)
        throw Error(E2BIG, "a profile holds at most 256 EVs");
    std::vector<mrc_ev_edit> edits;
    edits.reserve(change.edits.size());
    for (const EvEdit& edit : change.edits)
        edits.push_back({encode(edit.from), encode(edit.to),
                         (edit.replace ? MRC_EDIT_REPLACE : 0U) |
                             (edit.all_copies ? MRC_EDIT_ALL_COPIES : 0U)});
    if (!edits.empty())
        put_value(request, MRC_A_PROFILE_EDITS, edits);
}

void put_ev(Request& request, const Ev& ev)
{
    put_value(request, MRC_A_EV, encode(ev));
}

Ev decode_ev(const Attributes& message)
{
    return decode(message.get<mrc_ev>(MRC_A_EV));
}

Profile decode_profile_part(const Attributes& message)
{
    using std::uint32_t;
    Profile part{
        .dev = message.get<std::string>(MRC_A_DEV_NAME),
        .key = {message.get<ProfileKind>(MRC_A_PROFILE_KIND),
                message.get<std::uint64_t>(MRC_A_PROFILE_ID)},
        .settings = {.state = message.get_optional<ProfileState>(MRC_A_PROFILE_STATE),
                     .mode = message.get_optional<ProfileMode>(MRC_A_PROFILE_MODE),
                     .widths = optional_array<std::uint8_t>(message, MRC_A_PROFILE_WIDTHS),
                     .format_id = message.get_optional<std::uint64_t>(MRC_A_PROFILE_FORMAT_ID),
                     .count = message.get_optional<uint32_t>(MRC_A_PROFILE_EV_COUNT),
                     .min_active = message.get_optional<uint32_t>(MRC_A_PROFILE_MIN_ACTIVE),
                     .events = message.get_optional<uint32_t>(MRC_A_PROFILE_EVENTS),
                     .fields = optional_array<EvField>(message, MRC_A_PROFILE_FIELDS)},
        .users = message.get_optional<uint32_t>(MRC_A_PROFILE_USERS).value_or(0),
    };
    if (const auto cc = message.get_optional<mrc_cc_config>(MRC_A_PROFILE_CC))
        part.settings.cc = std::bit_cast<CcConfig>(*cc);
    for (const mrc_ev& ev : message.get_array<mrc_ev>(MRC_A_PROFILE_EVS))
        part.evs.push_back(decode(ev));
    return part;
}

std::vector<Profile> join_profile_parts(std::vector<Profile> parts)
{
    std::vector<Profile> profiles;
    for (Profile& part : parts) {
        if (part.settings.state)
            profiles.push_back(std::move(part));
        else if (!profiles.empty() && profiles.back().key == part.key)
            profiles.back().evs.insert(profiles.back().evs.end(), part.evs.begin(), part.evs.end());
    }
    return profiles;
}

} // namespace mrc::netlink
