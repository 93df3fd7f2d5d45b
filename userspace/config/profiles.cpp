// SPDX-License-Identifier: GPL-2.0
#include "profiles.hpp"

#include "text/profiles.hpp"
#include "text/syntax.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace mrc::config {
namespace {

using Profiles = std::map<ProfileKey, Stated<Profile>>;

Profiles by_key(const DeviceConfig& device)
{
    Profiles profiles;
    for (auto profile : device.profiles) {
        // The denials of any other kind have no order.
        if (profile.value.settings.mode != ProfileMode::listed)
            std::ranges::sort(profile.value.evs, {},
                              [](const Ev& ev) { return std::tie(ev.port, ev.value); });
        profiles.emplace(profile.value.key, profile);
    }
    return profiles;
}

void install(Control& control, const std::string& dev, const Profile& profile)
{
    const bool listed = profile.settings.mode == ProfileMode::listed;
    ProfileChange change{profile.settings, ProfileState::init};
    change.settings.state = ProfileState::offline;
    control.change_profile(dev, profile.key, change);

    change = {.settings = {.state = profile.settings.state}};
    for (const Ev& ev : profile.evs)
        change.edits.push_back(
            {.from = listed ? Ev{} : ev, .to = ev, .replace = listed, .all_copies = !listed});
    try {
        control.change_profile(dev, profile.key, change);
    } catch (const Error&) {
        control.delete_profile(dev, profile.key);
        throw;
    }
}

Action add_profile(const std::string& dev, const Profile& profile)
{
    return {fmt::format("# install profile {} on {}", text::key_words(profile.key), dev),
            [=](Control& control, Interfaces&) { install(control, dev, profile); }};
}

Action delete_profile(const std::string& dev, const ProfileKey& key)
{
    return {fmt::format("mrcctl profile del {} {}", text::shell_word(dev), text::key_words(key)),
            [=](Control& control, Interfaces&) { control.delete_profile(dev, key); }};
}

} // namespace

Profile as_configured(Profile profile)
{
    const bool listed = profile.settings.mode == ProfileMode::listed;
    std::erase_if(profile.evs, [&](const Ev& ev) {
        return listed ? ev.state == EvState::unset : ev.state != EvState::denied;
    });
    for (Ev& ev : profile.evs)
        if (ev.state == EvState::bad)
            ev.state = EvState::good;
    return {.key = profile.key, .settings = profile.settings, .evs = profile.evs};
}

std::vector<Step> profile_steps(const DeviceConfig& before, const DeviceConfig& wanted)
{
    const std::string& dev = wanted.dev.value;
    const Profiles old = by_key(before);
    Profiles changed = by_key(wanted);
    std::erase_if(changed, [&](const auto& entry) {
        return old.contains(entry.first) && old.at(entry.first) == entry.second;
    });
    // A format cannot change under the EV profiles that use it.
    for (const auto& [key, profile] : old) {
        const std::optional<std::uint64_t>& format_id = profile.value.settings.format_id;
        if (format_id && changed.contains({ProfileKind::format, *format_id}))
            changed.emplace(key, profile);
    }

    std::vector<Step> removals;
    std::vector<Step> additions;
    for (const auto& [key, profile] : changed) {
        if (old.contains(key))
            removals.push_back(
                {delete_profile(dev, key), add_profile(dev, old.at(key).value), profile.line});
        additions.push_back(
            {add_profile(dev, profile.value), delete_profile(dev, key), profile.line});
    }
    additions.insert(additions.begin(), removals.rbegin(), removals.rend());
    return additions;
}

} // namespace mrc::config
