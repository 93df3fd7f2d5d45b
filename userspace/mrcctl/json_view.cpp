// SPDX-License-Identifier: GPL-2.0
#include "json_view.hpp"

#include "settings.hpp"

#include <nlohmann/json.hpp>

namespace mrcctl {
namespace {

using Json = nlohmann::ordered_json;
using mrc::to_string;

template <typename T>
Json or_null(const std::optional<T>& value)
{
    return value ? Json(*value) : Json();
}

template <typename T>
Json text_or_null(const std::optional<T>& value)
{
    return value ? Json(to_string(*value)) : Json();
}

Json describe(const mrc::Counters& counters)
{
    Json object = Json::object();
    for (const mrc::Counter& counter : counters)
        object[counter.name] = counter.value;
    return object;
}

Json describe(const mrc::Device& device)
{
    Json object{
        {"dev", device.dev},
        {"rdma_name", or_null(device.rdma_name)},
        {"state", device.up ? "up" : "down"},
        {"planes", device.planes},
        {"planes_up", device.planes_up},
        {"speed_mbps", device.speed_mbps},
        {"mtu", device.mtu},
        {"rdma_mtu", device.rdma_mtu},
    };
    for (const Setting& setting : all_settings())
        object[std::string(setting.json_key)] = or_null(device.settings.*setting.member);
    object["counters"] = describe(device.counters);
    return object;
}

Json describe(const mrc::Plane& plane)
{
    return {
        {"dev", plane.dev},
        {"index", plane.index},
        {"port", plane.port},
        {"state", to_string(plane.state)},
        {"drained", plane.drained},
        {"speed_mbps", plane.speed_mbps},
        {"mtu", plane.mtu},
        {"via", text_or_null(plane.via)},
        {"counters", describe(plane.counters)},
    };
}

Json describe(const mrc::Route& route)
{
    return {
        {"dev", route.dev},
        {"prefix", to_string(route.prefix)},
        {"srv6", to_string(route.srv6)},
        {"uplinks", route.uplinks},
        {"base", to_string(route.srv6.base)},
        {"plane_mask", to_string(route.srv6.plane_mask)},
        {"uplink_mask", to_string(route.srv6.uplink_mask)},
        {"host_mask", to_string(route.srv6.host_mask)},
        {"srh", text_or_null(route.srh)},
    };
}

Json describe(const mrc::Path& path)
{
    return {
        {"dev", path.dev},
        {"local", text_or_null(path.local)},
        {"peer", to_string(path.peer)},
        {"plane", path.plane},
        {"slot", path.slot},
        {"entropy", path.entropy},
        {"srv6", text_or_null(path.srv6)},
        {"state", to_string(path.state)},
        {"rtt_ns", or_null(path.rtt_ns)},
        {"losses", path.losses},
        {"srh", text_or_null(path.srh)},
    };
}

Json describe(const mrc::QueuePair& qp)
{
    return {
        {"dev", qp.dev},
        {"qpn", qp.number},
        {"type", to_string(qp.type)},
        {"state", to_string(qp.state)},
        {"local", text_or_null(qp.local)},
        {"peer", text_or_null(qp.peer)},
        {"peer_qpn", or_null(qp.peer_number)},
        {"path_mtu", or_null(qp.path_mtu)},
        {"window_bytes", or_null(qp.window_bytes)},
        {"in_flight_bytes", or_null(qp.in_flight_bytes)},
        {"rtt_ns", or_null(qp.rtt_ns)},
        {"counters", describe(qp.counters)},
    };
}

/// One object to a line, so that a long listing is never one large tree in memory.
template <typename Object>
std::string array_of(const std::vector<Object>& objects)
{
    std::string text = "[";
    for (const Object& object : objects) {
        text += &object == objects.data() ? "\n" : ",\n";
        // An interface's name need not be UTF-8.
        text += describe(object).dump(-1, ' ', false, Json::error_handler_t::replace);
    }
    return text + (objects.empty() ? "]\n" : "\n]\n");
}

} // namespace

std::string to_json(const std::vector<mrc::Device>& devices)
{
    return array_of(devices);
}

std::string to_json(const std::vector<mrc::Plane>& planes)
{
    return array_of(planes);
}

std::string to_json(const std::vector<mrc::Route>& routes)
{
    return array_of(routes);
}

std::string to_json(const std::vector<mrc::Path>& paths)
{
    return array_of(paths);
}

std::string to_json(const std::vector<mrc::QueuePair>& queue_pairs)
{
    return array_of(queue_pairs);
}

} // namespace mrcctl
