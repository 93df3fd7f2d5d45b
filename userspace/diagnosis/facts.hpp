// SPDX-License-Identifier: GPL-2.0
// The doctor's evidence, and its judgement, which needs no system.
#pragma once

#include "interfaces/interfaces.hpp"

#include <mrc/doctor.hpp>

#include <filesystem>
#include <set>

namespace mrc::diagnosis {

/// The hardware behind a port.
struct Nic {
    std::uint32_t rx_queues = 0;
    std::uint32_t tx_queues = 0;
    QueueLimits limits{};
    std::uint32_t rps_cpus = 0; ///< how many the first receive queue is spread over
    int node = -1;              ///< NUMA; -1 if it has none
    CpuSet node_cpus{};         ///< those that are online
};

struct Machine {
    CpuSet online{};
    /// By port. One that has no hardware of its own, such as a veth, is left out.
    std::map<std::string, Nic> nics{};
    /// The ports that sysfs does not show, as when it was mounted in another network namespace.
    std::set<std::string> unseen{};
};

/// `sys` is where sysfs is mounted.
Machine read_machine(const std::filesystem::path& sys, const std::vector<Plane>& planes,
                     const InterfaceMap& interfaces);

struct Facts {
    const Snapshot& snapshot;
    InterfaceMap interfaces{};
    std::vector<Route> routes{};
    /// Those for whose peers Linux would not use the route's device.
    std::vector<Route> unreached_routes{};
    /// By RDMA device: the index of each address's RoCE v2 GID.
    std::map<std::string, std::map<Address, std::uint32_t>> gids{};
    /// The RDMA devices whose character device this process can open.
    std::set<std::string> openable{};
    /// Those for which libibverbs has a provider. Empty if it was not asked.
    std::optional<std::set<std::string>> provided{};
    /// The ports whose `via` does not answer. Empty if they were not asked.
    std::optional<std::set<std::string>> mute_ports{};
    /// Those of them from which only the module can ask, and does when it has a packet.
    std::set<std::string> ports_without_ip{};
    /// The devices that have `disable_ipv6` set.
    std::set<std::string> without_ipv6{};
    /// It has no CPU online if it was not read.
    Machine machine{};
};

Diagnosis judge(const Facts& facts);

/// `limit` is in bytes, and empty for none. A process with CAP_IPC_LOCK is `exempt`.
Finding judge_memlock(std::optional<std::uint64_t> limit, bool exempt);

} // namespace mrc::diagnosis
