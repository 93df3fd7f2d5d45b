// SPDX-License-Identifier: GPL-2.0
#include "interfaces.hpp"

#include "files.hpp"

#include <mrc/error.hpp>

#include <fmt/core.h>
#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <net/if_arp.h>
#include <netinet/in.h>
#include <netlink/route/addr.h>
#include <netlink/route/link.h>
#include <netlink/route/link/vrf.h>
#include <netlink/route/neighbour.h>
#include <netlink/route/route.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <fstream>

namespace mrc {
namespace {

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

constexpr std::uint16_t discard_port = 9;

void check(int result, std::string_view action)
{
    if (result == -NLE_PERM)
        throw Error(EPERM, "not permitted: this needs root (CAP_NET_ADMIN)");
    if (result < 0)
        throw Error(EIO, fmt::format("cannot {}: {}", action, nl_geterror(result)));
}

template <typename T>
Owned<T> own(T* object, void (*release)(T*))
{
    if (!object)
        throw std::bad_alloc();
    return {object, release};
}

/// Calls `visit` for each object of the cache that `fetch` makes.
template <typename T, typename Fetch, typename Visit>
void for_each(Fetch fetch, Visit visit)
{
    nl_cache* cache = nullptr;
    check(fetch(&cache), "read the network's configuration");
    const auto owner = own(cache, nl_cache_free);
    for (nl_object* object = nl_cache_get_first(cache); object; object = nl_cache_get_next(object))
        visit(reinterpret_cast<T*>(object));
}

int family_of(const Address& address)
{
    return address.is_ipv4() ? AF_INET : AF_INET6;
}

std::optional<Address> address_in(nl_addr* address)
{
    const int family = address ? nl_addr_get_family(address) : AF_UNSPEC;
    if (family != AF_INET && family != AF_INET6)
        return std::nullopt;
    return Address({static_cast<const std::uint8_t*>(nl_addr_get_binary_addr(address)),
                    nl_addr_get_len(address)});
}

std::string mac_of(rtnl_link* link)
{
    std::array<char, sizeof("00:00:00:00:00:00") + 1> text{};
    return nl_addr2str(rtnl_link_get_addr(link), text.data(), text.size());
}

int index_of(const std::string& name)
{
    const unsigned index = if_nametoindex(name.c_str());
    if (index == 0)
        throw Error(ENODEV, fmt::format("there is no interface '{}'", name));
    return static_cast<int>(index);
}

Owned<rtnl_addr> address_request(const std::string& name, const Prefix& prefix)
{
    const auto bytes = prefix.address.bytes();
    const auto local =
        own(nl_addr_build(family_of(prefix.address), bytes.data(), bytes.size()), nl_addr_put);
    nl_addr_set_prefixlen(local.get(), prefix.length);
    auto request = own(rtnl_addr_alloc(), rtnl_addr_put);
    rtnl_addr_set_ifindex(request.get(), index_of(name));
    check(rtnl_addr_set_local(request.get(), local.get()), "name the address");
    return request;
}

std::string ipv6_switch(const std::string& name)
{
    return fmt::format("/proc/sys/net/ipv6/conf/{}/disable_ipv6", name);
}

/// A UDP socket that is connected to an address's discard port, if that is possible.
class Datagrams {
public:
    Datagrams(const Address& peer, const std::string& port)
        : socket_(socket(family_of(peer), SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0))
    {
        const auto bytes = peer.bytes();
        if (peer.is_ipv4()) {
            address_.ipv4 = {AF_INET, htons(discard_port), {}, {}};
            std::memcpy(&address_.ipv4.sin_addr, bytes.data(), bytes.size());
        } else {
            address_.ipv6 = {AF_INET6, htons(discard_port), 0, {}, 0};
            std::memcpy(&address_.ipv6.sin6_addr, bytes.data(), bytes.size());
        }
        connected_ = (port.empty() || setsockopt(socket_, SOL_SOCKET, SO_BINDTODEVICE, port.data(),
                                                 static_cast<socklen_t>(port.size())) == 0) &&
                     connect(socket_, &address_.any, sizeof(address_)) == 0;
    }
    Datagrams(const Datagrams&) = delete;
    Datagrams& operator=(const Datagrams&) = delete;
    ~Datagrams() { close(socket_); }

