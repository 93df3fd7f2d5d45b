// SPDX-License-Identifier: GPL-2.0
// Inventories, the configurations made of them, and the verdicts on made-up reports.
#include "fleet/configs.hpp"
#include "fleet/verdict.hpp"

#include <catch.hpp>

#include <fstream>
#include <sstream>

using namespace mrcctl::fleet;
using Texts = std::vector<std::string>;

namespace {

Inventory parse(const std::string& text)
{
    std::istringstream file(text);
    Inventory fleet = parse_inventory(file);
    check_configs(fleet);
    return fleet;
}

const std::string switched = "mrc-fleet 1\nfabric switched\nports eth1 eth2\n";
const std::string srv6 = "mrc-fleet 1\nfabric srv6 radix 8 spines 2\nports eth1 eth2\n";

/// Host N is on the leaf N / 2 + 1.
Inventory fleet_of(const std::string& head, std::size_t hosts, const std::string& more = "")
{
    std::ostringstream text;
    text << head << more;
    for (std::size_t host = 0; host < hosts; ++host)
        if (head == srv6)
            text << "host h" << host << " leaf " << host / 2 + 1 << " port " << host % 2 + 1
                 << '\n';
        else
            text << "host h" << host << " address 10.0.0." << host + 1 << "/24\n";
    return parse(text.str());
}

/// `breaks` is given both hosts, the plane and the spine.
Texts faults_of(const Inventory& fleet, auto breaks, Outcome symptom = Outcome::lost)
{
    std::vector<Report> reports(fleet.hosts.size(), {.properties = {{rdma_mtu_property, "4096"}}});
    for (std::size_t from = 0; from < reports.size(); ++from) {
        for (std::size_t to = 0; to < reports.size(); ++to) {
            for (std::uint32_t path = 0; from != to && path < 4; ++path) {
                Trial trial{path / 2};
                if (fleet.hosts[from].leaf != fleet.hosts[to].leaf)
                    trial.uplink = path % 2;
                const int spine = trial.uplink || !fleet.plan ? int(path % 2) : -1;
                const bool broken =
                    breaks(from, to, trial.plane, spine) || breaks(to, from, trial.plane, spine);
                trial.outcome = broken ? symptom : Outcome::whole;
                reports[from].peers[fleet.hosts[to].name].push_back(trial);
            }
        }
        reports[from] = parse_report("a banner\n" + to_json(reports[from]));
    }
    Texts texts;
    for (const FleetFault& fault : judge(fleet, reports).faults)
        texts.push_back(fault.text);
    return texts;
}

} // namespace

TEST_CASE("a node's configuration has the fleet's defaults, unless it has its own")
{
    const Inventory fleet =
        parse(switched + "host a address 10.0.0.1/24\n"
                         "host b address 10.0.0.2/24 ports p0 dev r0 via fe80::9\n"
                         "mtu 9000\nburst 4\ndeny host a plane 0\n");
    CHECK(mrc::format_config({config_of(fleet, 0), config_of(fleet, 1)}) == R"(mrc-config 1

dev mrc0
    burst 4
    port eth1 mtu 9000
    port eth2 mtu 9000
    plane eth1 index 0
    plane eth2 index 1
    address 10.0.0.1/24
    deny plane 0
    link up
end

dev r0
    burst 4
    port p0 mtu 9000
    plane p0 index 0 via fe80::9
    address 10.0.0.2/24
    deny peer 10.0.0.1/32 plane 0
    link up
end
)");
}

