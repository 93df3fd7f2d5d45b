// SPDX-License-Identifier: GPL-2.0
// How the libraries' values become JSON, for the listings and the reports alike.
#pragma once

#include "netlink/fields.hpp"

#include <mrc/doctor.hpp>
#include <mrc/map.hpp>

#include <nlohmann/json.hpp>

namespace mrcctl {

using Json = nlohmann::ordered_json;

template <typename T>
concept HasFields = requires(const T& object)
{
    mrc::for_each_field(object, nullptr);
};

/// Enumerations, addresses and the like, which JSON has as the words that text shows.
template <typename T>
concept HasWords = !HasFields<T> && requires(const T& value)
{
    mrc::to_string(value);
};

/// An interface's name need not be UTF-8.
inline std::string one_line(const Json& value)
{
    return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

} // namespace mrcctl

namespace nlohmann {

template <typename T>
struct adl_serializer<std::optional<T>> {
    static void to_json(mrcctl::Json& json, const std::optional<T>& value)
    {
        json = value ? mrcctl::Json(*value) : mrcctl::Json();
    }
};

template <mrcctl::HasWords T>
struct adl_serializer<T> {
    static void to_json(mrcctl::Json& json, const T& value) { json = mrc::to_string(value); }
};

template <mrcctl::HasFields T>
struct adl_serializer<T> {
    static void to_json(mrcctl::Json& json, const T& object)
    {
        mrc::for_each_field(object, [&]<typename Row>(const Row& row, const mrc::Field& field) {
            // The rows of an event's subject follow it, each with its own key.
            if constexpr (!std::is_same_v<Row, mrc::Event::Subject>)
                if (!field.key.empty())
                    json[std::string(field.key)] = mrc::evaluate(row);
        });
    }
};

template <>
struct adl_serializer<mrc::Counters> {
    static void to_json(mrcctl::Json& json, const mrc::Counters& counters)
    {
        json = mrcctl::Json::object();
        for (const mrc::Counter& counter : counters)
            json[counter.name] = counter.value;
    }
};

template <>
struct adl_serializer<mrc::Tally> {
    static void to_json(mrcctl::Json& json, const mrc::Tally& tally)
    {
        using mrcctl::Json;
        const bool timed = tally.answered != 0;
        json = {
            {"sent", tally.sent},
            {"lost", tally.lost()},
            {"min_rtt_ns", timed ? Json(tally.min_rtt_ns) : Json()},
            {"mean_rtt_ns", tally.mean_rtt_ns()},
            {"max_rtt_ns", timed ? Json(tally.max_rtt_ns) : Json()},
        };
    }
};

} // namespace nlohmann
