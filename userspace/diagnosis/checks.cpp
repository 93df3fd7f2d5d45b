// SPDX-License-Identifier: GPL-2.0
// The checks of this node's own set-up.
#include "examination.hpp"
#include "text/syntax.hpp"
#include "text/units.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace mrc::diagnosis {
namespace {

using text::count_of;
using text::shell_word;

constexpr std::uint32_t full_rdma_mtu = 4096;
constexpr std::uint32_t port_mtu_for_full = full_rdma_mtu + header_room;
constexpr std::uint64_t ample_memlock = 1 << 30;

/// One CPU keeps up with a slower port, wherever it lies.
constexpr std::uint32_t fast_mbps = 25000;

bool is_fast(const Plane& plane)
{
    return plane.speed_mbps >= fast_mbps;
}

/// As sysfs takes it: in hexadecimal, highest word first.
std::string mask_text(const CpuSet& cpus)
{
    std::string text;
    for (const std::uint32_t word : cpus.mask())
        text.insert(0, fmt::format(",{:x}", word));
    return text.erase(0, 1);
}

class NodeChecks : public Examination {
public:
    using Examination::Examination;

    /// A pod sees neither the ports nor the routes.
    void run_in_pod()
    {
        check("planes", &NodeChecks::check_hosts_planes);
        mendable_in_pod_ = true;
        check("device", &NodeChecks::check_device);
        check("addresses", &NodeChecks::check_addresses);
        if (has_gids_to_check())
            check("gids", &NodeChecks::check_gids);
    }

    void run()
    {
        check("device", &NodeChecks::check_device);
        check("planes", &NodeChecks::check_planes);
        if (!planes_.empty() && facts_.mute_ports)
            check("next-hops", &NodeChecks::check_next_hops);
        if (!planes_.empty())
            check("mtu", &NodeChecks::check_mtu);
        const std::size_t online = facts_.machine.online.numbers.size();
        if (online > 1 && std::any_of(planes_.begin(), planes_.end(), is_fast))
            check("queues", &NodeChecks::check_queues);
        if (online > 0 && !planes_.empty() && planes_.front().cpus)
            check("cpus", &NodeChecks::check_cpus);
        check("addresses", &NodeChecks::check_addresses);
        if (device_.up && !interface(dev_).addresses.empty())
            check("routes", &NodeChecks::check_routes);
        if (has_gids_to_check())
            check("gids", &NodeChecks::check_gids);
    }

private:
    [[nodiscard]] bool has_gids_to_check() const
    {
        return device_.up && !interface(dev_).addresses.empty() && device_.rdma_name &&
               !device_.rdma_elsewhere;
    }

    std::string check_hosts_planes()
    {
        if (!device_.up || planes_.empty())
            fault(device_.up ? "the host's device has no plane" : "the host's device is down",
                  ask_host());
        for (const Plane& plane : planes_)
            if (plane.state != PlaneState::up)
                fault(name_of(plane) + " is " + to_string(plane.state), ask_host());
        return fmt::format("{0} of {0} up, in the host's {1}", planes_.size(),
                           device_.host_dev.value_or(""));
    }

    /// Linux takes a link down to move it, and so discards its IPv6 addresses.
    [[nodiscard]] std::string leave_vrf() const
    {
        std::string fix = fmt::format("ip link set {} nomaster", quoted_);
        for (const Prefix& address : interface(dev_).addresses)
            if (!address.address.is_ipv4())
                fix += fmt::format(" && ip address replace {} dev {} nodad", to_string(address),
                                   quoted_);
        return fix;
    }

    std::string check_device()
    {
        if (!(device_.host_dev ? interface(dev_).up : device_.up))
            fault("the link is down", fmt::format("ip link set {} up", quoted_));
        if (!interface(dev_).vrf.empty())
            fault(fmt::format("it is in the VRF {}, where rdma_cm finds no route",
                              interface(dev_).vrf),
                  leave_vrf());
        if (!device_.rdma_name)
            fault("its RDMA device is gone, as after 'rmmod rdma_rxe', or another has its name",
                  "wait a second for it to return; if it does not, 'dmesg' says why");
        else if (device_.rdma_elsewhere)
            fault("its RDMA device belongs to another network namespace, and the RDMA core is in "
                  "exclusive mode",
                  "give this namespace ports and a device of its own, or boot in shared mode");
        else if (!facts_.openable.contains(*device_.rdma_name))
            fault("programs cannot open its file in /dev/infiniband",
                  "modprobe ib_uverbs; install rdma-core's udev rules; give a container the device "
                  "of 'mrcctl cdi'");
        else if (facts_.provided && !facts_.provided->contains(*device_.rdma_name))
            fault("programs do not see it, because libibverbs has no rxe provider",
                  "install ibverbs-providers or your distribution's libibverbs; "
                  "with MLNX_OFED or DOCA, see install.md");
        return "up, as RDMA device " + device_.rdma_name.value_or("");
    }

