// SPDX-License-Identifier: GPL-2.0
// The one file that describes a fleet. Documentation/cluster.md has its format.
#pragma once

#include <mrc/fabric.hpp>

namespace mrcctl::fleet {

enum class Kind : std::uint8_t { cables, switched, ecmp, srv6 };

/// With the fleet's defaults filled in.
struct Host {
    std::string name;
    std::size_t line = 0;
    std::string ssh{};
    std::string dev{};
    std::vector<std::string> ports{}; ///< plane 0's first
    std::optional<mrc::Address> via{};
    std::vector<mrc::Prefix> addresses{}; ///< on SRv6, the two planned ones come first
    std::vector<mrc::Prefix> pods{};
    std::uint32_t leaf = 0; ///< 0 unless the fabric is SRv6, as is the next
    std::uint32_t port = 0;
};

struct FleetDenial {
    mrc::PathSelector paths;
    std::optional<std::size_t> host{}; ///< only the paths to and from the one with this index
};

struct Inventory {
    Kind kind = Kind::switched;
    std::optional<mrc::FabricPlan> plan{}; ///< for SRv6
    std::optional<std::uint32_t> mtu{};
    mrc::Settings settings{};
    std::vector<Host> hosts{};
    std::vector<mrc::Stated<FleetDenial>> denials{};
    std::vector<mrc::Stated<mrc::Prefix>> roce{}; ///< where the peers speak plain RoCE

    /// Each peer is then behind ports of its own, and the planes' numbers mean nothing to it.
    [[nodiscard]] bool is_mesh() const { return kind == Kind::cables && hosts.size() > 2; }

    /// Throws InvalidInput if there is none.
    [[nodiscard]] std::size_t index_of(const std::string& name) const;
};

/// Throws InvalidInput, which names the line and the cause.
Inventory parse_inventory(std::istream& file);

} // namespace mrcctl::fleet
