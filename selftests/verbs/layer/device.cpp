// SPDX-License-Identifier: GPL-2.0
#include "device.hpp"

#include <charconv>
#include <stdexcept>

namespace mrc::verbs {
namespace {

Handle<ibv_context> open_by_name(const std::string& name)
{
    int count = 0;
    const std::unique_ptr<ibv_device*, void (*)(ibv_device**)> list(ibv_get_device_list(&count),
                                                                    ibv_free_device_list);
    for (int i = 0; i < count; i++) {
        if (name == ibv_get_device_name(list.get()[i]))
            return own(ibv_open_device(list.get()[i]), "ibv_open_device");
    }
    throw std::runtime_error("there is no RDMA device named '" + name + "'");
}

bool is_link_local(const ibv_gid& gid)
{
    return gid.raw[0] == 0xfe && (gid.raw[1] & 0xc0) == 0x80;
}

int first_routable_gid(ibv_context* context, int table_length)
{
    for (int index = 0; index < table_length; index++) {
        ibv_gid_entry entry{};
        if (ibv_query_gid_ex(context, port_number, index, &entry, 0) == 0 &&
            !is_link_local(entry.gid))
            return index;
    }
    return 0;
}

int parse_gid_index(const std::string& text)
{
    uint8_t index = 0;
    const char* end = text.data() + text.size();
    const auto parsed = std::from_chars(text.data(), end, index);
    if (parsed.ec != std::errc() || parsed.ptr != end)
        throw std::runtime_error("'" + text + "' is not a GID index from 0 to 255");
    return index;
}

} // namespace

Device::Device(const std::string& specification)
    : name_(specification.substr(0, specification.find(':'))), context_(open_by_name(name_)),
      pd_(own(ibv_alloc_pd(context()), "ibv_alloc_pd")),
      gid_index_(name_ == specification ? first_routable_gid(context(), port().gid_tbl_len)
                                        : parse_gid_index(specification.substr(name_.size() + 1)))
{
    ibv_gid_entry entry{};
    if (ibv_query_gid_ex(context(), port_number, gid_index_, &entry, 0) != 0)
        throw std::runtime_error(name_ + " has no GID at index " + std::to_string(gid_index_));
    gid_ = entry.gid;
}

ibv_device_attr Device::attributes() const
{
    ibv_device_attr attributes{};
    check(ibv_query_device(context(), &attributes), "ibv_query_device");
    return attributes;
}

ibv_port_attr Device::port() const
{
    ibv_port_attr attributes{};
    check(ibv_query_port(context(), port_number, &attributes), "ibv_query_port");
    return attributes;
}

ibv_ah_attr Device::address_of(const ibv_gid& peer) const
{
    ibv_ah_attr address{};
    address.is_global = 1;
    address.port_num = port_number;
    address.grh.dgid = peer;
    address.grh.sgid_index = static_cast<uint8_t>(gid_index_);
    address.grh.hop_limit = 1; // What Gloo and the pingpongs ask for, on any fabric.
    return address;
}

std::optional<ibv_async_event> Device::next_event(Milliseconds timeout) const
{
    if (!wait_readable(context()->async_fd, timeout))
        return std::nullopt;
    ibv_async_event event{};
    check(ibv_get_async_event(context(), &event), "ibv_get_async_event");
    ibv_ack_async_event(&event);
    return event;
}

} // namespace mrc::verbs
