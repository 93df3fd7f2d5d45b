// SPDX-License-Identifier: GPL-2.0
// From values to the attributes of a request.
#pragma once

#include "fields.hpp"
#include "message.hpp"

#include <mrc/control.hpp>

namespace mrc::netlink {

void put(Request& request, int type, const std::string& text);
void put(Request& request, int type, const Address& address);
void put(Request& request, int type, const Prefix& prefix);
void put(Request& request, int type, const PathTemplate& paths);
void put(Request& request, int type, const CpuSet& cpus);
void put(Request& request, int type, const Probe& probe);
void put(Request& request, const ProfileKey& key);
void put(Request& request, const ProfileChange& change);

template <typename T>
void put(Request& request, int type, const T& value)
{
    request.put_bytes(type, {reinterpret_cast<const std::uint8_t*>(&value), sizeof(value)});
}

template <typename T>
void put(Request& request, int type, const std::vector<T>& values)
{
    request.put_bytes(
        type, {reinterpret_cast<const std::uint8_t*>(values.data()), values.size() * sizeof(T)});
}

template <typename T>
void put(Request& request, int type, const std::optional<T>& value)
{
    if (value)
        put(request, type, *value);
}

/// Every field of the object's table that has an attribute.
template <typename Object>
void put_fields(Request& request, const Object& object)
{
    for_each_field(object, [&](const auto& value, const Field& field) {
        if constexpr (std::same_as<decltype(value), const bool&>) {
            if (field.carrier.presence == Presence::flag) {
                if (value)
                    request.put_bytes(field.carrier.type, {});
                return;
            }
        }
        if (field.carrier.type != MRC_A_UNSPEC)
            put(request, field.carrier.type, value);
    });
}

} // namespace mrc::netlink
