// SPDX-License-Identifier: GPL-2.0
// Plans and maps, on a model whose switches forward by the planned routes.
#include "diagnosis/loops.hpp"

#include <mrc/fabric.hpp>

#include <catch.hpp>

#include <algorithm>
#include <random>
#include <sstream>
#include <utility>

using namespace mrc;

namespace {

/// A cable by the names of its ends, or a switch by its name twice.
struct Damage {
    std::string one;
    std::string other;
    Symptom symptom = Symptom::silent;
    double loss = 0.1;
};

class Model {
public:
    explicit Model(const FabricPlan& plan, unsigned seed = 0) : random_(seed)
    {
        for (std::uint32_t plane = 0; plane < plan.planes(); ++plane) {
            for (std::uint32_t leaf = 1; leaf <= plan.leaves(); ++leaf)
                add(plan.leaf(plane, leaf));
            for (std::uint32_t spine = 0; spine < plan.spines(); ++spine)
                add(plan.spine(plane, spine));
        }
    }

    /// Returns the switch and the port by which the packet leaves the fabric, or nothing.
    std::string carry(std::uint32_t plane, std::uint32_t leaf, Ipv6 destination, bool full = false)
    {
        const std::string prefix = "p" + std::to_string(plane);
        std::string from = "host";
        std::string at = prefix + "leaf" + std::to_string(leaf);
        while (!drops(from, at, full)) {
            const SwitchConfig& node = switches_.at(at);
            if (first_usid(destination) == first_usid(node.usid.address.bytes())) {
                if (drops(at, at, full))
                    break;
                std::shift_left(destination.begin() + 4, destination.end(), 2);
                destination[14] = destination[15] = 0;
            }
            const std::string port = port_for(node, destination);
            if (port.starts_with("toh"))
                return drops("host", at, full) ? "" : at.append(" ").append(port);
            from = std::exchange(at, prefix + port.substr(2));
        }
        return "";
    }

    std::vector<Damage> damage;

private:
    static int first_usid(std::span<const std::uint8_t> bytes) { return bytes[4] << 8 | bytes[5]; }

    static std::string port_for(const SwitchConfig& node, const Ipv6& destination)
    {
        for (const UsidRoute& route : node.routes)
            if (first_usid(route.usid.address.bytes()) == first_usid(destination))
                return route.port;
        throw std::runtime_error(node.name + " has no route to " + to_string(destination));
    }

    void add(const SwitchConfig& config) { switches_.emplace(config.name, config); }

    bool drops(const std::string& a, const std::string& b, bool full)
    {
        for (const Damage& place : damage)
            if (std::minmax(a, b) == std::minmax(place.one, place.other) &&
                (place.symptom == Symptom::silent || (place.symptom == Symptom::mtu_hole && full) ||
                 (place.symptom == Symptom::lossy &&
                  std::bernoulli_distribution(place.loss)(random_))))
                return true;
        return false;
    }

    std::map<std::string, SwitchConfig> switches_;
    std::mt19937 random_;
};

/// The host on port 2 of leaf 1, in a fabric of three leaves and three spines.
struct Mapping {
    explicit Mapping(unsigned seed = 1) : model(plan, seed)
    {
        const DeviceConfig host = plan.host(1, 2, "mrc0");
        around.local = host.addresses.at(0).value.address;
        for (const auto& plane : host.planes)
            around.planes.push_back(
                {"mrc0", plane.value.index, plane.value.port, {}, PlaneState::up, false, 0, 0, {}});
        for (const auto& route : host.routes)
            around.routes.push_back(route.value);
    }

    std::vector<Fault> faults(std::uint32_t far_leaves = 8)
    {
        FabricMap map = diagnosis::lay_loops(around, far_leaves);
        diagnosis::locate_faults(map, around, 100, [&](std::span<const Probe> probes) {
            std::vector<ProbeOutcome> outcomes;
            for (const Probe& probe : probes) {
                const Ipv6 loop = probe.srv6.value_or(Ipv6{});
                outcomes.push_back({.sent = true});
                if (model.carry(probe.plane, 1, loop, probe.full_size).ends_with("leaf1 toh2"))
                    outcomes.back().rtt_ns = 1000;
            }
            return outcomes;
        });
        return map.faults;
    }

    std::vector<std::string> denials()
    {
        std::vector<std::string> words;
        for (const PathSelector& paths : diagnosis::safe_denials(faults(), around, {}))
            words.push_back(to_string(paths));
        return words;
    }

    FabricPlan plan{{.planes = 2, .radix = 6, .hosts = 9}};
    Model model;
    diagnosis::Surroundings around;
};

} // namespace

TEST_CASE("eight planes of 512-port switches hold 131,072 hosts")
{
    const FabricPlan plan({.planes = 8, .radix = 512});
    CHECK(plan.hosts() == 131072);
    CHECK(plan.switches() == 8 * (512 + 256));
    CHECK(plan.leaf(7, 512).routes.size() == 512);
    CHECK(plan.spine(7, 255).routes.size() == 512);

    const Config config{plan.host(512, 256, "mrc0")};
    CHECK(to_string(config[0].addresses.at(0).value) == "fd00:0:0:200::100/48");
    std::istringstream file(format_config(config));
    CHECK(parse_config(file) == config);
}

