// SPDX-License-Identifier: GPL-2.0
#include "json.hpp"
#include "reports.hpp"
#include "text/settings.hpp"

#include <fmt/core.h>

using mrcctl::Json;

// nlohmann::json finds these by their second argument, also for a list of them.
namespace mrc {

static void to_json(Json& json, const Finding& finding)
{
    json = {
        {"severity", finding.severity},
        {"dev", finding.dev.empty() ? Json() : Json(finding.dev)},
        {"check", finding.check},
        {"text", finding.text},
        {"fix", finding.fix.empty() ? Json() : Json(finding.fix)},
    };
}

static void to_json(Json& json, const Usage& usage)
{
    json = {
        {"dev", usage.dev},
        {"rdma_name", usage.rdma_name},
        {"address", usage.address},
        {"gid_index", usage.gid_index},
    };
}

static void to_json(Json& json, const PlaneActivity& busy)
{
    json = {
        {"index", busy.plane.index},
        {"port", busy.plane.port},
        {"state", busy.plane.state},
        {"speed_mbps", busy.plane.speed_mbps},
        {"tx_bps", std::llround(busy.tx_bits_per_second)},
        {"rx_bps", std::llround(busy.rx_bits_per_second)},
        {"share", busy.share},
        {"loss", busy.loss},
    };
}

static void to_json(Json& json, const PeerSummary& peer)
{
    json = {
        {"peer", peer.peer},       {"qps", peer.queue_pairs},
        {"good", peer.paths.good}, {"suspect", peer.paths.suspect},
        {"bad", peer.paths.bad},   {"denied", peer.paths.denied},
        {"rtt_ns", peer.rtt_ns},
    };
}

static void to_json(Json& json, const RttHistogram& rtt)
{
    Json buckets = Json::array();
    for (std::size_t bucket = 0; bucket < rtt.buckets.size(); ++bucket)
        buckets.push_back(
            {{"up_to_ns", RttHistogram::bound_ns(bucket)}, {"count", rtt.buckets[bucket]}});
    json = {{"count", rtt.count()}, {"sum_ns", rtt.sum_ns}, {"buckets", buckets}};
}

static void to_json(Json& json, const Element& element)
{
    const auto in_hex = [](std::optional<std::uint16_t> usid) {
        return usid ? Json(fmt::format("{:04x}", *usid)) : Json();
    };
    json = {
        {"element", element.kind},
        {"plane", element.plane},
        {"port", element.port},
        {"leaf", in_hex(element.leaf)},
        {"spine", in_hex(element.spine)},
        {"uplink", element.uplink},
        {"far", element.far},
    };
}

static void to_json(Json& json, const Fault& fault)
{
    json = fault.element;
    json["symptom"] = fault.symptom;
    json["loss"] = fault.loss;
    json["paths"] = fault.paths;
    json["text"] = describe(fault);
}

static void to_json(Json& json, const Loop& loop)
{
    json = loop.element;
    json["srv6"] = loop.srv6;
    json["small"] = loop.small;
    json["full"] = loop.full;
}

static void to_json(Json& json, const UsidRoute& route)
{
    json = {{"usid", route.usid}, {"port", route.port}, {"via", route.via}};
}

static void to_json(Json& json, const SwitchConfig& config)
{
    json = {
        {"name", config.name},
        {"usid", config.usid},
        {"link_local", config.link_local},
        {"routes", config.routes},
    };
}

static void to_json(Json& json, const PlaneConfig& plane)
{
    json = {{"port", plane.port},
            {"index", plane.index},
            {"via", plane.via},
            {"drained", plane.drained},
            {"cpus", plane.cpus}};
}

static void to_json(Json& json, const PortConfig& port)
{
    json = {{"name", port.name}, {"mtu", port.mtu}, {"address", port.address}};
}

template <typename T>
static void to_json(Json& json, const Stated<T>& stated)
{
    json = stated.value;
}

static void to_json(Json& json, const DeviceConfig& device)
{
    Json settings = Json::object();
    for (const Setting& setting : all_settings())
        if (const auto value = device.settings.*setting.member)
            settings[std::string(setting.name)] = text::format_setting(setting, *value);
    json = {
        {"dev", device.dev},           {"settings", settings},
        {"planes", device.planes},     {"addresses", device.addresses},
        {"routes", device.routes},     {"denials", device.denials},
        {"profiles", device.profiles}, {"link", device.up ? "up" : "down"},
        {"mac", device.mac},           {"keep_other_addresses", device.keeps_other_addresses},
        {"ports", device.ports},
    };
}

} // namespace mrc

namespace mrcctl {
namespace {

std::string line_of(const Json& value)
{
    return one_line(value) + '\n';
}

Json selectors_of(const std::vector<mrc::Denial>& denials)
{
    Json selectors = Json::array();
    for (const mrc::Denial& denial : denials)
        selectors.push_back(denial.paths);
    return selectors;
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
                          {"counters", plane.counters},
                          {"rtt", plane.rtt}});
        rtt += plane.rtt;
    }
    return {
        {"dev", device.dev},
        {"counters", device.counters},
        {"rtt", rtt},
        {"planes", planes},
    };
}

} // namespace

std::string to_json(const Overview& overview)
{
    Json devices = Json::array();
    for (const mrc::Device& device : overview.now.devices)
        devices.push_back(
            {{"dev", device.dev},
             {"state", device.up ? "up" : "down"},
             {"planes", mrc::plane_activity(overview.before, overview.now, device.dev)},
             {"peers", mrc::summarize_peers(overview.now, device.dev)}});
    std::vector<mrc::Finding> problems = overview.diagnosis.findings;
    std::erase_if(problems, [](const auto& found) { return found.severity == mrc::Severity::ok; });
    return line_of(
        {{"devices", devices}, {"problems", problems}, {"qp_failures", overview.failures.size()}});
}

std::string stats_json(const mrc::Snapshot& snapshot)
{
    Json devices = Json::array();
    for (const mrc::Device& device : snapshot.devices)
        devices.push_back(device_stats_json(device, snapshot));
    return line_of(devices);
}

std::string to_json(const mrc::Diagnosis& diagnosis)
{
    return line_of({{"healthy", diagnosis.healthy()},
                    {"findings", diagnosis.findings},
                    {"gids", diagnosis.usages}});
}

std::string to_json(const MapRound& round)
{
    return line_of({{"dev", round.map.dev},
                    {"far_leaves", round.map.far_leaves},
                    {"far_leaves_probed", round.map.far_leaves_probed},
                    {"faults", round.map.faults},
                    {"denied", selectors_of(round.changes.denied)},
                    {"allowed", selectors_of(round.changes.allowed)},
                    {"loops", round.map.loops}});
}

std::string to_json(const LinkTest& test)
{
    return line_of({{"peer", test.peer},
                    {"bps", std::llround(test.bits_per_second)},
                    {"median_rtt_ns", test.median_rtt_ns},
                    {"p99_rtt_ns", test.p99_rtt_ns},
                    {"planes", test.planes}});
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

std::string to_json(const mrc::SwitchConfig& config)
{
    return one_line(config);
}

std::string to_json(const mrc::Config& config)
{
    return line_of(config);
}

std::string to_json(const std::vector<std::string>& commands)
{
    return line_of(commands);
}

} // namespace mrcctl
