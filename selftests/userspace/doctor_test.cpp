// SPDX-License-Identifier: GPL-2.0
#include "diagnosis/facts.hpp"
#include "node.hpp"

#include <catch.hpp>

using namespace mrc;

namespace {

struct Patient {
    Patient()
    {
        facts.interfaces = {{"eth1", {.up = true}},
                            {"eth2", {.up = true}},
                            {"mrc0", {.up = true, .addresses = {Prefix::parse("fd00::1/48")}}}};
        facts.gids["mrc0"][Address::parse("fd00::1")] = 3;
        facts.openable = {"mrc0"};
        facts.provided = facts.openable;
        facts.mute_ports.emplace();
    }

    /// All that is not in order, one finding a line.
    [[nodiscard]] std::string complaints() const
    {
        std::string text;
        for (const Finding& finding : diagnosis::judge(facts).findings)
            if (finding.severity != Severity::ok)
                text +=
                    to_string(finding.severity) + ": " + finding.text + ": " + finding.fix + "\n";
        return text;
    }

    Snapshot node = healthy_node(2, 2);
    diagnosis::Facts facts{node};
};

} // namespace

TEST_CASE_METHOD(Patient, "a healthy node gets its GID index")
{
    CHECK(complaints().empty());
    CHECK(diagnosis::judge(facts).usages.at(0).gid_index == 3);
}

TEST_CASE_METHOD(Patient, "the GID to use is IPv6, unless only IPv4 has routes")
{
    auto& addresses = facts.interfaces["mrc0"].addresses;
    addresses.insert(addresses.begin(), Prefix::parse("10.0.1.1/16"));
    facts.gids["mrc0"][Address::parse("10.0.1.1")] = 5;
    CHECK(diagnosis::judge(facts).usages.at(0).gid_index == 3);
    facts.routes.push_back({"mrc0", Prefix::parse("10.0.2.0/24"), {}});
    CHECK(diagnosis::judge(facts).usages.at(0).gid_index == 5);
}

TEST_CASE_METHOD(Patient, "the doctor says why a plane is down")
{
    node.planes[1].state = PlaneState::down;
    CHECK(complaints() ==
          "fault: plane 1 (eth2) has no carrier: check its cable and the switch's port\n");
    node.planes[1].mtu = 1300;
    CHECK(complaints() ==
          "fault: plane 1 (eth2) is unusable with MTU 1300: ip link set eth2 mtu 9000\n");
    facts.interfaces["eth2"].up = false;
    CHECK(complaints() == "fault: plane 1 (eth2) is switched off: ip link set eth2 up\n");
}

TEST_CASE_METHOD(Patient, "a plane that differs from the others is a fault")
{
    node.planes[0].speed_mbps = 25000;
    node.planes[1].mtu = 1500;
    node.devices[0].rdma_mtu = 1024;
    CHECK_THAT(complaints(), StartsWith("fault: plane 0 (eth1) runs at 25G, and others at 100G") &&
                                 EndsWith("and others 9000: ip link set eth2 mtu 9000\n"));
}

TEST_CASE_METHOD(Patient, "trouble in the fabric does not condemn the node, but a dead plane does")
{
    node.paths[3].state = PathState::bad;
    CHECK(complaints() == "warning: 1 bad path, on plane 1 uplink 1: mrcctl map mrc0\n");
    CHECK(diagnosis::judge(facts).healthy());
    node.paths[2].state = PathState::bad;
    CHECK_THAT(complaints(), StartsWith("fault: plane 1 (eth2) reaches no peer"));
    CHECK_FALSE(diagnosis::judge(facts).healthy());
}

TEST_CASE_METHOD(Patient, "a queue pair to the node itself needs no path, unlike one to a peer")
{
    QueuePair& qp = node.queue_pairs.emplace_back();
    qp.dev = "mrc0";
    qp.local = qp.peer = Address::parse("fd00::1");
    CHECK(complaints().empty());
    qp.peer = Address::parse("fd00::99");
    CHECK_THAT(complaints(), Contains("no good path leads to fd00::99"));
}

TEST_CASE_METHOD(Patient, "an address without a GID is a fault")
{
    facts.gids.clear();
    CHECK_THAT(complaints(), StartsWith("fault: fd00::1 has no GID"));
}

TEST_CASE_METHOD(Patient, "a device that libibverbs does not list lacks its provider, or its file")
{
    facts.provided = std::set<std::string>{"mlx5_0"};
    CHECK_THAT(complaints(), Matches("fault: .* no rxe provider: install ibverbs-providers .*\n"));
    facts.openable.clear();
    CHECK_THAT(complaints(), Matches("fault: programs cannot open its file .*\n"));
}

TEST_CASE_METHOD(Patient, "the provider is not blamed unless libibverbs was asked")
{
    facts.provided.reset();
    CHECK(complaints().empty());
}

TEST_CASE("a low memlock limit is a fault for those whom it binds")
{
    CHECK(diagnosis::judge_memlock({}, false).severity == Severity::ok);
    CHECK(diagnosis::judge_memlock(8 << 20, true).severity == Severity::warning);
    CHECK(diagnosis::judge_memlock(8 << 20, false).severity == Severity::fault);
}
