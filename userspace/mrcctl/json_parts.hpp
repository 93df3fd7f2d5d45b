// SPDX-License-Identifier: GPL-2.0
// What the JSON of the listings and of the reports share.
#pragma once

#include <mrc/probe.hpp>

#include <nlohmann/json.hpp>

namespace mrcctl {

using Json = nlohmann::ordered_json;

template <typename T>
Json or_null(const std::optional<T>& value)
{
    return value ? Json(*value) : Json();
}

template <typename T>
Json text_or_null(const std::optional<T>& value)
{
    return value ? Json(mrc::to_string(*value)) : Json();
}

inline Json counters_json(const mrc::Counters& counters)
{
    Json object = Json::object();
    for (const mrc::Counter& counter : counters)
        object[counter.name] = counter.value;
    return object;
}

inline Json selector_json(const mrc::PathSelector& paths)
{
    return {
        {"peer", text_or_null(paths.peer)},
        {"plane", or_null(paths.plane)},
        {"uplink", or_null(paths.uplink)},
        {"slot", or_null(paths.slot)},
    };
}

/// As `route show` has it.
Json route_json(const mrc::Route& route);

/// As `profile show` has it.
Json profile_json(const mrc::Profile& profile);

inline Json tally_json(const mrc::Tally& tally)
{
    const bool timed = tally.answered != 0;
    return {
        {"sent", tally.sent},
        {"lost", tally.lost()},
        {"min_rtt_ns", timed ? Json(tally.min_rtt_ns) : Json()},
        {"mean_rtt_ns", or_null(tally.mean_rtt_ns())},
        {"max_rtt_ns", timed ? Json(tally.max_rtt_ns) : Json()},
    };
}

/// An interface's name need not be UTF-8.
inline std::string one_line(const Json& value)
{
    return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

} // namespace mrcctl
