// SPDX-License-Identifier: GPL-2.0
// Planning a two-tier SRv6 fabric: its size, its uSIDs, and each node's configuration.
#pragma once

#include <mrc/config.hpp>

#include <functional>

namespace mrc {

struct FabricWish {
    std::uint32_t planes = 8;
    std::uint32_t radix = 512;             ///< ports on each switch
    std::optional<std::uint32_t> hosts{};  ///< by default as many as fit
    std::optional<std::uint32_t> spines{}; ///< in each plane; by default radix / 2
};

/// Where a switch sends one uSID.
struct UsidRoute {
    Prefix usid;
    std::string port;
    Address via;
};

struct SwitchConfig {
    std::string name;
    Prefix usid;        ///< its own, which it shifts out
    Address link_local; ///< on each of its ports
    std::vector<UsidRoute> routes;
};

/// A uSID has the plane in its first digit, and then 001 up for leaves, 800 up for spines, and
/// c01 up for the hosts' ports on a leaf. Planes and spines count from 0, the others from 1.
/// Whatever is out of range throws InvalidInput.
class FabricPlan {
public:
    explicit FabricPlan(const FabricWish& wish);

    [[nodiscard]] std::uint32_t planes() const { return planes_; }
    [[nodiscard]] std::uint32_t radix() const { return radix_; }
    [[nodiscard]] std::uint32_t hosts() const { return hosts_; }
    [[nodiscard]] std::uint32_t max_hosts() const { return radix_ * hosts_per_leaf(); }
    [[nodiscard]] std::uint32_t hosts_per_leaf() const { return radix_ / 2; }
    /// These two are for each plane.
    [[nodiscard]] std::uint32_t leaves() const { return (hosts_ - 1) / hosts_per_leaf() + 1; }
    [[nodiscard]] std::uint32_t spines() const { return spines_; }
    [[nodiscard]] std::uint32_t switches() const { return planes_ * (leaves() + spines_); }
    [[nodiscard]] std::uint32_t cables() const { return planes_ * (hosts_ + leaves() * spines_); }

    /// The host on that port of that leaf in every plane. Plane P is its interface eth(P+1).
    [[nodiscard]] DeviceConfig host(std::uint32_t leaf, std::uint32_t port,
                                    const std::string& dev) const;
    [[nodiscard]] SwitchConfig leaf(std::uint32_t plane, std::uint32_t number) const;
    [[nodiscard]] SwitchConfig spine(std::uint32_t plane, std::uint32_t number) const;
    /// The leaves of that plane, and then its spines.
    void for_each_switch(std::uint32_t plane,
                         const std::function<void(const SwitchConfig&)>& visit) const;

    /// The host's own, of both families.
    [[nodiscard]] std::vector<Prefix> addresses(std::uint32_t leaf, std::uint32_t port) const;
    /// What each port of a host must have, and the next hop that it finds there.
    [[nodiscard]] static Prefix port_address();
    [[nodiscard]] static Address next_hop();
    /// For further addresses of one host, such as those of its pods. It has no prefix yet.
    [[nodiscard]] Route route_to_host(std::uint32_t from_leaf, std::uint32_t leaf,
                                      std::uint32_t port) const;

    static constexpr std::uint32_t first_spine_usid = 0x800;
    static constexpr std::uint32_t port_usid_base = 0xc00;

private:
    [[nodiscard]] std::uint32_t hosts_on(std::uint32_t leaf) const;
    [[nodiscard]] int port_bits() const;
    [[nodiscard]] Address ipv4(std::uint32_t leaf, std::uint32_t port) const;
    [[nodiscard]] Route route(std::uint32_t from_leaf, std::uint32_t to_leaf) const;

    std::uint32_t planes_;
    std::uint32_t radix_;
    std::uint32_t hosts_;
    std::uint32_t spines_;
};

/// Commands for `ip -batch`: all that a Linux switch needs, and what a host's ports do.
std::string ip_batch(const SwitchConfig& config, std::uint32_t mtu);
std::string ip_batch(const DeviceConfig& host, std::uint32_t mtu);

} // namespace mrc
