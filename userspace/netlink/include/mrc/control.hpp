// SPDX-License-Identifier: GPL-2.0
#pragma once

#include <mrc/error.hpp>
#include <mrc/events.hpp>
#include <mrc/objects.hpp>
#include <mrc/profile.hpp>

#include <chrono>
#include <memory>

namespace mrc {

namespace netlink {
class Socket;
}

struct PlaneOptions {
    std::optional<std::uint32_t> index{}; ///< by default the lowest that is free
    std::optional<Address> via{};         ///< the next hop; by default from the port's routes
    std::optional<CpuSet> cpus{};         ///< by default those of the port's NUMA node
};

/// One probe to send.
struct Probe {
    std::uint32_t plane = 0;
    std::uint32_t slot = 0;
    std::optional<Ipv6> srv6{};               ///< an outer destination, in place of the path's own
    bool full_size = false;                   ///< as long as a full data packet
    std::optional<Address> peer{};            ///< in place of the batch's
    std::optional<std::uint16_t> id{};        ///< on the wire
    std::optional<ProfileMode> format{};      ///< of `ev`, which then sets the path
    EvValue ev{};                             ///< as on the wire
    std::optional<std::uint32_t> port_mask{}; ///< makes it a Port Status Update; bit 0 is plane 0
};

struct ProbeOutcome {
    bool sent = false;                     ///< false if the port was down or its queue full
    std::optional<std::uint64_t> rtt_ns{}; ///< empty unless it was answered
    std::uint64_t sent_ns = 0;             ///< on the monotonic clock
    std::uint32_t plane = 0;               ///< that the answer came on
};

/// Names the one device to list. Empty lists all.
using DeviceFilter = std::optional<std::string>;

/// Has the kernel load the module, if it is installed and the caller has CAP_NET_ADMIN. Making a
/// Control then shows whether it is there.
void load_module();

/// A connection to the module, in the network namespace of the thread that made it, for one thread
/// at a time. Failures throw Error. A refused change has changed nothing, except that
/// change_profile() may keep what came before a bad edit, and delete_profile() may leave it
/// offline.
class Control {
public:
    /// Throws Error with ENOENT if the module is not loaded.
    Control();
    Control(Control&&) noexcept;
    Control& operator=(Control&&) noexcept;
    ~Control();

    void add_device(const std::string& dev, const Settings& settings = {});
    void set_device(const std::string& dev, const Settings& settings);
    void delete_device(const std::string& dev);

    void add_plane(const std::string& dev, const std::string& port,
                   const PlaneOptions& options = {});
    void set_plane_drained(const std::string& dev, const std::string& port, bool drained);
    /// std::nullopt returns to the default.
    void set_plane_cpus(const std::string& dev, const std::string& port,
                        const std::optional<CpuSet>& cpus);
    void delete_plane(const std::string& dev, const std::string& port);

    void add_route(const Route& route);
    void delete_route(const std::string& dev, const Prefix& prefix);

    void deny(const Denial& denial);
    /// Lifts the denial that has exactly these selectors.
    void allow(const Denial& denial);

    void change_profile(const std::string& dev, const ProfileKey& key, const ProfileChange& change);
    /// Takes it back to its initial state, in which it is not listed.
    void delete_profile(const std::string& dev, const ProfileKey& key);

    std::vector<Device> devices(const DeviceFilter& dev = {});
    std::vector<Plane> planes(const DeviceFilter& dev = {});
    std::vector<Route> routes(const DeviceFilter& dev = {});
    std::vector<Path> paths(const DeviceFilter& dev = {});
    std::vector<QueuePair> queue_pairs(const DeviceFilter& dev = {});
    std::vector<Denial> denials(const DeviceFilter& dev = {});
    std::vector<Profile> profiles(const DeviceFilter& dev = {});
    std::optional<Profile> profile(const std::string& dev, const ProfileKey& key);
    /// The recent ones, oldest first. EventStream follows new ones.
    std::vector<Event> events(const DeviceFilter& dev = {});

    /// The paths that a new peer would get. It sends nothing, and leaves nothing behind.
    std::vector<Path> preview_paths(const std::string& dev, const Address& local,
                                    const Address& peer);

    /// Sends any number of probes, and gives each at least `wait` to be answered. If `peer` is
    /// `local`, each needs an outer destination that leads back here. Path health is not affected.
    std::vector<ProbeOutcome> probe(const std::string& dev, const Address& local,
                                    const Address& peer, std::span<const Probe> probes,
                                    std::chrono::microseconds wait,
                                    std::optional<std::uint32_t> dscp = {});

private:
    std::unique_ptr<netlink::Socket> socket_;
};

} // namespace mrc
