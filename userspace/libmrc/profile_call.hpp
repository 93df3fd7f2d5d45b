// SPDX-License-Identifier: GPL-2.0
// What the calls for the three kinds of profile have in common.
#pragma once

#include "boundary.hpp"
#include "controller.hpp"

#include <utility>

namespace mrc::ocp {

/// One call's dealings with one profile. Every kind's mask begins with the same two bits.
class ProfileCall {
public:
    /// `last` is the highest of the kind's ordinary bits.
    ProfileCall(const mrc_context* context, ProfileKey key, int mask, int last)
        : controller_(context), key_(key), mask_(mask)
    {
        check_mask(mask, last);
    }

    /// A change that has the states that the mask names, and nothing else yet.
    template <typename Attr>
    [[nodiscard]] ProfileChange begin_change(const Attr& attr) const
    {
        ProfileChange change;
        if (mask_ & state_bit)
            change.settings.state = checked_state(attr.profile_state);
        if (mask_ & present_state_bit)
            change.expected = checked_state(attr.cur_profile_state);
        return change;
    }

    void commit(const ProfileChange& change)
    {
        controller_.change_profile(controller_.dev(), key_, change);
    }

    /// Fills in the states. Returns nothing in INIT, where it refuses to be asked for more.
    template <typename Attr>
    std::optional<Profile> read(Attr& attr)
    {
        auto profile = controller_.profile(controller_.dev(), key_);
        require(profile || !(mask_ & ~(state_bit | present_state_bit)),
                "a profile in INIT has nothing but its state");
        const auto state = profile ? profile->settings.state : std::nullopt;
        attr.cur_profile_state =
            static_cast<mrc_ctl_profile_state>(state.value_or(ProfileState::init));
        attr.profile_state = attr.cur_profile_state;
        return profile;
    }

private:
    static constexpr int state_bit = MRC_CTL_EV_PROFILE_STATE;
    static constexpr int present_state_bit = MRC_CTL_EV_PROFILE_CUR_STATE;
    static_assert(ProfileState{MRC_CTL_PROFILE_ONLINE} == ProfileState::online);

    static ProfileState checked_state(mrc_ctl_profile_state state)
    {
        require(static_cast<unsigned>(state) <= MRC_CTL_PROFILE_ONLINE, "the state is unknown");
        return static_cast<ProfileState>(state);
    }

    Controller controller_;
    ProfileKey key_;
    int mask_;
};

/// Fills a caller's array, and sets its count to what it needs even if it is too short.
template <typename Value, typename Element, typename Store>
void store_all(const std::vector<Value>& values, Element* array, int& count, Store store)
{
    const int room = std::exchange(count, static_cast<int>(values.size()));
    if (room < count)
        throw Error(E2BIG, "the array is too short");
    const std::span<Element> elements = given(array, count);
    for (std::size_t index = 0; index < values.size(); ++index)
        store(elements[index], values[index]);
}

} // namespace mrc::ocp
