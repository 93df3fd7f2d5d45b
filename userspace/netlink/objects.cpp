// SPDX-License-Identifier: GPL-2.0
// The names of the plain values.
#include "fields.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace mrc {
namespace {

/// `names` begins with that of `first`, and follows the enumeration's order.
template <typename Enum>
std::string name_of(Enum value, std::initializer_list<const char*> names, Enum first = {})
{
    const auto index = static_cast<std::size_t>(value) - static_cast<std::size_t>(first);
    return index < names.size() ? names.begin()[index] : "unknown";
}

} // namespace

bool PathSelector::matches(const Path& path) const
{
    return (!peer || peer->contains(path.peer)) && (!plane || plane == path.plane) &&
           (!uplink || uplink == path.uplink) && (!slot || slot == path.slot);
}

std::string to_string(const PathSelector& paths)
{
    using std::to_string;
    std::string words;
    for_each_field(paths, [&](const auto& value, const Field& field) {
        if (value)
            words += fmt::format(" {} {}", field.key, to_string(*value));
    });
    return words.erase(0, 1);
}

std::string to_string(PlaneState state)
{
    return name_of(state, {"up", "down", "drained", "removed"});
}

std::string to_string(PathState state)
{
    return name_of(state, {"good", "suspect", "bad", "down", "denied", "skipped", "spare"});
}

std::string to_string(QpType type)
{
    return name_of(type, {"gsi", "rc", "uc", "ud"}, QpType::gsi);
}

std::string to_string(QpState state)
{
    return name_of(state, {"reset", "init", "rtr", "rts", "sqd", "sqe", "error"});
}

std::string to_string(ProfileKind kind)
{
    return name_of(kind, {"format", "ev", "cc"});
}

std::string to_string(ProfileState state)
{
    return name_of(state, {"init", "offline", "online"});
}

std::string to_string(ProfileMode mode)
{
    return name_of(
        mode, {"structured", "srv6", "udp", "automatic", "explicit", "generated", "none", "nscc"},
        ProfileMode::structured);
}

std::string to_string(EvState state)
{
    return name_of(state, {"unset", "good", "bad", "denied"});
}

std::string to_string(const EvValue& value)
{
    std::vector<unsigned> groups;
    for (std::size_t offset = 0; offset < value.size(); offset += 2)
        groups.push_back(static_cast<unsigned>(value.at(offset) << 8 | value.at(offset + 1)));
    while (groups.size() > 1 && groups.back() == 0)
        groups.pop_back();
    return fmt::format("{:04x}", fmt::join(groups, ":"));
}

std::vector<std::string> reported_states(std::uint32_t events)
{
    std::vector<std::string> names;
    for (const EvState state : {EvState::good, EvState::bad})
        if (events & event_bit(state))
            names.push_back(to_string(state));
    return names;
}

} // namespace mrc
