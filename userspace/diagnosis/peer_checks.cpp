// SPDX-License-Identifier: GPL-2.0
// The checks of a device's peers, and of the paths to them.
#include "examination.hpp"
#include "roce.hpp"
#include "text/units.hpp"

#include <algorithm>

namespace mrc::diagnosis {
namespace {

using text::count_of;
using text::shell_word;

constexpr std::size_t places_named = 4;
constexpr std::uint32_t standard_udp_port = 4971;

std::string first_of(const std::set<Address>& peers)
{
    return to_string(*peers.begin()) +
           (peers.size() > 1 ? fmt::format(" and {} more", peers.size() - 1) : "");
}

std::string ask_there(const Address& peer)
{
    return fmt::format("on {}: mrcctl doctor", to_string(peer));
}

std::string arp_on(const Plane& plane)
{
    return fmt::format("ip link set {} arp on", shell_word(plane.port));
}

class PeerChecks : public Examination {
public:
    using Examination::Examination;

    void run()
    {
        for (const Path& path : facts_.snapshot.paths)
            if (path.dev == dev_)
                (path.unanswered ? silent_ : answering_).insert(path.peer);
        check("peers", &PeerChecks::check_contact);
        check("paths", &PeerChecks::check_paths);
    }

private:
    /// The nodes of another cluster may share a link.
    [[nodiscard]] bool is_reached(const std::optional<Address>& peer) const
    {
        return peer && (silent_.contains(*peer) || answering_.contains(*peer) ||
                        std::ranges::any_of(interface(dev_).addresses, [&](const Prefix& own) {
                            return own.contains(*peer);
                        }));
    }

    /// Of a path that does not work. Under `arp off`, Linux makes a link address up.
    [[nodiscard]] bool has_neighbour(const Path& path) const
    {
        return !path.unresolved && std::ranges::none_of(planes_, [&](const Plane& plane) {
            return plane.index == path.plane && interface(plane.port).no_arp;
        });
    }

    /// The commands that `command` makes for the planes, as one line.
    [[nodiscard]] std::string for_planes(const auto& command) const
    {
        std::string line;
        for (const Plane& plane : planes_)
            if (const std::string each = command(plane); !each.empty())
                line += (line.empty() ? "" : " && ") + each;
        return line;
    }

    void report_udp_port(const Address& peer, std::uint32_t theirs)
    {
        const std::uint32_t ours = device_.settings.udp_port.value_or(standard_udp_port);
        const std::string text =
            fmt::format("{} uses the UDP port {}, and this node {}", to_string(peer), theirs, ours);
        if (ours == standard_udp_port)
            add(silent_.contains(peer) ? of_silence() : Severity::warning, text, ask_there(peer));
        else
            fault(text, fmt::format("mrcctl dev set {} udp-port {}", quoted_, theirs));
    }

    void report_mtu(const Address& peer, std::uint32_t theirs)
    {
        const std::string text = fmt::format("{} sends packets of {} bytes, and this node of {}",
                                             to_string(peer), theirs, device_.rdma_mtu);
        if (theirs < device_.rdma_mtu) {
            warn(text, ask_there(peer));
            return;
        }
        fault(text, for_planes([&](const Plane& plane) {
                  return plane.missing || plane.mtu >= theirs + header_room
                             ? ""
                             : fmt::format("ip link set {} mtu {}", shell_word(plane.port),
                                           theirs + header_room);
              }));
    }

    [[nodiscard]] std::string roce_route(const Address& peer) const
    {
        return fmt::format("mrcctl route add {} {} roce", quoted_, to_string(Prefix::only(peer)));
    }

    /// Such a host has one link address for this node, which each of those planes sets anew.
    void report_shared_links()
    {
        std::set<Address> reached;
        std::set<Address> peers;
        for (const Path& path : facts_.snapshot.paths)
            if (path.dev == dev_ && path.on_link && path.state == PathState::good &&
                !reached.insert(path.peer).second)
                peers.insert(path.peer);
        if (!peers.empty())
            warn("several planes share a link with the plain RoCE host " + first_of(peers) +
                     ", whose rdma_cm connections can then fail as unreachable",
                 "put a router between them, or let only one plane reach that host");
    }

    /// If nobody has ever answered, the trouble is likely to be here.
    [[nodiscard]] Severity of_silence() const
    {
        return answering_.empty() ? Severity::fault : Severity::warning;
    }

    void report_silence(std::set<Address> peers)
    {
        std::set<Address> found;
        for (const Path& path : facts_.snapshot.paths)
            if (path.dev == dev_ && has_neighbour(path) && path.state != PathState::down &&
                peers.erase(path.peer) != 0)
                found.insert(path.peer);
        const std::string arp = for_planes(
            [&](const Plane& plane) { return interface(plane.port).no_arp ? arp_on(plane) : ""; });
        if (!peers.empty())
            add(of_silence(),
                "no plane finds a neighbour for " + first_of(peers) +
                    (arp.empty()
                         ? ": it is down, or it is behind a router and the planes lack 'via'"
                         : ", since ARP is off"),
                arp.empty() ? ask_there(*peers.begin()) : arp);
        if (!found.empty())
            add(of_silence(),
                "there has never been an answer from " + first_of(found) +
                    ": it is down, has no route back, or speaks plain RoCE and needs '" +
                    roce_route(*found.begin()) + "'",
                ask_there(*found.begin()));
    }