    [[nodiscard]] bool send_empty() const
    {
        return connected_ && send(socket_, nullptr, 0, 0) == 0;
    }

    std::optional<Address> source()
    {
        socklen_t size = sizeof(address_);
        if (!connected_ || getsockname(socket_, &address_.any, &size) != 0)
            return std::nullopt;
        if (address_.any.sa_family == AF_INET6)
            return Address(address_.ipv6.sin6_addr.s6_addr);
        return Address({reinterpret_cast<std::uint8_t*>(&address_.ipv4.sin_addr), sizeof(in_addr)});
    }

private:
    int socket_;
    bool connected_ = false;
    union {
        sockaddr_in6 ipv6;
        sockaddr_in ipv4;
        sockaddr any;
    } address_{};
};

} // namespace

Interfaces::Interfaces() : socket_(own(nl_socket_alloc(), nl_socket_free))
{
    check(nl_connect(socket_.get(), NETLINK_ROUTE), "open an rtnetlink socket");
}

InterfaceMap Interfaces::list()
{
    InterfaceMap all;
    std::map<int, Interface*> by_index;
    std::map<int, std::string> vrfs;
    std::map<Interface*, int> masters;
    for_each<rtnl_link>(
        [&](nl_cache** cache) { return rtnl_link_alloc_cache(socket_.get(), AF_UNSPEC, cache); },
        [&](rtnl_link* link) {
            Interface& interface = all[rtnl_link_get_name(link)];
            interface = {.index = rtnl_link_get_ifindex(link),
                         .ethernet = rtnl_link_get_arptype(link) == ARPHRD_ETHER,
                         .up = (rtnl_link_get_flags(link) & IFF_UP) != 0,
                         .no_arp = (rtnl_link_get_flags(link) & IFF_NOARP) != 0,
                         .mtu = rtnl_link_get_mtu(link),
                         .lacks_link_local = true};
            masters[&interface] = rtnl_link_get_master(link);
            if (rtnl_link_is_vrf(link))
                vrfs[interface.index] = rtnl_link_get_name(link);
            if (interface.ethernet)
                interface.mac = mac_of(link);
            by_index[interface.index] = &interface;
        });
    for (const auto& [interface, master] : masters) {
        interface->vrf = vrfs[master];
        interface->has_master = master != 0 && interface->vrf.empty();
    }
    const Prefix link_local = Prefix::parse("fe80::/10");
    for_each<rtnl_addr>(
        [&](nl_cache** cache) { return rtnl_addr_alloc_cache(socket_.get(), cache); },
        [&](rtnl_addr* entry) {
            const auto address = address_in(rtnl_addr_get_local(entry));
            const auto owner = by_index.find(rtnl_addr_get_ifindex(entry));
            if (!address || owner == by_index.end())
                return;
            Interface& interface = *owner->second;
            (link_local.contains(*address) ? interface.link_local : interface.addresses)
                .push_back({*address, static_cast<std::uint8_t>(rtnl_addr_get_prefixlen(entry))});
            interface.lacks_link_local = interface.link_local.empty();
        });
    return all;
}

bool Interfaces::knows_neighbour(int index, const Address& address)
{
    constexpr int valid =
        NUD_REACHABLE | NUD_STALE | NUD_DELAY | NUD_PROBE | NUD_NOARP | NUD_PERMANENT;
    bool known = false;
    for_each<rtnl_neigh>(
        [&](nl_cache** cache) { return rtnl_neigh_alloc_cache(socket_.get(), cache); },
        [&](rtnl_neigh* entry) {
            if (rtnl_neigh_get_ifindex(entry) == index &&
                address_in(rtnl_neigh_get_dst(entry)) == address)
                known = (rtnl_neigh_get_state(entry) & valid) != 0;
        });
    return known;
}

bool Interfaces::has_default_route(int index)
{
    bool found = false;
    for_each<rtnl_route>(
        [&](nl_cache** cache) {
            return rtnl_route_alloc_cache(socket_.get(), AF_UNSPEC, 0, cache);
        },
        [&](rtnl_route* route) {
            if (rtnl_route_get_table(route) != RT_TABLE_MAIN ||
                nl_addr_get_prefixlen(rtnl_route_get_dst(route)) != 0)
                return;
            for (int hop = 0; hop < rtnl_route_get_nnexthops(route); ++hop)
                found |= rtnl_route_nh_get_ifindex(rtnl_route_nexthop_n(route, hop)) == index;
        });
    return found;
}

void Interfaces::change_link(const std::string& name, const std::function<void(rtnl_link*)>& edit)
{
    rtnl_link* link = nullptr;
    check(rtnl_link_get_kernel(socket_.get(), 0, name.c_str(), &link), "find " + name);
    const auto owner = own(link, rtnl_link_put);
    const auto change = own(rtnl_link_alloc(), rtnl_link_put);
    edit(change.get());
    check(rtnl_link_change(socket_.get(), link, change.get(), 0), "change the link");
}

void Interfaces::set_mtu(const std::string& name, std::uint32_t mtu)
{
    change_link(name, [&](rtnl_link* change) { rtnl_link_set_mtu(change, mtu); });
}

void Interfaces::set_up(const std::string& name, bool up)
{
    change_link(name, [&](rtnl_link* change) {
        (up ? rtnl_link_set_flags : rtnl_link_unset_flags)(change, IFF_UP);
    });
}

void Interfaces::set_mac(const std::string& name, const std::string& mac)
{
    nl_addr* address = nullptr;
    check(nl_addr_parse(mac.c_str(), AF_LLC, &address), "read the MAC address");
    const auto owner = own(address, nl_addr_put);
    change_link(name, [&](rtnl_link* change) { rtnl_link_set_addr(change, address); });
}

void Interfaces::add_address(const std::string& name, const Prefix& address)
{
    const auto request = address_request(name, address);
    if (!address.address.is_ipv4()) {
        rtnl_addr_set_flags(request.get(), IFA_F_NODAD);
        // A host that has IPv6 off by default still wants it where it names an address.
        if (has_ipv6_disabled(name))
            std::ofstream(ipv6_switch(name)) << 0;
    }
    check(rtnl_addr_add(socket_.get(), request.get(), NLM_F_EXCL), "add the address");
}

void Interfaces::delete_address(const std::string& name, const Prefix& address)
{
    // Otherwise the first IPv4 address of a subnet takes the others with it.
    if (address.address.is_ipv4())
        std::ofstream(fmt::format("/proc/sys/net/ipv4/conf/{}/promote_secondaries", name)) << 1;
    check(rtnl_addr_delete(socket_.get(), address_request(name, address).get(), 0),
          "delete the address");
}

QueueLimits queue_limits(const std::string& port)
{
    ethtool_channels channels{};
    channels.cmd = ETHTOOL_GCHANNELS;
    ifreq request{};
    port.copy(request.ifr_name, IFNAMSIZ - 1);
    request.ifr_data = reinterpret_cast<char*>(&channels);
    const int descriptor = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    const bool told = ioctl(descriptor, SIOCETHTOOL, &request) == 0;
    close(descriptor);
    return told ? QueueLimits{channels.max_combined, channels.max_rx, channels.max_tx}
                : QueueLimits{};
}

std::map<Address, std::uint32_t> read_gids(const std::string& rdma_name,
                                           const std::vector<Address>& sought)
{
    const auto port = std::filesystem::path("/sys/class/infiniband") / rdma_name / "ports/1";
    const auto entries = entries_of(port / "gids");
    const auto length = std::distance(begin(entries), end(entries));
    std::map<Address, std::uint32_t> gids;
    const auto is_found = [&](const Address& address) { return gids.contains(address); };
    for (std::uint32_t index = 0; index < length; ++index) {
        const std::string name = std::to_string(index);
        const auto gid = try_parse_ipv6(first_line(port / "gids" / name));
        if (!gid || *gid == Ipv6{} || first_line(port / "gid_attrs/types" / name) != "RoCE v2")
            continue;
        gids[Address::from_ipv6(*gid)] = index;
        if (!sought.empty() && std::ranges::all_of(sought, is_found))
            break;
    }
    return gids;
}

bool has_ipv6_disabled(const std::string& name)
{
    return first_line(ipv6_switch(name)) == "1";
}

std::optional<Address> source_towards(const Address& peer)
{
    return Datagrams(peer, "").source();
}

bool solicit(const std::string& port, const Address& neighbour)
{
    return Datagrams(neighbour, port).send_empty();
}

} // namespace mrc