    void explain_down(const Plane& plane)
    {
        if (plane.missing && interface(plane.port).has_master)
            fault(name_of(plane) + " has returned as part of a bridge, a bond or the like",
                  fmt::format("ip link set {} nomaster", shell_word(plane.port)));
        else if (plane.missing && !facts_.interfaces.contains(plane.port))
            fault(name_of(plane) + " is missing, and rejoins once its card and driver are back",
                  fmt::format("mrcctl plane del {} {}    # only if it is gone for good", quoted_,
                              shell_word(plane.port)));
        else if (!interface(plane.port).up)
            fault(name_of(plane) + " is switched off",
                  fmt::format("ip link set {} up", shell_word(plane.port)));
        else if (plane.mtu < least_port_mtu)
            fault(fmt::format("{} is unusable with MTU {}", name_of(plane), plane.mtu),
                  fmt::format("ip link set {} mtu 9000", shell_word(plane.port)));
        else
            fault(name_of(plane) + " has no carrier", "check its cable and the switch's port");
    }

    std::string check_planes()
    {
        if (planes_.empty())
            fault("it has no plane", fmt::format("mrcctl plane add {} PORT", quoted_));
        std::uint32_t fastest = 0;
        for (const Plane& plane : planes_)
            fastest = std::max(fastest, plane.speed_mbps);
        for (const Plane& plane : planes_) {
            if (plane.state == PlaneState::down)
                explain_down(plane);
            else if (plane.speed_mbps != 0 && plane.speed_mbps < fastest)
                warn(fmt::format("{} runs at {}, and others at {}", name_of(plane),
                                 text::format_speed(plane.speed_mbps), text::format_speed(fastest)),
                     fmt::format("unless that is meant, see \"ethtool {}\" and check its cable",
                                 shell_word(plane.port)));
            if (interface(plane.port).no_arp)
                warn(name_of(plane) + " has ARP off, and reaches only permanent neighbours",
                     fmt::format("ip link set {} arp on", shell_word(plane.port)));
            if (plane.drained)
                fault(name_of(plane) + " is drained",
                      fmt::format("mrcctl plane undrain {} {}", quoted_, shell_word(plane.port)));
        }
        return fmt::format("{0} of {0} up", planes_.size());
    }

    std::string check_next_hops()
    {
        std::size_t given = 0;
        for (const Plane& plane : planes_) {
            given += plane.via.has_value();
            if (!plane.via || !facts_.mute_ports || !facts_.mute_ports->contains(plane.port))
                continue;
            if (facts_.ports_without_ip.contains(plane.port))
                warn(fmt::format("{} does not know {} yet, and has no address to ask from",
                                 name_of(plane), to_string(*plane.via)),
                     "run 'mrcctl probe PEER', for the module to ask");
            else
                fault(
                    fmt::format("{} gets no answer from {}", name_of(plane), to_string(*plane.via)),
                    "check that the switch's port has that address, or correct 'via'");
        }
        return given == 0 ? "none is given, so the ports' routes decide" : "all answer";
    }

    std::string check_mtu()
    {
        std::uint32_t largest = 0;
        for (const Plane& plane : planes_)
            largest = std::max(largest, plane.mtu);
        bool uneven = false;
        for (const Plane& plane : planes_) {
            if (plane.mtu >= std::min(largest, port_mtu_for_full) || plane.mtu < least_port_mtu)
                continue;
            uneven = true;
            fault(fmt::format("{} has MTU {}, and others {}", name_of(plane), plane.mtu, largest),
                  fmt::format("ip link set {} mtu {}", shell_word(plane.port), largest));
        }
        if (!uneven && device_.rdma_mtu < full_rdma_mtu)
            warn(fmt::format("packets carry only {} bytes", device_.rdma_mtu),
                 fmt::format("give every port and switch an MTU of {} or more", port_mtu_for_full));
        return fmt::format("packets carry {} bytes", device_.rdma_mtu);
    }