TEST_CASE("planned routes lead through planned switches to the right port")
{
    const FabricPlan plan({.planes = 2, .radix = GENERATE(8U, 520U), .hosts = {}, .spines = 3});
    const FabricPlan small(
        {.planes = 2, .radix = plan.radix(), .hosts = 3 * plan.hosts_per_leaf(), .spines = 3});
    Model model(small);
    const DeviceConfig from = small.host(2, 1, "mrc0");
    for (const std::uint32_t leaf : {1, 2, 3})
        for (const std::uint32_t port : {2U, small.hosts_per_leaf()})
            for (const auto& address : plan.host(leaf, port, "mrc0").addresses) {
                const Address peer = address.value.address;
                const auto route =
                    std::find_if(from.routes.begin(), from.routes.end(), [&](const auto& found) {
                        return found.value.prefix.contains(peer);
                    });
                REQUIRE(route != from.routes.end());
                CHECK(from.addresses.at(peer.is_ipv4()).value.contains(peer));
                CHECK(
                    model.carry(1, 2, route->value.srv6.fill(1, route->value.uplinks - 1, peer)) ==
                    "p1leaf" + std::to_string(leaf) + " toh" + std::to_string(port));
            }
}

TEST_CASE("a map names the damaged place and nothing else")
{
    const auto [one, other, place] = GENERATE(table<std::string, std::string, std::string>({
        {"host", "p1leaf1", "plane 1: the link from eth2 to leaf 1001 "},
        {"p1leaf1", "p1leaf1", "plane 1: leaf 1001 "},
        {"p0leaf1", "p0spine2", "plane 0: the link from leaf 0001 to spine 0802 (uplink 2) "},
        {"p1leaf3", "p1spine0", "plane 1: the link from far leaf 1003 to spine 1800 (uplink 0) "},
        {"p0spine1", "p0spine1", "plane 0: the link from leaf 0001 to spine 0801 (uplink 1) "},
        {"p1leaf2", "p1leaf2", "plane 1: far leaf 1002 "},
    }));
    const Symptom symptom = GENERATE(Symptom::silent, Symptom::mtu_hole, Symptom::lossy);
    const unsigned seed = GENERATE(range(0U, 4U));
    CAPTURE(place, symptom, seed);
    Mapping mapping(seed);
    mapping.model.damage = {{one, other, symptom}};
    const auto faults = mapping.faults();
    REQUIRE(faults.size() == 1);
    CHECK_THAT(describe(faults[0]), StartsWith(place));
    CHECK(faults[0].symptom == symptom);
}

TEST_CASE("a link that loses one packet in fifty is found, whatever the dice do")
{
    Mapping mapping(GENERATE(range(0U, 10U)));
    mapping.model.damage = {{"p0leaf1", "p0spine1", Symptom::lossy, 0.02}};
    const auto faults = mapping.faults();
    REQUIRE(faults.size() == 1);
    CHECK_THAT(describe(faults[0]), Contains("from leaf 0001 to spine 0801"));
    CHECK(faults[0].loss == Approx(0.04).margin(0.02));
}

TEST_CASE_METHOD(Mapping, "a sound fabric has no fault")
{
    CHECK(faults().empty());
}

TEST_CASE_METHOD(Mapping, "a spine that reaches no far leaf is named")
{
    model.damage = {{"p0spine1", "p0leaf2"}, {"p0spine1", "p0leaf3"}};
    CHECK(denials() == std::vector<std::string>{"plane 0 uplink 1"});
    CHECK(describe(faults().at(0)) == "plane 0: spine 0801 (uplink 1) passes nothing");
}

TEST_CASE_METHOD(Mapping, "a lossy link does not hide a dead one behind it")
{
    model.damage = {{"host", "p0leaf1", Symptom::lossy}, {"p0spine1", "p0leaf3"}};
    CHECK(denials() == std::vector<std::string>{"plane 0", "peer fd00:0:0:3::/64 plane 0 uplink 1",
                                                "peer 10.0.3.0/24 plane 0 uplink 1"});
}

TEST_CASE_METHOD(Mapping, "a map never denies a peer's last path")
{
    model.damage = {{"host", "p0leaf1", Symptom::lossy}, {"host", "p1leaf1", Symptom::lossy}};
    CHECK(denials() == std::vector<std::string>{"plane 0"});
}

TEST_CASE_METHOD(Mapping, "a map visits the leaves of ailing peers first")
{
    model.damage = {{"p0spine1", "p0leaf3"}};
    CHECK(faults(1).empty());
    around.paths.resize(1);
    around.paths[0].peer = Address::parse("10.0.3.1");
    around.paths[0].state = PathState::bad;
    CHECK(faults(1).size() == 1);
}

TEST_CASE_METHOD(Mapping, "routes of another shape cannot be mapped")
{
    around.routes = {{"mrc0", Prefix::parse("fd00::/48"), PathTemplate::parse("fc00:p::1")}};
    CHECK_THROWS_WITH(faults(), Contains("mrcctl probe"));
}
