// SPDX-License-Identifier: GPL-2.0
// Gathering the doctor's evidence.
#include "facts.hpp"
#include "interfaces/files.hpp"

#include <infiniband/verbs.h>
#include <linux/capability.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <filesystem>
#include <fstream>
#include <memory>
#include <span>
#include <sstream>
#include <thread>

namespace mrc {
namespace {

using diagnosis::Facts;
using Folder = std::filesystem::path;

constexpr auto neighbour_patience = std::chrono::seconds(1);
constexpr auto neighbour_interval = std::chrono::milliseconds(20);

std::set<std::string> openable_rdma_devices()
{
    std::set<std::string> names;
    for (const auto& entry : entries_of("/sys/class/infiniband_verbs"))
        if (access((Folder("/dev/infiniband") / entry.path().filename()).c_str(), R_OK | W_OK) == 0)
            names.insert(first_line(entry.path() / "ibdev"));
    return names;
}

/// libibverbs leaves out of its list, in silence, each device that none of its providers claims.
std::set<std::string> provided_rdma_devices()
{
    int count = 0;
    const std::unique_ptr<ibv_device*, decltype(&ibv_free_device_list)> list(
        ibv_get_device_list(&count), ibv_free_device_list);
    std::set<std::string> names;
    for (ibv_device* device : std::span(list.get(), static_cast<std::size_t>(count)))
        names.insert(ibv_get_device_name(device));
    return names;
}

/// Empty if the file is, or does not exist.
CpuSet read_cpu_list(const Folder& file)
{
    const std::string list = first_line(file);
    return list.empty() ? CpuSet{} : CpuSet::parse(list);
}

/// The file has words in hexadecimal, with commas between them.
std::uint32_t count_mask_bits(const Folder& file)
{
    std::istringstream words(first_line(file));
    int count = 0;
    for (std::uint32_t word = 0; words >> std::hex >> word; words.ignore())
        count += std::popcount(word);
    return static_cast<std::uint32_t>(count);
}

/// A virtio port's device has no node of its own, but the PCI device above it has.
int node_of(const Folder& device)
{
    std::error_code ignored;
    for (Folder above = canonical(device, ignored); above.has_relative_path();
         above = above.parent_path())
        if (int node = -1; std::ifstream(above / "numa_node") >> node && node >= 0)
            return node;
    return -1;
}

diagnosis::Nic read_nic(const Folder& sys, const std::string& port)
{
    const Folder folder = sys / "class/net" / port;
    diagnosis::Nic nic{.limits = queue_limits(port),
                       .rps_cpus = count_mask_bits(folder / "queues/rx-0/rps_cpus"),
                       .node = node_of(folder / "device")};
    for (const auto& queue : entries_of(folder / "queues"))
        ++(queue.path().filename().string().starts_with("rx-") ? nic.rx_queues : nic.tx_queues);
    nic.node_cpus = read_cpu_list(sys / "devices/system/node" /
                                  ("node" + std::to_string(nic.node)) / "cpulist");
    return nic;
}

/// The first host of the prefix.
Address sample_peer(const Prefix& prefix)
{
    std::vector<std::uint8_t> bytes(prefix.address.bytes().begin(), prefix.address.bytes().end());
    if (prefix.length < 8 * bytes.size())
        bytes.back() |= 1;
    return Address(bytes);
}

bool is_reached(const Route& route, const Interface& interface)
{
    const auto source = source_towards(sample_peer(route.prefix));
    return std::any_of(interface.addresses.begin(), interface.addresses.end(),
                       [&](const Prefix& own) {
                           const bool covers_this_node = route.prefix.contains(own.address);
                           return own.address == source || covers_this_node;
                       });
}

Facts gather(Control& control, const Snapshot& snapshot)
{
    Facts facts{snapshot, Interfaces().list()};
    facts.openable = openable_rdma_devices();
    for (const Device& device : snapshot.devices) {
        if (device.rdma_name)
            facts.gids[*device.rdma_name] = read_gids(*device.rdma_name);
        if (has_ipv6_disabled(device.dev))
            facts.without_ipv6.insert(device.dev);
        for (const Route& route : control.routes(device.dev)) {
            facts.routes.push_back(route);
            if (!is_reached(route, facts.interfaces[device.dev]))
                facts.unreached_routes.push_back(route);
        }
    }
    return facts;
}

void ask_next_hops(Facts& facts)
{
    Interfaces interfaces;
    std::map<std::string, Address> waiting;
    for (const Device& device : facts.snapshot.devices)
        for (const Plane& plane : facts.snapshot.planes)
            if (plane.dev == device.dev && !device.host_dev && plane.via &&
                plane.state != PlaneState::down && facts.interfaces.contains(plane.port))
                waiting.emplace(plane.port, *plane.via);
    const auto strike_off_known = [&] {
        std::erase_if(waiting, [&](const auto& entry) {
            return interfaces.knows_neighbour(facts.interfaces.at(entry.first).index, entry.second);
        });
    };

    strike_off_known();
    for (const auto& [port, via] : waiting)
        if (!solicit(port, via))
            facts.ports_without_ip.insert(port);
    const auto deadline = std::chrono::steady_clock::now() + neighbour_patience;
    while (!waiting.empty() && std::chrono::steady_clock::now() < deadline) {
        std::this_thread::sleep_for(neighbour_interval);
        strike_off_known();
    }

    facts.mute_ports.emplace();
    for (const auto& [port, via] : waiting)
        facts.mute_ports->insert(port);
}

bool may_lock_any_memory()
{
    __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
    std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> sets{};
    return syscall(SYS_capget, &header, sets.data()) == 0 &&
           (sets[0].effective & CAP_TO_MASK(CAP_IPC_LOCK)) != 0;
}

Finding check_memlock()
{
    rlimit limit{};
    getrlimit(RLIMIT_MEMLOCK, &limit);
    return diagnosis::judge_memlock(limit.rlim_cur == RLIM_INFINITY ? std::nullopt
                                                                    : std::optional(limit.rlim_cur),
                                    may_lock_any_memory());
}

} // namespace

diagnosis::Machine diagnosis::read_machine(const Folder& sys, const std::vector<Plane>& planes,
                                           const InterfaceMap& interfaces)
{
    Machine machine{read_cpu_list(sys / "devices/system/cpu/online")};
    for (const Plane& plane : planes) {
        const Folder folder = sys / "class/net" / plane.port;
        const auto own = interfaces.find(plane.port);
        // Another namespace may have a port of the same name, and even of the same index.
        if (own == interfaces.end() || first_line(folder / "address") != own->second.mac ||
            first_line(folder / "ifindex") != std::to_string(own->second.index))
            machine.unseen.insert(plane.port);
        else if (std::error_code ignored; exists(folder / "device", ignored))
            machine.nics[plane.port] = read_nic(sys, plane.port);
    }
    return machine;
}

bool Diagnosis::healthy() const
{
    return std::none_of(findings.begin(), findings.end(),
                        [](const Finding& finding) { return finding.severity == Severity::fault; });
}

Diagnosis diagnose(const DeviceFilter& dev)
{
    std::optional<Control> control;
    try {
        control.emplace();
    } catch (const Error& error) {
        if (error.code() != ENOENT)
            throw;
        return {{{Severity::fault, "", "module", "not loaded", "modprobe mrc"}}, {}};
    }
    const Snapshot snapshot = take_snapshot(*control, dev);
    Facts facts = gather(*control, snapshot);
    facts.provided = provided_rdma_devices();
    facts.machine = diagnosis::read_machine("/sys", snapshot.planes, facts.interfaces);
    ask_next_hops(facts);
    Diagnosis diagnosis = diagnosis::judge(facts);
    diagnosis.findings.push_back(check_memlock());
    return diagnosis;
}

Diagnosis diagnose_quietly(Control& control, const Snapshot& snapshot)
{
    return diagnosis::judge(gather(control, snapshot));
}

std::string to_string(Severity severity)
{
    constexpr std::array names{"ok", "warning", "fault"};
    return names.at(static_cast<std::size_t>(severity));
}

} // namespace mrc
