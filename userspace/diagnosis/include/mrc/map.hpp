// SPDX-License-Identifier: GPL-2.0
// Finding the faulty element of an SRv6 fabric, by probes that come back to this node.
#pragma once

#include <mrc/probe.hpp>

namespace mrc {

enum class ElementKind : std::uint8_t { host_link, leaf, link, spine };

/// A cable or a switch. Switches are named by their uSIDs.
struct Element {
    ElementKind kind = ElementKind::host_link;
    std::uint32_t plane = 0;
    std::string port{};                    ///< this node's, in that plane
    std::optional<std::uint16_t> leaf{};   ///< empty for a spine
    std::optional<std::uint16_t> spine{};  ///< this and the next for a link or a spine
    std::optional<std::uint32_t> uplink{}; ///< the spine's number in the routes
    bool far = false;                      ///< beyond the spines

    bool operator==(const Element&) const = default;
};

/// A way round that takes in one element more than its parent does.
struct Loop {
    Element element;
    Ipv6 srv6{};
    std::optional<std::size_t> parent{};
    Tally small{}; ///< nothing is sent if the parent is silent
    Tally full{};
};

enum class Symptom : std::uint8_t { down, silent, mtu_hole, lossy };

struct Fault {
    Element element;
    Symptom symptom = Symptom::silent;
    double loss = 1;                   ///< the share of probes that it cost, there and back
    std::vector<PathSelector> paths{}; ///< those that cross it
};

struct FabricMap {
    std::string dev;
    std::vector<Loop> loops;
    std::vector<Fault> faults;
    std::size_t far_leaves = 0; ///< that the routes name, in each plane
    std::size_t far_leaves_probed = 0;
};

struct MapOptions {
    std::uint32_t count = 100;    ///< probes round each loop; ten times as many settle a doubt
    std::uint32_t far_leaves = 8; ///< the most to visit; those of ailing peers go first
    std::chrono::microseconds wait = std::chrono::milliseconds(100);
};

/// The device's routes must be two-tier uSID routes, such as FabricPlan makes.
FabricMap map_fabric(Control& control, const std::string& dev, const MapOptions& options = {});

/// Keeps the paths through a fabric's faults denied, from one map to the next.
class Fence {
public:
    struct Changes {
        std::vector<Denial> denied;
        std::vector<Denial> allowed; ///< only those that this fence had denied
    };

    /// It leaves a fault alone if that would deny some peer's last path.
    Changes update(Control& control, const FabricMap& map);

private:
    std::vector<Denial> own_;
};

std::string to_string(ElementKind kind);
std::string to_string(Symptom symptom);
/// One line.
std::string describe(const Fault& fault);

} // namespace mrc
