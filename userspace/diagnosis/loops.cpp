// SPDX-License-Identifier: GPL-2.0
// Each plane's loops, where H is this node's port on its leaf L:
//
//   H            the host's link: the leaf only sends it back
//   L H          the leaf
//   L S L H      the link to spine S
//   L S F S L H  the link from that spine to the far leaf F
#include "loops.hpp"

#include "netlink/usid.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace mrc::diagnosis {
namespace {

enum Position : std::size_t { near_leaf, spine, far_leaf, far_port };

std::size_t usid_count(const Route& route)
{
    // All ones in the fields, so that none of the uSIDs comes out as zero.
    const Ipv6 ones = route.srv6.fill(~0U, ~0U, Address::parse("::ffff:ffff"));
    std::size_t count = 0;
    while (count < usid::max_count && usid::at(ones, count) != 0)
        ++count;
    return count;
}

bool crosses_spine(const Route& route)
{
    const Ipv6& mask = route.srv6.uplink_mask;
    return !route.srh && usid_count(route) == far_port + 1 &&
           mask == usid::join({}, {0, usid::at(mask, spine)});
}

std::uint16_t usid_of(const Route& route, std::uint32_t plane, std::uint32_t uplink,
                      std::size_t position)
{
    return usid::at(route.srv6.fill(plane, uplink, {}), position);
}

/// One route to each far leaf: first those with ailing peers, then those with any.
std::vector<const Route*> routes_to_far_leaves(const Surroundings& around)
{
    std::map<Address, int> urgency_of_peer;
    for (const Path& path : around.paths) {
        const bool ailing = path.state == PathState::bad || path.state == PathState::denied;
        int& urgency = urgency_of_peer[path.peer];
        urgency = std::max(urgency, ailing ? 2 : 1);
    }

    std::map<std::uint16_t, std::pair<int, const Route*>> by_leaf;
    for (const Route& route : around.routes) {
        if (!crosses_spine(route) || usid_of(route, 0, 0, far_leaf) == usid_of(route, 0, 0, 0))
            continue;
        auto& [urgency, chosen] = by_leaf[usid_of(route, 0, 0, far_leaf)];
        chosen = &route;
        for (auto peer = urgency_of_peer.lower_bound(route.prefix.address);
             peer != urgency_of_peer.end() && route.prefix.contains(peer->first); ++peer)
            urgency = std::max(urgency, peer->second);
    }

    std::vector<const Route*> routes;
    for (const int wanted : {2, 1, 0})
        for (const auto& [leaf, entry] : by_leaf)
            if (entry.first == wanted)
                routes.push_back(entry.second);
    return routes;
}

/// One whose last uSID, filled in with this node's address, is this node's port.
const Route& route_home(const Surroundings& around)
{
    for (const Route& route : around.routes)
        if (route.prefix.contains(around.local) && usid_count(route) == 2)
            return route;
    for (const Route& route : around.routes)
        if (crosses_spine(route) && route.srv6.host_mask != Ipv6{} &&
            route.prefix.address.is_ipv4() == around.local.is_ipv4())
            return route;
    throw Error(EOPNOTSUPP, "a map needs routes of the form BLOCK:LEAF:SPINE:LEAF:PORT, with 'h' "
                            "in the port: on other fabrics use 'mrcctl probe'");
}

class PlaneLoops {
public:
    PlaneLoops(std::vector<Loop>& loops, const Plane& plane, const Route& home,
               const Address& local)
        : loops_(loops), plane_(plane), block_(home.srv6.fill(plane.index, 0, local)),
          leaf_(usid::at(block_, near_leaf)), port_(usid::at(block_, usid_count(home) - 1))
    {
    }

    void lay(const std::vector<const Route*>& far_routes, std::size_t visited)
    {
        const std::size_t link = add({.kind = ElementKind::host_link, .leaf = leaf_}, {port_}, {});
        const std::size_t leaf =
            add({.kind = ElementKind::leaf, .leaf = leaf_}, {leaf_, port_}, link);
        std::map<std::uint16_t, std::size_t> loop_to_spine;
        for (std::size_t index = 0; index < far_routes.size(); ++index) {
            const Route& route = *far_routes[index];
            if (index >= visited && route.uplinks <= loop_to_spine.size())
                continue;
            const std::uint16_t far = usid_of(route, plane_.index, 0, far_leaf);
            for (std::uint32_t uplink = 0; uplink < route.uplinks; ++uplink) {
                const std::uint16_t up = usid_of(route, plane_.index, uplink, spine);
                Element element{
                    .kind = ElementKind::link, .leaf = leaf_, .spine = up, .uplink = uplink};
                if (!loop_to_spine.contains(up))
                    loop_to_spine[up] = add(element, {leaf_, up, leaf_, port_}, leaf);
                element.leaf = far;
                element.far = true;
                if (index < visited)
                    add(element, {leaf_, up, far, up, leaf_, port_}, loop_to_spine[up]);
            }
        }
    }

private:
    std::size_t add(Element element, std::initializer_list<std::uint32_t> usids,
                    std::optional<std::size_t> parent)
    {
        element.plane = plane_.index;
        element.port = plane_.port;
        loops_.push_back({std::move(element), usid::join(block_, usids), parent});
        return loops_.size() - 1;
    }

    std::vector<Loop>& loops_;
    const Plane& plane_;
    Ipv6 block_;
    std::uint16_t leaf_;
    std::uint16_t port_;
};

} // namespace

FabricMap lay_loops(const Surroundings& around, std::uint32_t far_leaves)
{
    const Route& home = route_home(around);
    const auto far_routes = routes_to_far_leaves(around);
    FabricMap map;
    map.dev = home.dev;
    map.far_leaves = far_routes.size();
    map.far_leaves_probed = std::min<std::size_t>(far_routes.size(), far_leaves);
    for (const Plane& plane : around.planes)
        PlaneLoops(map.loops, plane, home, around.local).lay(far_routes, map.far_leaves_probed);
    return map;
}

std::vector<PathSelector> paths_across(const Element& element, const Surroundings& around)
{
    if (!element.far)
        return {{.plane = element.plane, .uplink = element.uplink}};
    std::vector<PathSelector> paths;
    for (const Route& route : around.routes)
        if (crosses_spine(route) && usid_of(route, element.plane, 0, far_leaf) == element.leaf)
            paths.push_back({route.prefix, element.plane, element.uplink});
    return paths;
}

} // namespace mrc::diagnosis