    /// Null unless the port is fast, and has hardware that sysfs shows.
    [[nodiscard]] const Nic* fast_nic(const Plane& plane) const
    {
        const auto found = facts_.machine.nics.find(plane.port);
        return is_fast(plane) && found != facts_.machine.nics.end() ? &found->second : nullptr;
    }

    [[nodiscard]] std::string unless_unseen(const std::string& all_well) const
    {
        for (const Plane& plane : planes_)
            if (is_fast(plane) && facts_.machine.unseen.contains(plane.port))
                return fmt::format("not checked for {}: /sys is not this network namespace's",
                                   plane.port);
        return all_well;
    }

    void advise_on_queues(const Plane& plane, const Nic& nic)
    {
        CpuSet cpus = plane.cpus.value_or(CpuSet{}) & facts_.machine.online;
        if (cpus.numbers.size() < 2)
            cpus = facts_.machine.online;
        const std::string port = shell_word(plane.port);
        const bool combined = nic.limits.combined > 1;
        const auto more_queues = [&](const char* kind, std::uint32_t most) {
            return fmt::format(
                "ethtool -L {} {} {}", port, combined ? "combined" : kind,
                std::min<std::size_t>(combined ? nic.limits.combined : most, cpus.numbers.size()));
        };

        const bool one_receiver = nic.rx_queues == 1 && nic.rps_cpus < 2;
        if (one_receiver)
            warn(name_of(plane) +
                     " receives on one CPU: it has one queue, and RPS does not spread it",
                 combined || nic.limits.rx > 1
                     ? more_queues("rx", nic.limits.rx)
                     : fmt::format("echo {} > /sys/class/net/{}/queues/rx-0/rps_cpus",
                                   mask_text(cpus), port));
        // More combined queues mend both. Nothing mends a port that cannot have more.
        if (nic.tx_queues == 1 && (combined ? !one_receiver : nic.limits.tx > 1))
            warn(name_of(plane) + " has one transmit queue, so its CPUs take turns to send",
                 more_queues("tx", nic.limits.tx));
    }

    std::string check_queues()
    {
        for (const Plane& plane : planes_)
            if (const Nic* nic = fast_nic(plane))
                advise_on_queues(plane, *nic);
        return unless_unseen("no fast NIC receives on only one CPU");
    }

    std::string check_cpus()
    {
        for (const Plane& plane : planes_) {
            const CpuSet cpus = plane.cpus.value_or(CpuSet{});
            const CpuSet online = cpus & facts_.machine.online;
            const Nic* nic = fast_nic(plane);
            const std::string fix = text::cpus_command(dev_, plane.port, std::nullopt);
            if (online.numbers.empty() && !cpus.numbers.empty())
                warn(fmt::format("{} has only offline CPUs: {}", name_of(plane), to_string(cpus)),
                     fix);
            if (!plane.cpus_chosen || !nic || nic->node_cpus.numbers.empty())
                continue;
            if (const CpuSet far = online - nic->node_cpus; !far.numbers.empty())
                warn(fmt::format("{} is on NUMA node {} (CPUs {}), but has CPUs outside it: {}",
                                 name_of(plane), nic->node, to_string(nic->node_cpus),
                                 to_string(far)),
                     fix);
        }
        return unless_unseen("every plane has one online");
    }

    std::string check_addresses()
    {
        std::string all;
        for (const Prefix& address : interface(dev_).addresses) {
            all += (all.empty() ? "" : ", ") + to_string(address);
            if (address == Prefix::only(address.address))
                warn(to_string(address) + " covers no peer",
                     fmt::format("give it the fabric's prefix length, or add a route through {}",
                                 dev_));
        }
        if (facts_.without_ipv6.contains(dev_))
            warn("IPv6 is disabled on it, so it can have no IPv6 address, and GID 0 does not work",
                 "echo 0 > " + shell_word("/proc/sys/net/ipv6/conf/" + dev_ + "/disable_ipv6"));
        if (all.empty())
            fault("it has no address",
                  fmt::format("ip address add ADDRESS/LENGTH dev {}", quoted_));
        return all;
    }

