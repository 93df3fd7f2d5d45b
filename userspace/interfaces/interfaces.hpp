// SPDX-License-Identifier: GPL-2.0
// What Linux itself knows of ports and mrc netdevs, by rtnetlink.
#pragma once

#include <mrc/address.hpp>

#include <functional>
#include <map>
#include <memory>
#include <vector>

struct nl_sock;
struct rtnl_link;

namespace mrc {

struct Interface {
    int index = 0;
    bool ethernet = false;
    bool up = false;
    bool no_arp = false;     ///< as after `ip link set arp off`, which stops IPv6's discovery too
    bool has_master = false; ///< a bridge, a bond or the like, but not a VRF
    std::uint32_t mtu = 0;
    std::vector<Prefix> addresses{}; ///< without IPv6's link-local ones
    std::string mac{};               ///< as sysfs writes it
    std::string vrf{};
    bool lacks_link_local = false;
    std::vector<Prefix> link_local{};
};

using InterfaceMap = std::map<std::string, Interface>;

/// The least that a plane's port may have.
constexpr std::uint32_t least_port_mtu = 1408;

class Interfaces {
public:
    Interfaces();

    InterfaceMap list();
    /// Whether the neighbour table has a link-layer address for it.
    bool knows_neighbour(int index, const Address& address);
    /// Whether the main table has a default route through it, of either family.
    bool has_default_route(int index);

    void set_mtu(const std::string& name, std::uint32_t mtu);
    void set_up(const std::string& name, bool up);
    void set_mac(const std::string& name, const std::string& mac);
    void add_address(const std::string& name, const Prefix& address);
    void delete_address(const std::string& name, const Prefix& address);

private:
    void change_link(const std::string& name, const std::function<void(rtnl_link*)>& edit);

    std::unique_ptr<nl_sock, void (*)(nl_sock*)> socket_;
};

/// The most queues that `ethtool -L` could give a port. All are 0 if its driver does not say.
struct QueueLimits {
    std::uint32_t combined = 0;
    std::uint32_t rx = 0;
    std::uint32_t tx = 0;
};

QueueLimits queue_limits(const std::string& port);

/// The index of each address's RoCE v2 GID. Empty if sysfs does not show the device.
/// Each is a file of its own, so this stops once it has all that are `sought`, if any are.
std::map<Address, std::uint32_t> read_gids(const std::string& rdma_name,
                                           const std::vector<Address>& sought = {});

bool has_ipv6_disabled(const std::string& name);

/// The source address that Linux would choose. Empty if it has no route.
std::optional<Address> source_towards(const Address& peer);

/// Makes Linux look for a neighbour, by an empty datagram to its discard port. Returns false
/// if the port's IP settings let none out.
bool solicit(const std::string& port, const Address& neighbour);

} // namespace mrc
