// SPDX-License-Identifier: GPL-2.0
#include "diagnosis/facts.hpp"
#include "node.hpp"

#include <catch.hpp>
#include <unistd.h>

#include <algorithm>
#include <fstream>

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

/// Two NUMA nodes of 20 CPUs, and a NIC on the second.
struct Server : Patient {
    Server()
    {
        facts.machine.online = CpuSet::parse("0-39");
        nic = {.rx_queues = 8, .tx_queues = 8, .node = 1, .node_cpus = CpuSet::parse("20-39")};
        for (Plane& each : node.planes)
            each.cpus = nic.node_cpus;
    }

    Plane& plane = node.planes[0];
    diagnosis::Nic& nic = facts.machine.nics["eth1"];
};

struct Sysfs {
    ~Sysfs() { remove_all(root); }

    void write(const std::string& file, const std::string& line) const
    {
        create_directories((root / file).parent_path());
        std::ofstream(root / file) << line << '\n';
    }

    std::filesystem::path root =
        std::filesystem::temp_directory_path() / ("mrc-sysfs-" + std::to_string(getpid()));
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

TEST_CASE_METHOD(Patient, "a plane that differs from the others is named")
{
    node.planes[0].speed_mbps = 25000;
    node.planes[1].mtu = 1500;
    node.devices[0].rdma_mtu = 1024;
    CHECK_THAT(complaints(),
               StartsWith("warning: plane 0 (eth1) runs at 25G, and others at 100G") &&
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

TEST_CASE_METHOD(Patient, "a plane that delivers far less than the others is named, once")
{
    node.paths[2].slow_mbps = node.paths[3].slow_mbps = 95;
    CHECK_THAT(complaints(), StartsWith("warning: plane 1 (eth2) delivers only 95M to "));
    CHECK(std::ranges::count(complaints(), '\n') == 1);
    CHECK(diagnosis::judge(facts).healthy());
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

TEST_CASE_METHOD(Patient, "a peer that has never answered condemns the node only if no other has")
{
    for (Path& path : node.paths) {
        path.state = PathState::suspect;
        path.unanswered = true;
    }
    CHECK_THAT(complaints(), Matches("fault: there has never been an answer from fd00::2.*\n"));
    node.paths.push_back(healthy_node(1, 1).paths.front());
    node.paths.back().peer = Address::parse("fd00::3");
    CHECK_THAT(complaints(), Matches("warning: there has never been an answer from fd00::2.*\n"));
}

TEST_CASE_METHOD(Patient, "a node of another cluster may be set up differently")
{
    node.devices[0].peer_udp_port = 5000;
    node.devices[0].udp_port_peer = Address::parse("fd01::2");
    CHECK(complaints().empty());
    node.devices[0].udp_port_peer = Address::parse("fd00::9");
    CHECK_THAT(complaints(), StartsWith("warning: fd00::9 uses the UDP port 5000"));
}

TEST_CASE_METHOD(Patient, "a name in a fix is only text to the shell")
{
    node.planes[1].port = "it's;id";
    node.planes[1].drained = true;
    CHECK_THAT(complaints(), Contains(R"(mrcctl plane undrain mrc0 'it'\''s;id')"));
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

TEST_CASE_METHOD(Server, "a fast port with one receive queue gets more queues, or else RPS")
{
    CHECK(complaints().empty());
    nic.rx_queues = nic.tx_queues = 1;
    const std::string start = "warning: plane 0 (eth1) receives on one CPU: it has one queue, and "
                              "RPS does not spread it: ";
    CHECK(complaints() == start + "echo ff,fff00000 > /sys/class/net/eth1/queues/rx-0/rps_cpus\n");
    CHECK(diagnosis::judge(facts).healthy());
    nic.limits = {.rx = 4};
    CHECK(complaints() == start + "ethtool -L eth1 rx 4\n");
    nic.limits = {.combined = 63};
    CHECK(complaints() == start + "ethtool -L eth1 combined 20\n");
    nic.rps_cpus = 2;
    CHECK_THAT(complaints(), Matches("warning: .* one transmit queue.* eth1 combined 20\n"));
}

TEST_CASE_METHOD(Server, "one queue is enough with RPS, a slow port or a single CPU")
{
    nic.rx_queues = nic.tx_queues = 1;
    SECTION("RPS")
    {
        nic.rps_cpus = 2;
    }
    SECTION("a slow port")
    {
        node.planes[0].speed_mbps = node.planes[1].speed_mbps = 10000;
    }
    SECTION("a single CPU")
    {
        facts.machine.online = {{20}};
    }
    CHECK(complaints().empty());
}

TEST_CASE_METHOD(Server, "chosen CPUs should be online, and on a fast port's node")
{
    plane.cpus_chosen = true;
    plane.cpus = CpuSet::parse("30-50");
    CHECK(complaints().empty());
    plane.cpus = CpuSet::parse("40-50");
    CHECK(complaints() == "warning: plane 0 (eth1) has only offline CPUs: 40-50: "
                          "mrcctl plane set mrc0 eth1 cpus auto\n");
    plane.cpus = CpuSet::parse("18-21");
    CHECK(complaints() == "warning: plane 0 (eth1) is on NUMA node 1 (CPUs 20-39), but has CPUs "
                          "outside it: 18-19: mrcctl plane set mrc0 eth1 cpus auto\n");
    CHECK(diagnosis::judge(facts).healthy());
    node.planes[0].speed_mbps = node.planes[1].speed_mbps = 10000;
    CHECK(complaints().empty());
}

TEST_CASE_METHOD(Sysfs, "sysfs is believed only where it shows this namespace's port")
{
    write("devices/system/cpu/online", "0-39");
    write("devices/system/node/node1/cpulist", "20-39");
    write("devices/pci/card/numa_node", "1");
    write("devices/pci/card/virtio0/vendor", "0x1af4");
    InterfaceMap interfaces;
    for (const std::string port : {"eth1", "eth2", "eth3"}) {
        write("class/net/" + port + "/ifindex", "7");
        write("class/net/" + port + "/address", "02:00:00:00:00:01");
        interfaces[port] = {.index = 7, .mac = "02:00:00:00:00:01"};
    }
    interfaces["eth3"].mac = "02:00:00:00:00:02";
    create_directory_symlink(root / "devices/pci/card/virtio0", root / "class/net/eth1/device");
    write("class/net/eth1/queues/rx-0/rps_cpus", "81,f0000000");
    write("class/net/eth1/queues/tx-0/tx_maxrate", "0");
    write("class/net/eth1/queues/tx-1/tx_maxrate", "0");

    const auto machine = diagnosis::read_machine(root, healthy_node(3, 1).planes, interfaces);
    CHECK(to_string(machine.online) == "0-39");
    CHECK(machine.unseen == std::set<std::string>{"eth3"});
    CHECK(machine.nics.size() == 1);
    const diagnosis::Nic& nic = machine.nics.at("eth1");
    CHECK(nic.rx_queues == 1);
    CHECK(nic.tx_queues == 2);
    CHECK(nic.rps_cpus == 6);
    CHECK(nic.node == 1);
    CHECK(to_string(nic.node_cpus) == "20-39");
}

TEST_CASE("a low memlock limit is a fault for those whom it binds")
{
    CHECK(diagnosis::judge_memlock({}, false).severity == Severity::ok);
    CHECK(diagnosis::judge_memlock(8 << 20, true).severity == Severity::warning);
    CHECK(diagnosis::judge_memlock(8 << 20, false).severity == Severity::fault);
}
