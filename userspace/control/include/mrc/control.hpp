// SPDX-License-Identifier: GPL-2.0
#pragma once

#include <mrc/error.hpp>
#include <mrc/objects.hpp>

#include <memory>

namespace mrc {

namespace netlink {
class Socket;
}

struct PlaneOptions {
    std::optional<std::uint32_t> index{}; ///< by default the lowest that is free
    std::optional<Address> via{};         ///< the next hop; by default from the port's routes
};

/// Names the one device to list. Empty lists all.
using DeviceFilter = std::optional<std::string>;

/// A connection to the module, in the network namespace of the thread that made it, for one thread
/// at a time. Failures throw Error, and a refused change has changed nothing.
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
    void delete_plane(const std::string& dev, const std::string& port);

    void add_route(const Route& route);
    void delete_route(const std::string& dev, const Prefix& prefix);

    std::vector<Device> devices(const DeviceFilter& dev = {});
    std::vector<Plane> planes(const DeviceFilter& dev = {});
    std::vector<Route> routes(const DeviceFilter& dev = {});
    std::vector<Path> paths(const DeviceFilter& dev = {});
    std::vector<QueuePair> queue_pairs(const DeviceFilter& dev = {});

private:
    std::unique_ptr<netlink::Socket> socket_;
};

} // namespace mrc
