// SPDX-License-Identifier: GPL-2.0
// An open RDMA device, with a protection domain and the GID it speaks from.
#pragma once

#include "handle.hpp"

#include <optional>

namespace mrc::verbs {

constexpr uint8_t port_number = 1;

class Device {
public:
    // NAME or NAME:GID_INDEX. The default is the first GID that is not link-local, else GID 0.
    explicit Device(const std::string& specification);

    const std::string& name() const { return name_; }
    ibv_context* context() const { return context_.get(); }
    ibv_pd* pd() const { return pd_.get(); }
    const ibv_gid& gid() const { return gid_; }

    ibv_device_attr attributes() const;
    ibv_port_attr port() const;

    // The kernel resolves this in the namespace of our GID's netdev, not in the caller's, so one
    // process can hold both ends of a connection between two namespaces.
    ibv_ah_attr address_of(const ibv_gid& peer) const;

    // The next asynchronous event, already acknowledged.
    std::optional<ibv_async_event> next_event(Milliseconds timeout) const;

private:
    std::string name_;
    Handle<ibv_context> context_;
    Handle<ibv_pd> pd_;
    int gid_index_;
    ibv_gid gid_{};
};

constexpr uint32_t bytes_of(ibv_mtu mtu)
{
    return 128U << mtu;
}

} // namespace mrc::verbs
