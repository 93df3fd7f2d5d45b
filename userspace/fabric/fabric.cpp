// SPDX-License-Identifier: GPL-2.0
#include "netlink/limits.hpp"
#include "netlink/usid.hpp"

#include <mrc/fabric.hpp>

#include <fmt/core.h>

#include <bit>

namespace mrc {
namespace {

using std::uint32_t;

constexpr Ipv6 block{0xfc, 0xbb, 0xbb, 0x00};
constexpr uint32_t plane_digit = 0xf000;
constexpr std::uint8_t usid_prefix_length = 48;
constexpr uint32_t max_radix = 1024;

// Every link of a kind has the same pair of addresses.
constexpr std::string_view host_link_local = "fe80::1";
constexpr std::string_view leaf_link_local = "fe80::2";
constexpr std::string_view spine_link_local = "fe80::3";

uint32_t checked_radix(uint32_t radix)
{
    if (within("radix", radix, 2, max_radix) % 2 != 0)
        throw InvalidInput("radix must be even: half of a leaf's ports face the spines");
    return radix;
}

/// At least a byte, so that small fabrics have templates and IPv4 addresses that read well.
int bits_for(uint32_t highest)
{
    return std::max(8, static_cast<int>(std::bit_width(highest)));
}

uint32_t mask_of(int bits)
{
    return (1U << bits) - 1;
}

Prefix usid_prefix(uint32_t plane, uint32_t node)
{
    return {Address(usid::join(block, {plane << 12 | node})), usid_prefix_length};
}

Address ipv6(uint32_t leaf, uint32_t port)
{
    return Address::parse(fmt::format("fd00:0:0:{:x}::{:x}", leaf, port));
}

std::string port_commands(const std::string& port, std::string_view link_local, uint32_t mtu)
{
    return fmt::format("link set dev {0} mtu {1} up\naddress replace {2}/64 dev {0}\n", port, mtu,
                       link_local);
}

} // namespace

FabricPlan::FabricPlan(const FabricWish& wish)
    : planes_(within("planes", wish.planes, 1, max_planes)), radix_(checked_radix(wish.radix)),
      hosts_(within(fmt::format("with two tiers of radix {}, hosts", radix_),
                    wish.hosts.value_or(max_hosts()), 1, max_hosts())),
      spines_(within("spines", wish.spines.value_or(radix_ / 2), 1, radix_ / 2))
{
}

uint32_t FabricPlan::hosts_on(uint32_t leaf) const
{
    within("leaf", leaf, 1, leaves());
    return std::min(hosts_per_leaf(), hosts_ - (leaf - 1) * hosts_per_leaf());
}

int FabricPlan::port_bits() const
{
    return bits_for(hosts_per_leaf());
}

Address FabricPlan::ipv4(uint32_t leaf, uint32_t port) const
{
    const uint32_t low = leaf << port_bits() | port;
    return Address::parse(fmt::format("10.{}.{}.{}", low >> 16, low >> 8 & 0xff, low & 0xff));
}

Route FabricPlan::route(uint32_t from_leaf, uint32_t to_leaf) const
{
    constexpr uint32_t p = plane_digit;
    const uint32_t ports = mask_of(port_bits());
    Route route;
    if (from_leaf == to_leaf) {
        route.srv6 = {usid::join(block, {from_leaf, port_usid_base}),
                      usid::join({}, {p, p}),
                      {},
                      usid::join({}, {0, ports})};
        return route;
    }
    route.uplinks = spines_;
    route.srv6 = {usid::join(block, {from_leaf, first_spine_usid, to_leaf, port_usid_base}),
                  usid::join({}, {p, p, p, p}), usid::join({}, {0, mask_of(bits_for(spines_ - 1))}),
                  usid::join({}, {0, 0, 0, ports})};
    return route;
}

Route FabricPlan::route_to_host(uint32_t from_leaf, uint32_t leaf, uint32_t port) const
{
    Route to_host = route(from_leaf, leaf);
    to_host.srv6.base = to_host.srv6.fill(0, 0, ipv6(leaf, port));
    to_host.srv6.host_mask = {};
    return to_host;
}

std::vector<Prefix> FabricPlan::addresses(uint32_t leaf, uint32_t port) const
{
    within("port", port, 1, hosts_on(leaf));
    // The lengths follow from the radix, so that adding hosts renumbers nobody.
    const auto fabric_length = static_cast<std::uint8_t>(32 - port_bits() - bits_for(radix_));
    return {{ipv6(leaf, port), 48}, {ipv4(leaf, port), fabric_length}};
}

Prefix FabricPlan::port_address()
{
    return {Address::parse(host_link_local), 64};
}

Address FabricPlan::next_hop()
{
    return Address::parse(leaf_link_local);
}

DeviceConfig FabricPlan::host(uint32_t leaf, uint32_t port, const std::string& dev) const
{
    const auto leaf_length = static_cast<std::uint8_t>(32 - port_bits());
    DeviceConfig config{{dev}};
    for (uint32_t plane = 0; plane < planes_; ++plane)
        config.planes.push_back({{fmt::format("eth{}", plane + 1), plane, next_hop()}});
    for (const Prefix& address : addresses(leaf, port))
        config.addresses.push_back({address});
    for (uint32_t other = 1; other <= leaves(); ++other) {
        Route to_leaf = route(leaf, other);
        to_leaf.dev = dev;
        for (const Prefix& peers : {Prefix{ipv6(other, 0), 64}, {ipv4(other, 0), leaf_length}}) {
            to_leaf.prefix = peers;
            config.routes.push_back({to_leaf});
        }
    }
    return config;
}

SwitchConfig FabricPlan::leaf(uint32_t plane, uint32_t number) const
{
    within("plane", plane, 0, planes_ - 1);
    SwitchConfig config{fmt::format("p{}leaf{}", plane, number),
                        usid_prefix(plane, number),
                        Address::parse(leaf_link_local),
                        {}};
    for (uint32_t spine = 0; spine < spines_; ++spine)
        config.routes.push_back({usid_prefix(plane, first_spine_usid + spine),
                                 fmt::format("tospine{}", spine),
                                 Address::parse(spine_link_local)});
    for (uint32_t port = 1; port <= hosts_on(number); ++port)
        config.routes.push_back({usid_prefix(plane, port_usid_base + port),
                                 fmt::format("toh{}", port), Address::parse(host_link_local)});
    return config;
}

SwitchConfig FabricPlan::spine(uint32_t plane, uint32_t number) const
{
    within("plane", plane, 0, planes_ - 1);
    within("spine", number, 0, spines_ - 1);
    SwitchConfig config{fmt::format("p{}spine{}", plane, number),
                        usid_prefix(plane, first_spine_usid + number),
                        Address::parse(spine_link_local),
                        {}};
    for (uint32_t leaf = 1; leaf <= leaves(); ++leaf)
        config.routes.push_back({usid_prefix(plane, leaf), fmt::format("toleaf{}", leaf),
                                 Address::parse(leaf_link_local)});
    return config;
}

void FabricPlan::for_each_switch(uint32_t plane,
                                 const std::function<void(const SwitchConfig&)>& visit) const
{
    for (uint32_t number = 1; number <= leaves(); ++number)
        visit(leaf(plane, number));
    for (uint32_t number = 0; number < spines_; ++number)
        visit(spine(plane, number));
}

std::string ip_batch(const SwitchConfig& config, uint32_t mtu)
{
    std::string batch = fmt::format("# {}\n", config.name);
    for (const UsidRoute& route : config.routes)
        batch += port_commands(route.port, to_string(config.link_local), mtu) +
                 fmt::format("route replace {} via {} dev {}\n", to_string(route.usid),
                             to_string(route.via), route.port);
    // The route goes with its device, so that is one which no cable's failure takes down.
    return batch + fmt::format("link add name usid up mtu {} type dummy\n"
                               "route replace {} encap seg6local action End flavors next-csid "
                               "lblen 32 nflen 16 dev usid\n",
                               mtu, to_string(config.usid));
}

std::string ip_batch(const DeviceConfig& host, uint32_t mtu)
{
    std::string batch;
    for (const auto& plane : host.planes)
        batch += port_commands(plane.value.port, host_link_local, mtu);
    return batch;
}

} // namespace mrc