TEST_CASE("every node gets the fleet's plain RoCE routes")
{
    const Inventory fleet =
        fleet_of(GENERATE(switched, srv6), 3, "roce 10.0.9.0/24, 10.0.8.1\nRoCE fd09::/64\n");
    for (std::size_t host = 0; host < 3; ++host)
        CHECK(mrc::format_config({config_of(fleet, host)}).find(R"(
    route 10.0.9.0/24 roce
    route 10.0.8.1/32 roce
    route fd09::/64 roce
)") != std::string::npos);
}

TEST_CASE("an inventory's lists may be typed in several ways")
{
    const std::string list = GENERATE("eth1,eth2", "eth1, eth2", "eth1 eth2", "eth1 , eth2,");
    const Inventory fleet =
        parse("\xef\xbb\xbfMRC-Fleet 1\r\nFabric Cables # two\r\nHOST a PORTS " + list +
              " Address fd00::1/64, 10.0.0.1/24");
    CHECK(fleet.hosts.at(0).ports == Texts{"eth1", "eth2"});
    CHECK(fleet.hosts.at(0).addresses.size() == 2);
}

TEST_CASE("a mistake in an inventory names its line")
{
    const std::string a = "host a address 10.0.0.1/16\n";
    const auto [text, reason] = GENERATE_COPY(table<std::string, std::string>({
        {"mrc-config 1", "line 1: an inventory begins with 'mrc-fleet 1'"},
        {"mrc-fleet 1\n" + a, "missing 'fabric"},
        {switched, "it names no host"},
        {"mrc-fleet 1\nfabric ecmp\n" + a, "line 3: a has no ports"},
        {"mrc-fleet 1\nfabric srv6", "line 2: an SRv6 fabric needs 'radix N'"},
        {switched + a + "host b address 10.0.0.1/24",
         "line 5: 10.0.0.1 is given twice, first on line 4"},
        {switched + a + a, "line 5: the host a is given twice, first on line 4"},
        {switched + "host a", "line 4: a has no address"},
        {switched + "host ../a", "line 4: '../a' is not a host's name"},
        {switched + "host a;id", "line 4: 'a;id' is not a host's name"},
        {switched + "host a address 10.0.0.1", "line 4: address: '10.0.0.1' needs a prefix length"},
        {switched + "host a address 10.0.0.1/8 ports x x", "line 4: x is given twice"},
        {switched + a + "host b address fd00::1/64", "line 5: its first address is of another"},
        {switched + a + "host b address 10.0.1.1/16 pods 10.0.0.0/24",
         "line 5: 10.0.0.0/24 overlaps 10.0.0.1 of line 4"},
        {switched + "host a address 10.0.0.1/24 pods 10.1.0.0/24", "line 4: the pods' 10.1.0.0/24"},
        {switched + a + "deny host z plane 1", "line 5: the inventory has no host 'z'"},
        {switched + "roce 10.0.0.0/24\n" + a, "line 5: 10.0.0.1 overlaps 10.0.0.0/24 of line 4"},
        {switched + a + "roce", "line 5: 'roce' needs a prefix"},
        {switched + a + "roce 10.0.9.1/24", "line 5: 10.0.9.1/24"},
        {switched + a + "deny plane 16", "line 5: plane must be from 0 to 15"},
        {switched + a + "burst 99", "line 5: burst must be from 1 to 16"},
        {switched + "host a ports e1 e2 mtu 9000", "line 4: ports: '9000' is not a port"},
        {switched + "host a ports eth[1-4]", "line 4: ports: 'eth[1-4]' is not a port"},
        {switched + "dev x ports eth3", "'ports' is given twice, first on line 3"},
        {srv6 + "host a leaf 1 port 1 pods fd00:0:0:2::/64\nhost b leaf 3 port 1",
         "line 4: fd00:0:0:2::/64 is what the plan gives"},
        {srv6 + "host a", "line 4: a needs 'leaf N port N'"},
        {srv6 + "host a leaf 1 port 5", "line 4: port must be from 1 to 4"},
        {srv6 + "host a leaf 1 port 1\nhost b leaf 1 port 1",
         "line 5: leaf 1 port 1 is given twice"},
    }));
    CHECK_THROWS_WITH(parse(text), Contains(reason));
}

TEST_CASE("a prefix that leaves out a peer is doubted")
{
    const Inventory fleet =
        parse(switched + "host a address 10.0.0.1/16\nhost b address 10.0.1.2/24\n");
    CHECK(check_configs(fleet) ==
          Texts{"line 5: 10.0.1.2/24 does not cover 10.0.0.1, so b needs a route to it"});
}

TEST_CASE("in a mesh, a host's plane is denied on that host alone")
{
    const Inventory fleet =
        fleet_of("mrc-fleet 1\nfabric cables\nports eth1 eth2\ndeny host h0 plane 0\n", 3);
    CHECK(config_of(fleet, 0).denials.size() == 1);
    CHECK(config_of(fleet, 2).denials.empty());
}

TEST_CASE("a plane that a host has no port on is no fault")
{
    const Inventory fleet =
        parse(switched + "host a address 10.0.0.1/24\nhost b address 10.0.0.2/24 ports eth1\n");
    std::vector<Report> reports(2);
    reports[0].peers["b"] = {{0, {}, Outcome::whole}, {1, {}, Outcome::lost}};
    reports[1].peers["a"] = {{0, {}, Outcome::whole}};
    CHECK(judge(fleet, reports).faults.empty());

    reports[1] = reports[0];
    CHECK(judge(fleet, reports).faults.at(0).text == "b gave another node's report");
    reports[1] = {};
    CHECK_THAT(judge(fleet, reports).faults.at(0).text, StartsWith("b probed nothing"));
}

TEST_CASE("on SRv6, a host's pods have a route to its port, and the files hold what is printed")
{
    const Inventory fleet = parse(srv6 + "host a leaf 2 port 3 pods 10.0.200.0/24\n"
                                         "host b leaf 1 port 1\n");
    const mrc::Route route = config_of(fleet, 1).routes.back().value;
    CHECK(route.prefix == mrc::Prefix::parse("10.0.200.0/24"));
    CHECK(route.srv6.fill(1, 1, mrc::Address::parse("10.0.200.77")) ==
          mrc::parse_ipv6("fcbb:bb00:1001:1801:1002:1c03::"));

    std::string folder = std::filesystem::temp_directory_path() / "mrc-XXXXXX";
    REQUIRE(mkdtemp(folder.data()));
    CHECK(write_configs(fleet, folder) == 8);
    for (const std::size_t index : {0U, 1U}) {
        std::ifstream file(folder + "/hosts/" + fleet.hosts[index].name + ".conf");
        CHECK(mrc::parse_config(file) == mrc::Config{config_of(fleet, index)});
    }
    const Inventory plain = fleet_of(switched, 1, "roce 10.0.9.0/24\n");
    write_configs(plain, folder);
    std::ifstream file(folder + "/hosts/h0.conf");
    CHECK(mrc::parse_config(file) == mrc::Config{config_of(plain, 0)});
    std::filesystem::remove_all(folder);
}

TEST_CASE("the part that is broken is named, and no other")
{
    const Inventory fleet = fleet_of(srv6, 6);
    CHECK(faults_of(fleet, [](auto...) { return false; }).empty());
    CHECK(faults_of(fleet, [](auto host, auto...) { return host == 3; }) ==
          Texts{"h3 passes nothing"});
    CHECK(faults_of(fleet, [](auto, auto, auto plane, int) { return plane == 1; }) ==
          Texts{"plane 1: the whole plane passes nothing"});
    CHECK(faults_of(fleet, [](auto host, auto, auto plane, int) { return host < 2 && !plane; }) ==
          Texts{"plane 0: leaf 1 passes nothing"});
    CHECK(faults_of(fleet, [](auto host, auto, auto plane,
                              int spine) { return plane == 1 && (spine == 0 || host == 4); }) ==
          Texts{"plane 1: spine 0 passes nothing",
                "plane 1: the cable of h4 on eth2 passes nothing"});
    const auto link = [](auto host, auto, auto plane, int spine) {
        return host >= 4 && plane == 0 && spine == 1;
    };
    CHECK_THAT(faults_of(fleet, link, Outcome::small_only).at(0),
               StartsWith("plane 0: the link from leaf 3 to spine 1 drops full-size packets"));
}

TEST_CASE("what the probes cannot tell apart is said so")
{
    const auto spine = [](auto, auto, auto plane, int number) { return plane == 0 && number == 1; };
    CHECK(faults_of(fleet_of(srv6, 4), spine) ==
          Texts{"plane 0: spine 1 passes nothing; or else the link from leaf 1 to spine 1, or the "
                "link from leaf 2 to spine 1"});
    CHECK(faults_of(fleet_of(switched, 3), spine) ==
          Texts{"plane 0: some link or switch passes nothing, for 6 pairs such as h0 to h1"});
}

TEST_CASE("hosts that are cabled to each other need one working port for each peer")
{
    const Inventory fleet = fleet_of("mrc-fleet 1\nfabric cables\nports eth1 eth2\n", 3);
    CHECK(faults_of(fleet, [](auto from, auto to, auto plane, int) {
              return plane == 1 || (from == 0 && to == 2);
          }) == Texts{"the cable between h0 and h2 passes nothing"});
}

TEST_CASE("a node that differs from the rest is named, as is one without a report")
{
    std::vector<Report> reports(4, {.properties = {{"module version", "1.1"}}});
    for (std::size_t host = 0; host < 3; ++host)
        reports[host].peers["h3"] = {{0, {}, Outcome::whole}};
    reports[0].properties["module version"] = "1.0";
    reports[3] = parse_report("ssh: Connection \x1b[2Jrefused\r\n");
    const auto faults = judge(fleet_of(switched, 4), reports).faults;
    REQUIRE(faults.size() == 2);
    CHECK(faults[0].text == "h3 gave no report: ssh: Connection ?[2Jrefused");
    CHECK(faults[1].text == "h0 has the module version 1.0, against 1.1 on 2 nodes");
    CHECK_THAT(parse_report(R"({"peers":)").failure, Contains("cut short"));
}