    std::string check_routes()
    {
        const auto is_own = [&](const Route& route) { return route.dev == dev_; };
        const auto& unreached = facts_.unreached_routes;
        const auto first = std::find_if(unreached.begin(), unreached.end(), is_own);
        if (first != unreached.end()) {
            const auto others = std::count_if(first + 1, unreached.end(), is_own);
            fault(fmt::format("Linux does not reach {}{} through {}", to_string(first->prefix),
                              others == 0 ? "" : fmt::format(" and {} more", others), dev_),
                  fmt::format("give {} an address whose prefix covers the peers", dev_));
        }
        std::uint64_t srv6 = 0;
        std::uint64_t roce = 0;
        for (const Route& route : facts_.routes)
            (route.roce ? roce : srv6) += is_own(route) ? 1 : 0;
        if (roce != 0)
            return fmt::format("{} for SRv6, and {} for plain RoCE", srv6, roce);
        return srv6 == 0 ? "none, so packets go without SRv6" : count_of(srv6, "SRv6 route");
    }

    /// The one to recommend comes first: of a family that has routes, and IPv6 if both have.
    [[nodiscard]] std::vector<Prefix> addresses_by_merit() const
    {
        const auto merit = [&](const Prefix& own) {
            const bool ipv4 = own.address.is_ipv4();
            const auto serves = [&](const Route& route) {
                return route.dev == dev_ && !route.roce && route.prefix.address.is_ipv4() == ipv4;
            };
            return std::pair(std::any_of(facts_.routes.begin(), facts_.routes.end(), serves),
                             !ipv4);
        };
        std::vector<Prefix> addresses = interface(dev_).addresses;
        std::stable_sort(addresses.begin(), addresses.end(),
                         [&](const Prefix& a, const Prefix& b) { return merit(a) > merit(b); });
        return addresses;
    }

    std::string check_gids()
    {
        const std::string rdma_name = device_.rdma_name.value_or("");
        const auto table = facts_.gids.find(rdma_name);
        std::string all;
        for (const Prefix& own : addresses_by_merit()) {
            if (table == facts_.gids.end() || !table->second.contains(own.address)) {
                fault(to_string(own.address) + " has no GID",
                      "the table holds 128: remove addresses or pods, and add this one again");
                continue;
            }
            const std::uint32_t index = table->second.at(own.address);
            all += fmt::format("{}index {} is {}", all.empty() ? "" : ", ", index,
                               to_string(own.address));
            // A pod's prefix covers the GIDs of its host and its neighbours too.
            const Prefix prefix = device_.host_dev ? Prefix::only(own.address) : own;
            diagnosis_.usages.push_back({dev_, rdma_name, own.address, index, prefix.length});
        }
        if (table != facts_.gids.end() && interface(dev_).lacks_link_local && !device_.host_dev &&
            !facts_.without_ipv6.contains(dev_))
            for (const auto& [address, index] : table->second)
                if (index == 0)
                    warn("GID 0 does not work without a link-local address, as under 'addrgenmode "
                         "none'",
                         fmt::format("ip address add {}/64 dev {} nodad", to_string(address),
                                     quoted_));
        return all;
    }
};

} // namespace

Diagnosis judge(const Facts& facts)
{
    Diagnosis diagnosis{{{Severity::ok, "", "module", "loaded"}}, {}};
    if (facts.snapshot.devices.empty())
        diagnosis.findings.push_back({Severity::fault, "", "device",
                                      "this network namespace has no mrc device",
                                      "mrcctl dev add mrc0"});
    for (const Device& device : facts.snapshot.devices) {
        NodeChecks checks(facts, device, diagnosis);
        device.host_dev ? checks.run_in_pod() : checks.run();
        check_peers(facts, device, diagnosis);
    }
    return diagnosis;
}

Finding judge_memlock(std::optional<std::uint64_t> limit, bool exempt)
{
    if (!limit || *limit >= ample_memlock)
        return {Severity::ok, "", "memlock",
                limit ? fmt::format("{} MiB", *limit >> 20) : "unlimited"};
    return {exempt ? Severity::warning : Severity::fault, "", "memlock",
            fmt::format("a program{} may register only {} KiB", exempt ? " that is not root's" : "",
                        *limit >> 10),
            "set memlock to unlimited in limits.conf, LimitMEMLOCK=infinity for a service, or "
            "--ulimit memlock=-1 for a container"};
}

} // namespace mrc::diagnosis
