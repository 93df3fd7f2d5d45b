// SPDX-License-Identifier: GPL-2.0
#include "json_view.hpp"

#include "json_parts.hpp"
#include "text/profiles.hpp"
#include "text/settings.hpp"

namespace mrcctl {
namespace {

using mrc::to_string;

Json json_of(const mrc::Device& device)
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
    for (const mrc::text::Setting& setting : mrc::text::all_settings())
        object[std::string(setting.json_key)] = or_null(device.settings.*setting.member);
    object["counters"] = counters_json(device.counters);
    return object;
}

Json json_of(const mrc::Plane& plane)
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
        {"state_age_ms", plane.state_age_ms},
        {"counters", counters_json(plane.counters)},
    };
}

Json json_of(const mrc::Route& route)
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

Json json_of(const mrc::Path& path)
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
        {"sent", path.sent},
        {"uplink", or_null(path.uplink)},
        {"state_age_ms", path.state_age_ms},
        {"mtu_hole", path.mtu_hole},
        {"srh", text_or_null(path.srh)},
        {"profile", or_null(path.profile)},
    };
}

Json json_of(const mrc::Denial& denial)
{
    Json object{{"dev", denial.dev}};
    object.update(selector_json(denial.paths));
    return object;
}

Json json_of(const mrc::QpError& error)
{
    return {
        {"cause", to_string(error.cause)},
        {"status", error.status},
        {"wait_ms", error.wait_ms},
        {"text", mrc::explain(error)},
    };
}

Json json_of(const mrc::QueuePair& qp)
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
        {"pid", or_null(qp.pid)},
        {"process", or_null(qp.process)},
        {"error", qp.error ? json_of(*qp.error) : Json()},
        {"counters", counters_json(qp.counters)},
    };
}

Json json_of(const mrc::Ev& ev)
{
    return {{"value", to_string(ev.value)}, {"port", ev.port}, {"state", to_string(ev.state)}};
}

Json json_of(const mrc::EvField& field)
{
    return {
        {"width", field.width}, {"initial", field.initial}, {"mask", field.mask},
        {"least", field.least}, {"most", field.most},
    };
}

Json json_of(const mrc::CcConfig& cc)
{
    Json object;
    for (const auto& [name, member] : mrc::text::cc_parameters()) {
        std::string key(name);
        std::replace(key.begin(), key.end(), '-', '_');
        object[key] = cc.*member;
    }
    return object;
}

Json json_of(const mrc::Profile& profile)
{
    const mrc::ProfileSettings& settings = profile.settings;
    Json object{
        {"dev", profile.dev},
        {"kind", to_string(profile.key.kind)},
        {"id", profile.key.id},
        {"state", text_or_null(settings.state)},
        {"mode", text_or_null(settings.mode)},
        {"users", profile.users},
        {"widths", or_null(settings.widths)},
        {"cc", settings.cc ? json_of(*settings.cc) : Json()},
        {"format", or_null(settings.format_id)},
        {"count", or_null(settings.count)},
        {"min_active", or_null(settings.min_active)},
        {"events", Json::array()},
        {"fields", Json::array()},
        {"evs", Json::array()},
    };
    for (const mrc::EvState state : {mrc::EvState::good, mrc::EvState::bad})
        if (settings.events.value_or(0) & event_bit(state))
            object["events"].push_back(to_string(state));
    for (const mrc::EvField& field : settings.fields.value_or(std::vector<mrc::EvField>{}))
        object["fields"].push_back(json_of(field));
    for (const mrc::Ev& ev : profile.evs)
        object["evs"].push_back(json_of(ev));
    return object;
}

Json json_of(const mrc::EvEvent& event)
{
    Json object{{"kind", "ev"}, {"profile", event.profile}};
    object.update(json_of(event.ev));
    return object;
}

Json json_of(const mrc::UnknownEvent&)
{
    return {{"kind", "unknown"}};
}

Json json_of(const mrc::PathEvent& path)
{
    return {
        {"kind", "path"},
        {"state", to_string(path.state)},
        {"peer", to_string(path.peer)},
        {"plane", path.plane},
        {"slot", path.slot},
        {"uplink", or_null(path.uplink)},
        {"srv6", text_or_null(path.srv6)},
    };
}

Json json_of(const mrc::PlaneEvent& plane)
{
    return {
        {"kind", "plane"},
        {"state", to_string(plane.state)},
        {"plane", plane.plane},
        {"port", plane.port},
    };
}

Json json_of(const mrc::QpEvent& qp)
{
    return {
        {"kind", "qp"},
        {"qpn", qp.number},
        {"peer", text_or_null(qp.peer)},
        {"peer_qpn", or_null(qp.peer_number)},
        {"pid", or_null(qp.pid)},
        {"process", or_null(qp.process)},
        {"error", json_of(qp.error)},
    };
}

Json json_of(const mrc::Event& event)
{
    Json object{
        {"dev", event.dev},       {"number", event.number},       {"time_us", event.time_ns / 1000},
        {"missed", event.missed}, {"text", mrc::describe(event)},
    };
    object.update(std::visit([](const auto& subject) { return json_of(subject); }, event.subject));
    return object;
}

Json json_of(const mrc::ProbedPath& probed)
{
    Json object = json_of(probed.path);
    object["probes"] = tally_json(probed.tally);
    return object;
}

/// One object to a line, so that a long listing is never one large tree in memory.
template <typename Object>
std::string array_of(const std::vector<Object>& objects)
{
    std::string text = "[";
    for (const Object& object : objects) {
        text += &object == objects.data() ? "\n" : ",\n";
        text += one_line(json_of(object));
    }
    return text + (objects.empty() ? "]\n" : "\n]\n");
}

} // namespace

Json route_json(const mrc::Route& route)
{
    return json_of(route);
}

Json profile_json(const mrc::Profile& profile)
{
    return json_of(profile);
}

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

std::string to_json(const std::vector<mrc::Denial>& denials)
{
    return array_of(denials);
}

std::string to_json(const std::vector<mrc::Profile>& profiles)
{
    return array_of(profiles);
}

std::string to_json(const std::vector<mrc::Ev>& evs)
{
    return array_of(evs);
}

std::string to_json(const std::vector<mrc::Event>& events)
{
    return array_of(events);
}

std::string to_json(const std::vector<mrc::ProbedPath>& paths)
{
    return array_of(paths);
}

std::string to_json(const mrc::Event& event)
{
    return one_line(json_of(event)) + '\n';
}

} // namespace mrcctl