    std::string check_contact()
    {
        std::set<Address> unexplained = silent_;
        if (const auto& peer = device_.roce_peer; is_reached(peer) && !answering_.contains(*peer) &&
                                                  !speaks_roce(facts_.routes, dev_, *peer)) {
            add(silent_.contains(*peer) ? of_silence() : Severity::warning,
                to_string(*peer) +
                    " speaks plain RoCE, as rxe and RoCE NICs do, and has no route for that",
                roce_route(*peer));
            unexplained.erase(*peer);
        }
        if (const auto& peer = device_.udp_port_peer; is_reached(peer)) {
            report_udp_port(*peer, device_.peer_udp_port.value_or(0));
            unexplained.erase(*peer);
        }
        if (const auto& peer = device_.rdma_mtu_peer; is_reached(peer))
            report_mtu(*peer, device_.peer_rdma_mtu.value_or(0));
        report_silence(unexplained);
        report_shared_links();
        return "all have answered, and none is known to be set up differently";
    }

    /// A plane that reaches no peer, while others do, is this node's trouble.
    std::set<std::uint32_t> find_dead_planes()
    {
        std::map<std::uint32_t, PathCounts> by_plane;
        std::set<std::uint32_t> resolved;
        for (const Path& path : facts_.snapshot.paths)
            if (path.dev == dev_ && !path.unanswered) {
                by_plane[path.plane].add(path.state);
                if (has_neighbour(path))
                    resolved.insert(path.plane);
            }
        std::set<std::uint32_t> dead;
        for (const Plane& plane : planes_) {
            if (by_plane[plane.index].bad == 0 || by_plane[plane.index].good != 0)
                continue;
            dead.insert(plane.index);
            fault(
                name_of(plane) + " reaches no peer" +
                    (resolved.contains(plane.index) ? "" : ", and finds no neighbour on its link"),
                interface(plane.port).no_arp ? arp_on(plane)
                                             : "check its cable, its VLAN and its switch");
        }
        return dead;
    }

    void report_bad_paths(const std::set<std::uint32_t>& dead_planes)
    {
        std::set<std::string> places;
        std::uint64_t bad = 0;
        std::string fix;
        for (const Path& path : facts_.snapshot.paths) {
            if (path.dev != dev_ || path.state != PathState::bad ||
                dead_planes.contains(path.plane))
                continue;
            ++bad;
            places.insert(to_string(PathSelector{.plane = path.plane, .uplink = path.uplink}));
            fix = path.srv6 ? "mrcctl map " + quoted_ : "mrcctl probe " + to_string(path.peer);
        }
        std::string where;
        std::size_t named = 0;
        for (const std::string& place : places)
            if (named++ < places_named)
                where += (where.empty() ? "" : ", ") + place;
        if (bad != 0)
            warn(fmt::format("{}, on {}{}", count_of(bad, "bad path"), where,
                             named > places_named ? " and more" : ""),
                 fix);
    }

    void report_mtu_holes()
    {
        std::set<Address> peers;
        for (const Path& path : facts_.snapshot.paths)
            if (path.dev == dev_ && path.mtu_hole)
                peers.insert(path.peer);
        if (!peers.empty())
            warn("some paths to " + first_of(peers) +
                     " carry small packets, but not full-size ones",
                 fmt::format("give its ports and the switches an MTU of {} or more",
                             device_.rdma_mtu + header_room));
    }

    void report_slow_planes()
    {
        const auto& paths = facts_.snapshot.paths;
        for (const Plane& plane : planes_) {
            const auto slow = std::ranges::find_if(paths, [&](const Path& path) {
                return path.dev == dev_ && path.plane == plane.index && path.slow_mbps &&
                       path.state == PathState::good;
            });
            if (slow != paths.end())
                warn(fmt::format("plane {} ({}) delivers only {} to {}, far less than the others",
                                 plane.index, plane.port,
                                 text::format_speed(slow->slow_mbps.value_or(0)),
                                 to_string(slow->peer)),
                     "look for a slow link, a shaper or other traffic on that plane");
        }
    }

    std::string check_paths()
    {
        report_bad_paths(find_dead_planes());
        report_mtu_holes();
        report_slow_planes();
        const auto peers = summarize_peers(facts_.snapshot, dev_);
        std::set<Address> cut_off;
        for (const PeerSummary& peer : peers)
            if (peer.paths.good == 0 && !silent_.contains(peer.peer))
                cut_off.insert(peer.peer);
        if (!cut_off.empty())
            warn("no good path leads to " + first_of(cut_off),
                 "mrcctl probe " + to_string(*cut_off.begin()));
        const auto& denials = facts_.snapshot.denials;
        const auto denied = std::count_if(denials.begin(), denials.end(),
                                          [&](const Denial& denial) { return denial.dev == dev_; });
        if (denied != 0)
            warn(count_of(static_cast<std::uint64_t>(denied), "denial") + " in force",
                 "see 'mrcctl path denials', and allow what has been mended");
        return fmt::format("none is bad, with {} in use", count_of(peers.size(), "peer"));
    }

    std::set<Address> silent_; ///< those that have never answered
    std::set<Address> answering_;
};

} // namespace

void check_peers(const Facts& facts, const Device& device, Diagnosis& diagnosis)
{
    PeerChecks(facts, device, diagnosis).run();
}

} // namespace mrc::diagnosis
