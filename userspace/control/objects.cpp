// SPDX-License-Identifier: GPL-2.0
#include <mrc/objects.hpp>

namespace mrc {

bool PathSelector::matches(const Path& path) const
{
    return (!peer || peer->contains(path.peer)) && (!plane || plane == path.plane) &&
           (!uplink || uplink == path.uplink) && (!slot || slot == path.slot);
}

std::string to_string(const PathSelector& paths)
{
    std::string words = paths.peer ? " peer " + to_string(*paths.peer) : "";
    if (paths.plane)
        words += " plane " + std::to_string(*paths.plane);
    if (paths.uplink)
        words += " uplink " + std::to_string(*paths.uplink);
    if (paths.slot)
        words += " slot " + std::to_string(*paths.slot);
    return words.erase(0, 1);
}

std::string to_string(PlaneState state)
{
    switch (state) {
    case PlaneState::up:
        return "up";
    case PlaneState::down:
        return "down";
    case PlaneState::drained:
        return "drained";
    case PlaneState::removed:
        return "removed";
    }
    return "unknown";
}

std::string to_string(PathState state)
{
    switch (state) {
    case PathState::good:
        return "good";
    case PathState::suspect:
        return "suspect";
    case PathState::bad:
        return "bad";
    case PathState::down:
        return "down";
    case PathState::denied:
        return "denied";
    case PathState::skipped:
        return "skipped";
    case PathState::spare:
        return "spare";
    }
    return "unknown";
}

std::string to_string(QpType type)
{
    switch (type) {
    case QpType::gsi:
        return "gsi";
    case QpType::rc:
        return "rc";
    case QpType::uc:
        return "uc";
    case QpType::ud:
        return "ud";
    }
    return "unknown";
}

std::string to_string(QpState state)
{
    switch (state) {
    case QpState::reset:
        return "reset";
    case QpState::init:
        return "init";
    case QpState::rtr:
        return "rtr";
    case QpState::rts:
        return "rts";
    case QpState::sqd:
        return "sqd";
    case QpState::sqe:
        return "sqe";
    case QpState::error:
        return "error";
    }
    return "unknown";
}

} // namespace mrc
