// SPDX-License-Identifier: GPL-2.0
#include "json_parts.hpp"
#include "reports.hpp"
#include "text/settings.hpp"

#include <fmt/core.h>

namespace mrcctl {
namespace {

using mrc::to_string;

template <typename Range, typename Convert>
Json array_of(const Range& range, Convert convert)
{
    Json array = Json::array();
    for (const auto& element : range)
        array.push_back(convert(element));
    return array;
}

std::string line_of(const Json& value)
{
    return one_line(value) + '\n';
}

Json finding_json(const mrc::Finding& finding)
{
    return {
        {"severity", to_string(finding.severity)},
        {"dev", finding.dev.empty() ? Json() : Json(finding.dev)},
        {"check", finding.check},
        {"text", finding.text},
        {"fix", finding.fix.empty() ? Json() : Json(finding.fix)},
    };
}

Json usage_json(const mrc::Usage& usage)
{
    return {
        {"dev", usage.dev},
        {"rdma_name", usage.rdma_name},
        {"address", to_string(usage.address)},
        {"gid_index", usage.gid_index},
    };
}

Json activity_json(const mrc::PlaneActivity& busy)
{
    return {
        {"index", busy.plane.index},
        {"port", busy.plane.port},
        {"state", to_string(busy.plane.state)},
        {"speed_mbps", busy.plane.speed_mbps},
        {"tx_bps", std::llround(busy.tx_bits_per_second)},
        {"rx_bps", std::llround(busy.rx_bits_per_second)},
        {"share", busy.share},
        {"loss", busy.loss},
    };
}

Json peer_json(const mrc::PeerSummary& peer)
{
    return {
        {"peer", to_string(peer.peer)},   {"qps", peer.queue_pairs}, {"good", peer.paths.good},
        {"suspect", peer.paths.suspect},  {"bad", peer.paths.bad},   {"denied", peer.paths.denied},
        {"rtt_ns", or_null(peer.rtt_ns)},
    };
}

Json histogram_json(const mrc::RttHistogram& rtt)
{
    Json buckets = Json::array();
    for (std::size_t bucket = 0; bucket < rtt.buckets.size(); ++bucket)
        buckets.push_back(
            {{"up_to_ns", mrc::RttHistogram::bound_ns(bucket)}, {"count", rtt.buckets[bucket]}});
    return {{"count", rtt.count()}, {"sum_ns", rtt.sum_ns}, {"buckets", buckets}};
}

Json device_stats_json(const mrc::Device& device, const mrc::Snapshot& snapshot)
{
    Json planes = Json::array();
    mrc::RttHistogram rtt;
    for (const mrc::Plane& plane : snapshot.planes) {
        if (plane.dev != device.dev)
            continue;
        planes.push_back({{"index", plane.index},
                          {"port", plane.port},
                          {"counters", counters_json(plane.counters)},
                          {"rtt", histogram_json(plane.rtt)}});
        rtt += plane.rtt;
    }
    return {
        {"dev", device.dev},
        {"counters", counters_json(device.counters)},
        {"rtt", histogram_json(rtt)},
        {"planes", planes},
    };
}

Json usid_json(std::optional<std::uint16_t> usid)
{
    return usid ? Json(fmt::format("{:04x}", *usid)) : Json();
}

Json element_json(const mrc::Element& element)
{
    return {
        {"element", to_string(element.kind)},
        {"plane", element.plane},
        {"port", element.port},
        {"leaf", usid_json(element.leaf)},
        {"spine", usid_json(element.spine)},
        {"uplink", or_null(element.uplink)},
        {"far", element.far},
    };
}

Json fault_json(const mrc::Fault& fault)
{
    Json object = element_json(fault.element);
    object["symptom"] = to_string(fault.symptom);
    object["loss"] = fault.loss;
    object["paths"] = array_of(fault.paths, selector_json);
    object["text"] = mrc::describe(fault);
    return object;
}

Json loop_json(const mrc::Loop& loop)
{
    Json object = element_json(loop.element);
    object["srv6"] = to_string(loop.srv6);
    object["small"] = tally_json(loop.small);
    object["full"] = tally_json(loop.full);
    return object;
}

Json switch_json(const mrc::SwitchConfig& config)
{
    return {
        {"name", config.name},
        {"usid", to_string(config.usid)},
        {"link_local", to_string(config.link_local)},
        {"routes", array_of(config.routes,
                            [](const mrc::UsidRoute& route) -> Json {
                                return {{"usid", to_string(route.usid)},
                                        {"port", route.port},
                                        {"via", to_string(route.via)}};
                            })},
    };
}

Json plane_config_json(const mrc::Stated<mrc::PlaneConfig>& stated)
{
    const mrc::PlaneConfig& plane = stated.value;
    return {{"port", plane.port},
            {"index", plane.index},
            {"via", text_or_null(plane.via)},
            {"drained", plane.drained}};
}

Json route_config_json(const mrc::Stated<mrc::Route>& stated)
{
    return route_json(stated.value);
}

Json device_config_json(const mrc::DeviceConfig& device)
{
    Json settings = Json::object();
    for (const mrc::text::Setting& setting : mrc::text::all_settings())
        if (const auto value = device.settings.*setting.member)
            settings[std::string(setting.name)] = setting.notation.format(*value);
    return {
        {"dev", device.dev.value},
        {"settings", settings},
        {"planes", array_of(device.planes, plane_config_json)},
        {"addresses", array_of(device.addresses, [](const auto& a) { return to_string(a.value); })},
        {"routes", array_of(device.routes, route_config_json)},
        {"denials", array_of(device.denials, [](const auto& d) { return selector_json(d.value); })},
        {"profiles",
         array_of(device.profiles, [](const auto& p) { return profile_json(p.value); })},
        {"link", device.up ? "up" : "down"},
    };
}

} // namespace

std::string to_json(const Overview& overview)
{
    const auto device_json = [&](const mrc::Device& device) -> Json {
        const auto planes = mrc::plane_activity(overview.before, overview.now, device.dev);
        return {{"dev", device.dev},
                {"state", device.up ? "up" : "down"},
                {"planes", array_of(planes, activity_json)},
                {"peers", array_of(mrc::summarize_peers(overview.now, device.dev), peer_json)}};
    };
    std::vector<mrc::Finding> problems = overview.diagnosis.findings;
    std::erase_if(problems, [](const auto& found) { return found.severity == mrc::Severity::ok; });
    return line_of({{"devices", array_of(overview.now.devices, device_json)},
                    {"problems", array_of(problems, finding_json)},
                    {"qp_failures", overview.failures.size()}});
}

std::string stats_json(const mrc::Snapshot& snapshot)
{
    return line_of(array_of(snapshot.devices, [&](const mrc::Device& device) {
        return device_stats_json(device, snapshot);
    }));
}

std::string to_json(const mrc::Diagnosis& diagnosis)
{
    return line_of({{"healthy", diagnosis.healthy()},
                    {"findings", array_of(diagnosis.findings, finding_json)},
                    {"gids", array_of(diagnosis.usages, usage_json)}});
}

std::string to_json(const MapRound& round)
{
    const auto denial_json = [](const mrc::Denial& denial) { return selector_json(denial.paths); };
    return line_of({{"dev", round.map.dev},
                    {"far_leaves", round.map.far_leaves},
                    {"far_leaves_probed", round.map.far_leaves_probed},
                    {"faults", array_of(round.map.faults, fault_json)},
                    {"denied", array_of(round.changes.denied, denial_json)},
                    {"allowed", array_of(round.changes.allowed, denial_json)},
                    {"loops", array_of(round.map.loops, loop_json)}});
}

std::string to_json(const mrc::FabricPlan& plan)
{
    return line_of({{"planes", plan.planes()},
                    {"radix", plan.radix()},
                    {"hosts", plan.hosts()},
                    {"max_hosts", plan.max_hosts()},
                    {"hosts_per_leaf", plan.hosts_per_leaf()},
                    {"leaves", plan.leaves()},
                    {"spines", plan.spines()},
                    {"switches", plan.switches()},
                    {"cables", plan.cables()}});
}

std::string to_json(const std::vector<mrc::SwitchConfig>& switches)
{
    return line_of(array_of(switches, switch_json));
}

std::string to_json(const mrc::Config& config)
{
    return line_of(array_of(config, device_config_json));
}

std::string to_json(const std::vector<std::string>& commands)
{
    return line_of(Json(commands));
}

} // namespace mrcctl
